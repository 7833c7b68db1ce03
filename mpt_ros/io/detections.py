"""People's boxes from a detector that the robot already runs."""

from __future__ import annotations

from collections import deque
from typing import Any

import numpy as np

from mpt_ros.cues import SECOND
from mpt_ros.geometry.camera import View
from mpt_ros.geometry.pose import Array
from mpt_ros.io.stamps import stamp_of

DETECTIONS_TYPE = "vision_msgs/msg/Detection2DArray"
LEAST_SCORE = 0.5
OLDEST = SECOND // 2  # after its image, that a box is still of use
MOST_BOXES = 64
KEPT_VIEWS = 16


class Detections:
    """The boxes come after their image, so they go with a later one, moved as the camera has turned since."""

    def __init__(self, classes: str) -> None:
        self._classes = {name.strip().lower() for name in classes.split(",")}
        self._waiting: tuple[int, Array] | None = None  # a stamp, and (boxes, corners, 2) in the driver's pixels
        self._views: deque[tuple[int, View]] = deque(maxlen=KEPT_VIEWS)

    def take(self, message: Any, arrival: int) -> None:
        people = (each.bbox for each in message.detections if any(map(self._is_person, each.results)))
        boxes = np.reshape([[b.center.position.x, b.center.position.y, b.size_x, b.size_y] for b in people], (-1, 2, 2))
        centres, sizes = boxes[np.isfinite(boxes).all(axis=(1, 2))][:MOST_BOXES].transpose(1, 0, 2)
        self._waiting = stamp_of(message, arrival), np.stack([centres - sizes / 2, centres + sizes / 2], axis=1)

    def _is_person(self, result: Any) -> bool:
        return result.hypothesis.class_id.lower() in self._classes and result.hypothesis.score >= LEAST_SCORE

    def for_picture(self, stamp: int, view: View, source_width: int) -> tuple[Array, ...] | None:
        """Return the boxes that have come since the last picture, in this one's pixels, or None if no message has."""
        self._views.append((stamp, view))
        if self._waiting is None or self._waiting[0] > stamp:
            return None
        captured, boxes = self._waiting
        self._waiting = None
        if stamp - captured > OLDEST:
            return None
        _, then = min(self._views, key=lambda each: abs(each[0] - captured))
        moved = (view.carry(box * view.camera.width / source_width, then) for box in boxes)
        return tuple(box for box in moved if np.isfinite(box).all())
