"""Mel spectra and cepstra (MFCCs) of 16 kHz speech, every 10 ms."""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import dct, rfft

from mpt_ros.cues import RATE
from mpt_ros.geometry.pose import Array

FRAME = 400  # samples
HOP = 160  # samples
BANDS = 40
LEVEL = 10 ** (-30 / 20)  # the RMS that speech is brought to
PAPER_CEPSTRA = 12
QUIETEST = 30  # the percentage of frames that the cepstra leave out, as they are mostly noise and echoes
WINDOW = np.hanning(FRAME + 1)[:-1].astype(np.float32)
# Slaney's mel scale is linear up to a knee, and logarithmic above it.
KNEE_HERTZ = 1000.0
KNEE_MELS = 15.0
MELS_PER_NEPER = 27 / np.log(6.4)


def _filter_bank() -> Array:
    """Return triangles of equal area on the mel scale, as (bins, BANDS). Stored voiceprints rest on these."""
    mels = np.linspace(0, KNEE_MELS + MELS_PER_NEPER * np.log(RATE / 2 / KNEE_HERTZ), BANDS + 2)
    edges = KNEE_HERTZ * np.where(mels < KNEE_MELS, mels / KNEE_MELS, np.exp((mels - KNEE_MELS) / MELS_PER_NEPER))
    frequencies = np.fft.rfftfreq(FRAME, 1 / RATE)
    triangles = [
        np.interp(frequencies, (low, middle, high), (0, 2 / (high - low), 0))
        for low, middle, high in sliding_window_view(edges, 3)
    ]
    return np.transpose(triangles).astype(np.float32)


FILTERS = _filter_bank()


def mel_powers(samples: Array) -> Array:
    """Return (frames, BANDS) powers, which don't depend on the recording's loudness."""
    scaled = (samples * (LEVEL / (samples.std() + 1e-12))).astype(np.float32)
    frames = sliding_window_view(scaled, FRAME)[::HOP]
    return np.abs(rfft(frames * WINDOW)) ** 2 @ FILTERS


def cepstra(mels: Array, count: int, mean_subtraction: float) -> Array:
    """Return the louder frames' MFCCs and their deltas, with that share of the MFCCs' mean taken off."""
    is_loud = _is_loud(mels)
    coefficients = _mfccs(mels, count)
    coefficients = coefficients - mean_subtraction * coefficients[is_loud].mean(axis=0)
    padded = np.pad(coefficients, ((2, 2), (0, 0)), "edge")
    deltas = 2 * (padded[4:] - padded[:-4]) + padded[3:-1] - padded[1:-3]
    return np.hstack([coefficients, deltas])[is_loud]


def paper_cepstra(mels: Array) -> Array:
    """Return the features of D'Arca et al., section 2.2."""
    return _mfccs(mels, PAPER_CEPSTRA)[_is_loud(mels)]


def _is_loud(mels: Array) -> Array:
    loudness = np.sqrt(mels).sum(axis=1)
    return loudness >= np.percentile(loudness, QUIETEST)


def _mfccs(mels: Array, count: int) -> Array:
    return dct(np.log(mels + 1e-6), norm="ortho")[:, 1 : count + 1]
