"""Taking the robot's own voice out of its microphones, given what it plays.

It is a partitioned-block Kalman filter in the frequency domain (Enzner and Vary, 2006; Kuech et al., 2014). That adds
no delay, and goes on learning while a person talks, whose voice it takes for noise in its observations.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.fft import irfft, rfft
from scipy.ndimage import uniform_filter1d

from mpt_ros.cues import BINS, BLOCK
from mpt_ros.geometry.pose import Array

TINY = 1e-20  # a power that keeps digital silence from dividing by zero
PRE_EMPHASIS = 0.9  # flattens speech for the learning, so that its strong low bins don't leak into the weak high ones
EMPHASIS_GAIN = np.abs(rfft([1, -PRE_EMPHASIS], 2 * BLOCK)).astype(np.float32) ** 2


@dataclass(frozen=True)
class EchoModel:
    """The echo path is in partitions of one block each. Its doubt is the variance of each bin's error."""

    partitions: int = 5  # which makes 200 ms
    silent_below: float = 3e-4  # of full scale: the RMS of a playback channel that has only its own noise
    first_blocks: int = 4  # of playback, whose loudness in the microphones gives the prior
    first_doubt: float = 3.0  # times the microphones' power over the playback's
    decay: float = 0.15  # the prior of each partition, against the one before
    drift: float = 2e-4  # the share of each bin's power that changes in a block
    spread_drift: float = 1e-4  # likewise of the whole path's, shared out as the prior is
    near_end_memory: float = 0.5  # the share of the other sounds' power that each block keeps
    near_end_weight: float = 3.0  # 2 for the half of each frame that isn't observed, and more for caution
    learning: float = 0.35  # the share of the explained doubt that goes, as successive frames overlap
    leak_width: int = 5  # bins over which one's error spreads
    audit: int = 10  # blocks, after each so many of which it is checked whether the error still has echo in it
    coherent_above: float = 1.6  # times what chance gives, of the error's coherence with a partition's playback
    audit_doubt: float = 8.0  # times the power of the path that this shows, of which half a frame has a quarter
    leftover: float = 3e-3  # of the echo's power, which is distortion or comes later than the path is long
    leftover_memory: float = 0.5  # the share of that which is left after each block


ECHO = EchoModel()


def _emphasised(samples: Array) -> Array:
    """Return all but the first sample of each row, flattened."""
    previous = samples[..., :-1]
    predicted = np.float32(PRE_EMPHASIS) * previous
    return samples[..., 1:] - predicted


def _push(history: Array, newest: Array) -> None:
    history[1:] = history[:-1]
    history[0] = newest


class EchoCanceller:
    """Each microphone has its own path. They share one doubt, as they hear the same at about the same level."""

    def __init__(self, microphones: int) -> None:
        self._paths = np.zeros((ECHO.partitions, microphones, BINS), np.complex64)
        self._path_power = np.zeros((ECHO.partitions, BINS), np.float32)  # the mean over the microphones
        self._prior = (ECHO.decay ** np.arange(ECHO.partitions, dtype=np.float32))[:, None]
        self._doubt = np.zeros((ECHO.partitions, BINS), np.float32)
        self._played = np.zeros((ECHO.partitions, 2, BINS), np.complex64)  # plain and emphasised, the newest first
        self._last_played = np.zeros(BLOCK + 1, np.float32)
        self._last_error = np.zeros((microphones, 1), np.float32)
        self._near_end = np.zeros(BINS, np.float32)
        self._leftover = np.zeros(BINS, np.float32)
        self._first_powers = np.zeros(2)  # of the microphones and of the playback
        self._cross = np.zeros((ECHO.partitions, BINS), np.complex64)  # since the last audit: Σ E X*, of one microphone
        self._chance = np.zeros((ECHO.partitions, BINS), np.float32)  # Σ |E|² |X|², which is its power by chance
        self._exposure = np.zeros((ECHO.partitions, BINS), np.float32)  # Σ |X|²
        self._blocks = 0  # that it has learned from
        self._silent_blocks = 2 * ECHO.partitions

    def cancel(self, heard: Array, played: Array) -> tuple[Array, Array | None]:
        """Take (microphones, BLOCK) samples and the playback's. Return them less the echo, and `Sound.echo`."""
        level = float(played @ played) / BLOCK
        self._silent_blocks = self._silent_blocks + 1 if level < ECHO.silent_below**2 else 0
        frame = np.concatenate([self._last_played, played])
        self._last_played = frame[BLOCK:]
        if self._silent_blocks > 2 * ECHO.partitions:
            return heard, None

        _push(self._played, rfft(np.array([frame[1:], _emphasised(frame)])))
        self._blocks += 1
        if self._blocks <= ECHO.first_blocks:
            self._first_powers += float(np.mean(heard**2)), level
            self._doubt[:] = ECHO.first_doubt * self._first_powers[0] / self._first_powers[1] * self._prior
        echo = irfft((self._paths * self._played[:, :1]).sum(axis=0))[:, BLOCK:]
        error = heard - echo
        left = self._learn(error)
        self._drift()
        if self._blocks % ECHO.audit == 0:
            self._audit()
        return error, left / (2 * BLOCK * EMPHASIS_GAIN)

    def _learn(self, error: Array) -> Array:
        """Make the Kalman update, W += P X* E / (Σ P |X|² + w N). Return the emphasised power of the echo that is left.

        W is a partition of a path, P its doubt, X its playback, E the error and N the power of all else that is heard.
        """
        padded = np.zeros((len(error), 2 * BLOCK), np.float32)
        padded[:, BLOCK:] = _emphasised(np.hstack([self._last_error, error]))
        self._last_error = error[:, -1:]
        errors = rfft(padded)
        self._near_end += (1 - ECHO.near_end_memory) * (
            (np.abs(errors) ** 2).sum(axis=0) / len(errors) - self._near_end
        )

        played = self._played[:, 1].conj()
        powers = np.abs(played) ** 2
        audited = errors[(self._blocks - 1) // ECHO.audit % len(errors)]
        self._cross += played * audited
        self._chance += powers * np.abs(audited) ** 2
        self._exposure += powers
        missed = (self._doubt * powers).sum(axis=0)
        missed = np.maximum(missed, uniform_filter1d(missed, ECHO.leak_width))
        steps = self._doubt / (missed + ECHO.near_end_weight * self._near_end + TINY)
        self._paths += (steps * played)[:, None] * errors
        self._doubt *= 1 - ECHO.learning * steps * powers

        turn, is_later = divmod(self._blocks, 2)
        trimmed = 1 + turn % (ECHO.partitions - 1) if is_later else 0  # one is cut to a block's length, in turn
        self._paths[trimmed] = rfft(irfft(self._paths[trimmed])[:, :BLOCK], 2 * BLOCK)
        self._path_power = (np.abs(self._paths) ** 2).sum(axis=1) / len(errors)
        echo_power = (self._path_power * powers).sum(axis=0)
        self._leftover = ECHO.leftover_memory * self._leftover + ECHO.leftover * echo_power
        return missed + self._leftover

    def _drift(self) -> None:
        power = self._path_power
        self._doubt += ECHO.drift * power + ECHO.spread_drift * power.sum(axis=0) * self._prior

    def _audit(self) -> None:
        """Doubt each partition that the error is still coherent with, however sure the filter was of it.

        That is so when the volume has been turned, the loudspeaker was at first silent, or the echo comes late.
        """
        cross = np.abs(self._cross) ** 2
        is_coherent = (cross / (self._chance + TINY)).mean(axis=1) > ECHO.coherent_above
        if is_coherent.any():
            missed = np.median(cross / (self._exposure**2 + TINY), axis=1) * is_coherent
            self._doubt = np.maximum(self._doubt, ECHO.audit_doubt * missed[:, None])
        for sums in (self._cross, self._chance, self._exposure):
            sums[:] = 0
