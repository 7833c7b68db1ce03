"""What lips and bodies add, with two people in view."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.timing import stage_costs
from mpt_ros.cues import People, Stamped
from mpt_ros.geometry.camera import Camera
from mpt_ros.io.recording import read_file
from mpt_ros.settings.loading import from_values
from mpt_ros.simulation.scene import Actor, Robot, Scene, still
from mpt_ros.simulation.simulator import write_scene

SECONDS = 10.0
REPEATS = 3
STAGES = ("visual", "attention", "tracker")  # which they can change
WITH = {"people.memory": 0}
WITHOUT = WITH | {"visual.landmarks": False, "visual.body_rate": 0}
CASES = {"Both face the camera": 0, "One has turned away": 1, "Both have, and would be lost without": 2}


def _inputs(backs: int) -> list[Stamped]:
    """Both are near enough for their lips to be read, and one talks."""
    spans = [[(-1.0, 2 * SECONDS)] if index < backs else [] for index in range(2)]
    actors = [
        Actor(still(1.8, -0.6, 1.45), look=1, turned_away=spans[0]),
        Actor(still(1.8, 0.6, 1.45), [(0.2, SECONDS)], turned_away=spans[1]),
    ]
    robot = Robot(camera=Camera.from_field_of_view(640, 480, np.radians(70)))
    with tempfile.TemporaryDirectory() as folder:
        write_scene(Path(folder), Scene(SECONDS, actors, robot))
        return list(read_file(Path(folder) / "bag", from_values(WITH)))


def rows() -> Iterator[list[str]]:
    for case, backs in CASES.items():
        inputs = _inputs(backs)
        runs = [[stage_costs(inputs, from_values(values)) for values in (WITHOUT, WITH)] for _ in range(REPEATS)]
        people = [value for value in runs[0][1][1] if isinstance(value, People)][-1].people
        if [person.facing is not None for person in people] != [True, True]:
            raise RuntimeError(f"{case}: they were not both seen, so the cost says nothing.")
        stages = np.min([[[costs[name] for name in STAGES] for costs, _ in pair] for pair in runs], axis=0)
        without, whole = stages.sum(axis=1) / SECONDS
        yield [case, f"{without:.3f}", f"{whole:.3f}", f"{whole - without:.3f}"]
