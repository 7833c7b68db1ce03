"""A delay-and-sum beamformer."""

from __future__ import annotations

import numpy as np
from scipy.fft import irfft, rfft

from mpt_ros.cues import BLOCK, RATE, Sound
from mpt_ros.geometry.pose import Array

WINDOW = np.hanning(2 * BLOCK + 1)[:-1].astype(np.float32)
FREQUENCIES = np.fft.rfftfreq(2 * BLOCK, 1 / RATE)


class Beam:
    """Overlap-add over pairs of blocks, so its aim may move. The output is a block behind the input."""

    def __init__(self, speed_of_sound: float) -> None:
        self._wavenumbers = 2 * np.pi * FREQUENCIES / speed_of_sound
        self._overlap = np.zeros(BLOCK, np.float32)
        self._previous: Array | None = None

    def toward(self, sound: Sound, mouth: Array) -> Array:
        previous = np.zeros_like(sound.samples) if self._previous is None else self._previous
        self._previous = sound.samples
        spectra = rfft(np.hstack([previous, sound.samples]) * WINDOW)
        aligned = spectra * sound.array.alignment(sound.pose.to_child(mouth), self._wavenumbers)
        frame = irfft(aligned[sound.alive].mean(axis=0))
        block = self._overlap + frame[:BLOCK]
        self._overlap = frame[BLOCK:]
        return block
