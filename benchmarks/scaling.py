"""How the cost grows, on simulated scenes."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.timing import stage_costs
from mpt_ros.cues import People, Picture
from mpt_ros.geometry.camera import Camera
from mpt_ros.io.bags import open_bag
from mpt_ros.io.recording import read_recording
from mpt_ros.settings import Settings
from mpt_ros.simulation.scene import Actor, Robot, Scene, circle, still
from mpt_ros.simulation.simulator import write_scene

SECONDS = 5.0


def crowd(microphones: int = 4, size: tuple[int, int] = (640, 480), people: int = 1, seconds: float = SECONDS) -> Scene:
    """Return people who stand side by side, of whom the first talks."""
    places = np.linspace(-1.6, 1.6, people) if people > 1 else [0.3]
    actors = [Actor(still(2.8, y, 1.5), [] if k else [(0.2, seconds)], look=k) for k, y in enumerate(places)]
    camera = Camera.from_field_of_view(*size, np.radians(70))
    return Scene(
        seconds, actors, Robot(microphones=circle(microphones, 0.032 if microphones == 4 else 0.1), camera=camera)
    )


def _cost(scene: Scene) -> float:
    """CPU seconds of the stages for each second. Reading and decoding are left out."""
    with tempfile.TemporaryDirectory() as folder:
        write_scene(Path(folder), scene)
        with open_bag(Path(folder) / "bag") as bag:
            inputs = list(read_recording(bag, Settings()))
    for picture in (value for value in inputs if isinstance(value, Picture)):
        assert picture.is_readable
    runs = [stage_costs(inputs, Settings()) for _ in range(3)]
    tracked = [value for value in runs[0][1] if isinstance(value, People)][-1].people
    if len(tracked) != len(scene.actors):
        raise RuntimeError(f"{len(tracked)} of {len(scene.actors)} people were tracked, so the cost says nothing.")
    return min(sum(costs.values()) for costs, _ in runs) / scene.seconds


def rows() -> Iterator[list[str]]:
    for title, scenes in {
        "microphones": {str(count): crowd(microphones=count) for count in (4, 8, 16, 32)},
        "image": {f"{w}×{h}": crowd(size=(w, h)) for w, h in ((360, 288), (640, 480), (1280, 720), (1920, 1080))},
        "people": {str(count): crowd(people=count) for count in (1, 2, 4, 8)},
    }.items():
        yield [title, *(f"{name}: {_cost(scene):.3f}" for name, scene in scenes.items())]
