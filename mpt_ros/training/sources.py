"""Examples from bags and from simulated scenes."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from tqdm import tqdm

from mpt_ros.errors import InputError
from mpt_ros.io.bags import open_bag
from mpt_ros.io.recording import read_recording
from mpt_ros.io.topics import find_roles
from mpt_ros.settings import Settings
from mpt_ros.training.examples import Examples, collect

MOST_WORKERS = 8


def from_bags(paths: Sequence[Path], settings: Settings, labels: str) -> list[Examples]:
    for path in paths:
        with open_bag(path) as bag:
            if not {"audio", "image"} <= set(find_roles(bag, settings).values()):
                raise InputError(f"{path} lacks audio or images, and training compares the two. Record both.")
    return [examples for path in paths for examples in _from_bag(path, settings, labels)]


def _from_bag(path: Path, settings: Settings, labels: str) -> list[Examples]:
    with open_bag(path) as bag:
        return collect(read_recording(bag, settings), settings, labels)


def from_simulation(count: int, settings: Settings, labels: str) -> list[Examples]:
    return [
        examples for scene in on_every_core(partial(_from_scene, settings, labels), range(count)) for examples in scene
    ]


def _from_scene(settings: Settings, labels: str, seed: int) -> list[Examples]:
    from mpt_ros.simulation.simulator import write_scene
    from mpt_ros.simulation.variety import random_scene

    with tempfile.TemporaryDirectory() as folder:
        write_scene(Path(folder), *random_scene(seed))
        return _from_bag(Path(folder) / "bag", settings, labels)


def workers() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(min(len(os.sched_getaffinity(0)), MOST_WORKERS), get_context("spawn"))


def on_every_core[Task, Result](job: Callable[[Task], Result], tasks: Sequence[Task]) -> Iterator[Result]:
    """Run a job for each task. Yield the results in order."""
    with workers() as pool:
        yield from tqdm(pool.map(job, tasks), "preparing", len(tasks), unit="scene", mininterval=2)
