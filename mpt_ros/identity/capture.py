"""One person's speech, collected for an enrolment. It only ever lives in memory."""

from __future__ import annotations

import numpy as np

from mpt_ros.binding import Binding
from mpt_ros.cues import BLOCK, RATE, People, Person
from mpt_ros.geometry.pose import Array


class Capture:
    """It stays with the person from track to track. It is lost for good once they are on none."""

    def __init__(self, person: Person, seconds: float) -> None:
        self._binding = Binding(person)
        self.is_lost = False
        self._seconds = seconds
        self._blocks: list[Array] = []

    @property
    def person(self) -> Person:
        return self._binding.person

    @property
    def progress(self) -> float:
        return min(1.0, len(self._blocks) * BLOCK / RATE / self._seconds)

    def follow(self, people: People) -> None:
        if self._binding.find(people) is None:
            self.is_lost = True

    def offer(self, talker: Person, block: Array) -> None:
        if talker.id == self.person.id and self.progress < 1 and not self.is_lost:
            self._blocks.append(block)

    def speech(self) -> Array:
        return np.concatenate(self._blocks)
