"""Chunks of any size and rate, as 40 ms blocks at 16 kHz on a steady clock."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from statistics import median

import numpy as np
import soxr

from mpt_ros.cues import BLOCK, BLOCK_TIME, MILLISECOND, RATE, SECOND
from mpt_ros.geometry.pose import Array
from mpt_ros.io.audio_messages import Chunk
from mpt_ros.io.stamps import JUMP

GAP = 100 * MILLISECOND  # stamps that stray further from the sample count aren't jitter
SLEW = 0.1  # the fastest that the clock is steered, as a share of real time


class AudioStream:
    """One stream of one format.

    Counting samples gives smooth stamps, and the median of the driver's stamps steers that count. So jitter
    is ignored, while a drifting sound card and a lost chunk are followed.
    """

    def __init__(self, first: Chunk) -> None:
        self.format = first.format
        self._starts: deque[int] = deque(maxlen=64)
        self.pace = 1.0  # seconds of samples in each second of stamps
        self._gauged = first.start, 0
        self._restart(first)

    def _restart(self, chunk: Chunk) -> None:
        rate, channels = self.format.rate, self.format.channels
        self._origin, self._received, self._blocks = chunk.start, 0, 0
        self._strays: deque[int] = deque(maxlen=15)
        self._resampler = soxr.ResampleStream(rate, RATE, channels, quality="LQ") if rate != RATE else None
        self._dc = chunk.samples.mean(axis=0)
        self._waiting = np.zeros((0, channels), np.float32)
        self._starts.clear()

    def push(self, chunk: Chunk) -> Iterator[tuple[int, Array]]:
        """Yield each completed block's end, and its samples as (channels, BLOCK)."""
        counted = self._received * SECOND // self.format.rate
        duration = len(chunk.samples) * SECOND // self.format.rate
        stray = chunk.start - self._origin - counted
        if chunk.start in self._starts:
            return
        self._gauge(chunk.start, duration)
        if -JUMP - duration < stray < -GAP:
            return  # too late to use
        if abs(stray) > GAP:
            self._restart(chunk)
        else:
            self._strays.append(chunk.start - counted)
            limit = int(SLEW * min(duration, BLOCK_TIME))
            self._origin += max(-limit, min(limit, int(median(self._strays)) - self._origin))
        self._starts.append(chunk.start)
        self._received += len(chunk.samples)

        self._dc += min(1.0, duration / SECOND) * (chunk.samples.mean(axis=0) - self._dc)
        samples = chunk.samples - self._dc
        if self._resampler is not None:
            samples = self._resampler.resample_chunk(samples)
        self._waiting = np.concatenate([self._waiting, samples])
        while len(self._waiting) >= BLOCK:
            block, self._waiting = self._waiting[:BLOCK], self._waiting[BLOCK:]
            self._blocks += 1
            yield self._origin + self._blocks * BLOCK_TIME, block.T

    def _gauge(self, start: int, duration: int) -> None:
        since, total = self._gauged
        if not -JUMP < start - since < 2 * SECOND:
            self.pace, since, total = total / (start - since), start, 0
        self._gauged = since, total + duration


class ChannelHealth:
    """Notices microphones that have died or that clip, within about a quarter of a second."""

    DEAD_BELOW = 1e-3  # of the other channels' power
    CLIPPED_ABOVE = 0.05  # share of samples at full scale

    def __init__(self, count: int) -> None:
        self._power, self._clipping = np.zeros(count), np.zeros(count)
        self.dead, self.clipped = np.zeros(count, bool), np.zeros(count, bool)

    def update(self, block: Array) -> None:
        power = np.einsum("ms,ms->m", block, block) / BLOCK
        self._power += 0.3 * (power - self._power)
        self._clipping += 0.2 * ((np.abs(block) > 0.97).mean(axis=1) - self._clipping)
        second_loudest = np.sort(self._power)[-2:][0]
        self.dead = (self._power <= self.DEAD_BELOW * np.median(self._power)) | (power <= 1e-8 * second_loudest)
        self.clipped = self._clipping > self.CLIPPED_ABOVE
