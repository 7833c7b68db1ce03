"""The paper's experiment: train without labels on three sequences, and test on others, plain and masked."""

from __future__ import annotations

import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mpt_ros.attention.network import Network, load_network
from mpt_ros.evaluation.mpt import methods, report, room
from mpt_ros.evaluation.mpt.clips import Clip, Recording
from mpt_ros.files import staged
from mpt_ros.settings import Settings
from mpt_ros.simulation.simulator import write_scene
from mpt_ros.training.examples import STRIDE, Examples
from mpt_ros.training.labels import spatial_factor, temporal_factor
from mpt_ros.training.sources import on_every_core


class Simulated(NamedTuple):
    sequence: int
    camera: int


Source = Path | Simulated


def papers_scenes() -> dict[str, Source]:
    return {
        f"{sequence}, camera {camera}": Simulated(sequence, camera)
        for sequence, camera in product(room.TEST, room.CAMERAS)
    }


def run(scenes: Mapping[str, Source], settings: Settings, weights: Path, plot: Path) -> str:
    """Return both tables. If there are no `weights` yet, the rows that need none are shown while they are trained."""
    network = _network(settings, weights) if weights.exists() else None
    if network is None:
        import_module("torch")  # so that a missing extra is named at once
    clips, runs = zip(*on_every_core(partial(_measure, settings), list(scenes.values())), strict=True)
    results = dict(zip(scenes, runs, strict=True))
    if network is None:
        print(f"{report.ablation(results)}\n\nFor the other rows, {weights} is trained once.", file=sys.stderr)
        _train(settings, weights)
        network = _network(settings, weights)
    for scene_clips, scene_runs in zip(clips, runs, strict=True):
        for clip, errors in zip(scene_clips, scene_runs, strict=True):
            errors |= methods.trained(clip, network, settings.seed)
    report.plot(results, plot)
    return f"Table 1\n\n{report.by_scene(results)}\n\nTable 2\n\n{report.ablation(results)}\n\n{report.NOTE}"


def _network(settings: Settings, weights: Path) -> Network:
    return load_network(replace(settings, attention=replace(settings.attention, weights=str(weights))))


def _open(source: Source, settings: Settings) -> Recording:
    if isinstance(source, Path):
        return Recording(source, settings)
    with tempfile.TemporaryDirectory() as folder:
        write_scene(Path(folder), room.scene_of(*source), room.CAMERAS[source.camera].angles)
        return Recording(Path(folder), replace(settings, room=room.ROOM))


def _measure(settings: Settings, source: Source) -> tuple[Sequence[Clip], list[report.Run]]:
    recording = _open(source, settings)
    clips = recording.clips()
    ours = recording.our_pixels()
    return clips, [methods.untrained(clip, pixels, settings.seed) for clip, pixels in zip(clips, ours, strict=True)]


def _examples(settings: Settings, source: Source) -> Examples:
    """The labels are eq. 10's."""
    cues = _open(source, settings).plain().cues
    maps = np.array([cues.at(index) for index in range(len(cues))])
    labels = spatial_factor(maps) * temporal_factor(maps)
    inputs = np.array([methods.network_input(each) for each in maps[::STRIDE]])
    return Examples((255 * inputs).round().astype(np.uint8), labels[::STRIDE])


def _train(settings: Settings, out: Path) -> None:
    """Follow the paper's recipe."""
    from mpt_ros.training.fit import Recipe, fit  # only now, as it needs torch

    sources = [Simulated(*each) for each in product(room.TRAINING, room.CAMERAS)]
    recipe = Recipe(backbone="large", labels="paper", epochs=20, batch=16, rate=0.01, fresh=True)
    network, _ = fit(list(on_every_core(partial(_examples, settings), sources)), settings, recipe)
    with staged(out) as draft:
        network.save(draft, settings, recipe.labels)
