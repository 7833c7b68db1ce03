"""A cloud of weighted particles, each a mouth's position and velocity, and the size of its face."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from mpt_ros.geometry.pose import Array, lengths
from mpt_ros.tracking.models import BodyModel, MotionModel

LEAST_LOG_LIKELIHOOD = -60.0  # against the best particle's, so that no weight becomes 0
GREATEST_STRETCH = 2.0  # of a particle's noise or velocity, either way, for being at another range
SAMPLED = 64
NORMALS = np.random.default_rng(0).standard_normal(2**16)


class Summary(NamedTuple):
    position: Array  # the mean
    spread: Array  # its covariance
    velocity: Array
    positions: Array  # of SAMPLED particles that are drawn by their weights
    velocities: Array


class Particles:
    """A size is the log of a face's height over the usual one.

    It is Rao-Blackwellised: each particle holds the mean of a Kalman filter, and they share its variance.
    The (n, 3) arrays are in column order, in which NumPy scales each particle several times as fast.
    """

    def __init__(
        self, positions: Array, walking: float, motion: MotionModel, body: BodyModel, rng: np.random.Generator
    ) -> None:
        """`walking` is the probability that they walk."""
        count = len(positions)
        self._motion = motion
        self._body = body
        self._rng = rng
        self._speeds = np.array([motion.speed, motion.speed, motion.vertical_speed])
        self._times = np.array([motion.stride_time, motion.stride_time, motion.vertical_time])
        self._sways = np.array([motion.sway, motion.sway, motion.vertical_sway])
        self._is_walking = rng.random(count) < walking
        self.positions = np.asfortranarray(positions)
        self.velocities = rng.standard_normal((3, count)).T * self._speeds * self._is_walking[:, None]
        self.weights = np.full(count, 1 / count)
        self.own_size = 0.0  # what the sizes return to: the usual one, until a measured range has told this person's
        self._sizes = np.zeros(count)
        self._size_variance = body.face_spread**2

    def __len__(self) -> int:
        return len(self.weights)

    def predict(self, seconds: float, sensor: Array) -> None:
        """Move the particles on, with noise that grows with each one's range from the sensor.

        Otherwise far particles would keep their bearing better, and bearings alone would push the cloud away.
        """
        motion = self._motion
        self._switch_gaits(seconds)
        ranges = lengths(self.positions - sensor) + 1e-3
        scales = (ranges / (self.weights @ ranges)).clip(1 / GREATEST_STRETCH, GREATEST_STRETCH)
        walking = scales * self._is_walking
        push = self._noise() * walking[:, None]
        sway = self._noise() * np.maximum(walking, motion.still_sway * scales)[:, None]

        kept = np.exp(-seconds / self._times)
        self.velocities *= kept
        self.velocities += np.sqrt(1 - kept**2) * self._speeds * push
        self.positions += seconds * self.velocities + math.sqrt(seconds) * self._sways * sway

        kept_size = math.exp(-seconds / self._body.face_time)
        self._sizes = self.own_size + kept_size * (self._sizes - self.own_size)
        self._size_variance += (1 - kept_size**2) * (self._body.face_spread**2 - self._size_variance)

    def _noise(self) -> Array:
        """Return (n, 3) standard normal numbers from a random place in a table, which is quicker than drawing them."""
        start = int(self._rng.random() * (len(NORMALS) - self.positions.size))
        return NORMALS[start : start + self.positions.size].reshape(3, -1).T

    def _switch_gaits(self, seconds: float) -> None:
        motion = self._motion
        draws = self._rng.random(len(self))
        switches = (draws < seconds * np.where(self._is_walking, motion.stop_rate, motion.start_rate)).nonzero()[0]
        switches = switches[lengths(self.velocities[switches]) < motion.speed / 2]  # as all who are still are
        self._is_walking[switches] ^= True
        self.velocities[switches] = 0

    def earlier(self, seconds: float) -> Array:
        """Return where the particles were that long ago."""
        return self.positions - seconds * self.velocities

    def weigh(self, log_likelihood: Array) -> None:
        weights = self.weights * np.exp(np.maximum(log_likelihood - log_likelihood.max(), LEAST_LOG_LIKELIHOOD))
        self.weights = weights / weights.sum()

    def observe_face_height(self, heights: Array, noise: float) -> Array:
        """Take the height in metres that each particle implies, and its log's error. Return the log-likelihoods."""
        innovations = np.log(heights / self._body.face_height) - self._sizes
        variance = self._size_variance + noise**2
        gain = self._size_variance / variance
        self._sizes = self._sizes + gain * innovations
        self._size_variance *= 1 - gain
        return -0.5 * innovations**2 / variance

    def learn_size(self) -> None:
        """Call it for each face that is seen at a measured range."""
        self.own_size += self._body.face_learning * (float(self.weights @ self._sizes) - self.own_size)

    def other_sizes(self, chosen: Array) -> Array:
        """Return factors that would stretch those particles' faces to sizes drawn afresh from the prior."""
        return np.exp(self._rng.normal(self.own_size, self._body.face_spread, len(chosen)) - self._sizes[chosen])

    def choose(self, share: float) -> Array:
        """Return the indices of a share of the particles, evenly spaced from a random start."""
        count = round(share * len(self))
        return ((self._rng.random() + np.arange(count)) * (len(self) / max(count, 1))).astype(int)

    def reset(self, chosen: Array, positions: Array, odds: Array) -> None:
        """Put those particles elsewhere. The mean of `odds` is their weight, against 1 for all the others."""
        self.positions[chosen] = positions
        self._is_walking[chosen[::2]] = True  # so that a walk is never ruled out
        self.weights[chosen] = 0
        self.weights /= max(self.weights.sum(), 1e-300)
        self.weights[chosen] = np.maximum(odds, 1e-12) / len(chosen)
        self.weights /= self.weights.sum()

    def move(self, chosen: Array, positions: Array) -> None:
        """Put those particles elsewhere, with the weights that they have."""
        self.positions[chosen] = positions

    def stretch(self, chosen: Array, factors: Array, is_seen: bool) -> None:
        """Those particles are that much farther than was thought: so faster and, if they are seen, larger."""
        factors = factors.clip(1 / GREATEST_STRETCH, GREATEST_STRETCH)
        self.velocities[chosen] *= factors[:, None]
        if is_seen:
            self._sizes[chosen] += np.log(factors)

    def draw(self, count: int, phase: float = 0.5) -> Array:
        """Return indices in proportion to the weights, evenly spaced from a `phase` between 0 and 1."""
        picks = self.weights.cumsum().searchsorted(np.arange(phase, count) / count)
        return np.minimum(picks, len(self) - 1)

    def resample(self) -> None:
        """Resample systematically, once the effective number of particles is under half."""
        if self.weights @ self.weights <= 2 / len(self):
            return
        picks = self.draw(len(self), self._rng.random())
        self.positions = self.positions.T.take(picks, axis=1).T
        self.velocities = self.velocities.T.take(picks, axis=1).T
        self._is_walking = self._is_walking[picks]
        self._sizes = self._sizes[picks]
        self.weights = np.full(len(self), 1 / len(self))

    def summary(self) -> Summary:
        mean = self.weights @ self.positions
        offsets = self.positions - mean
        drawn = self.draw(SAMPLED)
        return Summary(
            position=mean,
            spread=(offsets.T * self.weights) @ offsets,
            velocity=self.weights @ self.velocities,
            positions=self.positions.take(drawn, axis=0),
            velocities=self.velocities.take(drawn, axis=0),
        )
