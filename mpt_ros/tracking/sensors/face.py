"""What a tracklet says of a mouth in 3D."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np

from mpt_ros.cues import EQUAL_WEIGHT, AttentionWeights, Box, Tracklet, VisualCues
from mpt_ros.geometry.pose import Array, lengths, unit
from mpt_ros.tracking.appearance import colour_of, colour_ratio
from mpt_ros.tracking.measurement import Glimpse, Origins, Proposal, Sense
from mpt_ros.tracking.models import Models
from mpt_ros.tracking.polar import NEAREST, Polar
from mpt_ros.tracking.track import Track

FACE_WIDTH = 0.8  # of its height
LEAST_SCORE = 0.5  # below which a face is no more doubtful
ANYWHERE = 0.1  # the density of someone in any direction, within a radian of elevation and a factor of 5 in range
GATE_WIDENING = 2.0  # of the direction's error, as the tails are heavy
SAMPLE_WIDENING = 1.3  # of the range's error, for the same reason


@dataclass(frozen=True, eq=False)
class Sighting:
    """A tracklet as a ray and a range from the camera."""

    tracklet: Tracklet
    camera: Array  # its position
    direction: Array  # of the mouth, a unit vector in the fixed frame
    angle: float  # rad that the face's height subtends
    error: float  # rad, of the direction
    distance: float  # as a depth image gives it, or else as the face's size suggests
    range_error: float  # log

    @property
    def position(self) -> Array:
        return self.camera + self.distance * self.direction


def sightings(cues: VisualCues, models: Models) -> list[Sighting]:
    model = models.face
    found = []
    for tracklet in cues.tracklets:
        half = np.array([0, tracklet.size / 2])
        pixels = np.array([tracklet.mouth, tracklet.centre - half, tracklet.centre + half])
        direction, top, bottom = unit(cues.view.directions(pixels))
        angle = math.dist(top, bottom)
        if not (angle > 1e-4 and np.isfinite(direction).all()):
            continue
        if tracklet.depth:
            distance = tracklet.depth / float(direction @ cues.view.pose.rotation[:, 2])
            range_error = model.depth_error
        elif tracklet.has_body:
            distance = models.body.face_height / angle
            range_error = model.body_spread
        else:
            doubt = max(0.0, model.sure_score - max(tracklet.face, LEAST_SCORE))
            distance = models.body.face_height / angle
            range_error = models.body.face_spread * (1 + model.doubt_growth * doubt)
        error = angle * (model.face_error if tracklet.face else model.map_error)
        found.append(Sighting(tracklet, cues.view.pose.position, direction, angle, error, distance, range_error))
    return found


@dataclass(frozen=True, eq=False)
class Shot:
    """What the faces of one image share."""

    cues: VisualCues
    age: float  # s before the step
    exposure: float  # s that it stands for
    is_fused: bool  # whether the attention's peaks are of this image
    reset_share: float
    _polars: dict[Track, Polar] = field(default_factory=dict)

    def polar(self, track: Track) -> Polar:
        """Return a track as the camera saw it before this scan."""
        if track not in self._polars:
            self._polars[track] = track.polar(self.cues.view.pose.position)
        return self._polars[track]


class FaceMeasurement:
    def __init__(
        self, sighting: Sighting, shot: Shot, weights: AttentionWeights | None, is_pointed_out: bool, models: Models
    ) -> None:
        tracklet = sighting.tracklet
        self._sighting = sighting
        self._shot = shot
        self._models = models
        self._model = models.face
        self._fusion_peak = weights.peak if weights and shot.is_fused else tracklet.mouth
        self.origin = sighting.camera
        self.chance = ANYWHERE
        self.measures_range = bool(tracklet.depth)
        self.is_level = False
        self.glimpse = Glimpse(
            tracklet=tracklet.id,
            box=_source_box(tracklet, shot.cues),
            has_face=bool(tracklet.face),
            is_detected=bool(tracklet.face) or tracklet.has_body,
            is_picture=tracklet.is_picture,
            orientation=tracklet.orientation,
            facing=tracklet.facing,
            angle=sighting.angle,
            size_error=models.face.size_error * max(1.0, sighting.range_error / models.body.face_spread),
            colour=None if tracklet.clothes is None else colour_of(tracklet.clothes),
            weights={
                Sense.SIGHT: fmean(weights.visual.tolist()) / EQUAL_WEIGHT if weights else 1.0,
                Sense.HEARING: fmean(weights.acoustic.tolist()) / EQUAL_WEIGHT if weights else 1.0,
            },
            is_pointed_out=is_pointed_out,
        )

    @property
    def _may_be_new(self) -> bool:
        """The maps alone only carry on what a detection began, and a picture only ends the track that it had."""
        return self.glimpse.is_detected and not self.glimpse.is_picture

    def gate(self, track: Track) -> float:
        """The density is of the bearing, the log of the range and the clothes' colour.

        A track's own tracklet may seem much too far away, as a face that goes behind something looks small.
        """
        model = self._model
        sighting = self._sighting
        contact = track.contact(Sense.SIGHT)
        last = contact.measurement.glimpse if contact else None
        continues = last is not None and last.tracklet == self.glimpse.tracklet
        if not (self._may_be_new or (continues and track.id)):
            return 0.0
        polar = self._shot.polar(track)
        bearing = polar.bearing_residual(sighting.direction, (GATE_WIDENING * sighting.error) ** 2)
        in_range = polar.range_residual(sighting.distance, max(sighting.range_error, self._models.body.face_spread))
        range_squared = in_range.squared
        if continues and sighting.distance > polar.distance:
            range_squared = (model.tails + 1) * math.log1p(range_squared / model.tails)
        squared = bearing.squared + range_squared
        if squared > (model.own_gate if continues else model.gate):
            return 0.0
        density = math.exp(-squared / 2) / math.sqrt(math.tau**3 * bearing.determinant * in_range.determinant)
        density *= colour_ratio(track.colour, self.glimpse.colour, self._models.appearance)
        return density * model.continuity if continues and track.is_seen else density

    def origins(self, tracks: Sequence[Track]) -> Origins:
        model = self._model
        tracklet = self._sighting.tracklet
        camera = self._shot.cues.view.camera
        x, y = tracklet.centre.tolist()
        margin = min(x, y, camera.width - x, camera.height - y)
        exposure = self._shot.exposure * (model.edge_gain if margin < model.edge * tracklet.size else 1.0)
        return Origins(model.clutter_rate * exposure, model.newcomer_rate * exposure if self._may_be_new else 0.0)

    def log_likelihood(self, track: Track) -> Array:
        """It is Student's t in the bearing and, where a depth image gives it, in the log of the range."""
        sighting = self._sighting
        tails = self._model.tails
        offsets = track.particles.earlier(self._shot.age) - self.origin
        ranges = np.maximum(lengths(offsets), NEAREST)
        squared = np.maximum(2 * (1 - offsets @ sighting.direction / ranges), 0) / sighting.error**2
        log_likelihood = -(tails + 2) / 2 * np.log1p(squared / tails)
        if self.measures_range:
            squared = (np.log(ranges / sighting.distance) / sighting.range_error) ** 2
            log_likelihood -= (tails + 1) / 2 * np.log1p(squared / tails)
        return log_likelihood

    def propose(self, track: Track, rng: np.random.Generator) -> Proposal:
        """Reset particles to the ray of the fusion map's peak, about their own ranges.

        The cloud of someone who reappears may be anywhere along that ray, or off it, so the face's size gives theirs.
        """
        particles = track.particles
        if self.glimpse.is_detected and not track.is_seen:
            chosen = particles.choose(self._model.return_share)
            positions, _ = self.sample(len(chosen), rng)
            return Proposal(chosen, positions, self._model.return_mass * np.exp(track.log_prior(positions)).mean())
        chosen = particles.choose(self._shot.reset_share)
        ranges = lengths(particles.positions[chosen] - self.origin)
        ranges *= rng.lognormal(0, self._models.body.face_spread, len(chosen))
        peak = unit(self._shot.cues.view.directions(self._fusion_peak[None])[0])
        positions = self._along(peak, ranges, rng) + self._shot.age * particles.velocities[chosen]
        return Proposal(chosen, positions, self._model.peak_mass * min(1.0, self.glimpse.weights[Sense.SIGHT]))

    def sample(self, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
        sighting = self._sighting
        ranges = sighting.distance * rng.lognormal(0, SAMPLE_WIDENING * sighting.range_error, count)
        return self._along(sighting.direction, ranges, rng), np.zeros(count)

    def _along(self, direction: Array, ranges: Array, rng: np.random.Generator) -> Array:
        directions = unit(direction + self._sighting.error * rng.standard_normal((len(ranges), 3)))
        return self.origin + directions * ranges[:, None]

    def range_error(self, position: Array) -> float:
        return self._sighting.range_error if self.glimpse.is_detected else math.inf

    def bearing_bias(self, track: Track) -> Array:
        return np.zeros((3, 3))


def _source_box(tracklet: Tracklet, cues: VisualCues) -> Box:
    scale = cues.source_size[0] / cues.view.camera.width
    x, y = ((pixel + 0.5) * scale - 0.5 for pixel in tracklet.centre.tolist())
    height = tracklet.size * scale
    width = FACE_WIDTH * height
    if cues.view.quarter_turns % 2:
        width, height = height, width
    return x - width / 2, y - height / 2, width, height
