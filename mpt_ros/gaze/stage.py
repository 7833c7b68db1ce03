"""The gaze stage: people in, a point to look at out."""

from __future__ import annotations

from collections.abc import Iterator

from mpt_ros.cues import SECOND, Look, People, Value
from mpt_ros.settings import Settings

HEARD_ABOVE = 0.3  # the probability of speaking at which someone who isn't seen is looked at


class Gaze:
    def __init__(self, settings: Settings) -> None:
        self._watched: int | None = None  # a track
        self._holder: int | None = None  # the track that has the floor
        self._held_since = 0
        self.retune(settings)

    def retune(self, settings: Settings) -> None:
        self._dwell = round(settings.gaze.dwell * SECOND)

    def process(self, value: Value) -> Iterator[Look]:
        if isinstance(value, People) and (look := self.choose(value)):
            yield look

    def choose(self, people: People) -> Look | None:
        """Return nothing while the watched person is neither seen nor heard: a guess is no reason to move."""
        holder = people.speaker.id if people.speaker else None
        if holder != self._holder:
            self._holder = holder
            self._held_since = people.stamp
        if holder is not None and people.stamp - self._held_since >= self._dwell:
            self._watched = holder
        for person in people.people:
            if person.id == self._watched and (person.seen or person.speaking > HEARD_ABOVE):
                return Look(people.stamp, people.frame, person.position)
        return None
