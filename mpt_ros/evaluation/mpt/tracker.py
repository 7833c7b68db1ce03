"""The paper's improved particle filter. What the paper leaves open is as its authors' program has it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import map_coordinates
from scipy.special import expit

from mpt_ros.geometry.pose import Array, lengths


@dataclass(frozen=True)
class FilterModel:
    particles: int = 100
    reset_share: float = 0.15  # of them, which are put on the fusion map's peak before each diffusion
    diffusion: float = 0.5  # face heights for each image, as a standard deviation
    window: float = 1.0  # face heights: the radius of a Hann window around the last estimate
    window_share: float = 0.15  # of the map that weighs the particles, which is that window
    sharpness: float = 40.0  # for each unit of the map by which a particle is below the best, the log odds lost


FILTER = FilterModel()


def peak_of(fused: Array, image_size: Array) -> Array:
    """Return the pixel at the centre of a map's highest cell."""
    row, column = np.unravel_index(fused.argmax(), fused.shape)
    return (np.array([column, row]) + 0.5) * image_size / fused.shape[::-1] - 0.5


class ImprovedFilter:
    """Sampling, importance and resampling in the image plane, from the first box."""

    def __init__(self, mouth: Array, face_size: float, image_size: Array, seed: int) -> None:
        self._estimate = mouth
        self._face_size = face_size
        self._image_size = image_size
        self._particles = np.tile(mouth, (FILTER.particles, 1))
        self._rng = np.random.default_rng(seed)

    def step(self, fused: Array) -> Array:
        """Take a fusion map over the whole image. Return the mouth's pixel."""
        particles = self._particles
        particles[: round(FILTER.reset_share * FILTER.particles)] = peak_of(fused, self._image_size)
        particles += self._rng.normal(0, FILTER.diffusion * self._face_size, particles.shape)
        weights = self._weigh(particles, fused)
        self._estimate = weights @ particles
        self._particles = self._rng.choice(particles, FILTER.particles, p=weights)
        return self._estimate

    def _weigh(self, particles: Array, fused: Array) -> Array:
        """The map's own values differ so little that their mean would be the whole cloud's, so they are sharpened."""
        cells = (particles + 0.5) * fused.shape[::-1] / self._image_size - 0.5
        values = map_coordinates(fused, cells.T[::-1], order=1) / max(fused.max(), 1e-9)
        away = np.minimum(lengths(particles - self._estimate) / (FILTER.window * self._face_size), 1)
        values = (1 - FILTER.window_share) * values + FILTER.window_share * np.cos(np.pi / 2 * away) ** 2
        weights = expit(FILTER.sharpness * (values - values.max()))
        return weights / weights.sum()
