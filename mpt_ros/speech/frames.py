"""Short-time spectra of two blocks each, a block apart, and sound from such spectra again."""

from __future__ import annotations

import numpy as np
from scipy.fft import irfft, rfft

from mpt_ros.cues import BLOCK, RATE
from mpt_ros.geometry.pose import Array

WINDOW = np.sqrt(np.hanning(2 * BLOCK + 1)[:-1]).astype(np.float32)  # for both ways: its squares add up to 1
FREQUENCIES = np.fft.rfftfreq(2 * BLOCK, 1 / RATE)
KNEE = 0.8  # of full scale, above which samples are bent so as never to reach it
HEADROOM = 0.19  # above that


def analyse(earlier: Array, later: Array) -> Array:
    """Return the spectra of two successive (microphones, BLOCK) blocks."""
    return rfft(np.hstack([earlier, later]) * WINDOW)


class Synthesiser:
    """Overlap-add. A frame completes the earlier of its two blocks."""

    def __init__(self) -> None:
        self._overlap = np.zeros(BLOCK, np.float32)

    def add(self, spectrum: Array) -> Array:
        frame = irfft(spectrum) * WINDOW
        block = self._overlap + frame[:BLOCK]
        self._overlap = frame[BLOCK:]
        if np.abs(block).max() <= KNEE:
            return block
        within = block.clip(-KNEE, KNEE)
        return within + HEADROOM * np.tanh((block - within) / HEADROOM)
