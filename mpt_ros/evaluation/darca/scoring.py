"""The paper's three figures. The rule reads only the tracks' ids, places and names, so it is one for every system."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import motmetrics
import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from mpt_ros.cues import People, Person
from mpt_ros.evaluation.metrics import aligned
from mpt_ros.geometry.pose import Array
from mpt_ros.io.truth import Truth

HIT = 0.5  # m on the floor plane
RULE = (
    "MOTP and MOTA count everyone who is in the image or speaks, hidden or not. A track that is within 0.5 m of "
    "someone silent and out of view is excused. Any other track that matches nobody is false. "
    "Speaker error is the share of speech whose "
    "floor-holder has a wrong name or none."
)


class Scores(NamedTuple):
    motp: float  # m
    mota: float  # %
    speaker_error: float  # %


def scores(truths: Sequence[Truth], steps: Sequence[People]) -> Scores:
    accumulator = motmetrics.MOTAccumulator(auto_id=True)
    misnamed = []
    for everyone, step in aligned(truths, steps):
        name = step.speaker.name if step and step.speaker else None
        misnamed += [truth.name != name for truth in everyone if truth.speaking]
        present = [truth for truth in everyone if _can_be_sensed(truth)]
        tracks = _counted(step.people if step else (), everyone)
        apart = _distances(present, tracks)
        accumulator.update(
            [truth.person for truth in present], [track.id for track in tracks], np.where(apart <= HIT, apart, np.nan)
        )
    summary = motmetrics.metrics.create().compute(accumulator, metrics=["motp", "mota"], return_dataframe=False)
    return Scores(float(summary["motp"]), 100 * float(summary["mota"]), 100 * float(np.mean(misnamed)))


def _can_be_sensed(truth: Truth) -> bool:
    return truth.speaking or truth.pixel is not None


def _counted(tracks: Sequence[Person], everyone: Sequence[Truth]) -> list[Person]:
    """Leave out each track that is on someone who can't be sensed now, as still knowing where they are is no error."""
    apart = _distances(everyone, tracks)
    is_absent = np.array([not _can_be_sensed(truth) for truth in everyone])
    handicaps = HIT * is_absent[:, None]  # those who are present choose first
    costs = np.where(apart <= HIT, apart + handicaps, 3 * HIT)
    pairs = zip(*linear_sum_assignment(costs), strict=True)
    excused = {track for person, track in pairs if is_absent[person] and apart[person, track] <= HIT}
    return [track for index, track in enumerate(tracks) if index not in excused]


def _distances(truths: Sequence[Truth], tracks: Sequence[Person]) -> Array:
    return cdist(*(np.reshape([each.position[:2] for each in some], (-1, 2)) for some in (truths, tracks)))
