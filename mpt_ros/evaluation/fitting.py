"""Fitting the tracker's constants to scenes whose truth is known.

The loss is rough, since a track is confirmed or it isn't. So the search is an evolution strategy (Salimans et al.,
2017), which follows the loss as it is on average over nearby values, and so ends on a plateau and not in a crack.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from pathlib import Path

import numpy as np
from tqdm import trange

from mpt_ros.cues import NO_MAPS, AcousticCues, Fusion, Stamped, Step, Value, VisualCues
from mpt_ros.errors import InputError
from mpt_ros.evaluation.metrics import speaker_errors
from mpt_ros.evaluation.people import people_errors
from mpt_ros.evaluation.scenes import Cued
from mpt_ros.evaluation.tables import table
from mpt_ros.geometry.pose import Array
from mpt_ros.io.truth import Truth
from mpt_ros.pipeline.graph import Graph
from mpt_ros.pipeline.stages import STAGES, select
from mpt_ros.settings import Settings
from mpt_ros.simulation.variety import random_gathering, random_scene
from mpt_ros.stage import Ids
from mpt_ros.tracking.models import Models
from mpt_ros.tracking.stage import Tracker
from mpt_ros.training.sources import on_every_core, workers

EXPLORATION = 0.12  # the spread of each trial's values, as a share of the span between their limits' logs
LEARNING_RATE = 0.12  # likewise, for a gradient of one standard deviation
GREATEST_CHANGE = 0.1  # in one scene's loss that counts, so that no scene decides alone
WITHIN = 10.0  # degrees of the talker, beyond which the floor is wrong
# What each error adds to the loss. Missed or false speech adds its own share.
FLOOR_COST = 1.5
DISTANCE_COST = 0.3  # for each metre
MISS_COST = 1.5
SURPLUS_COST = 0.15
SWAP_COST = 0.1


@dataclass(frozen=True)
class Constant:
    model: str
    name: str
    low: float
    high: float

    def place(self, models: Models) -> float:
        """Return where its value lies between its limits, from 0 to 1, on a log scale."""
        value = getattr(getattr(models, self.model), self.name)
        return float(np.log(value / self.low) / np.log(self.high / self.low))

    def value(self, place: float) -> float:
        return float(self.low * (self.high / self.low) ** np.clip(place, 0, 1))


CONSTANTS = [
    Constant(model.name, constant.name, *constant.metadata["limits"])
    for model in fields(Models)
    for constant in fields(getattr(Models(), model.name))
    if "limits" in constant.metadata
]


def models_at(places: Array) -> Models:
    models = Models()
    for constant, place in zip(CONSTANTS, places, strict=True):
        model = replace(getattr(models, constant.model), **{constant.name: constant.value(place)})
        models = replace(models, **{constant.model: model})
    return models


@dataclass(frozen=True, eq=False)
class Lesson:
    """A scene as the tracker gets it."""

    steps: list[Step]
    truths: list[Truth]

    def loss(self, settings: Settings, models: Models) -> float:
        tracker = Tracker(settings, Ids(), models)
        steps = [people for step in self.steps for people in tracker.process(step)]
        errors = people_errors(self.truths, steps)
        talker = speaker_errors(self.truths, steps)
        wrong_floor = np.count_nonzero(talker.bearing > WITHIN) / max(len(talker.bearing), 1)
        distance = talker.distance.sum() / max(len(talker.distance), 1)
        return float(
            errors.activity
            + FLOOR_COST * wrong_floor
            + DISTANCE_COST * distance
            + MISS_COST * errors.missed
            + SURPLUS_COST * errors.surplus
            + SWAP_COST * errors.swaps
        )


class _Recorder:
    """Takes the tracker's place, and gives back its steps without the maps, which it doesn't read."""

    def process(self, value: Value) -> Iterator[Step]:
        if isinstance(value, Step):
            yield replace(value, values=tuple(map(_without_maps, value.values)))


def _without_maps(cue: Stamped) -> Stamped:
    if isinstance(cue, VisualCues):
        return replace(cue, tracklets=tuple(replace(tracklet, responses=NO_MAPS) for tracklet in cue.tracklets))
    return replace(cue, maps=NO_MAPS) if isinstance(cue, AcousticCues | Fusion) else cue


def _require_overlap(folder: Path, cued: Cued) -> None:
    stamps = [cue.stamp for cue in cued.cues]
    first = min(stamps, default=0)
    last = max(stamps, default=0)
    if not any(first <= truth.stamp <= last for truth in cued.truths):
        raise InputError(
            f"The times in {folder / 'truth.csv'} are outside its bag. Give them on the bag's header clock."
        )


def _lesson(folders: Sequence[Path], settings: Settings, index: int) -> Lesson:
    """The folders come first. Simulated scenes follow: gatherings, and lone talkers among screens and machines."""
    if index < len(folders):
        cued = Cued.read(folders[index], settings)
        _require_overlap(folders[index], cued)
    else:
        seed = index - len(folders)
        cued = Cued.simulate(*(random_scene if seed % 2 else random_gathering)(seed), settings)
    recorder = replace(STAGES["tracker"], build=lambda *_: _Recorder())
    values = Graph(settings, [*select("attention"), recorder]).run(cued.cues)
    return Lesson([value for value in values if isinstance(value, Step)], cued.truths)


def _losses(settings: Settings, trials: Sequence[Array], lesson: Lesson) -> list[float]:
    return [lesson.loss(settings, models_at(places)) for places in trials]


def fit(folders: Sequence[Path], simulated: int, rounds: int, settings: Settings) -> str:
    """Return a table of each constant's present and fitted value.

    In each round every scene is tracked with values that are moved at random, and again with the opposite move.
    """
    lessons = list(on_every_core(partial(_lesson, folders, settings), range(len(folders) + simulated)))
    rng = np.random.default_rng(settings.seed)
    start = np.array([constant.place(Models()) for constant in CONSTANTS])
    path = [start]
    with workers() as pool:
        for seed in trange(rounds, desc="fitting", unit="round", mininterval=2):
            moves = rng.standard_normal((len(lessons), len(CONSTANTS)))
            trials = [(path[-1] + EXPLORATION * move, path[-1] - EXPLORATION * move) for move in moves]
            forth, back = np.transpose(list(pool.map(partial(_losses, replace(settings, seed=seed)), trials, lessons)))
            changes = (forth - back).clip(-GREATEST_CHANGE, GREATEST_CHANGE)
            gradient = changes @ moves / len(lessons) / (np.sqrt(np.mean(changes**2)) + 1e-9)
            path.append((path[-1] - LEARNING_RATE * gradient).clip(0, 1))
        end = np.mean(path[len(path) * 2 // 3 :], axis=0)  # which is steadier than the last
        before, after = np.mean(list(pool.map(partial(_losses, settings, (start, end)), lessons)), axis=0)

    rows = [
        [f"{constant.model}.{constant.name}", f"{constant.value(present):.2g}", f"{constant.value(found):.2g}"]
        for constant, present, found in zip(CONSTANTS, start, end, strict=True)
    ]
    if after >= before:
        return f"No better values were found: the loss went from {before:.3f} to {after:.3f}. Add scenes or rounds."
    rows.append(["Mean loss", f"{before:.3f}", f"{after:.3f}"])
    return table(["Constant", "Now", "Fitted"], rows)
