"""The speaker_id stage: each talker's speech in, voice scores out."""

from __future__ import annotations

import logging
from collections import deque
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mpt_ros.cues import BLOCK, BLOCK_TIME, People, Person, Speech, Value, VoiceScores
from mpt_ros.geometry.pose import Array
from mpt_ros.identity.capture import Capture
from mpt_ros.identity.gallery import Gallery
from mpt_ros.identity.segments import SEGMENT
from mpt_ros.identity.store import Store
from mpt_ros.settings import Settings

log = logging.getLogger(__name__)
SCORE_EVERY = 12  # blocks of a turn's speech
LEAST_FIRST_SCORE = 2.0  # a turn's first score is of so little speech that it only counts above this log ratio
OVERLAPS_ABOVE = 0.8  # someone else's probability of speaking, at which their leak spoils a voice


class _Turn:
    """The latest segment of one track's speech."""

    def __init__(self, track: int) -> None:
        self.track = track
        self._stamps: deque[int] = deque(maxlen=SEGMENT // BLOCK)
        self._blocks: deque[Array] = deque(maxlen=SEGMENT // BLOCK)
        self._unscored = 0  # blocks

    def add(self, speech: Speech) -> None:
        self._stamps.append(speech.end)
        self._blocks.append(speech.samples)
        self._unscored += 1

    def score(self, gallery: Gallery) -> VoiceScores | None:
        """Return the segment's scores, when they are due."""
        if self._unscored % SCORE_EVERY:
            return None
        ratios = gallery.log_ratios([np.concatenate(self._blocks)])
        if len(self._blocks) == SCORE_EVERY and ratios.max() < LEAST_FIRST_SCORE:
            return None
        weight = min(1.0, self._unscored * BLOCK / SEGMENT)
        self._unscored = 0
        return VoiceScores(self.track, self._stamps[0] - BLOCK_TIME, self._stamps[-1], gallery.names, ratios, weight)


class SpeakerId:
    def __init__(self, settings: Settings) -> None:
        self.people: People | None = None  # the newest
        self.faults: list[str] = []  # of the voiceprints' files
        self._settings = settings
        self._turn: _Turn | None = None
        self._capture: Capture | None = None
        self.reload()

    def reload(self) -> None:
        """Read the voiceprints again."""
        voices = self._settings.voices
        prints, faults = Store(Path(voices.folder)).load() if voices.folder else ([], [])
        for fault in sorted(set(faults) - set(self.faults)):
            log.warning("%s", fault)
        self.faults = faults
        self._gallery = Gallery(prints, voices) if prints else None
        self._has_announced = False

    def record(self, capture: Capture | None) -> None:
        """Give a capture its person's speech from now on. None stops that."""
        self._capture = capture

    def is_recording(self, capture: Capture) -> bool:
        return self._capture is capture

    def needs(self, port: type[Value]) -> bool:
        return port is not Speech or self._gallery is not None or self._capture is not None

    def process(self, value: Value) -> Iterator[VoiceScores]:
        if isinstance(value, People):
            yield from self._steer(value)
        elif isinstance(value, Speech):
            yield from self._hear(value)

    def _steer(self, people: People) -> Iterator[VoiceScores]:
        self.people = people
        if self._capture is not None:
            self._capture.follow(people)
        if not self._has_announced:
            self._has_announced = True
            names = self._gallery.names if self._gallery else ()
            yield VoiceScores(0, people.stamp, people.stamp, names, np.zeros(len(names)), 0.0)

    def _hear(self, speech: Speech) -> Iterator[VoiceScores]:
        talker = self._sole_talker(speech.track)
        if talker is None or not speech.is_voiced:
            return
        if self._capture is not None:
            self._capture.offer(talker, speech.samples)
        if self._gallery is None:
            return
        if self._turn is None or self._turn.track != talker.id:
            self._turn = _Turn(talker.id)
        self._turn.add(speech)
        if scores := self._turn.score(self._gallery):
            yield scores

    def _sole_talker(self, track: int) -> Person | None:
        """Return that track's person, if they have the floor and nobody talks over them."""
        speaker = self.people.speaker if self.people else None
        if self.people is None or speaker is None or speaker.id != track:
            return None
        others = (person for person in self.people.people if person is not speaker)
        return None if any(other.speaking >= OVERLAPS_ABOVE for other in others) else speaker
