"""How much likelier two samples of speech are to be one person's than two people's."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from mpt_ros.cues import RATE
from mpt_ros.geometry.pose import Array
from mpt_ros.identity.background import FUSIONS, shipped, shipped_encoder
from mpt_ros.identity.encoder import NEURAL, Vectors
from mpt_ros.identity.features import PAPER_CEPSTRA, mel_powers, paper_cepstra

INCOMPARABLE = -20.0  # the log-likelihood ratio of two samples that have no embedding in common
# A voice differs from one occasion to the next, which the background's recordings, one of each person, can't show.
ANOTHER_DAY = 8.0  # s: the most that a stored sample counts for
SAMENESS = 0.75  # what is then left of the neural embedding's cosine; the supervectors alone are allowed nothing
MOST_FRAMES = 3000  # of D'Arca's features that a sample keeps, which is about 40 s of speech


@dataclass(frozen=True, eq=False)
class Sample:
    """Some speech, as the means of its segments' embeddings. No audio can be rebuilt from it."""

    vectors: Vectors
    seconds: float
    frames: Array = field(default_factory=lambda: np.zeros((0, PAPER_CEPSTRA), np.float32))  # D'Arca's features

    @classmethod
    def of(cls, segment: Array) -> Sample:
        return cls(shipped_encoder()(segment), len(segment) / RATE, paper_cepstra(mel_powers(segment)))

    def __add__(self, other: Sample) -> Sample:
        seconds = self.seconds + other.seconds
        share = other.seconds / seconds
        vectors = {key: vector + share * (other.vectors[key] - vector) for key, vector in self.vectors.items()}
        return Sample(vectors, seconds, np.concatenate([self.frames, other.frames])[-MOST_FRAMES:])

    @cached_property
    def projected(self) -> Vectors:
        return {key: shipped().projections[key](vector) for key, vector in self.vectors.items()}


class Cohort:
    """Samples that others are scored against, all at once. Each is scored by whichever embeddings it has."""

    def __init__(self, samples: Sequence[Sample], are_stored: bool = False) -> None:
        self._are_stored = are_stored
        self._seconds = np.minimum([sample.seconds for sample in samples], ANOTHER_DAY if are_stored else np.inf)
        self._groups: list[tuple[str, list[int], list[Array]]] = []  # a fusion, its samples' rows, and their vectors
        left = set(range(len(samples)))
        for fusion, keys in FUSIONS.items():
            if rows := sorted(row for row in left if samples[row].vectors.keys() >= set(keys)):
                matrices = [np.array([samples[row].projected[key] for row in rows]) for key in keys]
                self._groups.append((fusion, rows, matrices))
                left -= set(rows)

    def log_ratios(self, heard: Sample) -> Array:
        ratios = np.full(len(self._seconds), INCOMPARABLE)
        for fusion, rows, matrices in self._groups:
            cosines = [matrix @ heard.projected[key] for key, matrix in zip(FUSIONS[fusion], matrices, strict=True)]
            sameness = SAMENESS if self._are_stored and NEURAL in FUSIONS[fusion] else 1.0
            calibration = shipped().calibrations[fusion]
            ratios[rows] = calibration(np.transpose(cosines), heard.seconds, self._seconds[rows], sameness)
        return ratios


def log_ratio(first: Sample, second: Sample) -> float:
    return float(Cohort([first]).log_ratios(second)[0])
