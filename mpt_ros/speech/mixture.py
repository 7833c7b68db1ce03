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
    least_power: float = 0.3  # times a talker's usual power in a bin, which is added to λ
    level_memory: float = 0.98  # the share of that usual power which each frame keeps


MIXTURE = MixtureModel()


class Source:
    """A class. `expected` is its covariance before anything has been heard, with a diagonal of ones."""

    def __init__(self, expected: Array, anchor: float = 0.0) -> None:
        self.expected = expected
        self._anchor = anchor
        self._scatter = np.zeros_like(expected)  # the sum of M z zᴴ / (zᴴ B⁻¹ z) over its share of each bin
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

    def forget(self, kept: float) -> None:
        self._scatter *= kept


class Voice(Source):
    """A talker's class, which also gathers what their filter is made from."""

    def __init__(self, expected: Array) -> None:
        super().__init__(expected, MIXTURE.anchor)
        self._wanted = np.zeros_like(expected)  # S, the sum of m² x xᴴ, where m is their mask
        self._unwanted = np.zeros_like(expected)  # N, the sum of (1 - m) x xᴴ / λ, where λ is their power
        self._level: Array | None = None

    def learn(self, direction: Array, distance: Array, energy: Array, mask: Array) -> None:
        super().learn(direction, distance, energy, mask)
        own = mask * energy
        self._level = energy if self._level is None else own + MIXTURE.level_memory * (self._level - own)
        self._wanted += direction * (mask * own)
        self._unwanted += direction * ((1 - mask) * energy / (own + MIXTURE.least_power * self._level + TINY))

    def forget(self, kept: float) -> None:
        super().forget(kept)
        self._wanted *= kept
        self._unwanted *= kept

    def turn(self, phases: Array) -> None:
        """Carry what has been learned through a turn of the array, which has multiplied their x xᴴ by `phases`."""
        self._scatter *= phases
        self._wanted *= phases

    def filter(self) -> Array:
        """Return the weights whose sum over a frame is the talker as the first microphone has them, with least else.

        They are the conjugate of the MVDR filter N⁻¹ a a₁* / (aᴴ N⁻¹ a). The steering vector a is S N⁻¹ S u, where u
        picks the first microphone: a step of the power method, which leaves out the noise in S. Dividing by λ
        makes it the likeliest filter for a source whose power varies, as speech's does (Cho et al., 2019).
        """
        inverse, _ = invert(loaded(self._unwanted * (1 / mean_diagonal(self._unwanted)), MIXTURE.filter_loading))
        wanted = self._wanted * (1 / mean_diagonal(self._wanted))
        steering = (wanted * (inverse * wanted[:, 0]).sum(axis=1)).sum(axis=1)
        whitened = (inverse * steering).sum(axis=1)
        gain = (steering.conj() * whitened).real.sum(axis=0)
        return whitened.conj() * (steering[0] / (gain + TINY))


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
