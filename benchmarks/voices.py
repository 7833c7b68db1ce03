"""What speaker_id costs while one person talks, by how many voices are enrolled."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.timing import cost
from mpt_ros.cues import People, Speech, Value
from mpt_ros.identity.enrolment import enrol
from mpt_ros.identity.stage import SpeakerId
from mpt_ros.identity.store import SUFFIX, Store, write
from mpt_ros.settings import Settings
from mpt_ros.settings.loading import from_values
from mpt_ros.simulation.scene import Actor, Robot, Scene, still
from mpt_ros.simulation.simulator import write_scene
from mpt_ros.simulation.voices import enrolment_speech
from mpt_ros.tools.track import run_bag

SECONDS = 20.0
REPEATS = 3


def _inputs(folder: Path) -> list[Value]:
    write_scene(folder, Scene(SECONDS, [Actor(still(1.6, 0.6, 1.5), [(0.2, SECONDS)])], Robot(camera=None)))
    return [value for value in run_bag(folder / "bag", Settings()) if isinstance(value, People | Speech)]


def enrol_many(folder: Path, count: int) -> None:
    """The talker, and others whose vectors are the talker's in another order, which cost the same to score."""
    talker = enrol(Store(folder), "talker", [enrolment_speech("ljspeech") / 20])
    rng = np.random.default_rng(0)
    for index in range(1, count):
        embeddings = {key: replace(each, mean=rng.permutation(each.mean)) for key, each in talker.embeddings.items()}
        write(folder / f"{index}{SUFFIX}", replace(talker, name=f"voice {index}", embeddings=embeddings))


def _row(count: int, inputs: list[Value], folder: Path) -> list[str]:
    enrol_many(folder, count)
    stages = [SpeakerId(from_values({"voices.folder": folder})) for _ in range(REPEATS)]

    def listen() -> None:
        stage = stages.pop()
        *_, last = (scores for value in inputs for scores in stage.process(value))
        if last.names[int(last.log_ratios.argmax())] != "talker":
            raise RuntimeError("The talker was not recognised, so the cost says nothing.")

    return [str(count), f"{cost(listen, REPEATS) / SECONDS:.3f}"]


def rows() -> Iterator[list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        inputs = _inputs(Path(folder))
        yield from (_row(count, inputs, Path(folder, str(count))) for count in (5, 500))
