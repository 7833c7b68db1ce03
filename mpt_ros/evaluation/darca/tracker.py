"""The paper's audio-video tracker (AVT; section 2.1), and the voice's feedback to it (2.4)."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax

from mpt_ros.cues import SECOND, AcousticCues, People, Person, Sound, Step, Value, VisualCues
from mpt_ros.evaluation.darca.kalman import PLACE, Kalman
from mpt_ros.evaluation.darca.voices import Conversation, Recogniser
from mpt_ros.geometry.pose import Array, lengths, unit
from mpt_ros.pipeline.stages import StageSpec
from mpt_ros.tracking.models import Models
from mpt_ros.tracking.sensors.face import Sighting, sightings


@dataclass(frozen=True)
class AvtModel:
    """The paper leaves these to its authors' earlier work, so they are ours."""

    mouth_height: float = 1.55  # m, of everyone
    pair: float = 0.3  # m: microphones that are nearer than this are one of the paper's pairs
    path_noise: float = 0.015  # m, of a pair's difference of path
    wild_share: float = 0.5  # of an innovation, which is added to that, as echoes give wild peaks
    jump: float = 0.02  # m² that are added to the audio's variance at each block, as the floor may change hands
    first_audio_spread: float = 1.0  # m
    first_video_spread: float = 0.3  # m
    gate: float = 1.0  # m
    nearness: float = 0.4  # m, the spread of the sound's place about the talker's
    competitive: float = 0.2  # the probability by place, above which a target may be the talker
    lost_after: float = 3.0  # s
    speech_above: float = 0.5  # probability


AVT = AvtModel()
KEPT_SOUNDS = 16  # as they come before their steps


@dataclass(eq=False)
class _Target:
    id: int
    filter: Kalman
    name: str = ""
    idle: float = 0.0  # s


class PublishedDarca:
    """With no `recogniser`, a target takes the next of `names` when it first speaks, and keeps that."""

    def __init__(
        self, names: tuple[str, ...], recogniser: Recogniser | None = None, conversation: Conversation | None = None
    ) -> None:
        self.recognised: list[tuple[int, str]] = []  # the stamp of each segment's end, and the recogniser's own choice
        self._names = names
        self._recogniser = recogniser
        self._conversation = conversation
        self._ids = count(1)
        self._targets: list[_Target] = []
        self._audio: Kalman | None = None
        self._speaker: _Target | None = None
        self._name = ""  # of the voice
        self._sounds: deque[Sound] = deque(maxlen=KEPT_SOUNDS)
        self._stamp: int | None = None

    def spec(self) -> StageSpec:
        return StageSpec("darca", lambda *_: self, (Sound,), (AcousticCues, VisualCues), (People,))

    def process(self, value: Value) -> Iterator[People]:
        if isinstance(value, Sound):
            self._sounds.append(value)
        elif isinstance(value, Step):
            yield self._step(value)

    def _step(self, step: Step) -> People:
        self._predict((step.stamp - (self._stamp or step.stamp)) / SECOND)
        self._stamp = step.stamp
        if sight := step.newest(VisualCues):  # even a carried one, as the paper's video tracker reports every frame
            self._see(sightings(sight, Models()))
        for heard in step.every(AcousticCues):
            if heard.speech > AVT.speech_above:
                self._recognise(heard.stamp)
                if heard.peaks and self._targets:
                    self._fuse(self._locate(heard))
        return People(step.stamp, step.frame, tuple(map(self._person, self._targets)))

    def _predict(self, seconds: float) -> None:
        for target in self._targets:
            target.filter.predict(seconds)
            target.idle += seconds
        self._targets = [target for target in self._targets if target.idle < AVT.lost_after]
        if self._audio is not None:
            self._audio.predict(seconds)

    def _see(self, seen: list[Sighting]) -> None:
        """The video tracker: nearest-neighbour association of heads on the floor plane."""
        places = np.reshape([sighting.position[:2] for sighting in seen], (-1, 2))
        apart = lengths(places[:, None] - np.reshape([target.filter.place for target in self._targets], (-1, 2)))
        pairs = zip(*linear_sum_assignment(apart), strict=True)
        matches = {row: self._targets[column] for row, column in pairs if apart[row, column] < AVT.gate}
        for row, (sighting, place) in enumerate(zip(seen, places, strict=True)):
            if target := matches.get(row):
                ray = unit(sighting.direction[:2])
                relative = sighting.range_error**2 * np.outer(ray, ray) + sighting.error**2 * np.eye(2)
                target.filter.update(place - target.filter.place, PLACE, sighting.distance**2 * relative)
                target.idle = 0.0
            elif sighting.tracklet.face:
                self._targets.append(_Target(next(self._ids), Kalman.at(place, AVT.first_video_spread)))

    def _locate(self, heard: AcousticCues) -> Kalman:
        """The audio tracker: an extended Kalman filter on each pair's time difference."""
        array = heard.array
        audio = self._audio = self._audio or Kalman.at(self._targets[0].filter.place, AVT.first_audio_spread)
        audio.covariance = audio.covariance + AVT.jump * PLACE.T @ PLACE
        pairs = np.flatnonzero(array.spacings < AVT.pair)
        measured = np.array([array.path_difference(heard.peaks[0].table, pair) for pair in pairs.tolist()])
        offsets = np.array([*audio.place, AVT.mouth_height]) - heard.pose.to_parent(array.positions)
        first = offsets[array.first[pairs]]
        second = offsets[array.second[pairs]]
        innovation = measured - lengths(first) + lengths(second)
        jacobian = (unit(first) - unit(second))[:, :2] @ PLACE
        audio.update(innovation, jacobian, np.diag(AVT.path_noise**2 + (AVT.wild_share * innovation) ** 2))
        return audio

    def _nearness(self, audio: Kalman) -> Array:
        """Return each target's probability of being the talker, by place alone."""
        distances = lengths(np.array([target.filter.place for target in self._targets]) - audio.place)
        return softmax(-((distances / AVT.nearness) ** 2) / 2)

    def _recognise(self, stamp: int) -> None:
        if self._recogniser is None:
            return
        by_voice = self._recogniser.hear(next(sound.samples[0] for sound in self._sounds if sound.stamp == stamp))
        if by_voice is None:
            return
        self._name = self._names[by_voice.argmax()]
        self.recognised.append((stamp, self._name))
        if self._conversation is not None:
            self._name = self._names[self._conversation.decide(by_voice, self._name_by_place(), stamp / SECOND)]

    def _name_by_place(self) -> int | None:
        if self._audio is None or not self._targets:
            return None
        name = self._targets[self._nearness(self._audio).argmax()].name
        return self._names.index(name) if name else None

    def _fuse(self, audio: Kalman) -> None:
        """Choose the talker's target, fuse it with the audio, and feed that back to the audio tracker."""
        speaker = self._speaker = self._choose(self._nearness(audio))
        if lengths(speaker.filter.place - audio.place) < AVT.gate:
            speaker.filter.update(audio.place - speaker.filter.place, PLACE, audio.covariance[:2, :2])
            speaker.idle = 0.0
            audio.mean = speaker.filter.mean.copy()

    def _choose(self, nearness: Array) -> _Target:
        """Where places compete, the voice picks the target. Where they don't, it corrects the targets' names."""
        nearest = self._targets[nearness.argmax()]
        if self._recogniser is None:
            taken = {target.name for target in self._targets}
            nearest.name = nearest.name or next((name for name in self._names if name not in taken), "")
            return nearest
        for target, probability in zip(self._targets, nearness, strict=True):
            if self._name and target.name == self._name:
                if probability > AVT.competitive:
                    return target
                target.name = nearest.name
        nearest.name = self._name
        return nearest

    def _person(self, target: _Target) -> Person:
        is_speaker = target is self._speaker
        return Person(
            id=target.id,
            person_id=target.id,
            name=target.name,
            position=np.array([*target.filter.place, AVT.mouth_height]),
            velocity=np.array([*target.filter.mean[2:], 0]),
            covariance=np.eye(3),
            speaking=float(is_speaker),
            has_floor=is_speaker,
            seen=not target.idle,
        )
