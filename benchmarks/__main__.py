"""The parts that need the benchmark's recordings find them through MPT_SHARED, and are left out without them."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np
import soundfile

from benchmarks import maps, scaling, sight, speech, voices
from benchmarks.timing import cost, stage_costs
from mpt_ros.attention.network import load_network
from mpt_ros.cues import RESPONSE_SIDE, Picture
from mpt_ros.evaluation.tables import table
from mpt_ros.identity.enrolment import enrol
from mpt_ros.identity.store import Store
from mpt_ros.io.bags import open_bag
from mpt_ros.io.recording import read_recording
from mpt_ros.models import catalogue
from mpt_ros.settings.loading import from_values
from mpt_ros.tools.track import run_bag, write_tracks
from mpt_ros.vision.faces import SEARCH_SIDE

SHARED, SCENES = Path(os.environ.get("MPT_SHARED", "../shared")), Path(".scenes")
SECONDS, VOICES = 20, 20


def show(heading: list[str], rows: Iterable[list[str]]) -> None:
    print(table(heading, list(rows)), end="\n\n", flush=True)


def pipeline(folder: Path) -> Iterator[list[str]]:
    readers = sorted((SHARED / "data/voices/enrol").iterdir())
    for index in range(VOICES):  # the cost depends on their number, and not on who they are
        reading = soundfile.read(readers[index % len(readers)], 240000, dtype="float32")[0]
        enrol(Store(folder), f"voice {index}", [reading], force=True)
    settings, path = from_values({"voices.folder": folder}), SCENES / "robot-cam3/bag"
    with open_bag(path) as bag:
        inputs = list(read_recording(bag, settings))
    yield from ([name, f"{seconds / SECONDS:.3f}"] for name, seconds in stage_costs(inputs, settings)[0].items())

    images = [value.image for value in inputs if isinstance(value, Picture)]
    size = (SEARCH_SIDE, SEARCH_SIDE * images[0].shape[0] // images[0].shape[1])
    detector = cv2.FaceDetectorYN.create(str(SHARED / "models" / catalogue.FACES.source), "", size)
    whole = cost(lambda: write_tracks(run_bag(path, settings), folder / "tracks.csv"), 2)
    faces = cost(lambda: [detector.detect(cv2.resize(image, size)) for image in images], 2)
    yield ["all, from the bag to tracks.csv", f"{whole / SECONDS:.3f} ({whole / faces:.2f} of the next)"]
    yield ["FaceDetectorYN alone, on every frame", f"{faces / SECONDS:.3f}"]


def main() -> None:
    show(["Microphones", "Maps, ms a frame", "Plain loop over pairs", "pyroomacoustics SRP"], maps.rows())
    network, stack = load_network(from_values({})), np.zeros((1, 7, RESPONSE_SIDE, RESPONSE_SIDE), np.float32)
    print(f"The attention network takes {cost(lambda: [network(stack) for _ in range(1000)]):.2f} ms a tracklet.\n")
    show(["CPU s a second, by", "", "", "", ""], scaling.rows())
    show(["Microphones", "Two talkers, CPU s a second", "Echo cancellation", "Both"], speech.rows())
    show(["Voices", "speaker_id while one talks, CPU s a second"], voices.rows())
    show(["Two people, CPU s a second", "Without lips and bodies", "With", "Added"], sight.rows())
    show(["Bag", "CPU s", "Peak MB"], scaling.length_rows())
    if not (SHARED / "bench").is_dir():
        print(f"The benchmark's recordings are not in {SHARED}, so the rest is left out.")
        return
    subprocess.run([sys.executable, "-B", SHARED / "bench/scenes.py", SCENES], check=True)
    with tempfile.TemporaryDirectory() as folder:
        show([f"robot-cam3, {VOICES} voices", "CPU s a second"], pipeline(Path(folder)))
    subprocess.run(
        [
            sys.executable,
            "-B",
            SHARED / "bench/run.py",
            SCENES,
            "--words",
            "--seeds",
            "3",
            "--mpt",
            f"{sys.executable} -m mpt_ros.cli",
        ],
        check=True,
    )


main()
