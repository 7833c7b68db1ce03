"""What separating two talkers costs, while the robot talks too."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.timing import cost
from mpt_ros.audio.echo import EchoCanceller
from mpt_ros.cues import BLOCK, RATE, People, Sound, Utterance, Value
from mpt_ros.settings import Settings
from mpt_ros.settings.loading import from_values
from mpt_ros.simulation.scene import Actor, Robot, Scene, circle, still
from mpt_ros.simulation.simulator import write_scene
from mpt_ros.simulation.voices import scene_speech
from mpt_ros.speech.stage import SpeechSeparation
from mpt_ros.tools.track import run_bag

SECONDS = 20.0
THROUGHOUT = [(0.2, SECONDS)]
TALKERS = [Actor(still(1.6, 0.6, 1.5), THROUGHOUT), Actor(still(-0.3, -1.5, 1.5), THROUGHOUT, "john")]


def _inputs(microphones: int) -> list[Value]:
    robot = Robot(microphones=circle(microphones, 0.032 if microphones == 4 else 0.1), camera=None)
    with tempfile.TemporaryDirectory() as folder:
        write_scene(Path(folder), Scene(SECONDS, TALKERS, replace(robot, turns=THROUGHOUT)))
        values = run_bag(Path(folder) / "bag", from_values({"audio.playback_channel": microphones}))
        return [value for value in values if isinstance(value, Sound | People)]


def _separate(inputs: list[Value]) -> None:
    stage = SpeechSeparation(Settings())
    blocks = sum(not isinstance(made, Utterance) for value in inputs for made in stage.process(value))
    if blocks * BLOCK / RATE < 0.8 * len(TALKERS) * SECONDS:
        raise RuntimeError("The talkers were not both separated throughout, so the cost says nothing.")


def _cancel(inputs: list[Value]) -> None:
    """Its cost doesn't depend on what is heard, so long as something is played."""
    sounds = [value for value in inputs if isinstance(value, Sound)]
    canceller = EchoCanceller(len(sounds[0].samples))
    played = np.resize(scene_speech("cori"), (len(sounds), BLOCK)) / 10
    for sound, block in zip(sounds, played, strict=True):
        canceller.cancel(sound.samples, block)


def _row(microphones: int) -> list[str]:
    inputs = _inputs(microphones)
    separation = cost(lambda: _separate(inputs)) / SECONDS
    cancellation = cost(lambda: _cancel(inputs)) / SECONDS
    return [str(microphones), *(f"{seconds:.3f}" for seconds in (separation, cancellation, separation + cancellation))]


def rows() -> Iterator[list[str]]:
    return map(_row, (4, 8, 16))
