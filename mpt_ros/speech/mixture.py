"""Whose each time-frequency bin is, and the filter that this gives for each talker.

The direction z = x / |x| of a bin's microphones is a mixture of complex angular Gaussians (Ito et al., 2016), with a
class for each talker and one for all other sound. A class with the shape B has the density 1 / (det B (zᴴ B⁻¹ z)^M).
The tracker guides it: a talker's shape starts from their place, and their weight is their probability of speaking.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mpt_ros.geometry.pose import Array
from mpt_ros.speech.matrices import TINY, invert, loaded, mean_diagonal, outer, power


@dataclass(frozen=True)
class MixtureModel:
    prior_frames: float = 4.0  # that a class's expected shape counts for, against those that it has been given
    anchor: float = 0.15  # the share of a talker's shape that stays as expected, so that it can't become a noise's
    shape_loading: float = 1e-2  # of the mean diagonal
    filter_loading: float = 1e-3  # likewise, of the covariance of what a filter is to suppress
    least_weight: float = 0.1  # of a talker's class, against 1 for the other sound's


MIXTURE = MixtureModel()


class Source:
    """A class. `expected` is its covariance before anything has been heard, with a diagonal of ones."""

    def __init__(self, expected: Array, anchor: float = 0.0) -> None:
        self.expected = expected
        self.covariance = np.zeros_like(expected)  # the sum of x xᴴ over its share of each bin
        self._anchor = anchor
        self._scatter = np.zeros_like(expected)  # likewise of M z zᴴ / (zᴴ B⁻¹ z)
        self.renew()

    def renew(self) -> None:
        learned = self._scatter + MIXTURE.prior_frames * self.expected
        shape = learned * ((1 - self._anchor) / mean_diagonal(learned)) + self._anchor * self.expected
        self._inverse, self.log_determinant = invert(loaded(shape, MIXTURE.shape_loading))

    def distance(self, direction: Array) -> Array:
        """Take z zᴴ, and return zᴴ B⁻¹ z."""
        parts = np.einsum("ijb,ijb->b", self._inverse.view(np.float32), direction.view(np.float32))
        return np.maximum(parts[::2] + parts[1::2], 1e-6)

    def learn(self, direction: Array, distance: Array, energy: Array, mask: Array) -> None:
        self._scatter += direction * (len(direction) * mask / distance)
        self.covariance += direction * (mask * energy)

    def forget(self, kept: float) -> None:
        self._scatter *= kept
        self.covariance *= kept


def share_out(spectra: Array, sources: Sequence[Source], weights: Sequence[float]) -> Array:
    """Return each source's mask, as (sources, bins), for a (microphones, bins) frame. They learn from their shares."""
    energy = power(spectra).sum(axis=0) + TINY
    direction = outer(spectra * (1 / energy), spectra)
    distances = np.array([source.distance(direction) for source in sources])
    log_densities = -len(spectra) * np.log(distances) - np.array([source.log_determinant for source in sources])
    priors = np.maximum(np.array(weights, np.float32), MIXTURE.least_weight)
    masks = priors[:, None] * np.exp(log_densities - log_densities.max(axis=0))
    masks /= masks.sum(axis=0)
    for source, distance, mask in zip(sources, distances, masks, strict=True):
        source.learn(direction, distance, energy, mask)
    return masks


def mvdr_filter(talker: Source, sources: Sequence[Source]) -> Array:
    """Return the weights whose sum over a frame is the talker as the first microphone has them, with least else.

    They are the conjugate of N⁻¹ S u / tr(N⁻¹ S) (Souden et al., 2010), where S is the talker's covariance, N that of
    the other sources together, and u picks the first microphone.
    """
    others = np.sum([source.covariance for source in sources if source is not talker], axis=0)
    inverse, _ = invert(loaded(others * (1 / mean_diagonal(others)), MIXTURE.filter_loading))
    wanted = talker.covariance * (1 / mean_diagonal(talker.covariance))
    trace = (inverse.conj() * wanted).real.sum(axis=(0, 1))
    return (inverse * wanted[:, 0]).sum(axis=1).conj() * (1 / (trace + TINY))
