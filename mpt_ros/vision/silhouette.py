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
    feet: float = 10.0
    hair: float = 0.3  # by which hair and clothes may reach beyond all that


SILHOUETTE = Silhouette()


def _outline(body: Silhouette) -> Array:
    """Return the corners of a whole person, with their legs."""
    right = [
        (body.head_half_width + body.hair, -body.crown - body.hair),
        (body.head_half_width + body.hair, body.shoulders - body.hair),
        (body.body_half_width + body.hair, body.shoulders - body.hair),
        (body.body_half_width + body.hair, body.feet),
    ]
    return np.array([*right, *((-across, down) for across, down in reversed(right))])


OUTLINE = _outline(SILHOUETTE)


def outline(face: Face, quarter_turns: int) -> Array:
    """Return the pixels of a polygon around all of that person."""
    return face.centre + face.size * OUTLINE @ FROM_UPRIGHT[quarter_turns].T


def covers(face: Face, pixels: Array, quarter_turns: int) -> Array:
    """Return which of the (n, 2) pixels, or whether one, lies on that person."""
    across, down = ((pixels - face.centre) @ FROM_UPRIGHT[quarter_turns] / face.size).T
    half_width = np.where(down > SILHOUETTE.shoulders, SILHOUETTE.body_half_width, SILHOUETTE.head_half_width)
    return (np.abs(across) < half_width) & (-SILHOUETTE.crown < down) & (down < SILHOUETTE.hips)
