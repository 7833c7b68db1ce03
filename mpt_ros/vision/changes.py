"""Where the image has changed, which is the only place in which somebody new can be."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from mpt_ros.cues import SECOND, Picture
from mpt_ros.geometry.camera import View
from mpt_ros.geometry.pose import Array
from mpt_ros.vision.faces import Face, Region
from mpt_ros.vision.silhouette import outline


@dataclass(frozen=True)
class ChangeModel:
    cells: int = 80  # along the image's longer side
    least_change: float = 0.1  # of the image's mean level, in any colour
    noise: float = 3.0  # grey levels, which are added to that
    steady: float = 0.001  # m or rad that the camera may move, and still be compared cell by cell
    searches: int = 2  # that a change is worth, as the first may find a face blurred or half hidden
    margin: int = 4  # cells around a change that are searched too
    refresh: float = 3.0  # s after which the whole image is searched all the same


CHANGES = ChangeModel()
NEIGHBOURS = np.ones((3, 3), np.uint8)
SMALLEST_FACE = np.ones((2, 2), np.uint8)
MARGIN = np.ones((2 * CHANGES.margin + 1,) * 2, np.uint8)


class Changes:
    """Compares each image that it is given with the last, as the camera points now."""

    def __init__(self) -> None:
        self.stirred_at = 0  # the stamp of the latest change
        self._earlier: tuple[Array, View] | None = None  # the cells' colours
        self._owed: Array = np.zeros((0, 0), np.uint8)  # searches, for each cell
        self._known: list[Face] = []
        self._refresh_due = 0

    def doubt_everything(self) -> None:
        """Have the whole of the next image searched."""
        self._refresh_due = 0

    def regions_to_search(self, picture: Picture, known: Sequence[Face]) -> list[Region]:
        """Return the parts of the image that hold every recent change, but for those of the people who are known."""
        cells = _cells(picture.image)
        size = picture.view.camera.size
        cell = size / cells.shape[1::-1]
        changed = self._compare(cells, picture.view)
        for face in (*self._known, *known):
            corners = outline(face, picture.view.quarter_turns) / cell
            cv2.fillPoly(changed, [corners.round().astype(np.int32)], 0)
        self._earlier = cells, picture.view
        self._known = list(known)
        if changed.any():
            self.stirred_at = picture.stamp

        self._owed = np.maximum(self._owed, changed * CHANGES.searches)
        boxes = _boxes(cv2.morphologyEx(self._owed, cv2.MORPH_OPEN, NEIGHBOURS, borderValue=0))  # a sliver can wait
        if picture.stamp >= self._refresh_due:
            self._refresh_due = picture.stamp + round(CHANGES.refresh * SECOND)
            boxes = [np.array([0, 0, *cells.shape[1::-1]])]
        for left, top, right, bottom in boxes:
            searched = self._owed[top:bottom, left:right]
            searched -= searched > 0
        return [Region(*(box * np.tile(cell, 2)).round().astype(int)) for box in boxes]

    def _compare(self, cells: Array, view: View) -> Array:
        """Return 1 for each cell that has changed or has come into view.

        After a turn a cell may be one off, and thin lines seem to change, so only what is as wide as a face counts.
        """
        if self._earlier is None or self._earlier[0].shape != cells.shape:
            self._owed = np.zeros(cells.shape[:2], np.uint8)
            return np.ones(cells.shape[:2], np.uint8)
        earlier, then = self._earlier
        limit = CHANGES.noise + CHANGES.least_change * sum(cv2.mean(cells)) / 3
        if view.pose.is_near(then.pose, CHANGES.steady):
            return cv2.dilate(_above(cv2.absdiff(cells, earlier), limit), NEIGHBOURS)

        size = cells.shape[1::-1]
        homography = view.camera.resized(*size).homography(then.pose.rotation, view.pose.rotation)
        earlier = cv2.warpPerspective(earlier, homography, size, borderMode=cv2.BORDER_REPLICATE)
        brighter = cv2.subtract(cells, cv2.dilate(earlier, NEIGHBOURS))
        darker = cv2.subtract(cv2.erode(earlier, NEIGHBOURS), cells)
        wide = cv2.erode(_above(cv2.max(brighter, darker), limit), SMALLEST_FACE, borderValue=0)
        kept = cv2.warpPerspective(self._owed + 1, homography, size, flags=cv2.INTER_NEAREST)  # 0 where it is new
        self._owed = kept - (kept > 0)
        return cv2.dilate(wide, NEIGHBOURS) | (kept == 0)


def _above(differences: Array, limit: float) -> Array:
    """Return 1 for each cell in which any colour's difference exceeds the limit."""
    return (cv2.inRange(differences, np.zeros(3), np.full(3, limit)) == 0).astype(np.uint8)


def _boxes(marked: Array) -> list[Array]:
    """Return the left, top, right and bottom of each group of marked cells, or of them all if that is smaller."""
    if not marked.any():
        return []
    _, _, stats, _ = cv2.connectedComponentsWithStats(cv2.dilate(marked, MARGIN))
    corners = stats[1:, :2]
    sizes = stats[1:, 2:4]
    first = corners.min(axis=0)
    last = (corners + sizes).max(axis=0)
    if sizes.prod(axis=1).sum() >= (last - first).prod():
        return [np.concatenate([first, last])]
    return list(np.hstack([corners, corners + sizes]))


def _cells(image: Array) -> Array:
    """Return the image so small that its noise has averaged out."""
    height, width = image.shape[:2]
    columns, rows = (max(1, round(side * CHANGES.cells / max(width, height))) for side in (width, height))
    return cv2.resize(cv2.resize(image, (2 * columns, 2 * rows)), (columns, rows), interpolation=cv2.INTER_AREA)
