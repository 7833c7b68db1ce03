from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

import yaml

from mpt_ros.cli.options import add_settings, keep_apart, settings_of
from mpt_ros.files import staged
from mpt_ros.io.bags import open_bag
from mpt_ros.io.recording import read_recording
from mpt_ros.models import catalogue
from mpt_ros.models.fetch import ensure
from mpt_ros.pipeline.graph import Graph
from mpt_ros.pipeline.stages import select
from mpt_ros.settings import CalibrationSettings
from mpt_ros.tools.calibration import calibrate
from mpt_ros.tools.calibration_evidence import Evidence


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("bag", type=Path, help="one person, who walks to and fro before the camera and talks")
    parser.add_argument("--out", type=Path, default=Path("calibration.yaml"), metavar="YAML")
    add_settings(parser)


def run(arguments: Namespace) -> None:
    settings = replace(
        settings_of(arguments), calibration=CalibrationSettings()
    )  # it starts from the geometry as given
    keep_apart([arguments.out], [arguments.bag, *arguments.config])
    ensure(catalogue.TRACKING)
    with staged(arguments.out) as draft, open_bag(arguments.bag) as bag:
        found = calibrate(Evidence(Graph(settings, select("visual")).run(read_recording(bag, settings)), settings))
        order = [float(channel) for channel in found.order]
        values = {"calibration": {"format": CalibrationSettings.format, "rotation": found.rotation, "order": order}}
        offset = "undecided: for that, the person must turn back several times while talking"
        if found.offset is not None:
            values["audio"] = {"offset": round(settings.audio.offset + found.offset, 3)}
            offset = f"{values['audio']['offset']:+.3f} s"
        draft.write_text(yaml.safe_dump({"/**": {"ros__parameters": values}}, default_flow_style=None))
    print(f"Rotation {found.rotation:+.1f}°, channel order {list(found.order)}, audio offset {offset}.")
    print(f"Use it with calibration:={arguments.out}, or --config {arguments.out}")
