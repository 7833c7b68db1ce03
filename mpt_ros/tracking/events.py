"""Each step's people, as the changes since the last."""

from __future__ import annotations

from enum import Enum
from typing import NamedTuple

from mpt_ros.cues import MILLISECOND, People, Person

LONGEST_PAUSE = 400 * MILLISECOND  # for which someone isn't speaking, before they have stopped


class Kind(Enum):
    ARRIVED = "arrived"
    RETURNED = "returned"
    NAMED = "named"
    BEGAN_SPEAKING = "began_speaking"
    STOPPED_SPEAKING = "stopped_speaking"
    LOST = "lost"


class Event(NamedTuple):
    kind: Kind
    person: Person


class EventDetector:
    """Events are of persons, so one who passes straight from one track to the next makes none."""

    def __init__(self) -> None:
        self._present: dict[int, Person] = {}
        self._spoke_at: dict[int, int] = {}  # of those who have begun to speak, and not stopped
        self._highest_id = 0  # ids are issued in order, so any up to this has been here before

    def changes(self, people: People) -> list[Event]:
        present = {person.person_id: person for person in people.people}
        events = []
        for person_id, person in self._present.items():
            if person_id not in present:
                if self._spoke_at.pop(person_id, None) is not None:
                    events.append(Event(Kind.STOPPED_SPEAKING, person))
                events.append(Event(Kind.LOST, person))
        for person in present.values():
            events += [Event(kind, person) for kind in self._changes_of(person, people.stamp)]
        self._present = present
        self._highest_id = max([self._highest_id, *present])
        return events

    def _changes_of(self, person: Person, stamp: int) -> list[Kind]:
        kinds = []
        before = self._present.get(person.person_id)
        if before is None:
            kinds.append(Kind.ARRIVED if person.person_id > self._highest_id else Kind.RETURNED)
        if person.name and (before is None or before.name != person.name):
            kinds.append(Kind.NAMED)
        spoke_at = self._spoke_at.get(person.person_id)
        if person.is_speaking and not person.is_ignored:
            self._spoke_at[person.person_id] = stamp
            if spoke_at is None:
                kinds.append(Kind.BEGAN_SPEAKING)
        elif spoke_at is not None and stamp - spoke_at > LONGEST_PAUSE:
            del self._spoke_at[person.person_id]
            kinds.append(Kind.STOPPED_SPEAKING)
        return kinds
