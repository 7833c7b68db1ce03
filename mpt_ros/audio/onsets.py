"""Which time-frequency bins tell where a voice is."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mpt_ros.audio.noise import SteadyNoise, TransientNoise
from mpt_ros.geometry.pose import Array

TINY = 1e-30  # a power that keeps digital silence from dividing by zero


@dataclass(frozen=True)
class OnsetModel:
    """Sound that has just begun has only come by the direct path, so it points at its source."""

    echo_margin: float = 1.2  # times the power of the frames just before
    own_voice_margin: float = 4.0  # times what is expected to be left of the robot's
    leakage: float = 2e-6  # of a frame's power, which the window spills into every bin, with the wrong phase
    band_width: int = 36  # bins, whose summed power is steady in a steady noise
    band_memory: int = 12  # frames
    least_rise: float = 1.5  # times a band's lowest power in that memory, at which it begins to count
    full_rise: float = 2.5  # and at which it counts fully


ONSET = OnsetModel()


class OnsetDetector:
    def __init__(self, first: Array, microphones: int) -> None:
        self._steady = SteadyNoise(first, microphones)
        self._transient = TransientNoise(microphones, len(first))
        self._recent = first
        self._band_starts = np.arange(0, max(1, len(first) - ONSET.band_width // 2), ONSET.band_width)
        self._band_widths = np.diff(self._band_starts, append=len(first))
        self._band_levels = np.full((ONSET.band_memory, len(self._band_starts)), np.inf)  # a ring of frames
        self._frames = 0

    def weigh(self, power: Array, phases: Array, own_voice: Array | float, is_idle: bool) -> Array:
        """Return each bin's weight, (1 - M / P)² where its power P exceeds the mask M of noise and echoes.

        `own_voice` is the power that is expected to be left of what the robot plays.
        """
        mask = np.maximum(self._steady.mask(power, phases), ONSET.echo_margin * self._recent)
        mask = np.maximum(mask, self._transient.mask(power, phases, self._steady.minimum, is_idle))
        mask += ONSET.leakage * power.sum() + ONSET.own_voice_margin * own_voice
        self._recent = (self._recent + power) / 2
        return np.maximum(0, 1 - mask / (power + TINY)) ** 2 * self._band_rise(power)

    def _band_rise(self, power: Array) -> Array:
        """A noise that has just begun is steady long before the minimum knows of it, which whole bands show."""
        level = np.add.reduceat(np.log(power + self._recent + TINY), self._band_starts) / self._band_widths
        self._frames += 1
        self._band_levels[self._frames % ONSET.band_memory] = level
        rise = np.exp(level - self._band_levels.min(axis=0))
        return np.interp(rise, (ONSET.least_rise, ONSET.full_rise), (0, 1)).repeat(self._band_widths)
