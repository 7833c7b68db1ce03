"""The speech stage: sound and tracks in; each talker's own audio, and their utterances, out."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace

from mpt_ros.cues import BLOCK_TIME, SECOND, EndOfInput, People, Person, Sound, Speech, Utterance, Value
from mpt_ros.geometry.pose import angle_between
from mpt_ros.models.speech import load_speech_model
from mpt_ros.settings import Settings
from mpt_ros.speech.aperture import choose_microphones
from mpt_ros.speech.separator import SEPARATION, Heard, Separator
from mpt_ros.speech.utterances import Endpointer

MOST_TALKERS = 4  # that are told apart at once
UNRESOLVED = 0.4  # rad from a talker, within which someone else's speech leaks into theirs
TALKER_MEMORY = 10 * SECOND  # after which someone who hasn't spoken is no longer allowed for
MOST_AHEAD = 60  # steps of people that may wait for the sound of their time, before that is taken to have stopped


@dataclass
class _Progress:
    """The stamps up to which one track has been dealt with."""

    spoke_at: int | None = None
    uttered_until: int = 0
    streamed_until: int = 0


def _as_heard(person: Person) -> Person:
    """Another voice from a person's direction is separated too, so that their own is noticed. It is nobody's."""
    return replace(person, person_id=0, name="", speaking=0.5) if person.other_voice else person


class SpeechSeparation:
    """While nobody speaks it only keeps the latest blocks, from which it begins when someone does."""

    def __init__(self, settings: Settings) -> None:
        load_speech_model()  # now, as audio would be lost if the first words waited for it
        self._speed_of_sound = settings.stgcf.speed_of_sound
        self._people: People | None = None
        self._ahead: deque[People] = deque(maxlen=MOST_AHEAD)  # as a busy node may have a backlog of sound
        self._sound: Sound | None = None
        self._waiting: deque[Heard] = deque(maxlen=SEPARATION.history)
        self._separator: Separator | None = None
        self._endpointers: dict[int, Endpointer] = {}  # by track
        self._progress: dict[int, _Progress] = {}  # likewise

    def process(self, value: Value) -> Iterator[Speech | Utterance]:
        if isinstance(value, People):
            self._ahead.append(value)
            if len(self._ahead) == MOST_AHEAD:
                yield from self._close_all()
        elif isinstance(value, Sound):
            while self._ahead and self._ahead[0].stamp <= value.stamp + BLOCK_TIME:
                yield from self._steer(self._ahead.popleft())
            yield from self._hear(value)
        elif isinstance(value, EndOfInput):
            yield from self._close_all()

    def _steer(self, people: People) -> Iterator[Utterance]:
        if any(person.other_voice for person in people.people):
            people = replace(people, people=tuple(map(_as_heard, people.people)))
        self._people = people
        present = {person.id: person for person in people.people}
        for track, endpointer in list(self._endpointers.items()):
            person = endpointer.person = present.get(track, endpointer.person)
            if person.is_ignored:
                del self._endpointers[track]
            elif track not in present:
                yield from self._close(track)
        self._progress = {track: self._progress.get(track) or _Progress() for track in present}
        for person in people.people:
            if person.is_speaking:
                self._progress[person.id].spoke_at = people.stamp
            if person.is_ignored:
                self._progress[person.id].uttered_until = people.stamp

    def _hear(self, sound: Sound) -> Iterator[Speech | Utterance]:
        last = self._sound
        self._sound = sound
        is_continuous = last is not None and sound.stamp - last.stamp < 1.5 * BLOCK_TIME
        if last is None or not is_continuous or (sound.alive != last.alive).any():
            yield from self._close_all()
        people = self._people.people if self._people and sound.stamp - self._people.stamp < SECOND else ()
        if sound.alive.any():
            self._waiting.append(Heard(sound, {person.id: person.speaking for person in people}))
        talkers = self._talkers(people, sound.stamp) if self._waiting else []
        for track in self._endpointers.keys() - {person.id for person in talkers}:
            yield from self._close(track)
        for person in talkers:
            if person.is_speaking and not person.is_ignored and person.id not in self._endpointers:
                self._endpointers[person.id] = Endpointer(person, sound.frame, self._progress[person.id].uttered_until)
        if self._endpointers:
            yield from self._separate(sound, talkers)

    def _talkers(self, people: tuple[Person, ...], now: int) -> list[Person]:
        """Return those who are in an utterance or have spoken lately, in that order of precedence."""

        def precedence(person: Person) -> int:
            if person.id in self._endpointers:
                return now + 1
            spoke_at = self._progress[person.id].spoke_at
            return -TALKER_MEMORY if spoke_at is None else spoke_at

        lately = [person for person in people if now - precedence(person) < TALKER_MEMORY]
        return sorted(lately, key=precedence, reverse=True)[:MOST_TALKERS]

    def _separate(self, sound: Sound, talkers: list[Person]) -> Iterator[Speech | Utterance]:
        if self._separator is None or (self._separator.alive != sound.alive).any():
            self._separator = Separator(sound, choose_microphones(sound.array, sound.alive), self._speed_of_sound)
        self._separator.hear(self._waiting, talkers)
        self._waiting.clear()
        for track, endpointer in list(self._endpointers.items()):
            progress = self._progress[track]
            endpointer.rivals = self._rivals(endpointer.person, sound)
            for made in endpointer.take(list(self._separator.separate(track, endpointer.heard_until))):
                if isinstance(made, Utterance):
                    yield made
                elif made.end > progress.streamed_until:  # one utterance's lead may have been streamed after the last
                    progress.streamed_until = made.end
                    yield made
            if endpointer.is_over:
                yield from self._close(track)

    def _rivals(self, talker: Person, sound: Sound) -> tuple[int, ...]:
        heading = (talker.position - sound.pose.position)[:2]
        return tuple(
            other.id
            for other in (self._people.people if self._people else ())
            if other.id != talker.id
            and (other.is_speaking or angle_between(heading, (other.position - sound.pose.position)[:2]) < UNRESOLVED)
        )

    def _close(self, track: int) -> Iterator[Utterance]:
        endpointer = self._endpointers.pop(track)
        yield from endpointer.close()
        self._progress[track].uttered_until = endpointer.given_until

    def _close_all(self) -> Iterator[Utterance]:
        """The sound that comes next won't follow on from the last."""
        self._waiting.clear()
        for track in list(self._endpointers):
            yield from self._close(track)
