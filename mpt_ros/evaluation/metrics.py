"""How far the floor-holder's track is from whoever spoke last."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from mpt_ros.cues import MILLISECOND, SECOND, People, Person
from mpt_ros.geometry.camera import View
from mpt_ros.geometry.pose import Array, Pose, angle_between, lengths
from mpt_ros.io.truth import Truth

WARM_UP = SECOND  # at the start, which isn't scored
COLLAR = SECOND // 2  # nor is so long after a change of speaker
STALE = 200 * MILLISECOND  # an older step is no estimate
CHI_SQUARED_95 = 7.815


def aligned(truths: Iterable[Truth], steps: Sequence[People]) -> Iterator[tuple[list[Truth], People | None]]:
    """The people at each time of the truth, with the newest step that is no later, unless that is stale."""
    stamps = [step.stamp for step in steps]
    for stamp, people in groupby(truths, key=lambda truth: truth.stamp):
        index = bisect_right(stamps, stamp + 2 * MILLISECOND) - 1
        yield list(people), steps[index] if index >= 0 and stamp - stamps[index] <= STALE else None


def speaker_pairs(truths: Sequence[Truth], steps: Sequence[People]) -> Iterator[tuple[Truth, Person | None]]:
    """Whoever spoke last, with the floor-holder. Overlaps, and the start of each turn, are left out."""
    speaker = None
    scored_from = truths[0].stamp + WARM_UP
    for people, step in aligned(truths, steps):
        talkers = [truth.person for truth in people if truth.speaking]
        now = talkers[0] if talkers else speaker
        if now != speaker or len(talkers) > 1:
            speaker = now
            scored_from = max(scored_from, people[0].stamp + COLLAR)
        for truth in people:
            if truth.person == speaker and truth.stamp >= scored_from:
                yield truth, step.speaker if step else None


@dataclass(frozen=True)
class SpeakerErrors:
    """One value for each scored moment of speech."""

    bearing: Array  # degrees from the array; 180 with no estimate
    distance: Array  # metres, where there is an estimate
    covered: Array  # whether the 95% region holds the truth, likewise
    misnamed: Array  # whether the name is wrong or missing


def speaker_errors(truths: Sequence[Truth], steps: Sequence[People]) -> SpeakerErrors:
    bearing: list[float | Array] = []
    distance = []
    covered = []
    misnamed = []
    for truth, found in speaker_pairs(truths, steps):
        if not truth.speaking:
            continue
        misnamed.append(truth.name != (found.name if found else ""))
        if found is None:
            bearing.append(180.0)
            continue
        offset = found.position - truth.position
        bearing.append(np.degrees(angle_between(found.position[:2] - truth.array, truth.position[:2] - truth.array)))
        distance.append(lengths(offset))
        covered.append(offset @ np.linalg.solve(found.covariance, offset) <= CHI_SQUARED_95)
    return SpeakerErrors(*map(np.array, (bearing, distance, covered, misnamed)))


def pixel_errors(truths: Sequence[Truth], steps: Sequence[People], views: Mapping[int, View]) -> tuple[Array, Array]:
    """While the last speaker's mouth is in the image: the error in pixels, and whether it is within the head.

    These are the MPT paper's MAE and ACC. Where the estimate has no pixel, its last one counts.
    """
    errors = []
    hits = []
    pixel = None
    for truth, found in speaker_pairs(truths, steps):
        view = views.get(truth.stamp)
        if found and view and view.camera.contains(projected := view.project(found.position[None])[0]):
            pixel = projected
        if truth.pixel is not None and view:
            errors.append(float(lengths((view.camera.size / 2 if pixel is None else pixel) - truth.pixel)))
            hits.append(errors[-1] <= truth.radius)
    return np.array(errors), np.array(hits)


def facing_errors(truths: Sequence[Truth], cameras: Mapping[int, Pose]) -> Array:
    """Degrees between the camera's axis and the talker's mouth, at each moment of speech."""
    pairs = ((truth.position, cameras[truth.stamp]) for truth in truths if truth.speaking)
    return np.degrees([angle_between(mouth - camera.position, camera.rotation[:, 2]) for mouth, camera in pairs])
