"""Noticing that the fixed frame has jumped, as `odom` does when odometry is reset or relocalised."""

from __future__ import annotations

import math

from mpt_ros.cues import SECOND
from mpt_ros.geometry.pose import Pose

FASTEST_DRIVE = 3.0  # m/s
FASTEST_TURN = 8.0  # rad/s
POSITION_JITTER = 0.1  # m
ANGLE_JITTER = 0.25  # rad


class JumpDetector:
    """Watches one sensor's pose for a move that no robot could have made."""

    def __init__(self) -> None:
        self._last: tuple[int, Pose] | None = None
        self.turn_rate = 0.0  # rad/s, lately

    def has_jumped(self, stamp: int, pose: Pose) -> bool:
        then, before = self._last or (stamp, pose)
        self._last = stamp, pose
        seconds = abs(stamp - then) / SECOND
        distance = math.dist(pose.position, before.position)
        angle = pose.turn_from(before)
        self.turn_rate = min(angle / seconds, FASTEST_TURN) if seconds else 0.0
        return distance > POSITION_JITTER + FASTEST_DRIVE * seconds or angle > ANGLE_JITTER + FASTEST_TURN * seconds
