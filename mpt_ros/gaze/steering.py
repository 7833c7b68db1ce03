"""When the head moves, and how fast."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from mpt_ros.gaze.neck import Neck
from mpt_ros.geometry.pose import Array, angle_between

SHORTEST_MOVE = 0.15  # s
RESEND = 1.0  # s after a move should have ended, at which a head that isn't there is told again
LONGEST_TICK = 0.1  # s of motion that one setpoint may hold
PAUSE = 0.5  # s without a setpoint, after which the head may be elsewhere
ARRIVED = 0.01  # rad from the goal
TIME_JUMP = 60.0  # s


@dataclass(frozen=True, eq=False)
class Move:
    angles: Array
    seconds: float


class Steering:
    def __init__(self, neck: Neck, dead_band: float) -> None:
        self.neck = neck
        self._dead_band = dead_band
        self._goal: Array | None = None
        self._wanted = np.zeros(3)  # the direction that the goal was solved for
        self._overdue = 0.0
        self._setpoint: tuple[float, Array] | None = None

    def _angles(self, joints: Mapping[str, float]) -> Array:
        return np.array([joints[name] for name in self.neck.names])

    def toward(self, target: Array, joints: Mapping[str, float], t: float) -> Move | None:
        """A move to look at a point in the neck's base, unless the head is aimed near enough or on its way."""
        now = self._angles(joints)
        eye, direction = self.neck.aim(now, joints)
        if self._goal is None or abs(t - self._overdue) > TIME_JUMP or t > self._overdue:
            self._goal = now
            self._wanted = direction
        if angle_between(self._wanted, target - eye) <= self._dead_band:
            return None
        goal = self.neck.solve(target, now, joints)
        seconds = max(SHORTEST_MOVE, float((np.abs(goal - now) / self.neck.speeds).max()))
        unreachable = np.abs(goal - self._goal).max() < self._dead_band / 2  # it is at its limit already
        self._wanted = target - eye
        self._overdue = t + seconds + RESEND
        if unreachable:
            return None
        self._goal = goal
        return Move(goal, seconds)

    def setpoint(self, joints: Mapping[str, float], t: float) -> Array | None:
        """For a controller that jumps to what it is given: the next position on the way, within the speed limit."""
        now = self._angles(joints)
        then, last = self._setpoint or (t - LONGEST_TICK / 2, now)
        if not 0 <= t - then < PAUSE:  # after a pause, go on from where the head really is
            then = t - LONGEST_TICK / 2
            last = now
        if self._goal is None or np.abs(self._goal - last).max() < ARRIVED:
            return None
        reach = self.neck.speeds * min(t - then, LONGEST_TICK)
        self._setpoint = t, last + np.clip(self._goal - last, -reach, reach)
        return self._setpoint[1]
