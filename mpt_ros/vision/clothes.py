"""The colour of what someone wears, from the chest below their face."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from mpt_ros.cues import Picture
from mpt_ros.geometry.pose import Array
from mpt_ros.vision.faces import FROM_UPRIGHT, Face


@dataclass(frozen=True)
class BodyPlan:
    """Where the parts of an upright body are, in face heights from the face's centre."""

    chest_top: float = 1.3  # below the collar
    chest_bottom: float = 2.5
    chest_half_width: float = 0.55  # well inside the shoulders
    body_half_width: float = 1.5  # with the arms
    least_in_view: float = 0.4  # the share of the chest that gives its colour


BODY = BodyPlan()
_ACROSS, _DOWN = np.meshgrid(
    np.linspace(-BODY.chest_half_width, BODY.chest_half_width, 7),
    np.linspace(BODY.chest_top, BODY.chest_bottom, 7),
)
CHEST = np.column_stack([_ACROSS.ravel(), _DOWN.ravel()])


def clothes_colour(picture: Picture, face: Face, others: Iterable[Face]) -> Array | None:
    """Return the chest's median red, green and blue. None if it is outside the image, or behind someone nearer."""
    turn = FROM_UPRIGHT[picture.view.quarter_turns]
    pixels = face.centre + face.size * CHEST @ turn.T
    is_clear = picture.view.camera.contains(pixels)
    for other in others:
        if other.size > face.size:
            across, down = ((pixels - other.centre) @ turn / other.size).T
            is_clear &= (np.abs(across) > BODY.body_half_width) | (down < -1)
    if is_clear.mean() < BODY.least_in_view:
        return None
    columns, rows = np.minimum(np.round(pixels[is_clear]), picture.view.camera.size - 1).astype(int).T
    colours = np.sort(picture.image[rows, columns], axis=0)
    return colours[len(colours) // 2, ::-1].astype(np.float32)
