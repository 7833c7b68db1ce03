"""Fitting the calibration that makes voices' cosines likelihood ratios, on trials among the background's people."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np
from scipy.optimize import curve_fit, minimize

from mpt_ros.cues import RATE
from mpt_ros.geometry.pose import Array
from mpt_ros.identity.augment import across_a_room
from mpt_ros.identity.background import FUSIONS, Calibration, Projection, reliability
from mpt_ros.identity.encoder import Encoder
from mpt_ros.identity.enrolment import across_rooms
from mpt_ros.identity.scoring import Sample
from mpt_ros.identity.segments import SEGMENT

ROOMS = 2  # that each person is heard in
GROUPS = 4  # of people who share their rooms, so that trials include strangers with the same echoes and microphone
SHORT_LENGTHS = (0.6, 1.1)  # s
TARGET_PRIOR = 0.1  # the weight of the trials that are of one person, as wrong names matter most
KEYS = FUSIONS["all"]


@dataclass(frozen=True, eq=False)
class Speaker:
    """The first half of one person's speech as enrolments, and the second as tests. The lists are by room."""

    group: int
    enrolled: Sample  # as from a file
    enrolled_live: list[Sample]
    tests: list[list[Sample]]  # of several lengths

    @classmethod
    def of(cls, pieces: Sequence[Array], group: int, encoder: Encoder) -> Speaker:
        def sample(segments: Sequence[Array]) -> Sample:
            return reduce(add, (Sample(encoder(segment), len(segment) / RATE) for segment in segments))

        half = len(pieces) // 2
        speaker = cls(group, Sample(across_rooms(pieces[:half], encoder), half * SEGMENT / RATE), [], [])
        for room in range(ROOMS):
            heard = [across_a_room(piece, np.random.default_rng([room, group])) for piece in pieces]
            wholes = [sample([piece]) for piece in heard[half:]]
            parts = [sample([heard[-1][RATE // 3 :][: round(length * RATE)]]) for length in SHORT_LENGTHS]
            speaker.enrolled_live.append(sample(heard[:half]))
            speaker.tests.append([*parts, wholes[0], wholes[-1], reduce(add, wholes)])
        return speaker


def trials(speakers: Sequence[Speaker], projections: Mapping[str, Projection]) -> Iterator[Array]:
    """Yield rows of each embedding's cosine, the seconds on both sides, and whether those are one person."""

    def projected(samples: list[Sample], key: str) -> Array:
        return projections[key](np.array([sample.vectors[key] for sample in samples]))

    groups = np.array([speaker.group for speaker in speakers])
    for room in range(ROOMS):
        from_files = [speaker.enrolled for speaker in speakers], np.ones((len(groups),) * 2, bool)
        live = [speaker.enrolled_live[room] for speaker in speakers], groups[:, None] == groups
        for enrolled, is_trial in (from_files, live):
            for tests in map(list, zip(*(speaker.tests[room] for speaker in speakers), strict=True)):
                cosines = [projected(enrolled, key) @ projected(tests, key).T for key in KEYS]
                seconds = np.meshgrid([each.seconds for each in tests], [each.seconds for each in enrolled])
                yield np.stack([*cosines, *seconds, np.eye(len(groups))], axis=-1)[is_trial]


def calibrate(rows: Array, keys: Sequence[str]) -> Calibration:
    """τ is fitted to how the best embedding's cosine grows with length, and the rest by logistic regression."""
    cosines = rows[:, [KEYS.index(key) for key in keys]]
    seconds = rows[:, -3]
    other_seconds = rows[:, -2]
    is_target = rows[:, -1] > 0
    (_, half_time), _ = curve_fit(
        lambda lengths, scale, half_time: scale * reliability(lengths[0], lengths[1], half_time),
        (seconds[is_target], other_seconds[is_target]),
        cosines[is_target, -1],
        p0=(1.0, 3.0),
    )

    def calibration(values: Array) -> Calibration:
        return Calibration(values[:-2], values[-2], half_time, values[-1])

    def cross_entropy(values: Array) -> float:
        odds = calibration(values)(cosines, seconds, other_seconds) + np.log(TARGET_PRIOR / (1 - TARGET_PRIOR))
        missed = np.logaddexp(0, -odds[is_target]).mean()
        return float(TARGET_PRIOR * missed + (1 - TARGET_PRIOR) * np.logaddexp(0, odds[~is_target]).mean())

    start = [20.0] * len(keys) + [10.0, 1.0]
    return calibration(minimize(cross_entropy, start, method="L-BFGS-B", options={"ftol": 1e-12, "gtol": 1e-8}).x)
