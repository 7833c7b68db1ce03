"""Telling a person who sits still from a picture of one."""

from __future__ import annotations

import math
from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from mpt_ros.cues import SECOND, Picture
from mpt_ros.geometry.camera import View
from mpt_ros.geometry.pose import Array, lengths, unit
from mpt_ros.vision.crops import grey_crop
from mpt_ros.vision.faces import Face


@dataclass(frozen=True)
class StillnessModel:
    """Nobody keeps within a few millimetres, without a blink, for long. Each sign of life buys more time."""

    first_patience: float = 3.0  # s for which a new head may be still
    reward: float = 4.0  # s more, for each sign of life
    most_patience: float = 30.0  # s
    period: float = 0.115  # s between looks, which is shorter than a blink
    idle_period: float = 1.0  # s, while much patience is left
    much_patience: float = 15.0  # s
    side: int = 32  # px, of the patch
    span: float = 1.1  # face heights across it
    least_shift: float = 0.015  # face heights, which is 2.5 mm
    least_shift_px: float = 0.4
    least_change: float = 0.14  # of the patch's standard deviation, at any one place
    noise_margin: float = 7.0  # times the median change, which that must exceed too
    steady: float = 0.001  # m or rad that the camera may move between two looks that are compared
    most_posters: int = 16  # whose places are kept
    same_poster: float = 0.5  # face heights, and the log of the size, between a poster's place and a new head


STILLNESS = StillnessModel()
NOMINAL_FACE = 0.17  # m, which gives a poster a place; an error only matters once the camera has moved


class _Reference(NamedTuple):
    view: View
    centre: Array
    scale: float
    patch: Array


class Stillness:
    """Time counts only while the camera is steady, as nothing so slight shows while it moves."""

    def __init__(self, is_picture: bool) -> None:
        self._patience = 0.0 if is_picture else STILLNESS.first_patience
        self._reference: _Reference | None = None
        self._looked_at = 0

    @property
    def is_picture(self) -> bool:
        return self._patience <= 0

    def update(self, picture: Picture, face: Face | None) -> None:
        """Take each image, with the head if it is in plain view."""
        if face is None:
            self._reference = None
            return
        elapsed = (picture.stamp - self._looked_at) / SECOND
        if elapsed < (STILLNESS.idle_period if self._patience > STILLNESS.much_patience else STILLNESS.period):
            return
        self._looked_at = picture.stamp
        reference = self._reference
        if reference is not None and picture.view.pose.is_near(reference.view.pose, STILLNESS.steady):
            if not _has_changed(reference, picture, face):
                self._patience = max(self._patience - min(elapsed, STILLNESS.idle_period), 0.0)
                return
            self._patience = min(self._patience + STILLNESS.reward, STILLNESS.most_patience)
        scale = STILLNESS.side / (STILLNESS.span * face.size)
        self._reference = _Reference(picture.view, face.centre, scale, _patch(picture, face.centre, scale))


def _patch(picture: Picture, centre: Array, scale: float) -> Array:
    """Return it with a mean of 0 and a standard deviation of 1, so that the light and the exposure drop out."""
    patch = cv2.GaussianBlur(grey_crop(picture.image, centre, scale, STILLNESS.side), (0, 0), max(0.8, 0.7 * scale))
    return (patch - patch.mean()) / (patch.std() + 1e-3)


def _has_changed(reference: _Reference, picture: Picture, face: Face) -> bool:
    """The difference is split into a shift, by least squares on the gradients, and whatever that leaves."""
    centre = picture.view.carry(reference.centre[None], reference.view)[0]
    difference = (_patch(picture, centre, reference.scale) - reference.patch).ravel()
    gradients = np.reshape(np.gradient(reference.patch), (2, -1))
    shift = np.linalg.solve(gradients @ gradients.T + 1e-6 * np.eye(2), gradients @ difference)
    if lengths(shift) / reference.scale > max(STILLNESS.least_shift * face.size, STILLNESS.least_shift_px):
        return True
    change = np.abs(difference - shift @ gradients)
    return bool(change.max() > max(STILLNESS.least_change, STILLNESS.noise_margin * np.median(change)))


class Posters:
    """Where pictures have been, so that one isn't a person again each time that the camera turns back to it."""

    def __init__(self) -> None:
        self._places: deque[Array] = deque(maxlen=STILLNESS.most_posters)

    def add(self, face: Face, view: View) -> None:
        if not self.has(face, view):
            self._places.append(_place(face, view))

    def has(self, face: Face, view: View) -> bool:
        seen = _place(face, view) - view.pose.position
        for place in self._places:
            known = place - view.pose.position
            across = lengths(unit(known) - unit(seen)) * lengths(seen) / NOMINAL_FACE
            if math.hypot(across, math.log(lengths(known) / lengths(seen))) < STILLNESS.same_poster:
                return True
        return False


def _place(face: Face, view: View) -> Array:
    return view.pose.position + view.directions(face.centre[None])[0] * view.camera.fy * NOMINAL_FACE / face.size
