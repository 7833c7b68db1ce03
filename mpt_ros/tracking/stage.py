"""The tracker stage: cues and attention weights in, people out."""

from __future__ import annotations

import logging
from collections.abc import Iterator

from mpt_ros.cues import SECOND, AcousticCues, Doubt, People, Person, Sensed, Step, Value, VisualCues, VoiceScores
from mpt_ros.errors import InputError
from mpt_ros.geometry.pose import angle_between
from mpt_ros.settings import Settings
from mpt_ros.stage import Ids
from mpt_ros.tracking.attribution import Attribution
from mpt_ros.tracking.doubt import covariance_of_doubt
from mpt_ros.tracking.floor import Floor
from mpt_ros.tracking.ignored import IgnoredSources
from mpt_ros.tracking.jumps import JumpDetector
from mpt_ros.tracking.measurement import Sense
from mpt_ros.tracking.models import Models
from mpt_ros.tracking.persons import Persons
from mpt_ros.tracking.population import Population
from mpt_ros.tracking.sensors import SENSORS
from mpt_ros.tracking.track import Track

log = logging.getLogger(__name__)
TOO_OLD = 3 * SECOND // 2  # a scan that comes later than this is dropped
HEARING_LASTS = SECOND // 2  # after a block of audio
MUTE_LASTS = SECOND // 2  # after a muted block, if no other comes


class Tracker:
    def __init__(self, settings: Settings, ids: Ids, models: Models | None = None) -> None:
        self._settings = settings
        self._ids = ids
        self._models = models or Models()
        self._sensors = [(build(settings, self._models), JumpDetector()) for build in SENSORS]
        self._persons = Persons(self._models, ids, settings.people.memory)
        self._attribution = Attribution(self._models.lips)
        self._floor = Floor(self._models.turns)
        self._population: Population | None = None  # made at the first step, which tells the fixed frame
        self._ignored = IgnoredSources(self._models.existence)
        self._doubt = Doubt(layout=0.0, timing=0.0)
        self._offsets: dict[Sense, float] = {}  # s that were added to each sensor's latest stamp
        self._stamp = 0
        self._muted_until = 0
        self._hearing_until = 0

    def retune(self, settings: Settings) -> None:
        self._settings = settings
        if self._population is not None:
            self._population.settings = settings

    def ignore(self, track_id: int) -> None:
        """Disregard the source on a track, until it is released."""
        track = self._find(track_id)
        if track is None:
            raise InputError(f"There is no track {track_id} now. Choose an id from mpt/people.")
        self._ignored.add(track)

    def release(self, track_id: int) -> None:
        """Heed a source again, or with 0 all of them."""
        if track_id:
            self._ignored.release(track_id)
        else:
            self._ignored.release_all()

    def forget_people(self) -> None:
        """Forget the look of everyone who has gone. The next step tells speaker_id to forget their voices."""
        self._persons.forget_until(self._stamp)

    def _find(self, track_id: int) -> Track | None:
        tracks = self._population.confirmed if self._population else []
        return next((track for track in tracks if track.id == track_id), None)

    def process(self, value: Value) -> Iterator[People]:
        if isinstance(value, Step):
            yield self._step(value)
        elif isinstance(value, VoiceScores):
            self._weigh_voice(value)
        elif isinstance(value, Doubt):
            self._doubt = value

    def _step(self, step: Step) -> People:
        if self._population is None:
            sensed = step.newest(Sensed)
            if sensed is None:
                return People(step.stamp, step.frame, (), is_hearing=False, remembers_since=step.stamp)
            self._population = Population(self._settings, self._models, self._ids, sensed.has_floor, step.stamp)
            self._stamp = step.stamp
            self._persons.forget_until(step.stamp)
        population = self._population
        if heard := step.newest(AcousticCues):
            self._muted_until = heard.stamp + MUTE_LASTS if heard.is_muted else 0
            self._hearing_until = heard.stamp + HEARING_LASTS
        population.predict(step.stamp, is_muted=step.stamp < self._muted_until)
        self._sense(step, population)
        self._note_restamping(step, population)
        for superseded in self._persons.assign(population.confirmed, step.stamp):
            population.end(superseded)

        tracks = population.confirmed
        seconds = (step.stamp - self._stamp) / SECOND
        self._attribution.update(step, tracks, seconds)
        for track in tracks:
            if (glimpse := track.glimpse) and glimpse.is_pointed_out:
                self._floor.appoint(track.id)
        ignored = self._ignored.among(tracks)
        speaking = {track.id: self._speaking(track, step.stamp) for track in tracks if track.id not in ignored}
        self._floor.update(speaking, seconds)
        self._stamp = step.stamp
        people = tuple(self._describe(track, track.id in ignored) for track in tracks)
        return People(step.stamp, step.frame, people, step.stamp < self._hearing_until, self._persons.remembers_since)

    def _speaking(self, track: Track, now: int) -> float:
        """A track explains all the sound from its direction, but its person speaks only in their own voice."""
        return 0.0 if self._persons.has_other_voice(track, now) else self._attribution.speaking(track)

    def _sense(self, step: Step, population: Population) -> None:
        for sensor, jumps in self._sensors:
            for scan in sensor.scans(step):
                if jumps.has_jumped(scan.stamp, scan.pose):
                    log.info("The frame %s has jumped, so every track ends, and no source is ignored.", step.frame)
                    self._ignored.release_all()
                    population.end_all()
                if step.stamp - scan.stamp < TOO_OLD:
                    population.update(scan, self._persons.have_two_names)

    def _note_restamping(self, step: Step, population: Population) -> None:
        """Wrong stamps on a turning head put people where nobody is, and out of view nothing would disprove that."""
        latest = {Sense.SIGHT: step.newest(VisualCues), Sense.HEARING: step.newest(AcousticCues)}
        for sense, cues in latest.items():
            if cues is None:
                continue
            if self._offsets.get(sense, cues.offset) != cues.offset:
                population.doubt_places(sense)
            self._offsets[sense] = cues.offset

    def _weigh_voice(self, scores: VoiceScores) -> None:
        """D'Arca's feedback. The voice says who the talker is or, where two sound as one, which of them talks."""
        self._persons.enrol(scores.names)
        talker = self._find(scores.track)
        if talker is None:
            return
        self._persons.hear(talker, scores)
        owner = self._find(scores.owner)
        if owner is not None and self._sound_as_one(talker, owner):
            owner.weigh_speech(self._models.identity.owners_speech)
            talker.weigh_speech(1 / self._models.identity.owners_speech)

    def _sound_as_one(self, talker: Track, other: Track) -> bool:
        heard = talker.contact(Sense.HEARING)
        if heard is None or not other.is_seen:
            return False
        array = heard.measurement.origin
        apart = angle_between((talker.position - array)[:2], (other.position - array)[:2])
        return bool(apart < self._models.identity.unresolved)

    def _describe(self, track: Track, is_ignored: bool) -> Person:
        identity = self._persons.on(track)
        seen = track.contact(Sense.SIGHT)
        heard = track.contact(Sense.HEARING)
        glimpse = track.glimpse
        still_lips = self._attribution.has_still_lips(track)
        turn_rate = max(jumps.turn_rate for _, jumps in self._sensors)
        return Person(
            id=track.id,
            person_id=identity.id,
            name=identity.name,
            position=track.position,
            velocity=track.velocity,
            covariance=track.covariance() + covariance_of_doubt(track, self._doubt, turn_rate),
            speaking=self._speaking(track, self._stamp),
            has_floor=track.id == self._floor.holder,
            seen=track.is_seen,
            last_seen=seen.captured if seen else None,
            last_heard=heard.captured if heard else None,
            box=glimpse.box if glimpse else None,
            name_probability=self._persons.name_probability(track),
            other_voice=still_lips or self._persons.has_other_voice(track, self._stamp),
            still_lips=still_lips,
            orientation=glimpse.orientation if glimpse else None,
            facing=glimpse.facing if glimpse else None,
            is_ignored=is_ignored,
            particles=track.sample(),
        )
