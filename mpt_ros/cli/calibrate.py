from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from mpt_ros.calibration.reports import calibration_file
from mpt_ros.cli.options import add_settings, keep_apart, settings_of
from mpt_ros.cues import Correction
from mpt_ros.files import staged
from mpt_ros.io.bags import open_bag
from mpt_ros.io.recording import read_recording
from mpt_ros.models import catalogue
from mpt_ros.models.fetch import ensure
from mpt_ros.pipeline.graph import Graph
from mpt_ros.pipeline.stages import select
from mpt_ros.settings import CalibrationSettings
from mpt_ros.tools.calibration import calibrate


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("bag", type=Path, help="one person, who walks to and fro before the camera and talks")
    parser.add_argument("--out", type=Path, default=Path("calibration.yaml"), metavar="YAML")
    add_settings(parser)


def run(arguments: Namespace) -> None:
    settings = replace(settings_of(arguments), calibration=CalibrationSettings())  # the geometry as it is described
    keep_apart([arguments.out], [arguments.bag, *arguments.config])
    ensure(catalogue.TRACKING)
    with staged(arguments.out) as draft, open_bag(arguments.bag) as bag:
        found = calibrate(Graph(settings, select("stgcf", "visual")).run(read_recording(bag, settings)))
        camera_offset = round(settings.camera.offset + found.camera_offset, 3)
        audio_offset = settings.audio.offset
        offset = "undecided: for that, the person must turn back several times while talking"
        if found.audio_offset is not None:
            audio_offset = round(audio_offset + found.camera_offset + found.audio_offset, 3)
            offset = f"{audio_offset:+.3f} s"
        draft.write_text(calibration_file(Correction(found.rotation, found.order, audio_offset, camera_offset)))
    print(f"Rotation {found.rotation:+.1f}°, channel order {list(found.order)}, audio offset {offset}.")
    if camera_offset:
        print(f"The camera's offset is {camera_offset:+.3f} s.")
    print(f"Use it with calibration:={arguments.out}, or --config {arguments.out}")
