"""One person's speech, collected for an enrolment. It only ever lives in memory."""

from __future__ import annotations

import numpy as np

from mpt_ros.cues import BLOCK, RATE, People, Person
from mpt_ros.geometry.pose import Array


class Capture:
    """It stays with the person from track to track. It is lost for good once they are on none, or were mistaken."""

    def __init__(self, person: Person, seconds: float) -> None:
        self.person = person
        self.is_lost = False
        self._seconds = seconds
        self._blocks: list[Array] = []

    @property
    def progress(self) -> float:
        return min(1.0, len(self._blocks) * BLOCK / RATE / self._seconds)

    def follow(self, people: People) -> None:
        found = people.find(self.person)
        if found and not people.has_withdrawn_name(self.person):
            self.person = found
        else:
            self.is_lost = True

    def offer(self, talker: Person, block: Array) -> None:
        if talker.person_id == self.person.person_id and self.progress < 1 and not self.is_lost:
            self._blocks.append(block)

    def speech(self) -> Array:
        return np.concatenate(self._blocks)
