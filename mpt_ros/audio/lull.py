"""Noticing that a room's sound has stayed the same for a while, so that nothing in it needs analysing."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.fft import rfft

from mpt_ros.audio.spectra import WINDOW
from mpt_ros.cues import BLOCK, RATE
from mpt_ros.geometry.pose import Array


@dataclass(frozen=True)
class LullModel:
    band_starts: tuple[float, ...] = (100, 700, 1500, 2500, 4000, 6000)  # Hz; each band has enough bins to be steady
    settling: int = 50  # blocks without speech that begin one. In those 2 s the noise is learned.
    greatest_change: float = 1.0  # of the log of a band's power, up or down, against its mean in that time


LULL = LullModel()
BAND_STARTS = (np.array(LULL.band_starts) * BLOCK / RATE).astype(int)
SILENT = 1e-20  # a power that gives digital silence a log


class Lull:
    def __init__(self) -> None:
        self._blocks = 0  # since somebody may have spoken
        self._usual = np.zeros(len(BAND_STARTS))  # each band's mean log power

    def end(self) -> None:
        self._blocks = 0

    def holds(self, samples: Array) -> bool:
        """Take a mono block. Return whether it is just the noise that there has been since anybody spoke."""
        self._blocks += 1
        if self._blocks <= LULL.settling // 2:  # while the echoes die
            return False
        levels = np.log(np.add.reduceat(np.abs(rfft(samples * WINDOW)) ** 2, BAND_STARTS) + SILENT)
        change = levels - self._usual
        if self._blocks > LULL.settling and np.abs(change).max() < LULL.greatest_change:
            return True
        self._usual += change / (min(self._blocks, LULL.settling) - LULL.settling // 2)
        return False
