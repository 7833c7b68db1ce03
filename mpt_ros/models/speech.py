"""Speech detection with Silero VAD."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mpt_ros.models import catalogue, runtime

RATE = 16_000
WINDOW = 512  # samples
CONTEXT = 64  # samples before those, without which the model hears nothing
LEVEL = 0.1  # the RMS that the loudest recent window is brought to
RELEASE = 0.99  # for each window: the gain recovers by 2.7 dB a second


def load_speech_model() -> Any:
    """Return the session that every detector shares. It holds no state, and is slow to load."""
    return runtime.session(runtime.require(catalogue.SPEECH))


class SpeechDetector:
    """The model depends on loudness, so it listens through an automatic gain."""

    def __init__(self) -> None:
        self._model = load_speech_model()
        self._state = np.zeros((2, 1, 128), np.float32)
        self._waiting = np.zeros(CONTEXT, np.float32)
        self._loudest = 1e-9
        self._probability = 0.0

    def hear(self, samples: NDArray[np.float32]) -> float:
        """The probability that the newest of these mono samples are speech."""
        for window in self._windows(samples):
            feed = {"input": window[None] * (LEVEL / self._loudest), "state": self._state, "sr": np.array(RATE)}
            output, self._state = self._model.run(None, feed)
            self._probability = float(output[0, 0])
        return self._probability

    def skip(self, samples: NDArray[np.float32]) -> float:
        """Pass over samples that are like the last, but for the gain. Return the probability as it was."""
        for _ in self._windows(samples):
            pass
        return self._probability

    def _windows(self, samples: NDArray[np.float32]) -> Iterator[NDArray[np.float32]]:
        """Yield each window that the samples complete, once the gain has followed it."""
        self._waiting = np.concatenate([self._waiting, samples])
        while len(self._waiting) >= CONTEXT + WINDOW:
            window = self._waiting[: CONTEXT + WINDOW]
            self._waiting = self._waiting[WINDOW:]
            self._loudest = max(self._loudest * RELEASE, float(np.sqrt(window @ window / len(window))), 1e-9)
            yield window


def speech_in(samples: NDArray[np.float32]) -> NDArray[np.bool_]:
    """Whether each WINDOW of samples is speech."""
    detector = SpeechDetector()
    centred = (samples - samples.mean()).astype(np.float32)
    return np.array([detector.hear(centred[at : at + WINDOW]) > 0.5 for at in range(0, len(samples), WINDOW)], bool)
