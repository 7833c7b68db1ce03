"""The microphones that separation uses, and what they are expected to hear."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from mpt_ros.geometry.microphones import COMPACT, MicrophoneArray
from mpt_ros.geometry.pose import Array
from mpt_ros.speech.frames import FREQUENCIES
from mpt_ros.speech.matrices import loaded, outer


@dataclass(frozen=True)
class ApertureModel:
    most_microphones: int = 8  # as the cost grows with the cube of their number
    reverberant: float = 0.3  # the share of a talker's sound that comes from all around
    self_noise: float = 0.01  # the share of such sound that no two microphones have in common
    bearing_error: float = 0.05  # rad, of a track


APERTURE = ApertureModel()


def choose_microphones(array: MicrophoneArray, alive: Array) -> tuple[int, ...]:
    """Return the indices of the live ones. Of many, they are spread over the compact group around the first."""
    live = np.flatnonzero(alive)
    if len(live) <= APERTURE.most_microphones:
        return tuple(live.tolist())
    distances = cdist(array.positions[live], array.positions[live])
    reach = max(COMPACT, np.sort(distances[0])[APERTURE.most_microphones - 1])
    chosen = [0]
    while len(chosen) < APERTURE.most_microphones:
        chosen.append(int((distances[chosen].min(axis=0) * (distances[0] <= reach)).argmax()))
    return tuple(live[sorted(chosen)].tolist())


class Aperture:
    """Covariances are (microphones, microphones, bins), with a diagonal of ones."""

    def __init__(self, array: MicrophoneArray, microphones: tuple[int, ...], speed_of_sound: float) -> None:
        self._array = array
        self._microphones = list(microphones)
        self._wavenumbers = 2 * np.pi * FREQUENCIES / speed_of_sound
        positions = array.positions[self._microphones]
        phases = cdist(positions, positions)[..., None] * self._wavenumbers
        coherence = (1 - APERTURE.self_noise) * np.sinc(phases / np.pi)
        self.diffuse = loaded(coherence, APERTURE.self_noise).astype(np.complex64)
        self._echoes = APERTURE.reverberant * self.diffuse
        direct = (1 - APERTURE.reverberant) * np.exp(-((APERTURE.bearing_error * phases) ** 2) / 2)
        self._direct = direct.astype(np.float32)

    def steering(self, mouth: Array) -> Array:
        """Return the steering vector to a place in the array's frame."""
        return self._array.alignment(mouth, self._wavenumbers)[self._microphones].conj()

    def talker(self, steering: Array) -> Array:
        """Return the covariance of a voice from there, with its echoes."""
        return self._direct * outer(steering, steering) + self._echoes
