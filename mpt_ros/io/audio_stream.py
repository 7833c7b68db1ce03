"""Chunks of any size and rate, as 40 ms blocks at 16 kHz on a steady clock."""

from __future__ import annotations

import zlib
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from statistics import median

import numpy as np
import soxr

from mpt_ros.cues import BLOCK, BLOCK_TIME, JUMP_FORWARD, MILLISECOND, RATE, SECOND
from mpt_ros.geometry.pose import Array
from mpt_ros.io.audio_messages import Chunk
from mpt_ros.io.stamps import JUMP, StampCheck

GAP = 100 * MILLISECOND  # stamps that stray further from the sample count aren't jitter
SLEW = 0.1  # the fastest that the clock is steered, as a share of real time
MOST_STRAYS = 200  # chunks that are held
GAUGE_TIME = 2 * SECOND  # over which the pace is measured


class AudioStream:
    """One stream of one format.

    Counting samples gives smooth stamps, and the median of the driver's stamps steers that count. So jitter
    is ignored, while a drifting sound card and a lost chunk are followed.
    """

    def __init__(self, first: Chunk) -> None:
        self.format = first.format
        self.pace = 1.0  # seconds of samples in each second of stamps
        self.earlier_pace = 1.0
        self._taken: deque[tuple[int, int]] = deque(maxlen=64)  # each stamped chunk's start and checksum
        self._check = StampCheck()
        self._held: deque[Chunk] = deque(maxlen=MOST_STRAYS)  # whose stamps are stray
        self._gauged = first.start, 0
        self._restart(first)

    def _restart(self, chunk: Chunk) -> None:
        rate = self.format.rate
        channels = self.format.channels
        self._origin = chunk.start
        self._received = 0
        self._blocks = 0
        self._strays: deque[int] = deque(maxlen=15)
        self._resampler = soxr.ResampleStream(rate, RATE, channels, quality="LQ") if rate != RATE else None
        self._dc = chunk.samples.mean(axis=0)
        self._waiting = np.zeros((0, channels), np.float32)
        self._taken.clear()

    def push(self, chunk: Chunk, arrival: int) -> Iterator[tuple[int, Array]]:
        """Yield each completed block's end, and its samples as (channels, BLOCK)."""
        if not self._check.believes(chunk.start, arrival, chunk.duration):
            self._held.append(chunk)
            return
        for each in [*self._restamped(chunk), chunk]:
            yield from self._take(each)

    def _restamped(self, following: Chunk) -> list[Chunk]:
        """Return the chunks with stray stamps if they belong just before this one, and so aren't merely late."""
        held = list(self._held)
        self._held.clear()
        duration = sum(chunk.duration for chunk in held)
        hole = following.start - self._origin - self._received * SECOND // self.format.rate
        if -GAP < hole < duration // 2:
            return []
        start = following.start - duration
        restamped = []
        for chunk in held:
            restamped.append(replace(chunk, start=start))
            start += chunk.duration
        return restamped

    def _take(self, chunk: Chunk) -> Iterator[tuple[int, Array]]:
        counted = self._received * SECOND // self.format.rate
        duration = chunk.duration
        stray = chunk.start - self._origin - counted
        identity = chunk.start, zlib.crc32(chunk.samples.tobytes())
        if chunk.is_stamped and identity in self._taken:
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
        self._taken.append(identity)
        self._received += len(chunk.samples)

        self._dc += min(1.0, duration / SECOND) * (np.einsum("fc->c", chunk.samples) / len(chunk.samples) - self._dc)
        samples = chunk.samples - self._dc
        if self._resampler is not None:
            samples = self._resampler.resample_chunk(samples)
        self._waiting = np.concatenate([self._waiting, samples])
        while len(self._waiting) >= BLOCK:
            block = self._waiting[:BLOCK]
            self._waiting = self._waiting[BLOCK:]
            self._blocks += 1
            yield self._origin + self._blocks * BLOCK_TIME, block.T

    def _gauge(self, start: int, duration: int) -> None:
        since, total = self._gauged
        elapsed = start - since
        if GAUGE_TIME <= elapsed < JUMP_FORWARD:
            self.earlier_pace = self.pace
            self.pace = total / elapsed
        if not -JUMP < elapsed < GAUGE_TIME:
            since = start
            total = 0
        self._gauged = since, total + duration
