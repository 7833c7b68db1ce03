"""What a block of sound says of a mouth in 3D."""

from __future__ import annotations

import numpy as np

from mpt_ros.cues import AcousticCues, Peak
from mpt_ros.geometry.microphones import MicrophoneArray
from mpt_ros.geometry.pose import Array, Pose, angle_between, lengths, unit
from mpt_ros.tracking.particles import Particles
from mpt_ros.tracking.polar import Polar

COMPACT = 0.35  # m: an array narrower than this gives a bearing, and no range
USUAL_RANGE, RANGE_SPREAD = 2.0, 0.45  # m, log: of a talker who has never been seen
SHARPNESS, SHARPEST = 2.3, 200.0  # log-likelihood for each unit of coherence
CLUTTER = 0.005  # the likelihood that any block has, wherever it points
PATH_ERROR = 0.005  # m: how well one block gives a pair's difference of path
LEAST_BEARING_ERROR, WORST_BEARING_ERROR = 0.03, 0.4  # rad
PROPOSAL = 0.35  # of the bearing's error: the spread of the particles that are put around a peak
GRAZING = 0.6  # the sine of the angle to a flat array's plane, below which echoes spoil that angle
ECHO_ANGLE = 0.17  # rad of azimuth
ECHO_ELEVATIONS = np.linspace(-1.1, 1.1, 9)  # rad
_AROUND = unit(np.random.default_rng(0).standard_normal((64, 3)))


def range_error(array: MicrophoneArray, distance: float) -> float:
    """How well one block gives the log of the range. It comes from the wavefront's curvature."""
    return min(max(10 * PATH_ERROR * distance / array.aperture**2, 0.05), RANGE_SPREAD)


def bearing_covariance(array: MicrophoneArray, pose: Pose, direction: Array) -> Array:
    """The covariance of one block's unit direction, in the fixed frame.

    A flat array measures only the direction's components in its plane, so it is vague for sources near that
    plane. A line is vague all around its axis.
    """
    axes = array.axes[: array.dimensions] @ pose.rotation.T
    across = np.eye(3) - np.outer(direction, direction)
    error = max(LEAST_BEARING_ERROR, PATH_ERROR / min(array.aperture, COMPACT))
    information = across @ axes.T @ axes @ across / error**2 + np.eye(3) / WORST_BEARING_ERROR**2
    return across @ np.linalg.inv(information) @ across


class Hearing:
    """One block in which something like speech was located."""

    def __init__(self, cues: AcousticCues, peak: Peak, age: float) -> None:
        self.cues, self.age = cues, age
        self.origin, self.is_compact = cues.pose.position, cues.array.aperture < COMPACT
        self.direction = unit(peak.position - self.origin)
        self.distance = USUAL_RANGE if self.is_compact else float(lengths(peak.position - self.origin))
        self._axes = cues.array.axes @ cues.pose.rotation.T
        self._best, self._table = peak.coherence, peak.table
        # More bins and pairs sharpen the likelihood, but only as their root, since echoes mislead them alike.
        self._sharpness = cues.speech * min(SHARPEST, SHARPNESS * np.sqrt(peak.bins * len(cues.array.spacings)))
        self._bearing = bearing_covariance(cues.array, cues.pose, self.direction)
        self.chance = CLUTTER + float(self.likelihood(self.origin + USUAL_RANGE * _AROUND).mean())

    def likelihood(self, points: Array, known: Array | None = None) -> Array:
        """The chance of this block if it came from each point, against 1 at the block's own peak.

        `known` is the position of a person whose height is known better than a small flat array can tell it.
        """
        if self.is_compact:
            points = self.origin + USUAL_RANGE * self._levelled(unit(points - self.origin), known)
        return np.exp(
            np.minimum(
                self._sharpness
                * (self.cues.array.coherence(self._table, self.cues.pose.to_child(points)) - self._best),
                3.0,
            )
        )

    def _levelled(self, directions: Array, like: Array | None) -> Array:
        """The directions, at the angle to the array's plane that the points `like` have, where that is small."""
        if like is None or not self.is_compact or self.cues.array.dimensions != 2:
            return directions
        normal = self._axes[2]
        sines = (unit(like - self.origin) @ normal)[..., None]
        level = unit(directions - (directions @ normal)[:, None] * normal) * np.sqrt(1 - np.minimum(sines**2, 1))
        return np.where(np.abs(sines) < GRAZING, level + sines * normal, directions)

    def twin(self, points: Array) -> Array:
        """The points' mirror images in a flat array, or across a line, from which sound arrives just the same."""
        blind = self._axes[self.cues.array.dimensions :]
        return points - 2 * (points - self.origin) @ blind.T @ blind

    def _direction_near(self, position: Array) -> Array:
        """Of the directions that sound just like the peak's, the nearest to a position."""
        blind = self._axes[self.cues.array.dimensions :]
        unheard = blind @ self.direction
        return self.direction + (lengths(unheard) * unit(blind @ (position - self.origin)) - unheard) @ blind

    def may_echo(self, position: Array) -> bool:
        """Whether the peak lies straight above or below a talker, as their echo from the ceiling or floor does."""
        heading = unit((position - self.origin)[:2])
        if self.cues.array.dimensions > 1:
            return bool(angle_between(self.direction[:2], heading) < ECHO_ANGLE)
        line = self._axes[0]  # it hears only the angle to itself, which such an echo changes
        along = np.cos(ECHO_ELEVATIONS) * (heading @ line[:2]) + np.sin(ECHO_ELEVATIONS) * line[2]
        return bool(along.min() <= self.direction @ line <= along.max())

    def compare(self, position: Array, covariance: Array) -> tuple[float, float]:
        """The peak's squared distance from a track's Gaussian, and its cost as that track's: -2 log density."""
        track, direction = Polar.of(position - self.origin, covariance), self._direction_near(position)
        squared, cost = track.compare(direction, bearing_covariance(self.cues.array, self.cues.pose, direction))
        if self.is_compact:
            return squared, cost
        variance = track.range_variance + range_error(self.cues.array, self.distance) ** 2
        in_range = float(np.log(self.distance / track.distance) ** 2 / variance)
        return squared + in_range, cost + in_range + float(np.log(variance))

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        """Points around the peak, spread along its ray and over the places that the array can't tell apart."""
        directions = self._scattered(self.direction, count, rng)
        blind = self._axes[self.cues.array.dimensions :]
        unheard = directions @ blind.T
        directions += (lengths(unheard)[:, None] * unit(rng.standard_normal(unheard.shape)) - unheard) @ blind
        return self.origin + directions * self._ranges(count, rng)[:, None]

    def _ranges(self, count: int, rng: np.random.Generator) -> Array:
        return self.distance * np.exp(range_error(self.cues.array, self.distance) * rng.standard_normal(count))

    def _scattered(self, direction: Array, count: int, rng: np.random.Generator) -> Array:
        variances, axes = np.linalg.eigh(self._bearing)
        return unit(direction + PROPOSAL * (rng.standard_normal((count, 3)) * np.sqrt(np.abs(variances))) @ axes.T)

    def propose(self, particles: Particles, chosen: Array, height_known: bool, rng: np.random.Generator) -> Array:
        """Places on the peak's ray for those particles. They keep their range unless the array can tell it."""
        were = particles.positions[chosen]
        ranges = lengths(were - self.origin)
        if not self.is_compact:
            ranges[::2] = self._ranges(len(ranges[::2]), rng)
        directions = self._scattered(self._direction_near(particles.weights @ particles.positions), len(chosen), rng)
        directions = self._levelled(directions, were if height_known else None)
        return self.origin + directions * ranges[:, None] + self.age * particles.velocities[chosen]
