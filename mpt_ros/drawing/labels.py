"""Text on a picture, kept apart so that all of it can be read."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np

from mpt_ros.drawing.style import WHITE, Colour
from mpt_ros.geometry.pose import Array

FONT = cv2.FONT_HERSHEY_SIMPLEX
FONT_SCALE = 0.45
MARGIN = 3  # px around the text
LINE = 20  # px, the height of a label
# The moves that a label may make to find room, in its own widths and heights, the shortest first.
MOVES = sorted(
    ((across, down) for across in np.arange(-3, 3.5, 0.5) for down in range(-9, 10)),
    key=lambda move: 3 * abs(move[0]) + abs(move[1]),
)


class Rectangle(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    def overlaps(self, other: Rectangle) -> bool:
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )


class Labels:
    """Each label is put as near to its place as the earlier ones and the picture's edges allow."""

    def __init__(self, image: Array) -> None:
        self.taken: list[Rectangle] = []
        self._image = image

    def write(self, text: str, at: tuple[int, int], colour: Colour = WHITE, ground: Colour | None = None) -> None:
        """`at` is the left end of the baseline. A label that moves gets a line to there. With no room it is dropped."""
        width = cv2.getTextSize(text, FONT, FONT_SCALE, 1)[0][0] + 2 * MARGIN
        places = (self._inside(at[0] + across * width, at[1] + down * LINE, width) for across, down in MOVES)
        place = next((place for place in places if not any(map(place.overlaps, self.taken))), None)
        if place is None:
            return
        self.taken.append(place)
        baseline = place.left + MARGIN, place.bottom - 2 * MARGIN
        if place != self._inside(*at, width):
            cv2.line(self._image, at, baseline, ground or colour, 1, cv2.LINE_AA)
        if ground is not None:
            cv2.rectangle(self._image, (place.left, place.top + 1), (place.right - 1, place.bottom - 1), ground, -1)
        cv2.putText(self._image, text, baseline, FONT, FONT_SCALE, colour, 1, cv2.LINE_AA)

    def _inside(self, x: float, y: float, width: int) -> Rectangle:
        rows, columns = self._image.shape[:2]
        left = max(min(round(x) - MARGIN, columns - width), 0)
        top = max(min(round(y) + 2 * MARGIN, rows) - LINE, 0)
        return Rectangle(left, top, left + width, top + LINE)
