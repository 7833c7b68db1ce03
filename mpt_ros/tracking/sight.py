"""What a tracklet says of a mouth in 3D."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mpt_ros.cues import EQUAL_WEIGHT, AttentionWeights, Tracklet, VisualCues
from mpt_ros.geometry.pose import Array, Pose, lengths, unit
from mpt_ros.tracking.particles import FACE_HEIGHT, FACE_SPREAD, Particles
from mpt_ros.tracking.polar import Polar

# How far the tracklet's mouth is from the true one, in face heights.
FACE_ERROR, MAP_ERROR = 0.2, 0.6
SIZE_ERROR = 0.3  # log; wider than one image's, as successive errors are alike
DOUBTFUL_FACE = 6.0  # how fast the size's error grows as the detector's score falls
BLIND = 0.1  # a tracklet with a lower attention weight is no sign of anyone
DEPTH_ERROR = 0.02  # log
TAILS = 4.0  # degrees of freedom of Student's t


@dataclass(frozen=True, eq=False)
class Sighting:
    tracklet: Tracklet
    camera: Pose
    direction: Array  # of the mouth, a unit vector in the fixed frame
    peak: Array  # of the fusion map, likewise
    angle: float  # that the face's height subtends
    measured: float  # the range that a depth image gave, or 0
    age: float  # s before the step
    sight_trust: float  # exponents of this person's likelihoods
    sound_trust: float

    @property
    def error(self) -> float:
        """The direction's standard deviation, in radians."""
        return self.angle * (FACE_ERROR if self.tracklet.face else MAP_ERROR)

    @property
    def distance(self) -> float:
        """As it was measured, or else as the face's size suggests."""
        return self.measured or FACE_HEIGHT / self.angle

    @property
    def range_error(self) -> float:
        """Of the log of `distance`. A doubtful face is often partly hidden, or seen from behind."""
        if self.measured:
            return DEPTH_ERROR
        return FACE_SPREAD * (1 + DOUBTFUL_FACE * min(max(0.0, 0.85 - self.tracklet.face), 0.35))

    def compare(self, track: Polar) -> tuple[float, float]:
        """The squared distance from a track's Gaussian, and its cost as that track's: -2 log density.

        A range beyond the track's counts with heavy tails, because a face that is partly hidden looks far too small.
        """
        squared, cost = track.compare(self.direction, (2 * self.error) ** 2 * np.eye(3))
        variance = track.range_variance + max(self.range_error, FACE_SPREAD) ** 2
        in_range = float(np.log(self.distance / track.distance) ** 2 / variance)
        if self.distance > track.distance:
            in_range = (TAILS + 1) * float(np.log1p(in_range / TAILS))
        return squared + in_range, cost + in_range + float(np.log(variance))

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        ranges = self.distance * np.exp(1.3 * self.range_error * rng.standard_normal(count))
        return self._along(self.direction, ranges, rng)

    def _along(self, direction: Array, ranges: Array, rng: np.random.Generator) -> Array:
        directions = unit(direction + self.error * rng.standard_normal((len(ranges), 3)))
        return self.camera.position + directions * ranges[:, None]

    def propose(self, particles: Particles, chosen: Array, rng: np.random.Generator) -> Array:
        """Places for those particles on the ray of the fusion map's peak, spread about their own ranges."""
        ranges = lengths(particles.positions[chosen] - self.camera.position)
        ranges *= np.exp(FACE_SPREAD * rng.standard_normal(len(chosen)))
        return self._along(self.peak, ranges, rng) + self.age * particles.velocities[chosen]

    def update(self, particles: Particles) -> None:
        offsets = particles.earlier(self.age) - self.camera.position
        ranges = np.maximum(lengths(offsets), 0.05)
        squared = 2 * (1 - offsets @ self.direction / ranges) / self.error**2
        log_likelihood = -(TAILS / 2 + 1) * np.log1p(np.maximum(squared, 0) / TAILS)
        size_error = SIZE_ERROR * max(1.0, self.range_error / FACE_SPREAD)
        log_likelihood += particles.observe_face_height(ranges * self.angle, size_error)
        if self.measured:
            log_likelihood -= (TAILS + 1) / 2 * np.log1p((np.log(ranges / self.measured) / DEPTH_ERROR) ** 2 / TAILS)
        particles.weigh(self.sight_trust * log_likelihood)


def sightings(sight: VisualCues, trusts: dict[int, AttentionWeights], fused_now: bool, age: float) -> list[Sighting]:
    """`fused_now` says that the trusts' peaks are of this image."""
    found = []
    for tracklet in sight.tracklets:
        trust, half = trusts.get(tracklet.id), np.array([0, tracklet.size / 2])
        peak = trust.peak if trust and fused_now else tracklet.mouth
        pixels = np.array([tracklet.mouth, peak, tracklet.centre - half, tracklet.centre + half])
        mouth, summit, top, bottom = unit(sight.view.directions(pixels))
        seen, heard = (trust.visual.mean(), trust.acoustic.mean()) if trust else (EQUAL_WEIGHT, EQUAL_WEIGHT)
        angle, exponents = (float(lengths(top - bottom)), (float(seen / EQUAL_WEIGHT), float(heard / EQUAL_WEIGHT)))
        if seen >= BLIND and angle > 1e-4 and np.isfinite(mouth + summit).all():
            measured = tracklet.depth / float(mouth @ sight.view.pose.rotation[:, 2])
            found.append(Sighting(tracklet, sight.view.pose, mouth, summit, angle, measured, age, *exponents))
    return found
