"""Searching for faces, over a part of an image or around a known head."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from mpt_ros.cues import Picture
from mpt_ros.geometry.pose import Array
from mpt_ros.vision.crops import crop
from mpt_ros.vision.face_detectors import best_detector
from mpt_ros.vision.faces import FROM_UPRIGHT, Face, Region

SEARCH_SIDE = 640  # px: a smaller image is enlarged to this, as faces under 20 px are missed
NEARBY_SIDE = 96  # px, of the cut-out around a known head
NEARBY_FACE = 44  # px, the face's height in it


class FaceFinder:
    def __init__(self) -> None:
        self._detect = best_detector()

    def within(self, picture: Picture, region: Region) -> list[Face]:
        left, top, right, bottom = region
        image = picture.image[top:bottom, left:right]
        turns = picture.view.quarter_turns
        scale = max(1.0, SEARCH_SIDE / max(picture.image.shape[:2]))
        if scale > 1:
            image = cv2.resize(image, None, fx=scale, fy=scale)
        upright = np.ascontiguousarray(np.rot90(image, turns))
        middle = (np.array(upright.shape[1::-1]) - 1) / 2
        centre = (np.array([left + right, top + bottom]) - 1) / 2
        return [_restored(face, middle, turns, scale, centre) for face in self._detect(upright)]

    def around(self, picture: Picture, heads: Sequence[Face]) -> list[Face]:
        """Search near each head's centre, at its size. The cut-outs are stacked, so the detector runs once."""
        if not heads:
            return []
        turns = picture.view.quarter_turns
        cut_outs = [crop(picture.image, head.centre, NEARBY_FACE / head.size, NEARBY_SIDE) for head in heads]
        faces = []
        for face in self._detect(np.vstack([np.rot90(cut_out, turns) for cut_out in cut_outs])):
            index = min(max(int(face.centre[1] // NEARBY_SIDE), 0), len(heads) - 1)
            middle = (NEARBY_SIDE - 1) / 2 + np.array([0, index * NEARBY_SIDE])
            faces.append(_restored(face, middle, turns, NEARBY_FACE / heads[index].size, heads[index].centre))
        return faces


def _restored(face: Face, middle: Array, turns: int, scale: float, centre: Array) -> Face:
    """Return a face in the picture's pixels, from a part that was magnified and turned upright about `centre`.

    `middle` is where that point lies in the part.
    """
    back = FROM_UPRIGHT[turns] / scale
    return replace(
        face,
        centre=centre + back @ (face.centre - middle),
        size=face.size / scale,
        mouth=centre + back @ (face.mouth - middle),
    )
