"""How much of what someone said is in a piece of audio."""

import numpy as np
from scipy.signal import stft

from mpt_ros.cues import RATE

from helpers.scenes import seconds

BANDS = 150 * 2 ** (np.arange(17) / 3)  # Hz, the edges of third octaves


def placed(utterances, length):
    """The utterances on the recording's own time, with silence between them."""
    audio = np.zeros(length + RATE)
    for utterance in utterances:
        first = round(seconds(utterance.start) * RATE)
        audio[max(first, 0) : first + len(utterance.samples)] += utterance.samples[max(-first, 0) :]
    return audio[:length]


def envelopes(audio):
    frequencies, _, spectra = stft(audio, RATE, nperseg=512)
    return np.sqrt(np.add.reduceat(np.abs(spectra) ** 2, np.searchsorted(frequencies, BANDS))[:-1])


def likeness(audio, said, start=0.0, end=60.0):
    """The mean correlation of the bands' envelopes, on which intelligibility rests: 1 for the same words, else 0."""
    span = slice(round(start * RATE), min(round(end * RATE), len(audio), len(said)))
    pairs = zip(envelopes(audio[span]), envelopes(said[span]), strict=True)
    return np.mean([np.corrcoef(heard, spoken)[0, 1] if heard.any() else 0 for heard, spoken in pairs])
