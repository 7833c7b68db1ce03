"""The voices that are heard on one track, and when its speech is worth scoring."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

import numpy as np

from mpt_ros.cues import BLOCK_TIME, SECOND, Person, Speech
from mpt_ros.geometry.pose import Array
from mpt_ros.identity.scoring import Sample
from mpt_ros.identity.voices import Voice, Voices, with_segment


@dataclass(frozen=True)
class ListeningModel:
    """Lengths are in blocks of 40 ms."""

    segment: int = 50  # voiced ones
    early: tuple[int, ...] = (15, 28)  # at which a segment is also scored, while little is known
    shortest: int = 10  # that are scored when a pause comes
    pause: int = 7  # unvoiced ones, which is before the utterance ends
    new_turn: int = 25  # between two voiced ones, after which someone else may be talking
    rest: int = 100  # voiced ones that are passed over after each segment of a voice that is well known
    rivals_haste: int = 2  # times as fast as which that passes beside a rival
    little: float = 2.0  # s of a voice
    well_known: float = 4.0  # s
    most_voices: int = 3
    lapse: float = 1.0  # s out of sight, in which someone else may have taken the track's place


LISTENING = ListeningModel()


class Listener:
    """`rivals` are the tracks whose speech may have leaked into the latest segment, and `span` is its stamps."""

    def __init__(self, person: Person) -> None:
        self.person = person
        self.voices: Voices = ()
        self.rivals: set[int] = set()
        self.span = (0, 0)
        self.watched_since: int | None = None  # without a lapse
        self._seen_at = 0
        self._before_segment: Voices = ()  # so that a segment which is scored again, once longer, counts once
        self._before_turn: Voices = ()
        self._blocks: list[Array] = []
        self._rivalry: Counter[int] = Counter()  # in how many of those each track was a rival
        self._scored = 0  # of those
        self._resting = 0
        self._voiced_at = 0
        self._turn_began_at = 0

    def follow(self, person: Person, stamp: int) -> None:
        self.person = person
        if stamp - self._seen_at > LISTENING.lapse * SECOND:
            self.watched_since = stamp if person.seen else None
        if person.seen:
            self._seen_at = stamp

    def disown_turn(self) -> None:
        """Forget the latest turn, which has proved not to be the person's."""
        self.voices = self._before_turn
        self._end_segment()

    def credit(self, own: Voice | None) -> None:
        """Put one voice down to whoever is on the track now."""
        for voice in self.voices:
            voice.person_id = self.person.person_id if voice is own else 0

    def hear(self, speech: Speech, is_keen: bool) -> bool:
        """Return whether a segment has been scored. Nothing is passed over while `is_keen`."""
        if self.person.still_lips:
            return False
        silence = (speech.end - self._voiced_at) // BLOCK_TIME
        if not speech.is_voiced:
            is_due = silence == LISTENING.pause and len(self._blocks) - self._scored >= LISTENING.shortest
            return is_due and self._score(is_final=len(self._blocks) >= LISTENING.segment // 2)
        if silence > LISTENING.new_turn:
            self._end_segment()
            self._before_turn = self.voices
            self._resting = 0
            self._turn_began_at = speech.end - BLOCK_TIME
        self._voiced_at = speech.end
        if self._resting > 0 and not is_keen:
            self._resting -= LISTENING.rivals_haste if speech.rivals else 1
            return False

        self.span = (self.span[0] if self._blocks else speech.end - BLOCK_TIME, speech.end)
        self._rivalry.update(speech.rivals)
        self._blocks.append(speech.samples)
        if len(self._blocks) == LISTENING.segment:
            return self._score(is_final=True)
        is_unsure = not self._before_segment or self._before_segment[-1].seconds < LISTENING.little
        is_first_of_turn = self._turn_began_at == self.span[0]
        is_unsure |= is_first_of_turn and len(self.voices) > 1
        return is_unsure and len(self._blocks) in LISTENING.early and self._score(is_final=False)

    def _score(self, is_final: bool) -> bool:
        voices = with_segment(self._before_segment, Sample.of(np.concatenate(self._blocks)), self._voiced_at)
        if len(voices) > LISTENING.most_voices:
            least = min(voices[:-1], key=lambda voice: voice.seconds)
            voices = tuple(voice for voice in voices if voice is not least)
        self.voices = voices
        self.rivals = {track for track, count in self._rivalry.items() if 2 * count >= len(self._blocks)}
        self._scored = len(self._blocks)
        if is_final:
            self._end_segment()
            is_known = voices[-1].heard_at == self._voiced_at and voices[-1].seconds >= LISTENING.well_known
            self._resting = LISTENING.rest if is_known else 0
        return True

    def _end_segment(self) -> None:
        self._before_segment = self.voices
        self._blocks = []
        self._rivalry.clear()
        self._scored = 0
