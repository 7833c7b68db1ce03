"""The whole pipeline on one bag, stage by stage, and against a face detector alone."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from pathlib import Path

import cv2

from benchmarks.timing import cost, stage_costs
from mpt_ros.cues import SECOND, Picture
from mpt_ros.io.recording import read_file
from mpt_ros.settings.loading import from_values
from mpt_ros.tools.track import run_bag, write_tracks

REPEATS = 2


def rows(bag: Path, voices: Path, face_model: Path) -> Iterator[list[str]]:
    """`visual`'s figure holds the decoding of the images that it looks at."""
    settings = from_values({"voices.folder": voices})
    inputs = list(read_file(bag, settings))
    seconds = (inputs[-1].stamp - inputs[0].stamp) / SECOND
    yield from ([f"`{name}`", f"{spent / seconds:.3f}"] for name, spent in stage_costs(inputs, settings)[0].items())

    images = [value.image for value in inputs if isinstance(value, Picture)]
    detector = cv2.FaceDetectorYN.create(str(face_model), "", images[0].shape[1::-1])
    with tempfile.TemporaryDirectory() as folder:
        whole = cost(lambda: write_tracks(run_bag(bag, settings, speech=True), Path(folder, "tracks.csv")), REPEATS)
    faces = cost(lambda: [detector.detect(image) for image in images], REPEATS)
    yield ["All, from the bag to `tracks.csv`", f"{whole / seconds:.3f} ({whole / faces:.2f} of the next)"]
    yield ["OpenCV's `FaceDetectorYN` alone, on every frame", f"{faces / seconds:.3f}"]
