"""A face's landmarks, from MediaPipe's face mesh (Kartynnik et al., 2019): its lips, and which way it is turned."""

from __future__ import annotations

import math
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from mpt_ros.cues import Picture
from mpt_ros.geometry.pose import Array, Pose
from mpt_ros.models.lite import LiteModel
from mpt_ros.vision.clothes import BLACK_LEVEL
from mpt_ros.vision.crops import smooth_crop
from mpt_ros.vision.faces import FROM_UPRIGHT, Face

SIDE = 192  # px, of the network's input
SPAN = 1.5  # face heights across it
# The mesh's points. Left and right are the person's.
FOREHEAD = 10
CHIN = 152
LEFT_SIDE = [263, 454]  # the eye's outer corner, and the cheek's edge
RIGHT_SIDE = [33, 234]
UPPER_LIP = [82, 13, 312]  # its inner edge
LOWER_LIP = [87, 14, 317]
MOUTH_CORNERS = [61, 291]
BRIDGE = [6, 168, 9, 118, 347]  # the skin beside and between the eyes, which no mask covers
AROUND_MOUTH = [164, 205, 425, 200, 216, 436]  # the skin above, beside and below it


@dataclass(frozen=True)
class MeshModel:
    least_presence: float = 2.0  # the network's log odds of a face, below which its points are a guess
    smallest_face: float = 16.0  # px
    usual_light: float = 110.0  # grey levels, towards which a darker face is brightened
    greatest_gain: float = 4.0
    pitch_bias: float = 0.09  # rad by which the line from chin to forehead leans forward in a level head
    # The lips are only read within these limits.
    smallest_for_lips: float = 32.0  # px
    lips_presence: float = 8.0
    greatest_turn: float = 0.85  # rad from the camera
    least_contrast: float = 0.12  # of the mouth against the skin around it, which a hand or a mask lacks
    greatest_tint: float = 0.25  # log, between the colours of that skin and of the upper face


MESH = MeshModel()
LEVELLING = Pose.about(np.array([0.0, 1.0, 0.0]), -MESH.pitch_bias).rotation


@dataclass(frozen=True, eq=False)
class Landmarks:
    mouth: Array  # in the picture
    orientation: Array  # the head's rotation in the fixed frame, with x out of the face and z up
    turn: float  # rad between that x and the way to the camera
    opening: float | None  # between the lips, in face heights, where they can be read


class FaceMesh:
    def __init__(self, path: Path) -> None:
        self._model = LiteModel(path)

    def read(self, picture: Picture, face: Face) -> Landmarks | None:
        """Return None if the mesh doesn't fit, as on a face that is far in profile."""
        turns = picture.view.quarter_turns
        scale = SIDE / (SPAN * face.size)
        upright = np.ascontiguousarray(np.rot90(smooth_crop(picture.image, face.centre, scale, SIDE), turns))
        light = float(upright[SIDE // 3 : -SIDE // 3 : 4, SIDE // 3 : -SIDE // 3 : 4].mean())
        gain = min(max(MESH.usual_light / max(light, 1.0), 1.0), MESH.greatest_gain)
        rgb = cv2.convertScaleAbs(cv2.cvtColor(upright, cv2.COLOR_BGR2RGB), alpha=gain)
        flat, presence = self._model(np.multiply(rgb, 1 / 255, dtype=np.float32))
        if presence.item() < MESH.least_presence:
            return None

        points = flat.reshape(-1, 3)
        head = _head_axes(points)
        turn = math.acos(min(-head[2, 0], 1.0))
        is_legible = face.size >= MESH.smallest_for_lips and presence.item() >= MESH.lips_presence
        is_legible = is_legible and turn < MESH.greatest_turn and _shows_mouth(rgb, points)
        mouth = points[MOUTH_CORNERS, :2].mean(axis=0) - SIDE / 2
        return Landmarks(
            mouth=face.centre + FROM_UPRIGHT[turns] @ mouth / scale,
            orientation=_crop_axes(picture, face) @ head,
            turn=turn,
            opening=_opening(points) if is_legible else None,
        )


def _head_axes(points: Array) -> Array:
    """Return the head's rotation in the cut-out's frame, whose x is right, y down and z away from the camera."""
    left = (points[LEFT_SIDE] - points[RIGHT_SIDE]).sum(axis=0)
    left, up, forward = _orthonormal(left, points[FOREHEAD] - points[CHIN])
    return np.array([forward, left, up]).T @ LEVELLING


def _crop_axes(picture: Picture, face: Face) -> Array:
    """Return that frame's rotation in the fixed frame. The network takes the ray to the face for its optical axis."""
    view = picture.view
    right = view.pose.rotation[:, :2] @ FROM_UPRIGHT[view.quarter_turns][:, 0]
    away, right, down = _orthonormal(view.directions(face.centre[None])[0], right)
    return np.array([right, down, away]).T


def _orthonormal(first: Array, second: Array) -> tuple[Array, Array, Array]:
    """Return right-handed axes: one along the first vector, one in the plane of both, and their cross product."""
    x = first.astype(float) / math.hypot(*first)
    y = second - (second @ x) * x
    y /= math.hypot(*y)
    return x, y, x[[1, 2, 0]] * y[[2, 0, 1]] - x[[2, 0, 1]] * y[[1, 2, 0]]  # np.cross takes ten times as long


def _opening(points: Array) -> float:
    gap = math.dist(points[UPPER_LIP].mean(axis=0), points[LOWER_LIP].mean(axis=0))
    return gap / math.dist(points[FOREHEAD], points[CHIN])


def _shows_mouth(rgb: Array, points: Array) -> bool:
    """The network draws still lips on a mask or a hand. Real ones stand out, from skin of the face's own colour."""
    columns, rows = points[:, :2].clip(0, SIDE - 1).astype(int).T
    colours = np.log(rgb[rows, columns] + np.float32(BLACK_LEVEL))
    skin, upper_face = (np.sort(colours[part], axis=0)[len(part) // 2] for part in (AROUND_MOUTH, BRIDGE))
    tint = skin - upper_face
    contrast = np.abs(colours[UPPER_LIP + LOWER_LIP + MOUTH_CORNERS] - skin).max(axis=1).mean()
    return bool(contrast > MESH.least_contrast and np.ptp(tint) < MESH.greatest_tint)
