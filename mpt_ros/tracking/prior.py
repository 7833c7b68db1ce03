"""Where mouths usually are."""

from __future__ import annotations

import numpy as np

from mpt_ros.geometry.pose import Array
from mpt_ros.settings import RoomSettings
from mpt_ros.tracking.models import BodyModel

OUTSIDE = -20.0  # the log density beyond the room's limits
HIGHEST_USUAL_LIMIT = 2.5  # m
HEIGHTS = np.arange(0, HIGHEST_USUAL_LIMIT, 0.025)  # m, at which the density is tabulated


class PlacePrior:
    def __init__(self, room: RoomSettings, has_floor: bool, body: BodyModel) -> None:
        self._room = room
        self._has_floor = has_floor
        # Limits that the user has moved say that mouths aren't at the usual heights: on a stage, or upstairs.
        lowest, highest = room.heights
        self._log_heights = np.zeros_like(HEIGHTS)
        if has_floor and lowest < body.mouth_height and highest < HIGHEST_USUAL_LIMIT:
            unusual = np.minimum(np.abs(HEIGHTS - body.mouth_height) / body.mouth_spread, 3)
            too_tall = np.clip((HEIGHTS - body.tall) / body.tall_spread, 0, 4)
            self._log_heights = -(unusual**2 + too_tall**2) / 2

    def log(self, points: Array) -> Array:
        """Return the log density at each point, which is 0 at its greatest. It levels off far from the usual."""
        log_prior = np.interp(points[..., 2], HEIGHTS, self._log_heights)
        return np.where(self._room.admits(points, self._has_floor), log_prior, log_prior + OUTSIDE)
