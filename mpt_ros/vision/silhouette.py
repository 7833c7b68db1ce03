"""What of the image a person covers, judged from their face."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mpt_ros.geometry.pose import Array
from mpt_ros.vision.faces import FROM_UPRIGHT, Face


@dataclass(frozen=True)
class Silhouette:
    """An upright body, in face heights from the face's centre."""

    crown: float = 0.8  # above it
    head_half_width: float = 0.6
    shoulders: float = 0.8  # below it
    hips: float = 4.0  # below which whoever shows is in front, as a child may be
    body_half_width: float = 1.5  # with the arms


SILHOUETTE = Silhouette()


def covers(face: Face, pixels: Array, quarter_turns: int) -> Array:
    """Return which of the (n, 2) pixels, or whether one, lies on that person."""
    across, down = ((pixels - face.centre) @ FROM_UPRIGHT[quarter_turns] / face.size).T
    half_width = np.where(down > SILHOUETTE.shoulders, SILHOUETTE.body_half_width, SILHOUETTE.head_half_width)
    return (np.abs(across) < half_width) & (-SILHOUETTE.crown < down) & (down < SILHOUETTE.hips)
