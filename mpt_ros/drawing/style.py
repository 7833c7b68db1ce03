"""How a person is shown, in pictures and in RViz alike."""

from __future__ import annotations

from collections import deque

import numpy as np

from mpt_ros.cues import SECOND, People, Person
from mpt_ros.geometry.pose import Array

Colour = tuple[int, int, int]
# Okabe and Ito's palette, which colour-blind people can tell apart, as BGR.
PALETTE = ((0, 159, 230), (233, 180, 86), (115, 158, 0), (167, 121, 204), (66, 228, 240), (0, 94, 213))
WHITE = (240, 240, 240)
GREY = (95, 90, 85)
PANEL = (32, 28, 26)
FARTHEST = 1e5  # px from an image, within which OpenCV can draw
TRAIL = 4 * SECOND


def colour_of(person: Person) -> Colour:
    return colour_of_id(person.person_id)


def colour_of_id(person_id: int) -> Colour:
    return PALETTE[(person_id - 1) % len(PALETTE)]


def label_of(person: Person) -> str:
    return person.name or f"#{person.person_id}"


def panel(width: int, height: int) -> Array:
    """Return a plain image. Whole rows are copied many times as fast as single pixels."""
    return np.tile(np.array(PANEL * width, np.uint8), (height, 1)).reshape(height, width, 3)


def pixel(point: Array) -> tuple[int, int]:
    x, y = np.clip(np.round(point), -FARTHEST, FARTHEST).astype(int).tolist()
    return x, y


class Trails:
    """Where each person has been lately."""

    def __init__(self) -> None:
        self._history: deque[People] = deque(maxlen=200)

    def add(self, people: People) -> None:
        self._history.append(people)
        while not 0 <= people.stamp - self._history[0].stamp <= TRAIL:
            self._history.popleft()

    def of(self, person: Person) -> list[Array]:
        return [then.position for people in self._history for then in people.people if then.id == person.id]
