"""Taking out late echoes, by weighted prediction error (WPE; Nakatani et al., 2010).

Whatever in a frame can be predicted from the earlier frames of all the microphones is reverberation. The predictor G
minimises Σ |x - Gᴴ p|² / λ, where x is a frame, p those before it, and λ the power of what is left.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from mpt_ros.geometry.pose import Array
from mpt_ros.speech.frames import FREQUENCIES
from mpt_ros.speech.matrices import TINY, invert, loaded, mean_diagonal, outer, power


@dataclass(frozen=True)
class ReverberationModel:
    highest: float = 4000.0  # Hz, above which a room's echoes die quickly, and are left
    taps: int = 8  # microphones × earlier frames that predict, rounded up to whole frames
    renewal: int = 16  # frames between predictors
    removed: float = 0.75  # the share of the prediction that is taken out, as some of it is a held vowel
    least_power: float = 0.01  # times a bin's usual power, which is added to λ
    level_memory: float = 0.975  # the share of that usual power which each frame keeps
    prior: float = 1.0  # frames' worth of evidence that nothing can be predicted
    loading: float = 1e-4  # of the mean diagonal


REVERBERATION = ReverberationModel()
BINS = int(np.searchsorted(FREQUENCIES, REVERBERATION.highest))  # that are treated


class Dereverberator:
    def __init__(self, microphones: int) -> None:
        taps = microphones * math.ceil(REVERBERATION.taps / microphones)
        self._past = np.zeros((taps, BINS), np.complex64)  # the newest frame's microphones first
        self._sums = np.zeros((taps, microphones + taps, BINS), np.complex64)  # of p (x, p)ᴴ / λ
        self._predictor = np.zeros((taps, microphones, BINS), np.complex64)  # conjugated
        self._level = np.zeros(BINS, np.float32)
        self._frames = 0

    def interrupt(self) -> None:
        """Say that the next frame doesn't follow the last."""
        self._past[:] = 0

    def forget(self, kept: float) -> None:
        self._sums *= kept

    def process(self, frame: Array) -> Array:
        """Take a (microphones, bins) frame, and return it less its reverberation."""
        spectra = frame[:, :BINS]
        predicted = (self._predictor * self._past[:, None]).sum(axis=0)
        left = power(spectra - predicted).sum(axis=0) / len(spectra)
        self._frames += 1
        self._level += max(1 - REVERBERATION.level_memory, 1 / self._frames) * (left - self._level)
        weights = 1 / (left + REVERBERATION.least_power * self._level + TINY)
        joined = np.concatenate([spectra, self._past])
        self._sums += outer(self._past * weights, joined)
        self._past = joined[: len(self._past)]
        if self._frames % REVERBERATION.renewal == 0:
            self._renew(len(spectra))
        return np.hstack([spectra - np.float32(REVERBERATION.removed) * predicted, frame[:, BINS:]])

    def _renew(self, microphones: int) -> None:
        correlation = loaded(self._sums[:, microphones:], REVERBERATION.prior)
        scale = 1 / mean_diagonal(correlation)
        inverse, _ = invert(loaded(correlation * scale, REVERBERATION.loading))
        cross = self._sums[:, :microphones] * scale
        self._predictor = (inverse[:, :, None] * cross).sum(axis=1).conj()
