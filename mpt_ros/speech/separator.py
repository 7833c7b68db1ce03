"""Each talker's spectrum, from the microphones' blocks and the talkers' places."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from mpt_ros.cues import BLOCK_TIME, SECOND, Person, Sound
from mpt_ros.geometry.pose import Array, Pose, angle_between
from mpt_ros.speech.aperture import Aperture
from mpt_ros.speech.dereverberation import Dereverberator
from mpt_ros.speech.frames import FREQUENCIES, analyse
from mpt_ros.speech.matrices import TINY, outer, power
from mpt_ros.speech.mixture import Source, Voice, share_out


@dataclass(frozen=True)
class SeparationModel:
    history: int = 45  # frames that a talker's audio may begin in the past, which makes 1.8 s
    renewal: int = 10  # frames between filters
    memory: float = 5.0  # s of sound, over which what has been learned falls by e
    turn: float = 0.6  # rad that the array turns, or a talker moves round it, over which it does likewise
    least_turn: float = 0.05  # rad that the array turns, at which the filters are renewed at once
    least_move: float = 0.07  # rad that a talker must move, to be told from the track's own noise
    unlearned: float = 0.3  # the share of the other sound that is kept, when some of it proves to be a new talker
    rival_gain: float = 0.2  # that the post-filter gives to a bin of another talker's
    noise_gain: float = 0.6  # and to one of other sound, which a recogniser minds less than holes
    greatest_gain: float = 2.0  # of any bin's magnitude, against the microphones' own
    lips_delay: float = 0.7  # s that the lips may take to tell who has begun to speak
    sure_speaking: float = 0.68  # the probability above which one microphone's sound is a talker's
    voice_band: tuple[float, float] = (200.0, 4000.0)  # Hz, over which a talker's share of a frame is taken


SEPARATION = SeparationModel()
VOICE_BAND = slice(*np.searchsorted(FREQUENCIES, SEPARATION.voice_band))


class Heard(NamedTuple):
    sound: Sound
    speaking: dict[int, float]  # each track's probability at that time


class Separated(NamedTuple):
    """One talker in one frame."""

    stamp: int  # the end of the frame's earlier block
    spectrum: Array
    share: float  # of the voices in the frame that is this one's
    speaking: float  # the tracker's probability at that time, or 0 before it had the track


@dataclass(eq=False)
class _Frame:
    stamp: int
    spectra: Array  # (microphones, bins), less the reverberation
    magnitudes: Array  # (bins,), the RMS of those
    speaking: dict[int, float]
    has_echo: bool
    masks: dict[int, Array] = field(default_factory=dict)  # by track


@dataclass(eq=False)
class _Talker:
    source: Voice
    heading: Array  # x and y from the array in the fixed frame, when it last moved
    is_speaking: bool = True  # to the tracker, now
    weights: Array | None = None  # of its filter, until that is out of date


class Separator:
    """It serves one set of live microphones. With one alone, it passes the sound through."""

    def __init__(self, first: Sound, microphones: tuple[int, ...], speed_of_sound: float) -> None:
        self.alive = first.alive
        self._microphones = list(microphones)
        self._aperture = Aperture(first.array, microphones, speed_of_sound)
        self._dereverberator = Dereverberator(len(microphones))
        self._other_sound = Source(self._aperture.diffuse)
        self._talkers: dict[int, _Talker] = {}
        self._frames: deque[_Frame] = deque(maxlen=SEPARATION.history)
        self._last = first
        self._renewed_at = first.pose
        self._unrenewed = 0  # frames

    def hear(self, blocks: Iterable[Heard], people: Sequence[Person]) -> None:
        """Take the blocks since the last call, or the latest of them, and those who may be talking in them."""
        frames = [self._analyse(*block) for block in blocks]
        if len(self._microphones) == 1:
            return
        has_newcomer = self._follow(people)
        if has_newcomer:  # whose first words have been put down to the other sound
            self._other_sound.forget(SEPARATION.unlearned)
        for frame in self._frames if has_newcomer else frames:
            weights = [frame.speaking.get(person.id, person.speaking) for person in people]  # one may have had no track
            *masks, _ = share_out(frame.spectra, self._sources(), [*weights, 1.0])
            frame.masks = dict(zip(self._talkers, masks, strict=True))
            self._unrenewed += 1
            has_turned = self._last.pose.turn_from(self._renewed_at) > SEPARATION.least_turn
            if self._unrenewed == SEPARATION.renewal or has_turned:
                self._renew(people)

    def separate(self, track: int, after: int) -> Iterator[Separated]:
        """Yield a talker's part of each remembered frame that is later than a stamp."""
        is_lone = len(self._microphones) == 1
        for frame in self._frames:
            if frame.stamp > after:
                spectrum, share = self._pass(frame, track) if is_lone else self._filter(frame, track)
                yield Separated(frame.stamp, spectrum, share, frame.speaking.get(track, 0.0))

    def _pass(self, frame: _Frame, track: int) -> tuple[Array, float]:
        """With one microphone a talker gets all the sound, but it is theirs only while the tracker is sure of that.

        That comes a little after they have begun, so a frame also counts if it does soon, and nobody else spoke.
        """
        rival = max((speaking for other, speaking in frame.speaking.items() if other != track), default=0.0)
        soon = (each for each in self._frames if 0 <= each.stamp - frame.stamp <= SEPARATION.lips_delay * SECOND)
        speaking = max(each.speaking.get(track, 0.0) for each in soon)
        return frame.spectra[0], float(speaking > SEPARATION.sure_speaking and rival < 0.5)

    def _analyse(self, sound: Sound, speaking: dict[int, float]) -> _Frame:
        later = sound.samples[self._microphones]
        earlier = self._last.samples[self._microphones]
        if not 0 < sound.stamp - self._last.stamp < 1.5 * BLOCK_TIME:
            earlier = np.zeros_like(later)
            self._dereverberator.interrupt()
            self._frames.clear()
        self._last = sound
        spectra = analyse(earlier, later)
        if len(self._microphones) > 1:
            spectra = self._dereverberator.process(spectra)
        magnitudes = np.sqrt(power(spectra).sum(axis=0) / len(spectra))
        self._frames.append(_Frame(sound.stamp - BLOCK_TIME, spectra, magnitudes, speaking, sound.echo is not None))
        return self._frames[-1]

    def _sources(self) -> list[Source]:
        return [*(talker.source for talker in self._talkers.values()), self._other_sound]

    def _follow(self, people: Sequence[Person]) -> bool:
        """Keep a class for each of those people. Return whether one is new."""
        known = self._talkers
        self._talkers = {person.id: known.get(person.id) or self._new_talker(person) for person in people}
        for person in people:
            self._talkers[person.id].is_speaking = person.is_speaking
        return not self._talkers.keys() <= known.keys()

    def _new_talker(self, person: Person) -> _Talker:
        return _Talker(Voice(self._aperture.talker(self._steering(person, self._last.pose))), self._heading(person))

    def _steering(self, person: Person, pose: Pose) -> Array:
        return self._aperture.steering(pose.to_child(person.position))

    def _heading(self, person: Person) -> Array:
        return (person.position - self._last.pose.position)[:2]

    def _renew(self, people: Sequence[Person]) -> None:
        pose = self._last.pose
        seconds = self._unrenewed * BLOCK_TIME / SECOND
        kept = math.exp(-seconds / SEPARATION.memory - pose.turn_from(self._renewed_at) / SEPARATION.turn)
        before = self._renewed_at
        self._renewed_at = pose
        self._unrenewed = 0
        self._dereverberator.forget(kept)
        for person in people:
            talker = self._talkers[person.id]
            moved = float(angle_between(self._heading(person), talker.heading))
            if moved > SEPARATION.least_move:
                talker.heading = self._heading(person)
                talker.source.forget(math.exp(-moved / SEPARATION.turn))
            steering = self._steering(person, pose)
            if pose.turn_from(before) > SEPARATION.least_turn:
                change = steering * self._steering(person, before).conj()
                talker.source.turn(outer(change, change))
            talker.source.expected = self._aperture.talker(steering)
            talker.weights = None
        for source in self._sources():
            source.forget(kept)
            source.renew()

    def _filter(self, frame: _Frame, track: int) -> tuple[Array, float]:
        """Return a talker's spectrum, and their share of the voices."""
        talker = self._talkers[track]
        if talker.weights is None:
            talker.weights = talker.source.filter()
        spectrum = (talker.weights * frame.spectra).sum(axis=0)
        own = frame.masks[track]
        voices = sum(frame.masks.values())
        gains = own + SEPARATION.rival_gain * (voices - own) + SEPARATION.noise_gain * (1 - voices)
        heard = frame.magnitudes
        gains = np.minimum(gains, SEPARATION.greatest_gain * heard / (np.abs(spectrum) + TINY))
        # The other sound may be a voice too: the robot's, or that of someone who has no track yet.
        spoken = heard * voices if talker.is_speaking and not frame.has_echo else heard
        return spectrum * gains, float(heard[VOICE_BAND] @ own[VOICE_BAND]) / float(spoken[VOICE_BAND].sum() + TINY)
