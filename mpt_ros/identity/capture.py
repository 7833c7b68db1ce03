"""One person who is being enrolled on a running robot."""

from __future__ import annotations

from mpt_ros.binding import Binding
from mpt_ros.cues import People, Person


class Capture:
    """It stays with the person from track to track. With `is_named`, they have the name before it is stored."""

    def __init__(self, name: str, person: Person, is_named: bool) -> None:
        self.name = name
        self.is_named = is_named
        self.first_track = person.id
        self.lost_at: int | None = None  # a stamp, while they are on no track
        self._binding = Binding(person)

    @property
    def person(self) -> Person:
        return self._binding.person

    def follow(self, people: People) -> None:
        if self._binding.find(people) is not None:
            self.lost_at = None
        elif self.lost_at is None:
            self.lost_at = people.stamp

    def is_on(self, track: int) -> bool:
        return self.lost_at is None and self.person.id == track
