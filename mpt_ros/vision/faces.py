"""A face, and a part of an image."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mpt_ros.geometry.pose import Array

MOUTH_BELOW_CENTRE = 0.25  # face heights
# What takes an offset in the upright image to one in the picture, for each number of quarter turns.
FROM_UPRIGHT = [np.linalg.matrix_power(np.array([[0, -1], [1, 0]]), turns) for turns in range(4)]


@dataclass(frozen=True, eq=False)
class Face:
    centre: Array
    size: float  # height
    mouth: Array
    score: float
    eyes: float | None = None  # their spacing over the usual, which falls in profile; None without landmarks


class Region(NamedTuple):
    """Pixels of an image, as a slice bounds them."""

    left: int
    top: int
    right: int
    bottom: int


def mouth_of_box(centre: Array, size: float) -> Array:
    """Return where the mouth of a face usually is."""
    return centre + np.array([0, MOUTH_BELOW_CENTRE * size])
