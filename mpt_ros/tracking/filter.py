"""Where one mouth is: a sampling-importance-resampling particle filter with MPT's peak reset."""

from __future__ import annotations

import math

import numpy as np

from mpt_ros.geometry.pose import Array, lengths
from mpt_ros.tracking.measurement import Glimpse, Measurement, Proposal
from mpt_ros.tracking.models import Models
from mpt_ros.tracking.particles import Particles, Summary
from mpt_ros.tracking.prior import PlacePrior

IDENTITY = np.eye(3)


class PositionFilter:
    """`stature` is the usual height of this mouth, once it has been seen for a while.

    While it is seen, the particles are only moved on when they are needed, or have fallen a stride behind.
    """

    def __init__(
        self,
        positions: Array,
        walking: float,
        sensor: Array,
        prior: PlacePrior,
        models: Models,
        rng: np.random.Generator,
    ) -> None:
        self.prior = prior
        self._particles = Particles(positions, walking, models.motion, models.body, rng)
        self.stature: float | None = None
        self.was_sized = False  # whether a face or a body has ever given the range
        self.knows_size = False  # whether one has been seen at a measured range
        self._model = models.filter
        self._body = models.body
        self._rng = rng
        self._seen_time = 0.0  # s in all
        self._unranged = math.inf  # s since the range was measured
        self._range_error = models.body.range_spread  # log, along the ray from the next
        self._range_origin = sensor
        self._has_depth = False  # whether the latest sighting had a measured range
        self._behind = 0.0  # s by which the particles are
        self._is_seen = False
        self._summary: Summary | None = None
        self._position: Array | None = None
        self.weigh(prior.log(positions))

    @property
    def particles(self) -> Particles:
        if self._behind:
            self._catch_up()
        return self._particles

    @property
    def position(self) -> Array:
        if self._position is None:
            summary = self._current_summary()
            self._position = summary.position + self._behind * summary.velocity
        return self._position

    @property
    def velocity(self) -> Array:
        return self._current_summary().velocity

    @property
    def own_size(self) -> float:
        return self._particles.own_size

    def sample(self, age: float) -> Array:
        """Return where a few particles that stand for them all were, so many seconds ago."""
        summary = self._current_summary()
        return summary.positions + (self._behind - age) * summary.velocities

    def covariance(self, caution: float = 1.0) -> Array:
        """Return the particles' spread, plus the errors of calibration and range. `caution` widens the last."""
        spread = self._current_summary().spread
        along_ray = caution * self._range_error * (self.position - self._range_origin)
        return spread + self._model.calibration_error**2 * IDENTITY + along_ray[:, None] * along_ray

    def _current_summary(self) -> Summary:
        if self._summary is None:
            self._summary = self._particles.summary()
        return self._summary

    def _note_change(self) -> None:
        self._summary = None
        self._position = None

    def weigh(self, log_likelihood: Array) -> None:
        self.particles.weigh(log_likelihood)
        self._note_change()

    def predict(self, seconds: float, is_seen: bool, is_placed: bool) -> None:
        """`is_placed` says whether the latest measurements bear on its height, so that the stature may follow."""
        model = self._model
        self._follow_stature(seconds, is_seen, is_placed)
        self._unranged += seconds
        if not (is_seen and self._has_depth):  # which holds between two looks at a steady face
            drifted = math.sqrt(self._range_error**2 + model.range_drift**2 * seconds)
            self._range_error = min(drifted, self._body.range_spread)
        self._is_seen = is_seen
        self._behind += seconds
        self._position = None
        if self._behind > model.longest_stride or not is_seen:
            self._catch_up()

    def _catch_up(self) -> None:
        """The priors pull a little at each step, and more while nothing holds the particles to a face."""
        model = self._model
        seconds = self._behind
        self._behind = 0.0
        self.particles.resample()
        self.particles.predict(seconds, self._range_origin)
        positions = self.particles.positions
        place = self.prior.log(positions)
        stature = self._log_stature(positions)
        if self._is_seen:
            self.weigh(min(1.0, seconds / model.prior_time_seen) * (place + stature))
        else:
            place += self._log_distance(positions)
            place_share = min(1.0, seconds / model.place_time_unseen)
            self.weigh(place_share * place + min(1.0, seconds / model.stature_time_unseen) * stature)

    def _log_distance(self, points: Array) -> Array:
        """Bearings alone draw a cloud towards the sensor, where a slow walk explains any change in them."""
        too_near = np.maximum(self._body.personal_space - lengths(points - self._range_origin), 0)
        return -0.5 * (too_near / self._body.personal_spread) ** 2

    def _follow_stature(self, seconds: float, is_seen: bool, is_placed: bool) -> None:
        if is_seen:
            self._seen_time += seconds
        if self._seen_time > self._body.stature_after and is_placed:
            height = float(self.position[2])
            stature = height if self.stature is None else self.stature
            self.stature = stature + min(1.0, seconds / self._body.stature_time) * (height - stature)

    def _log_stature(self, points: Array) -> Array:
        """People mostly keep their mouth at one height, though they do sit down: Student's t, of 2 degrees."""
        if self.stature is None:
            return np.zeros(len(points))
        return -1.5 * np.log1p(((points[:, 2] - self.stature) / self._body.stature_spread) ** 2 / 2)

    def reset(self, proposal: Proposal, share: float, camera: Array | None) -> None:
        """Take a measurement's proposal, by the probability that it is this mouth's. `camera` sees the face now."""
        chosen, positions, mass = proposal
        if not len(chosen):
            return
        if camera is not None:
            were = lengths(self.particles.positions[chosen] - camera) + 1e-6
            self.particles.stretch(chosen, lengths(positions - camera) / were, is_seen=True)
        self.particles.reset(chosen, positions, share * mass * np.exp(self._log_stature(positions)))
        self._note_change()

    def update(self, measurement: Measurement, log_likelihood: Array, share: float, exponent: float) -> None:
        """Weigh the particles by (1 - β + β L / E[L]) to the power of the attention's exponent.

        L is each one's likelihood, and β, `share`, the probability that the measurement is this mouth's.
        """
        glimpse = measurement.glimpse
        if glimpse is not None:
            ranges = lengths(self.particles.positions - measurement.origin) + 1e-6
            log_likelihood = log_likelihood + self.particles.observe_face_height(
                ranges * glimpse.angle, glimpse.size_error
            )
        if share < 1:
            likelihood = np.exp(log_likelihood - log_likelihood.max())
            log_likelihood = np.log(1 - share + share * likelihood / (self.particles.weights @ likelihood))
        self.weigh(exponent * log_likelihood)
        if share > 0.5:
            self._note_range(measurement, glimpse)

    def _note_range(self, measurement: Measurement, glimpse: Glimpse | None) -> None:
        error = measurement.range_error(self.position)
        if error <= self._range_error:
            self._range_error = error
            self._range_origin = measurement.origin
        if glimpse is not None:
            self._has_depth = measurement.measures_range
        if measurement.measures_range:
            self._unranged = 0.0
        is_ranged = self._unranged < self._model.ranged_for

        if glimpse is not None and glimpse.is_detected:
            self.was_sized = True
            if is_ranged and glimpse.has_face:
                self.particles.learn_size()
                self.knows_size = True
            elif not is_ranged:
                chosen = self.particles.choose(self._model.sliding)
                self._slide(chosen, measurement.origin, self.particles.other_sizes(chosen), is_seen=True)
        elif glimpse is None and not (is_ranged or self.was_sized):
            chosen = self.particles.choose(self._model.sliding)
            ranges = self._body.usual_range * self._rng.lognormal(0, self._body.range_spread, len(chosen))
            were = lengths(self.particles.positions[chosen] - measurement.origin) + 1e-6
            self._slide(chosen, measurement.origin, ranges / were, is_seen=False)

    def _slide(self, chosen: Array, origin: Array, factors: Array, is_seen: bool) -> None:
        """Make a Metropolis move along the ray. Without it, resampling would settle on a range by chance."""
        were = self.particles.positions[chosen]
        proposed = origin + (were - origin) * factors[:, None]
        after, before = self.prior.log(np.array([proposed, were]))
        is_accepted = np.log(self._rng.random(len(chosen))) < after - before
        self.particles.move(chosen[is_accepted], proposed[is_accepted])
        self.particles.stretch(chosen[is_accepted], factors[is_accepted], is_seen)
        self._note_change()
