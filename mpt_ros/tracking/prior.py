"""Where mouths usually are."""

from __future__ import annotations

import numpy as np

from mpt_ros.geometry.pose import Array
from mpt_ros.settings import RoomSettings
from mpt_ros.tracking.models import BodyModel

OUTSIDE = -20.0  # the log density beyond the room's limits
HIGHEST_USUAL_LIMIT = 2.5  # m


class PlacePrior:
    def __init__(self, room: RoomSettings, frame: str, body: BodyModel) -> None:
        self._room = room
        self._frame = frame
        self._body = body
        # Limits that the user has moved say that mouths aren't at the usual heights: on a stage, or upstairs.
        lowest, highest = room.heights
        self._has_heights = room.has_floor(frame) and lowest < body.mouth_height and highest < HIGHEST_USUAL_LIMIT

    def log(self, points: Array) -> Array:
        """Return the log density at each point, which is 0 at its greatest. It levels off far from the usual."""
        log_prior = np.where(self._room.admits(points, self._frame), 0.0, OUTSIDE)
        if self._has_heights:
            body = self._body
            heights = points[..., 2]
            unusual = np.minimum(np.abs(heights - body.mouth_height) / body.mouth_spread, 3)
            too_tall = np.minimum(np.maximum(heights - body.tall, 0) / body.tall_spread, 4)
            log_prior -= (unusual**2 + too_tall**2) / 2
        return log_prior
