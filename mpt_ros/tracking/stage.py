"""The tracker stage: cues and attention weights in, people out."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mpt_ros.cues import (
    SECOND,
    SOUND_AGE,
    AcousticCues,
    AttentionWeights,
    Fusion,
    People,
    Person,
    Step,
    Value,
    VisualCues,
    VoiceScores,
)
from mpt_ros.settings import Settings
from mpt_ros.stage import Ids
from mpt_ros.tracking.association import match_peak, match_sightings
from mpt_ros.tracking.conversation import Conversation
from mpt_ros.tracking.naming import weigh_voice
from mpt_ros.tracking.population import Population
from mpt_ros.tracking.sight import Sighting, sightings
from mpt_ros.tracking.sound import Hearing
from mpt_ros.tracking.track import Track

TOO_OLD = 1.5  # s: evidence that comes later than this is dropped
HEARD, HEARD_APART = 2.0, 3.0  # how much better a track must explain a block than chance, and than all else
UNEXPLAINED = 0.3  # the probability that a block is nobody's, above which it may start a track
NEGLIGIBLE = 1e-3  # a smaller share of a block changes nothing
FAR = 5.0  # and the squared standard deviations that it must lie from the nearest
SHOWN_PARTICLES = 40


class Tracker:
    def __init__(self, settings: Settings, ids: Ids) -> None:
        self._settings, self._ids = settings, ids
        self._conversation = Conversation()
        self._trusts: dict[int, AttentionWeights] = {}
        self._stamp: int | None = None

    def process(self, value: Value) -> Iterator[People]:
        if isinstance(value, Step):
            yield self.step(value)
        elif isinstance(value, VoiceScores):
            self.recognise(value)

    def step(self, step: Step) -> People:
        if self._stamp is None:
            self._stamp, self._population = (
                step.stamp,
                Population(self._settings, step.frame, self._ids, self._conversation),
            )
        population, conversation = self._population, self._conversation
        seconds, self._stamp = (step.stamp - self._stamp) / SECOND, step.stamp
        population.predict(seconds)
        conversation.predict(population.tracks, seconds)

        sight, fusion = step.newest(VisualCues), step.newest(Fusion)
        fresh = {trust.tracklet: trust for trust in fusion.attention} if fusion else {}
        self._trusts = fresh or self._trusts
        if sight is not None and (age := (step.stamp - sight.stamp) / SECOND) < TOO_OLD:
            self._see(sightings(sight, self._trusts, bool(fresh), age))
            population.note_absences(sight.view, seconds)
        for sound in step.every(AcousticCues):
            if (age := (step.stamp - sound.stamp + SOUND_AGE) / SECOND) < TOO_OLD:
                conversation.note_speech(sound.speech)
                if sound.peaks:
                    self._hear(Hearing(sound, sound.peaks[0], age))

        population.review(seconds)
        conversation.resolve(population.tracks)
        confirmed = sorted((track for track in population.tracks if track.id), key=lambda track: track.id)
        return People(step.stamp, step.frame, tuple(map(self._person, confirmed)))

    def recognise(self, scores: VoiceScores) -> None:
        if self._stamp is not None:
            weigh_voice(scores, self._population, self._conversation)

    def _see(self, found: list[Sighting]) -> None:
        matches = match_sightings(self._population.tracks, found)
        for sighting in found:
            if track := matches.get(sighting):
                track.reset_to_sighting(sighting, self._settings.tracker.reset_share)
            elif not (track := self._population.start_from_face(sighting)):
                continue
            if sighting.tracklet.given and track.tracklet != sighting.tracklet.id:
                self._population.confirm(track)
                self._conversation.appoint(track)
            track.see(sighting)

    def _hear(self, hearing: Hearing) -> None:
        """One block has one main source: one of the tracks or, as the last of each array, nobody known."""
        tracks = self._population.tracks
        priors = self._conversation.block_priors(tracks)
        if match := match_peak(tracks, hearing, priors):
            match[0].reset_to_peak(hearing, self._settings.tracker.reset_share, match[1])
        likelihoods = [track.likelihoods(hearing) for track in tracks]
        evidence = np.array([*(t.evidence(each) for t, each in zip(tracks, likelihoods, strict=True)), hearing.chance])
        shares = priors * evidence / (priors @ evidence)
        for index, track in enumerate(tracks):
            if shares[index] > NEGLIGIBLE or not track.faces:
                track.hear(hearing, likelihoods[index], shares[index])
                track.estimate()
            if evidence[index] > HEARD * hearing.chance:
                track.unfitted = 0.0
                if shares[index] > 0.5:
                    track.note_voice(hearing)
            if (lead := evidence[index] / np.delete(evidence, index).max()) > HEARD_APART:
                track.voice += hearing.cues.speech * (1.5 if lead > HEARD_APART**2 else 1.0)
        self._conversation.update(tracks, evidence)
        if (match is None or match[1] > FAR) and shares[-1] > UNEXPLAINED:
            self._population.start_from_voice(hearing)

    def _person(self, track: Track) -> Person:
        particles, conversation = track.particles, self._conversation
        return Person(
            track.id,
            track.id,
            track.name,
            track.position,
            particles.weights @ particles.velocities,
            track.covariance(),
            conversation.speaking(track),
            track is conversation.holder,
            track.is_seen,
            particles=particles.positions[particles.draw(SHOWN_PARTICLES, 0.5)],
        )
