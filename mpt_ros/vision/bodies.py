"""Heads that show no face, found by their bodies."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from scipy.special import expit

from mpt_ros.cues import Picture
from mpt_ros.geometry.pose import Array, lengths
from mpt_ros.models.lite import LiteModel
from mpt_ros.vision.anchors import cell_centres
from mpt_ros.vision.faces import FROM_UPRIGHT, MOUTH_BELOW_CENTRE, Face

SIDE = 224  # px, of the network's input
GRIDS = ((8, 2), (16, 2), (32, 6))  # each one's stride in px, and its anchors in a cell
ANCHORS = np.concatenate([np.repeat(cell_centres(SIDE, stride), count, axis=0) for stride, count in GRIDS])


@dataclass(frozen=True)
class BodyProportions:
    """In face heights. The detector's box has much the same size for anyone, so the torso gives the scale."""

    least_score: float = 0.45
    to_hips: float = 3.45  # from the detector's box
    box_below_face: float = 0.55  # between their centres
    same_body: float = 1.5  # between the boxes of two anchors
    close_look: float = 10.0  # across the part of the image that is searched for a known head
    close_look_drop: float = 2.5  # from the face to that part's centre
    # Of a box around a whole person.
    stature: float = 10.0
    breadth: float = 3.0
    crown: float = 0.8  # above the face's centre
    whole_aspect: float = 2.0  # height over width, above which a box that isn't cut off holds someone who stands
    edge: float = 0.01  # of the image's side, within which a box is cut off


BODY = BodyProportions()
PERSON = np.array([[-BODY.breadth / 2, -BODY.crown], [BODY.breadth / 2, BODY.stature - BODY.crown]])  # two corners
PAINT = (128, 128, 128)


class BlazePose:
    """The person detector of Bazarevsky et al. (2020). Each `Face` that it returns is where a face would be.

    It tends to find only the most prominent person, so those who are `known` are painted out first.
    """

    def __init__(self, path: Path) -> None:
        self._model = LiteModel(path)

    def everywhere(self, picture: Picture, known: Sequence[Face]) -> list[Face]:
        camera = picture.view.camera
        return self._search(picture, (camera.size - 1) / 2, float(camera.size.max()), known)

    def around(self, picture: Picture, head: Face, known: Sequence[Face]) -> list[Face]:
        apart = [other for other in known if lengths(other.centre - head.centre) > BODY.breadth * other.size]
        centre = head.centre + BODY.close_look_drop * head.size * _down(picture)
        return self._search(picture, centre, BODY.close_look * head.size, apart)

    def _search(self, picture: Picture, centre: Array, width: float, known: Sequence[Face]) -> list[Face]:
        """Search a square of the image. What lies outside the image is black."""
        image = picture.image
        scale = SIDE / width
        if scale < 0.5:  # or it would alias
            image = cv2.pyrDown(image)
        stretch = scale * picture.image.shape[1] / image.shape[1]
        matrix = np.column_stack([stretch * np.eye(2), (SIDE - 1) / 2 - scale * centre])
        turns = picture.view.quarter_turns
        square = cv2.warpAffine(image, matrix, (SIDE, SIDE))
        for face in known:
            corners = face.centre + face.size * PERSON @ FROM_UPRIGHT[turns].T
            cv2.rectangle(square, *(scale * corners + matrix[:, 2]).round().astype(int).tolist(), PAINT, cv2.FILLED)
        upright = np.rot90(square, turns)
        boxes, logits = self._model(upright[..., ::-1].astype(np.float32) / 127.5 - 1)

        found = []
        for place, size, score in _merged(boxes, expit(logits[:, 0])):
            size /= scale
            box = centre + FROM_UPRIGHT[turns] @ (place - SIDE / 2) / scale
            found.append(_face_at(box - BODY.box_below_face * size * _down(picture), size, score, picture))
        return [face for face in found if picture.view.camera.contains(face.centre)]


def _merged(boxes: Array, scores: Array) -> list[tuple[Array, float, float]]:
    """Average the anchors that see one body. Return each box's centre, the face's height and the best score."""
    chosen = scores >= BODY.least_score
    boxes = boxes[chosen]
    scores = scores[chosen]
    places = ANCHORS[chosen] + boxes[:, :2]
    sizes = np.maximum(lengths(boxes[:, 4:6] - boxes[:, :2]) / BODY.to_hips, 1.0)  # the first keypoint is the hips
    bodies = []
    is_left = np.ones(len(scores), bool)
    while is_left.any():
        best = np.where(is_left, scores, 0).argmax()
        is_same = is_left & (lengths(places - places[best]) < BODY.same_body * sizes[best])
        weights = np.where(is_same, scores, 0) / scores[is_same].sum()
        bodies.append((weights @ places, float(weights @ sizes), float(scores[best])))
        is_left &= ~is_same
    return bodies


def heads_of_boxes(picture: Picture) -> list[Face]:
    """Return the head in each box from the robot's own detector, unless the image's top cuts it off."""
    turn = FROM_UPRIGHT[picture.view.quarter_turns]
    corners = np.array([[0, 0], picture.view.camera.size]) @ turn
    ceiling, floor = np.sort(corners[:, 1])
    margin = BODY.edge * (floor - ceiling)
    heads = []
    for box in picture.bodies or ():
        (left, top), (right, bottom) = np.sort(box @ turn, axis=0)
        width = right - left
        height = bottom - top
        is_whole = bottom < floor - margin and height > BODY.whole_aspect * width
        size = float(height / BODY.stature if is_whole else width / BODY.breadth)
        if top > ceiling + margin and size > 1:
            heads.append(_face_at(turn @ [(left + right) / 2, top + BODY.crown * size], size, 1.0, picture))
    return heads


def _down(picture: Picture) -> Array:
    return FROM_UPRIGHT[picture.view.quarter_turns][:, 1]


def _face_at(centre: Array, size: float, score: float, picture: Picture) -> Face:
    return Face(centre, size, centre + MOUTH_BELOW_CENTRE * size * _down(picture), score)
