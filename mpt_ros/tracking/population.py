"""All the tracks: each scan's update, and their births, confirmations and ends."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from mpt_ros.cues import SECOND
from mpt_ros.geometry.pose import Array, unit
from mpt_ros.settings import Settings
from mpt_ros.stage import Ids
from mpt_ros.tracking.activity import silence_of_others
from mpt_ros.tracking.association import associate
from mpt_ros.tracking.filter import PositionFilter
from mpt_ros.tracking.measurement import Measurement, Origins, Scan, Sense
from mpt_ros.tracking.models import ExistenceModel, Models
from mpt_ros.tracking.polar import Polar
from mpt_ros.tracking.prior import PlacePrior
from mpt_ros.tracking.track import Track

SURE = 0.99  # a probability that is taken for 1, which saves working out the other case


class Population:
    def __init__(self, settings: Settings, models: Models, ids: Ids, has_floor: bool, now: int) -> None:
        self.tracks: list[Track] = []
        self.settings = settings
        self._models = models
        self._ids = ids
        self._now = now
        self._listened_at: int | None = None
        self._prior = PlacePrior(settings.room, has_floor, models.body)
        self._rng = np.random.default_rng(settings.seed)

    @property
    def confirmed(self) -> list[Track]:
        return sorted((track for track in self.tracks if track.id), key=lambda track: track.id)

    def predict(self, now: int, is_muted: bool = False) -> None:
        """While the robot mutes its hearing, that someone isn't heard is no sign that they have gone."""
        self._now = now
        departure_rate = self._models.existence.departure / self.settings.tracker.memory
        deaf_after = self._models.activity.deaf_after * SECOND
        is_listening = self._listened_at is not None and now - self._listened_at < deaf_after
        silences = silence_of_others([track.talking for track in self.tracks])
        for track, others_silent in zip(self.tracks, silences, strict=True):
            track.predict(now, departure_rate, others_silent if is_listening else None, is_muted)
        self._end_the_lost()

    def update(self, scan: Scan, are_two_people: Callable[[Track, Track], bool]) -> None:
        """Share a scan's measurements among the tracks. What they can't surely claim may start new ones.

        `are_two_people` says whether two tracks are known to be that, however near they are.
        """
        if scan.sense is Sense.HEARING:
            self._listened_at = self._now
        tracks = list(self.tracks)
        prob_detects = scan.prob_detect(tracks)
        origins = [measurement.origins(tracks) for measurement in scan.measurements]
        gates = [[measurement.gate(track) for measurement in scan.measurements] for track in tracks]
        densities = np.array(gates).reshape(len(tracks), len(origins))
        speech_ratios = scan.speech_ratios(tracks, densities)
        claims = _claims(tracks, prob_detects, densities, origins)
        certainties = np.array([scan.certainty(track) for track in tracks])
        shares = np.where(claims >= certainties[:, None], claims, 0)
        detections = shares.sum(axis=1).tolist()

        for row, track in enumerate(tracks):
            for measurement, share in zip(scan.measurements, shares[row].tolist(), strict=True):
                if share:
                    track.update(measurement, scan, 1.0 if share > SURE else share)
        for row, track in enumerate(tracks):
            coverage = scan.coverage(track, tracks) if detections[row] < SURE else 1.0
            # A peak that is too doubtful to move a person's track is still evidence that they are there.
            heeds_doubtful = track.id != 0 and scan.sense is Sense.HEARING
            presence = float(claims[row].sum()) if heeds_doubtful else detections[row]
            track.conclude(scan, prob_detects[row], coverage, detections[row], presence)
            track.weigh_speech(speech_ratios[row])
        for column, measurement in enumerate(scan.measurements):
            unclaimed = 1 - float(shares[:, column].sum())
            if unclaimed > 0.5:
                self._start(measurement, scan, unclaimed * origins[column].newcomers / sum(origins[column]))
        self._end_the_lost()
        if scan.sense is Sense.HEARING and scan.measurements:
            self._end_duplicates(scan.pose.position, are_two_people)
        self._confirm(scan.sense)

    def end(self, track: Track) -> None:
        self.tracks.remove(track)

    def doubt_places(self, sense: Sense) -> None:
        """Every track that a sense has placed is to end, unless it is soon seen or heard again."""
        for track in self.tracks:
            if track.contact(sense):
                track.doubt_place()

    def end_all(self) -> None:
        self.tracks = []

    def _start(self, measurement: Measurement, scan: Scan, existence: float) -> None:
        model = self._models.existence
        if measurement.glimpse and measurement.glimpse.is_pointed_out:
            existence = SURE
        if existence < model.started_above or not self._make_room(existence):
            return
        positions, log_weights = measurement.sample(self.settings.tracker.particles, self._rng)
        is_heard = scan.sense is Sense.HEARING
        walking = self._models.motion.walking_when_heard if is_heard else self._models.motion.walking_when_seen
        position = PositionFilter(positions, walking, measurement.origin, self._prior, self._models, self._rng)
        position.update(measurement, log_weights, share=1.0, exponent=1.0)
        speaking = SURE if is_heard else 0.0
        track = Track(position, existence, speaking, self._now, self._models, self._rng)
        track.note(measurement, scan)
        self.tracks.append(track)

    def _make_room(self, existence: float) -> bool:
        """Return whether a new track may start, if need be in the place of a less likely one that isn't confirmed."""
        if len(self.tracks) < self.settings.max_people + self._models.existence.spare_tracks:
            return True
        weakest = min((track for track in self.tracks if not track.id), key=lambda track: track.existence)
        if weakest.existence >= existence:
            return False
        self.end(weakest)
        return True

    def _confirm(self, sense: Sense) -> None:
        for track in [track for track in self.tracks if not track.id]:
            contact = track.contact(sense)
            if contact and track.is_likely_voice and track.existence > self._models.existence.confirmed_above:
                self._end_forebear(track, contact.measurement, sense)
                if len(self.confirmed) < self.settings.max_people:
                    track.confirm(self._ids.issue("track"))

    def _end_forebear(self, track: Track, measurement: Measurement, sense: Sense) -> None:
        """End the lost track that a new one probably carries on, though not surely enough to have been given it.

        One that has been seen beside the new one, or sensed in the same way, is someone else. So is one in another
        direction, which a vague measurement may fit all the same.
        """
        model = self._models.existence
        lost = [other for other in self.confirmed if min(other.since(sense), other.since(Sense.SIGHT)) > track.age]
        lost = [other for other in lost if _could_be_at(other, track.position, measurement.origin, model)]
        weights = [other.existence * measurement.gate(other) for other in lost]
        if sum(weights) > model.untracked * measurement.chance:
            forebear = lost[int(np.argmax(weights))]
            track.take_speech(forebear.speaking)
            self.end(forebear)

    def _end_duplicates(self, array: Array, are_two_people: Callable[[Track, Track], bool]) -> None:
        """A voice that has never had a face, and can't be told from a person who is known to be there, is theirs."""
        model = self._models.existence
        for voice in reversed([track for track in self.tracks if not track.was_seen and track.speaking >= 0.5]):
            for other in self.tracks:
                is_there = other.id and other is not voice and other.unsensed < model.surely_there
                if not is_there or are_two_people(voice, other):
                    continue
                if _coincide(voice.polar(array), other.polar(array), model):
                    other.take_speech(voice.speaking)
                    self.end(voice)
                    break

    def _end_the_lost(self) -> None:
        self.tracks = [track for track in self.tracks if self._lasts(track)]

    def _lasts(self, track: Track) -> bool:
        model = self._models.existence
        if track.wears_other_clothes or (track.glimpse and track.glimpse.is_picture):
            return False
        if track.doubted > model.trial:
            return False
        if track.id or track.is_noise:
            return track.existence > model.ended_below and track.overdue < self.settings.tracker.memory
        return track.existence > model.started_above / 2 and track.unsensed < model.trial


def _claims(tracks: list[Track], prob_detects: list[float], densities: Array, origins: list[Origins]) -> Array:
    """Return the probability that each measurement is each track's, as (tracks, measurements)."""
    if not densities.size:
        return densities
    detection = np.array([track.existence * detect for track, detect in zip(tracks, prob_detects, strict=True)])
    return associate(detection[:, None] * densities, 1 - detection, np.array([sum(each) for each in origins]))


def _could_be_at(track: Track, position: Array, origin: Array, model: ExistenceModel) -> bool:
    residual = track.polar(origin).bearing_residual(unit(position - origin), model.same_azimuth**2)
    return residual.squared < model.forebear_gate


def _coincide(first: Polar, second: Polar, model: ExistenceModel) -> bool:
    if abs(math.remainder(first.azimuth - second.azimuth, math.tau)) > model.same_azimuth:
        return False
    return first.range_residual(second.distance, math.sqrt(second.range_variance)).squared < model.same_range
