"""Gaussian mixtures with diagonal covariances."""

from __future__ import annotations

import warnings
from dataclasses import dataclass

import numpy as np

from mpt_ros.geometry.pose import Array

LEAST_LOG = -40.0  # of a density against the best component's; smaller ones would be slow denormal numbers


@dataclass(frozen=True, eq=False)
class Mixture:
    weights: Array
    means: Array
    variances: Array

    @classmethod
    def fit(cls, frames: Array, components: int) -> Mixture:
        """Fit by expectation-maximisation."""
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.mixture import GaussianMixture

        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            model = GaussianMixture(components, covariance_type="diag", reg_covar=1e-3, max_iter=40, random_state=0)
            model.fit(frames.astype(float))
        return cls(*(part.astype(np.float32) for part in (model.weights_, model.means_, model.covariances_)))

    def _joint(self, frames: Array) -> tuple[Array, Array]:
        """Return each frame's joint density with each component, as a log scale and values that peak at 1."""
        precisions = 1 / self.variances
        normalisers = (np.log(2 * np.pi * self.variances) + self.means**2 * precisions).sum(axis=1)
        constants = np.log(self.weights) - normalisers / 2
        logs = constants + frames @ (self.means * precisions).T - frames**2 @ precisions.T / 2
        scales = logs.max(axis=1)
        return scales, np.exp(np.maximum(logs - scales[:, None], LEAST_LOG))

    def log_likelihood(self, frames: Array) -> float:
        """Return the mean over the frames."""
        scales, values = self._joint(frames)
        return float(np.mean(scales + np.log(values.sum(axis=1))))

    def statistics(self, frames: Array) -> tuple[Array, Array]:
        """Return the Baum-Welch statistics: each component's share of the frames, and their summed z-scores."""
        _, values = self._joint(frames)
        shares = values / values.sum(axis=1, keepdims=True)
        counts = shares.sum(axis=0)
        return counts, (shares.T @ frames - counts[:, None] * self.means) / np.sqrt(self.variances)

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        chosen = rng.choice(len(self.weights), count, p=self.weights.astype(float) / self.weights.sum(dtype=float))
        return rng.normal(self.means[chosen], np.sqrt(self.variances[chosen]))
