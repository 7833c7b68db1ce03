"""One unbroken trajectory. Others read it, and only its own methods change it."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from mpt_ros.cues import SECOND
from mpt_ros.geometry.pose import Array
from mpt_ros.tracking.activity import NEARLY, fade_speaking, predict_speaking
from mpt_ros.tracking.appearance import Appearance, colour_ratio
from mpt_ros.tracking.existence import predict_existence, scale_odds, update_existence
from mpt_ros.tracking.filter import PositionFilter
from mpt_ros.tracking.measurement import Glimpse, Measurement, Scan, Sense
from mpt_ros.tracking.models import Models
from mpt_ros.tracking.particles import Particles
from mpt_ros.tracking.polar import Polar
from mpt_ros.tracking.voice_check import VoiceCheck

BIAS_TIME = 2.0  # s out of sight, over which the estimate takes on the bias of the sense that is left


class Contact(NamedTuple):
    """The latest measurement of one sense that was probably this track's."""

    measurement: Measurement
    captured: int
    received: int  # the stamp of its step


class Track:
    def __init__(
        self,
        position: PositionFilter,
        existence: float,
        speaking: float,
        now: int,
        models: Models,
        rng: np.random.Generator,
    ) -> None:
        self._id = 0
        self._filter = position
        self._existence = existence
        self._speaking = speaking
        self._now = now
        self._models = models
        self._rng = rng
        self._contacts: dict[Sense, Contact] = {}
        self._born_at = now
        self._sensed_at = now
        self._excused = 0.0  # s since then
        self._doubted: float | None = None
        self._bias: Array | None = None  # of the latest sound, once it has been asked for
        self._voice = VoiceCheck(models.noise)
        self._colour: Array | None = None
        self._colour_weight = 0.0  # of the recent sightings that it is the mean of
        self._other_clothes_since: int | None = None

    @property
    def id(self) -> int:
        """0 until the track is confirmed, and again if it proves to be a noise. No id comes back."""
        return self._id

    @property
    def existence(self) -> float:
        """The probability that it is a real person, who is still there."""
        return self._existence

    @property
    def speaking(self) -> float:
        """The probability that they speak, if they exist."""
        return self._speaking

    @property
    def talking(self) -> float:
        """The probability of both."""
        return self._existence * self._speaking

    @property
    def position(self) -> Array:
        return self._filter.position

    @property
    def velocity(self) -> Array:
        return self._filter.velocity

    @property
    def particles(self) -> Particles:
        return self._filter.particles

    @property
    def was_seen(self) -> bool:
        """Whether a face has ever given its height and range."""
        return self._filter.was_sized

    @property
    def is_likely_voice(self) -> bool:
        return self.was_seen or self._voice.log_odds > 0

    @property
    def is_noise(self) -> bool:
        return not self.was_seen and self._voice.log_odds < self._models.noise.noise_below

    @property
    def is_seen(self) -> bool:
        return self.since(Sense.SIGHT) < self._models.filter.seen_for

    @property
    def glimpse(self) -> Glimpse | None:
        """The latest, while it is seen."""
        return self._contacts[Sense.SIGHT].measurement.glimpse if self.is_seen else None

    @property
    def sensor(self) -> Array:
        """The position of whichever sensor had it last."""
        return max(self._contacts.values(), key=lambda contact: contact.received).measurement.origin

    @property
    def overdue(self) -> float:
        """Seconds since it was last seen or heard, less those in which the robot's own voice has deafened it."""
        return self.unsensed - self._excused

    @property
    def age(self) -> float:
        """Seconds since it began."""
        return (self._now - self._born_at) / SECOND

    @property
    def unsensed(self) -> float:
        """Seconds since it was last seen or heard."""
        return (self._now - self._sensed_at) / SECOND

    @property
    def doubted(self) -> float:
        """Seconds since its place was put in doubt, less the muted ones, or 0 if it has been seen or heard since."""
        return self._doubted or 0.0

    @property
    def colour(self) -> Array | None:
        return self._colour

    @property
    def wears_other_clothes(self) -> bool:
        """Whether the clothes have for a while been unlike the track's own, so that someone has taken its place."""
        since = self._other_clothes_since
        longest = self._models.appearance.other_clothes_time * SECOND
        return since is not None and self._contacts[Sense.SIGHT].received - since > longest

    @property
    def appearance(self) -> Appearance:
        face_size = self._filter.own_size if self._filter.knows_size else None
        stature = self._filter.stature or float(self.position[2])
        return Appearance(self._colour, stature if self.was_seen else None, face_size)

    def sample(self, age: float = 0.0) -> Array:
        """Return a few points that stand for its particles, as those were so many seconds ago."""
        return self._filter.sample(age)

    def contact(self, sense: Sense) -> Contact | None:
        return self._contacts.get(sense)

    def since(self, sense: Sense) -> float:
        contact = self._contacts.get(sense)
        return (self._now - contact.received) / SECOND if contact else math.inf

    def log_prior(self, points: Array) -> Array:
        return self._filter.prior.log(points)

    def covariance(self, caution: float = 1.0) -> Array:
        """Return the filter's, plus the bias of the sound's bearings once there is nothing else to go by."""
        covariance = self._filter.covariance(caution)
        if self.is_seen or self.since(Sense.HEARING) >= self.since(Sense.SIGHT):
            return covariance
        if self._bias is None:
            self._bias = self._contacts[Sense.HEARING].measurement.bearing_bias(self)
        return covariance + min(1.0, self.since(Sense.SIGHT) / BIAS_TIME) * self._bias

    def polar(self, sensor: Array, caution: float = 1.0) -> Polar:
        """Return its Gaussian as a sensor there sees it. `caution` widens the doubt about the range."""
        return Polar(self.position - sensor, self.covariance(caution))

    def confirm(self, track_id: int) -> None:
        self._id = track_id

    def doubt_place(self) -> None:
        self._doubted = 0.0

    def predict(self, now: int, departure_rate: float, others_silent: float | None, is_muted: bool) -> None:
        """`others_silent` is the probability that nobody else speaks, or None while nothing listens."""
        seconds = (now - self._now) / SECOND
        self._now = now
        if is_muted:
            self._excused += seconds
        else:
            self._existence = predict_existence(self._existence, departure_rate, seconds)
            if self._doubted is not None:
                self._doubted += seconds
        activity = self._models.activity
        if others_silent is None:
            self._speaking = fade_speaking(self._speaking, seconds, activity)
        else:
            self._voice.others_silent = others_silent
            self._speaking = predict_speaking(
                self._speaking, others_silent, self.since(Sense.HEARING), seconds, activity
            )
        self._filter.predict(seconds, self.is_seen, self._is_placed())
        self._colour_weight *= math.exp(-seconds / self._models.appearance.memory)

    def _is_placed(self) -> bool:
        """Level peaks don't count, or the stature would wander with the very estimate that it is to hold."""
        if self.is_seen:
            return True
        heard = self._contacts.get(Sense.HEARING)
        is_level = heard is not None and heard.measurement.is_level
        return self.unsensed < self._models.filter.seen_for and not is_level

    def update(self, measurement: Measurement, scan: Scan, share: float) -> None:
        """Take a measurement, by the probability `share` that it is this track's."""
        if proposal := measurement.propose(self, self._rng):
            camera = self._contacts[Sense.SIGHT].measurement.origin if self.is_seen else None
            self._filter.reset(proposal, share, camera)
        glimpse = measurement.glimpse or self.glimpse
        exponent = glimpse.weights[scan.sense] if glimpse else 1.0
        self._filter.update(measurement, measurement.log_likelihood(self), share, exponent)
        if share > 0.5:
            self.note(measurement, scan)

    def note(self, measurement: Measurement, scan: Scan) -> None:
        """Remember a measurement as this track's."""
        self._contacts[scan.sense] = Contact(measurement, scan.stamp, self._now)
        self._sensed_at = self._now
        self._excused = 0.0
        self._doubted = None
        self._bias = None
        if measurement.glimpse is not None:
            self._note_colour(measurement.glimpse.colour)

    def _note_colour(self, colour: Array | None) -> None:
        model = self._models.appearance
        if self.id and colour_ratio(self._colour, colour, model) < model.other_clothes:
            self._other_clothes_since = self._other_clothes_since or self._now
            return
        self._other_clothes_since = None
        if colour is not None:
            self._colour_weight += 1
            mean = colour if self._colour is None else self._colour
            self._colour = mean + (colour - mean) / self._colour_weight

    def conclude(
        self, scan: Scan, prob_detect: float, coverage: Array | float, detected: float, presence: float
    ) -> None:
        """End a scan. If none of its measurements is theirs, they may be gone, or be where it sees less well.

        `detected` is the probability that one which the track has taken is theirs, and `presence` that any is.
        Only someone who is mostly there already is moved there, since anyone else may just have turned away.
        """
        covered = float(coverage if isinstance(coverage, float) else self.particles.weights @ coverage)
        if not isinstance(coverage, float) and covered < 0.5:
            self._filter.weigh(np.log1p(-(1 - detected) * prob_detect * coverage))
        model = self._models.existence
        existence = update_existence(self._existence, covered * prob_detect, presence, model.greatest_gain)
        if self.age < scan.clutter_time:
            existence = min(existence, max(self._existence, model.unproven))
        self._existence = existence
        if not self.was_seen:
            self._check_voice(scan, covered, detected)

    def _check_voice(self, scan: Scan, covered: float, detected: float) -> None:
        """A noise loses its id, and goes on unpublished, to explain its own peaks."""
        if scan.sense is Sense.SIGHT:
            self._voice.is_in_view = covered > 0.5 > detected
        elif scan.voicing is not None:
            self._voice.hear(detected, scan.voicing)
            if self.is_noise:
                self._id = 0

    def weigh_speech(self, likelihood_ratio: float) -> None:
        """Take evidence that is so many times likelier if they speak."""
        self._speaking = min(max(scale_odds(self._speaking, likelihood_ratio), NEARLY), 1 - NEARLY)

    def take_speech(self, probability: float) -> None:
        """Take over the speech of a track that has turned out to be this one."""
        self._speaking = max(self._speaking, probability)
