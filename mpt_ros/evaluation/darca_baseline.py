"""D'Arca, Robertson and Hopgood (2013) as published: AVT, with speaker recognition and a conversation model.

The state is a place and a velocity on the floor plane.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax

from mpt_ros.cues import SECOND, AcousticCues, People, Person, Sound, Step, Value, VisualCues
from mpt_ros.geometry.pose import Array, lengths, unit
from mpt_ros.identity.features import mel_powers, paper_cepstra
from mpt_ros.identity.gallery import Gallery
from mpt_ros.pipeline.stages import StageSpec
from mpt_ros.tracking.models import Models
from mpt_ros.tracking.sensors.face import sightings

HEIGHT = 1.55  # m, of every mouth
ACCELERATION = 1.0  # m/s²
PATH_NOISE = 0.015  # m
PAIR = 0.3  # m: microphones nearer than this are one of the paper's pairs
GATE = 1.0  # m
LOST = 3.0  # s
SEGMENT = 25  # blocks of speech for each recognition
RATE = 0.25  # 1/s: the conversation model's λ
PLACE = np.eye(2, 4)


@dataclass(eq=False)
class Kalman:
    mean: Array
    covariance: Array

    @classmethod
    def at(cls, place: Array, spread: float) -> Kalman:
        return cls(np.array([*place, 0, 0], float), np.diag([spread**2] * 2 + [0.3] * 2))

    def predict(self, seconds: float) -> None:
        motion, push = (
            np.eye(4) + seconds * np.eye(4, k=2),
            np.vstack([np.eye(2) * seconds**2 / 2, np.eye(2) * seconds]),
        )
        self.mean = motion @ self.mean
        self.covariance = motion @ self.covariance @ motion.T + ACCELERATION**2 * push @ push.T + 1e-6 * np.eye(4)

    def update(self, innovation: Array, jacobian: Array, noise: Array) -> None:
        gain = np.linalg.solve(jacobian @ self.covariance @ jacobian.T + noise, jacobian @ self.covariance).T
        self.mean, self.covariance = self.mean + gain @ innovation, (np.eye(4) - gain @ jacobian) @ self.covariance


@dataclass(eq=False)
class _Target:
    id: int
    filter: Kalman
    name: str = ""
    idle: float = 0.0


class PublishedDarca:
    """`gallery` turns speaker recognition on, and `converses` the conversation model.

    Without recognition a target keeps the name that it is given, by `names`, when it first speaks.
    """

    def __init__(self, names: list[str], gallery: Gallery | None, converses: bool) -> None:
        self._names, self._gallery, self._converses = names, gallery, converses
        self._targets: list[_Target] = []
        self._audio: Kalman | None = None
        self._speaker: _Target | None = None
        self._speech: deque[Array] = deque(maxlen=SEGMENT)
        self._sounds: deque[Sound] = deque(maxlen=16)
        self._voice = np.full(len(names), 1 / len(names))
        self._holder, self._held, self._count, self._blocks = -1, 0.0, 0, 0
        self._stamp: int | None = None

    def spec(self) -> StageSpec:
        return StageSpec("darca", lambda *_: self, (Sound,), (AcousticCues, VisualCues), (People,))

    def process(self, value: Value) -> Iterator[People]:
        if isinstance(value, Sound):
            self._sounds.append(value)
        elif isinstance(value, Step):
            yield self._step(value)

    def _step(self, step: Step) -> People:
        seconds, self._stamp = (step.stamp - (self._stamp or step.stamp)) / SECOND, step.stamp
        self._held += seconds
        for target in self._targets:
            target.filter.predict(seconds)
            target.idle += seconds
        self._targets = [target for target in self._targets if target.idle < LOST]
        if self._audio is not None:
            self._audio.predict(seconds)
        if sight := step.sight:
            self._see(sight)
        for sound in step.every(AcousticCues):
            if sound.speech > 0.5:
                self._recognise(sound.stamp)
                if sound.peaks and self._targets:
                    self._fuse(self._locate(sound))
        return People(step.stamp, step.frame, tuple(map(self._person, self._targets)))

    def _see(self, sight: VisualCues) -> None:
        """The video tracker: nearest-neighbour association of heads on the floor plane."""
        seen = sightings(sight, Models())
        places = np.reshape([s.position[:2] for s in seen], (-1, 2))
        apart = lengths(places[:, None] - np.reshape([target.filter.mean[:2] for target in self._targets], (-1, 2)))
        matches = {
            row: column for row, column in zip(*linear_sum_assignment(apart), strict=True) if apart[row, column] < GATE
        }
        for row, (sighting, place) in enumerate(zip(seen, places, strict=True)):
            if row in matches:
                target, ray = self._targets[matches[row]], unit(sighting.direction[:2])
                noise = sighting.distance**2 * (
                    sighting.range_error**2 * np.outer(ray, ray) + sighting.error**2 * np.eye(2)
                )
                target.filter.update(place - target.filter.mean[:2], PLACE, noise)
                target.idle = 0.0
            elif sighting.tracklet.face:
                self._count += 1
                self._targets.append(_Target(self._count, Kalman.at(place, 0.3)))

    def _locate(self, sound: AcousticCues) -> Kalman:
        """The audio tracker: an extended Kalman filter on each pair's time difference."""
        array, microphones = sound.array, sound.pose.to_parent(sound.array.positions)
        audio = self._audio = self._audio or Kalman.at(self._targets[0].filter.mean[:2], 1.0)
        audio.covariance = audio.covariance + np.diag([0.02, 0.02, 0, 0])  # the floor may change hands at any time
        pairs = np.flatnonzero(array.spacings < PAIR)
        measured = np.array([array.path_difference(sound.peaks[0].table, pair) for pair in pairs.tolist()])
        offsets = np.array([*audio.mean[:2], HEIGHT]) - microphones
        first, second = offsets[array.first[pairs]], offsets[array.second[pairs]]
        innovation = measured - lengths(first) + lengths(second)
        jacobian = (unit(first) - unit(second))[:, :2] @ PLACE
        audio.update(innovation, jacobian, np.diag(PATH_NOISE**2 + innovation**2 / 4))  # echoes give wild peaks
        return audio

    def _recognise(self, stamp: int) -> None:
        """Section 2.2, on one microphone."""
        self._speech.extend(sound.samples[0] for sound in self._sounds if sound.stamp == stamp)
        self._blocks += 1
        if self._gallery is not None and len(self._speech) == SEGMENT and self._blocks % (SEGMENT // 2) == 0:
            frames = paper_cepstra(mel_powers(np.concatenate(self._speech)))
            scores = dict(zip(self._gallery.names, self._gallery.paper_log_ratios(frames), strict=True))
            self._voice = softmax([scores[name] for name in self._names])

    def _fuse(self, audio: Kalman) -> None:
        """Sections 2.1, 2.3 and 2.4: choose the speaker's target, fuse it with the audio, and feed that back."""
        offsets = np.array([target.filter.mean[:2] - audio.mean[:2] for target in self._targets])
        nearness = softmax(-(lengths(offsets) ** 2) / (2 * 0.4**2))
        speaker = self._targets[int(nearness.argmax())]
        if self._gallery is None:
            taken = {target.name for target in self._targets}
            speaker.name = speaker.name or next((name for name in self._names if name not in taken), "")
        else:
            name = self._names[self._decide()]
            owner = next((target for target in self._targets if target.name == name), None)
            if owner is not None and nearness[self._targets.index(owner)] > 0.2:  # position can't tell them apart
                speaker = owner
            elif owner is not None:
                owner.name = speaker.name
            speaker.name = name
        if lengths(speaker.filter.mean[:2] - audio.mean[:2]) < GATE:
            speaker.filter.update(audio.mean[:2] - speaker.filter.mean[:2], PLACE, audio.covariance[:2, :2])
            audio.mean, speaker.idle = speaker.filter.mean.copy(), 0.0
        self._speaker = speaker

    def _decide(self) -> int:
        belief = self._voice
        if self._converses and self._holder >= 0 and len(belief) > 1:
            stays = np.exp(-RATE * self._held)
            prior = np.where(np.arange(len(belief)) == self._holder, stays, (1 - stays) / (len(belief) - 1))
            # Each counts by its confidence. A turn that has run long says nothing more about who talks.
            belief = (belief.max() - 0.5) * belief + max(stays - 0.5, 0) * prior + 1e-9 * belief
        if (holder := int(belief.argmax())) != self._holder:
            self._holder, self._held = holder, 0.0
        return holder

    def _person(self, target: _Target) -> Person:
        mean, speaks = target.filter.mean, target is self._speaker
        position, velocity = np.array([*mean[:2], HEIGHT]), np.array([*mean[2:], 0])
        return Person(target.id, target.id, target.name, position, velocity, np.eye(3), float(speaks), speaks, True)
