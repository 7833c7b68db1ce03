"""Following a head cheaply between two sightings of its body, by normalised cross-correlation of grey pixels."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from mpt_ros.geometry.pose import Array
from mpt_ros.vision.crops import grey_crop
from mpt_ros.vision.matching import summit_of


@dataclass(frozen=True)
class CorrelationModel:
    head: int = 12  # px to a face height
    side: int = 20  # px, of the template, which holds the head and little background
    reach: int = 6  # px that it is sought in each direction
    least_match: float = 0.7
    summit: float = 0.08  # below the best match, above which the matches give the place
    adaptation: float = 0.08  # the share of the template that each image renews


CORRELATION = CorrelationModel()
OFFSETS = np.arange(-CORRELATION.reach, CORRELATION.reach + 1)


class Patch:
    def __init__(self, image: Array, centre: Array, size: float) -> None:
        self._template = grey_crop(image, centre, CORRELATION.head / size, CORRELATION.side)

    def find(self, image: Array, near: Array, size: float) -> Array | None:
        """Return the head's centre, or None if nothing nearby looks like it."""
        scale = CORRELATION.head / size
        window = grey_crop(image, near, scale, CORRELATION.side + 2 * CORRELATION.reach)
        matches = cv2.matchTemplate(window, self._template, cv2.TM_CCOEFF_NORMED)
        if not matches.max() >= CORRELATION.least_match:
            return None
        centre = near + summit_of(matches, matches.max() - CORRELATION.summit, OFFSETS) / scale
        self._template += CORRELATION.adaptation * (grey_crop(image, centre, scale, CORRELATION.side) - self._template)
        return centre
