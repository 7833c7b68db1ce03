"""What an acoustic peak says of a mouth in 3D."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from mpt_ros.cues import AcousticCues, Peak
from mpt_ros.geometry.pose import Array, lengths, sphere, unit
from mpt_ros.tracking.measurement import Origins, Proposal
from mpt_ros.tracking.models import Models
from mpt_ros.tracking.prior import PlacePrior
from mpt_ros.tracking.sensors.acuity import AZIMUTHS, Acuity
from mpt_ros.tracking.track import Track

AROUND = sphere(96)  # the directions over which a source that could be anywhere is averaged
# Standard deviations of the log of a range, and their weights, for averaging along a ray.
RAY_STEPS = np.linspace(-2.5, 2.5, 11)
RAY_WEIGHTS = softmax(-(RAY_STEPS**2) / 2)
LEVEL = np.diag([1.0, 1.0, 0.0])  # drops what is vertical
GREATEST_LEAD = 3.0  # of a point's log-likelihood over the peak's own, which the search may have missed
RANGE_CAUTION = 2.0  # times a track's error in range, within which a peak may pull it


class PeakMeasurement:
    """The likelihood of a source at x is exp(κ (G(x) - G(peak))), where G is the peak's global coherence field.

    More bins and pairs raise κ, but only as their root, since echoes mislead them alike.
    """

    glimpse = None
    chance = 1.0

    def __init__(
        self, cues: AcousticCues, peak: Peak, age: float, reset_share: float, prior: PlacePrior, models: Models
    ) -> None:
        self.origin = cues.pose.position
        self.measures_range = not cues.array.is_compact
        self._cues = cues
        self._peak = peak
        self._age = age
        self._reset_share = reset_share
        self._model = models.sound
        self._usual_range = models.body.usual_range
        self._acuity = Acuity(cues.array, cues.pose, models)
        self._direction = unit(peak.position - self.origin)
        self._is_grazing = self._acuity.is_grazing(self._direction)
        self.is_level = self._acuity.is_level(peak.position)
        self._distance = math.dist(peak.position, self.origin) if self.measures_range else self._usual_range
        sharpness = self._model.sharpness * math.sqrt((peak.bins + self._model.spare_bins) * len(cues.array.spacings))
        self._sharpness = cues.speech * min(sharpness, self._model.sharpest)
        if self._is_grazing:
            self._by_azimuth = self._log_likelihood_from(self._acuity.ring(self._direction) * self._usual_range)
            anywhere = float(np.exp(self._by_azimuth).sum()) / len(AZIMUTHS)
        else:
            anywhere = self._likelihood_over(self.origin + self._usual_range * AROUND)
        self._mean_likelihood = self._model.least_likelihood + anywhere
        self._gates: dict[Track, float] = {}
        self._residuals: dict[Track, float] = {}
        self.plausibility = self._plausibility(prior)

    def _plausibility(self, prior: PlacePrior) -> float:
        """Return 1 if mouths are often somewhere along the peak's ray, and less if it points to ceiling or floor."""
        if self._is_grazing or self._cues.array.dimensions == 1:  # whose elevation is unknown
            return 1.0
        ranges = self._distance * np.exp(self._acuity.range_error(self._distance) * RAY_STEPS)
        ray = self.origin + self._direction * ranges[:, None]
        densities = np.exp(prior.log(np.array([ray, self._acuity.twin(ray)]))) @ RAY_WEIGHTS
        return min(1.0, float(densities.max()) / self._model.ordinary_place)

    def _log_likelihood_at(self, points: Array) -> Array:
        """A compact array can't tell the range, nor a flat one a small elevation, so the peak's own are taken."""
        offsets = points - self.origin
        if self._is_grazing:
            return np.interp(self._acuity.azimuths(offsets), AZIMUTHS, self._by_azimuth)
        if self.is_level:
            offsets = self._acuity.levelled(offsets, self._peak.position - self.origin)
        return self._log_likelihood_from(offsets if self.measures_range else self._usual_range * unit(offsets))

    def _log_likelihood_from(self, offsets: Array) -> Array:
        coherence = self._cues.array.coherence(self._peak.table, offsets @ self._cues.pose.rotation)
        return np.minimum(self._sharpness * (coherence - self._peak.coherence), GREATEST_LEAD)

    def _likelihood_over(self, points: Array) -> float:
        return float(np.exp(self._log_likelihood_at(points)).sum()) / len(points)

    def gate(self, track: Track) -> float:
        """The density is the mean likelihood over the track, with the particles that would be reset to the peak."""
        if track not in self._gates:
            self._gates[track] = self._density(track)
        return self._gates[track]

    def _density(self, track: Track) -> float:
        return (self._likelihood_over(track.sample(self._age)) + self._reset_mass(track)) / self._mean_likelihood

    def origins(self, tracks: Sequence[Track]) -> Origins:
        """Speech while no track speaks is likely a newcomer's, unless it can't be told from a known person's."""
        model = self._model
        clutter = model.clutter * (model.usual_coherence / max(self._peak.coherence, 1e-3)) ** model.clutter_fall
        clutter /= self.plausibility
        if self._peak is not self._cues.peaks[0]:
            clutter *= model.further_clutter
        if any(self._may_be_from(track) for track in tracks if track.id):
            return Origins(clutter, 0.0)
        nobody_speaks = math.prod(1 - track.talking for track in tracks)
        newcomers = model.first_newcomers * nobody_speaks
        if len(self._cues.array.channels) > 2:  # one pair finds some coherent lag in any echo of a talker
            newcomers += model.newcomers
        return Origins(clutter, self._cues.speech * newcomers)

    def _may_be_from(self, track: Track) -> bool:
        if track.unsensed > self._model.stale_after:
            return self.gate(track) > self._model.least_stale_density
        if self._acuity.may_echo(self._direction, track.position):
            return True
        return not track.is_seen and self._squared_distance(track) < self._model.resolution

    def log_likelihood(self, track: Track) -> Array:
        return self._log_likelihood_at(track.particles.earlier(self._age))

    def _squared_distance(self, track: Track) -> float:
        """Return the peak's Mahalanobis distance from a track, as that was before the scan."""
        if track not in self._residuals:
            polar = track.polar(self.origin, RANGE_CAUTION)
            direction = self._direction_for(track)
            squared = polar.bearing_residual(direction, self._acuity.bearing_covariance(direction)).squared
            if self.measures_range:
                squared += polar.range_residual(self._distance, self._acuity.range_error(self._distance)).squared
            self._residuals[track] = squared
        return self._residuals[track]

    def _direction_for(self, track: Track) -> Array:
        """Return, of the directions that the peak may as well have, the nearest to a track."""
        if self.is_level:
            return unit(self._acuity.levelled(self._peak.position - self.origin, track.position - self.origin))
        return self._acuity.nearest_alike(self._direction, track.position)

    def _reset_mass(self, track: Track) -> float:
        model = self._model
        if track.is_seen and not self.measures_range:  # the camera gives a better bearing
            return 0.0
        mass = model.peak_mass if self.measures_range else model.compact_peak_mass
        return mass * math.exp(-self._squared_distance(track) / model.peak_fall)

    def propose(self, track: Track, rng: np.random.Generator) -> Proposal | None:
        """Reset particles to the peak's ray. They keep their range, but for half where the array can tell it."""
        mass = self._reset_mass(track)
        if mass < 1e-4:
            return None
        particles = track.particles
        chosen = particles.choose(self._reset_share)
        were = particles.positions[chosen]
        ranges = lengths(were - self.origin)
        if self.measures_range:
            ranges[::2] = self._ranges(len(ranges[::2]), rng)
        directions = self._scattered(self._direction_for(track), len(chosen), rng)
        if self._is_grazing:
            directions = self._acuity.tilted(directions, self._acuity.tilt(unit(were - self.origin)))
        positions = self.origin + directions * ranges[:, None] + self._age * particles.velocities[chosen]
        return Proposal(chosen, positions, mass)

    def sample(self, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """The points are spread along the peak's ray, and over the places that the array can't tell apart."""
        directions = self._acuity.any_alike(self._scattered(self._direction, count, rng), rng)
        if self._is_grazing:
            directions = self._acuity.tilted(directions, self._model.grazing * rng.uniform(-1, 1, count))
        positions = self.origin + directions * self._ranges(count, rng)[:, None]
        return positions, np.log(np.exp(self._log_likelihood_at(positions)) + self._mean_likelihood)

    def _ranges(self, count: int, rng: np.random.Generator) -> Array:
        return self._distance * rng.lognormal(0, self._acuity.range_error(self._distance), count)

    def _scattered(self, direction: Array, count: int, rng: np.random.Generator) -> Array:
        variances, axes = np.linalg.eigh(self._acuity.bearing_covariance(direction))
        offsets = (rng.standard_normal((count, 3)) * np.sqrt(np.abs(variances))) @ axes.T
        return unit(direction + self._model.peak_spread * offsets)

    def range_error(self, position: Array) -> float:
        error = self._acuity.range_error(math.dist(position, self.origin))
        return self._model.shared_error * error if self.measures_range else math.inf

    def bearing_bias(self, track: Track) -> Array:
        """Echoes bias the bearing. Someone who has never been seen may also be at the place that sounds the same."""
        ray = track.position - self.origin
        bias = 2 * self._model.shared_error**2 * (ray @ ray) * self._acuity.bearing_covariance(unit(ray))
        if track.was_seen:  # which gave their height
            return LEVEL @ bias @ LEVEL
        twin = self._acuity.twin(track.position)
        there, here = track.log_prior(np.array([twin, track.position]))
        offset = twin - track.position
        return bias + offset[:, None] * offset / (1 + math.exp(here - there))
