"""The colour of what someone wears, from the chest below their face."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from mpt_ros.cues import Picture
from mpt_ros.geometry.pose import Array
from mpt_ros.vision.faces import FROM_UPRIGHT, Face
from mpt_ros.vision.silhouette import covers


@dataclass(frozen=True)
class BodyPlan:
    """Where the parts of an upright body are, in face heights from the face's centre."""

    chest_top: float = 1.3  # below the collar
    chest_bottom: float = 2.5
    chest_half_width: float = 0.55  # well inside the shoulders
    face_half_side: float = 0.3  # of the middle of the face, which tells how bright the light is
    least_in_view: float = 0.4  # the share of the chest that gives its colour


def _grid(half_width: float, top: float, bottom: float) -> Array:
    across, down = np.meshgrid(np.linspace(-half_width, half_width, 7), np.linspace(top, bottom, 7))
    return np.column_stack([across.ravel(), down.ravel()])


BODY = BodyPlan()
CHEST = _grid(BODY.chest_half_width, BODY.chest_top, BODY.chest_bottom)
FACE = _grid(BODY.face_half_side, -BODY.face_half_side, BODY.face_half_side)
BLACK_LEVEL = 12.0  # added to red, green and blue, so that a dark colour's hue isn't all noise


def clothes_colour(picture: Picture, face: Face, others: Iterable[Face]) -> Array | None:
    """Return the chest's red, green and blue over the face's brightness, which cancels the light and the exposure.

    None if the chest is outside the image, or behind someone nearer.
    """
    turn = FROM_UPRIGHT[picture.view.quarter_turns]
    chest = face.centre + face.size * CHEST @ turn.T
    is_clear = picture.view.camera.contains(chest)
    for other in others:
        if other.size > face.size:
            is_clear &= ~covers(other, chest, picture.view.quarter_turns)
    if is_clear.mean() < BODY.least_in_view:
        return None
    light = _median_colour(picture, face.centre + face.size * FACE).mean()
    return _median_colour(picture, chest[is_clear]) / light


def _median_colour(picture: Picture, pixels: Array) -> Array:
    columns, rows = pixels.round().clip(0, picture.view.camera.size - 1).astype(int).T
    blue_green_red = np.sort(picture.image[rows, columns], axis=0)[len(pixels) // 2]
    return blue_green_red[::-1] + BLACK_LEVEL
