"""How well everyone is tracked, and not only the talker. Tracks are matched by bearing, which any array gives."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from scipy.optimize import linear_sum_assignment

from mpt_ros.cues import MILLISECOND, People, Person
from mpt_ros.evaluation.metrics import WARM_UP, aligned
from mpt_ros.io.truth import Truth

GATE = np.radians(15)
SETTLING = 300 * MILLISECOND  # after someone starts or stops speaking, in which their activity isn't scored
HELD = 15  # frames for which a track must be on someone to have been theirs


@dataclass(frozen=True)
class PeopleErrors:
    missed: float  # the share of the people in view or speaking who have no track
    surplus: float  # the mean number of tracks beyond the number of people
    activity: float  # missed and false speech, as a share of the true speech
    swaps: int  # how often a track passes from one person to another


def matches(truths: Sequence[Truth], tracks: Sequence[Person]) -> dict[Truth, Person]:
    """Pair people with tracks, one to one, at the least sum of the errors in azimuth."""
    if not tracks:
        return {}
    array = complex(*truths[0].array)
    true = np.array([complex(*truth.position[:2]) for truth in truths]) - array
    found = np.array([complex(*track.position[:2]) for track in tracks]) - array
    apart = np.abs(np.angle(true[:, None] * found.conj()))
    pairs = zip(*linear_sum_assignment(np.minimum(apart, GATE)), strict=True)
    return {truths[row]: tracks[column] for row, column in pairs if apart[row, column] < GATE}


def people_errors(truths: Sequence[Truth], steps: Sequence[People]) -> PeopleErrors:
    is_missed = []
    surplus = []
    speech = 0
    wrong_speech = 0
    changed: dict[int, Truth] = {}  # when each person last began or stopped speaking
    followed: dict[int, list[int]] = defaultdict(list)  # the person that each track was on, in each frame
    for everyone, step in aligned(truths, steps):
        for truth in everyone:
            if truth.person not in changed or changed[truth.person].speaking != truth.speaking:
                changed[truth.person] = truth
        if everyone[0].stamp < truths[0].stamp + WARM_UP:
            continue
        tracks = step.people if step else ()
        matched = matches(everyone, tracks)
        surplus.append(max(0, len(tracks) - len(everyone)))
        wrong_speech += sum(track.is_speaking for track in tracks if track not in matched.values())
        for truth in everyone:
            track = matched.get(truth)
            if truth.speaking or truth.pixel is not None:
                is_missed.append(track is None)
            if truth.stamp >= changed[truth.person].stamp + SETTLING:
                speech += truth.speaking
                wrong_speech += truth.speaking != (track is not None and track.is_speaking)
            if track is not None and (track.seen or track.is_speaking):
                followed[track.id].append(truth.person)
    return PeopleErrors(
        missed=sum(is_missed) / max(len(is_missed), 1),
        surplus=sum(surplus) / max(len(surplus), 1),
        activity=wrong_speech / max(speech, 1),
        swaps=sum(map(_swaps, followed.values())),
    )


def _swaps(people: list[int]) -> int:
    held = [person for person, frames in groupby(people) if len(list(frames)) >= HELD]
    return max(0, len(list(groupby(held))) - 1)
