"""Staying with one person from step to step, as following and enrolment must."""

from __future__ import annotations

from mpt_ros.cues import People, Person


class Binding:
    """`person` is how they were when last found.

    A track never passes to someone else, so the one on which they were chosen is theirs, whatever it is called. After
    that they are found by their `person_id`.
    """

    def __init__(self, person: Person) -> None:
        self.person = person
        self._first_track = person.id

    def find(self, people: People) -> Person | None:
        last = self.person
        found = [person for person in people.people if person.id == self._first_track]
        found += [person for person in people.people if person.person_id == last.person_id]
        if not last.name:  # someone nameless who is recognised as a known person takes that person's id
            found += [person for person in people.people if person.id == last.id]
        if not found:
            return None
        self.person = found[0]
        return self.person
