"""Each block's short-time spectra, with the phase transform (PHAT) and a weight for each bin."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.fft import rfft

from mpt_ros.audio.onsets import OnsetDetector
from mpt_ros.cues import BLOCK, RATE
from mpt_ros.geometry.microphones import MicrophoneArray
from mpt_ros.geometry.pose import Array
from mpt_ros.settings import StgcfSettings

FRAMES = 2  # in a block; each is a block long, and they overlap by half
HOP = BLOCK // FRAMES
WINDOW = np.hamming(BLOCK).astype(np.float32)
PRE_EMPHASIS = 0.95  # flattens speech, so that less of its strong low bins leaks into the weak high ones
FRAME_GAIN = (WINDOW @ WINDOW * np.abs(rfft([1, -PRE_EMPHASIS], BLOCK)) ** 2).astype(np.float32)  # of a power density


@dataclass(frozen=True, eq=False)
class Spectra:
    whitened: Array  # (frames, microphones, bins), of magnitude 1, or 0 for a microphone that is left out
    weights: Array  # (frames, bins), from 0 to 1: how much each bin tells of where a voice is
    alive: Array  # (microphones,)

    def cross(self, first: Array, second: Array) -> Array:
        """Return the cross-spectra of those pairs of microphones, as (frames, pairs, bins)."""
        return self.whitened[:, first] * self.whitened[:, second].conj()


def diffuse_coherence(array: MicrophoneArray, frequencies: Array, speed_of_sound: float) -> Array:
    """Return each pair's coherence in sound that comes from all around, sinc(2 f d / c), as (pairs, bins)."""
    return np.sinc(2 * np.outer(array.spacings, frequencies) / speed_of_sound)


class Analyser:
    def __init__(self, array: MicrophoneArray, settings: StgcfSettings) -> None:
        frequencies = np.fft.rfftfreq(BLOCK, 1 / RATE)
        self._band = slice(*np.searchsorted(frequencies, settings.band))
        self.frequencies = frequencies[self._band]
        self._previous = np.zeros((len(array.channels), HOP + 1), np.float32)
        self._onsets: OnsetDetector | None = None
        # Waves that are long against the array look alike from every direction.
        diffuse = diffuse_coherence(array, self.frequencies, settings.speed_of_sound)
        self._frequency_weights = (1 - (diffuse**2).mean(axis=0)).astype(np.float32)

    def skip(self, samples: Array) -> None:
        """Pass over a block, and learn nothing from it."""
        self._previous = samples[:, -HOP - 1 :]

    def whiten(self, samples: Array, alive: Array) -> tuple[Array, Array]:
        """Return a block's whitened spectra, and their power over all microphones as (frames, bins)."""
        joined = np.concatenate([self._previous, samples], axis=1)
        self._previous = joined[:, -HOP - 1 :]
        emphasised = joined[:, 1:] - PRE_EMPHASIS * joined[:, :-1]
        frames = np.array([emphasised[:, :BLOCK], emphasised[:, HOP:]])
        spectra = rfft(frames * WINDOW)[..., self._band]
        magnitudes = np.abs(spectra)
        counted = alive.astype(np.float32)
        return spectra * (counted[:, None] / (magnitudes + np.float32(1e-20))), counted @ magnitudes**2

    def analyse(self, samples: Array, alive: Array, is_idle: bool, echo: Array | None = None) -> Spectra:
        """Take the next block. `is_idle` says that nobody has spoken lately, so that what is loud now is noise."""
        whitened, powers = self.whiten(samples, alive)
        if self._onsets is None or not powers[0].any():
            self._onsets = OnsetDetector(powers[1], len(samples))
        reference = whitened[:, alive.argmax(), None]
        phases = whitened * reference.conj()
        own_voice = 0.0 if echo is None else int(alive.sum()) * (echo[::2] * FRAME_GAIN)[self._band]
        onsets = [
            self._onsets.weigh(power, phase, own_voice, is_idle) for power, phase in zip(powers, phases, strict=True)
        ]
        return Spectra(whitened, np.array(onsets, np.float32) * self._frequency_weights, alive)
