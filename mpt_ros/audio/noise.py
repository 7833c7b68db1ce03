"""The noise that a voice must rise above, in each frequency bin.

A frame is its power, as (bins,), and its phases against one microphone, as (microphones, bins). The phases tell
where it comes from, and more is taken for noise where they are like the noise's own.
"""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass

import numpy as np

from mpt_ros.geometry.pose import Array


@dataclass(frozen=True)
class SteadyNoiseModel:
    """Minimum statistics (Martin, 2001). The minimum is about half of the noise's mean power."""

    smoothing: float = 0.15  # the share of the smoothed power that each frame renews
    span: int = 10  # frames in each minimum that is kept
    spans: int = 8  # how many are kept, which makes 1.6 s
    noise_below: float = 4.0  # times the minimum: a bin with less power teaches the noise's phases
    phase_learning: float = 0.05  # the share of those that it renews
    margin: float = 1.5  # times the minimum, for any bin
    direction_margin: float = 8.0  # more, for one that comes from where the noise does


@dataclass(frozen=True)
class TransientNoiseModel:
    """Loud sounds that weren't speech, such as a motor that pulses."""

    delay: int = 6  # frames before one is learned, as the speech detector takes a moment to notice a voice
    loud_above: float = 30.0  # times the steady noise's minimum
    share_of_held: float = 0.1  # and at least so much of the power that is held already
    power_learning: float = 0.3  # the share of the held power that a louder frame renews
    phase_learning: float = 0.2
    release: float = 0.999  # what remains of the held power after each frame
    margin: float = 6.0  # times the held power


STEADY = SteadyNoiseModel()
TRANSIENT = TransientNoiseModel()


def _similarity(usual: Array, phases: Array) -> Array:
    """Return how nearly each bin comes from the usual direction, from 0 to 1."""
    return np.abs((usual.conj() * phases).sum(axis=0)) / len(phases)


class SteadyNoise:
    def __init__(self, first: Array, microphones: int) -> None:
        self.minimum = first
        self._smoothed = first
        self._open_minimum = first  # of the span that is being filled
        self._closed_minimum = first  # of the spans before it
        self._spans: deque[Array] = deque(maxlen=STEADY.spans)
        self._phases = np.zeros((microphones, len(first)), np.complex64)
        self._frames = 0

    def mask(self, power: Array, phases: Array) -> Array:
        """Learn from a frame, and return the power below which each of its bins is this noise."""
        self._frames += 1
        self._track_minimum(power)
        similarity = _similarity(self._phases, phases)
        is_noise = power < STEADY.noise_below * self.minimum
        learning = np.float32(max(STEADY.phase_learning, 1 / self._frames))
        self._phases += (phases - self._phases) * is_noise * learning
        return (STEADY.margin + STEADY.direction_margin * similarity**2) * self.minimum

    def _track_minimum(self, power: Array) -> None:
        self._smoothed = self._smoothed + max(STEADY.smoothing, 1 / self._frames) * (power - self._smoothed)
        if self._frames <= STEADY.span // 2:  # the minimum of so few frames would be far too low
            self._open_minimum = self._closed_minimum = self._smoothed
        self._open_minimum = np.minimum(self._open_minimum, self._smoothed)
        if self._frames % STEADY.span == 0:
            self._spans.append(self._open_minimum)
            self._closed_minimum = np.min(self._spans, axis=0)
            self._open_minimum = self._smoothed
        self.minimum = np.minimum(self._closed_minimum, self._open_minimum)


class TransientNoise:
    def __init__(self, microphones: int, bins: int) -> None:
        self._power = np.zeros(bins, np.float32)
        self._phases = np.zeros((microphones, bins), np.complex64)
        self._idle_frames: deque[tuple[Array, Array]] = deque(maxlen=TRANSIENT.delay)

    def mask(self, power: Array, phases: Array, steady: Array, is_idle: bool) -> Array:
        """Learn from the frames in which nobody speaks. Return the power below which each bin is this noise."""
        self._power *= TRANSIENT.release
        if is_idle:
            if len(self._idle_frames) == TRANSIENT.delay:
                self._learn(*self._idle_frames[0], steady)
            self._idle_frames.append((power, phases))
        else:
            self._idle_frames.clear()
        if not self._power.any():
            return self._power
        return TRANSIENT.margin * _similarity(self._phases, phases) ** 3 * self._power

    def _learn(self, power: Array, phases: Array, steady: Array) -> None:
        is_loud = (power > TRANSIENT.loud_above * steady) & (power > TRANSIENT.share_of_held * self._power)
        rise = np.maximum(power - self._power, 0)
        self._power = np.where(is_loud, self._power + TRANSIENT.power_learning * rise, self._power)
        self._phases += (phases - self._phases) * is_loud * np.float32(TRANSIENT.phase_learning)
