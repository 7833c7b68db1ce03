"""The most coherent point in any direction."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mpt_ros.audio.field import field_operator
from mpt_ros.geometry.microphones import MicrophoneArray
from mpt_ros.geometry.pose import Array, Pose, lengths, sphere
from mpt_ros.settings import RoomSettings

EXCLUDED = -2.0  # added to the coherence where no mouth can be, which puts it below any other


@dataclass(frozen=True)
class SearchPlan:
    """A coarse grid through the short pairs, then stochastic region contraction (Do et al., 2007) with all."""

    directions: int = 900  # about 7° apart
    ranges: tuple[float, ...] = (0.6, 1.1, 1.8, 2.8, 4.4)  # m
    short_pair: float = 0.3  # m: a longer pair's peak is so narrow that it falls between the directions
    remask: float = 0.03  # rad or m that the array may move before the room's limits are applied to the grid again
    trials: int = 96  # in each round of contraction
    spreads: tuple[float, ...] = (0.07, 0.03, 0.012)  # rad, of each round's trials
    range_spread: float = 4.0  # times that, in the log of the range
    nearest: float = 0.3  # m
    farthest: float = 8.0  # m


PLAN = SearchPlan()


class Search:
    def __init__(self, array: MicrophoneArray, room: RoomSettings, rng: np.random.Generator) -> None:
        self._array = array
        self._room = room
        ranges = np.array(PLAN.ranges)[:, None, None]
        self._grid = (sphere(PLAN.directions) * ranges).reshape(-1, 3)
        enough_pairs = np.sort(array.spacings)[len(array.channels) // 2 - 1] * 1.01  # in an array with no short ones
        short_pairs = np.flatnonzero(array.spacings <= max(PLAN.short_pair, enough_pairs))
        self._field = field_operator(array, self._grid, short_pairs)
        trials = rng.standard_normal((len(PLAN.spreads), PLAN.trials, 4)) * np.array(PLAN.spreads)[:, None, None]
        trials[:, 0] = 0  # the best so far is always tried
        self._turns = trials[..., :3].copy()
        self._stretches = np.exp(PLAN.range_spread * trials[..., 3])
        self._masked_at: Pose | None = None
        self._admitted = np.ones(len(self._grid), bool)

    def best(self, table: Array, pose: Pose, has_floor: bool) -> tuple[Array, float] | None:
        """Return the point, in the array's frame, and its coherence. None if no mouth can be near the array."""
        if self._masked_at is None or not pose.is_near(self._masked_at, PLAN.remask):
            self._masked_at = pose
            self._admitted = self._room.admits(pose.to_parent(self._grid), has_floor)
        if not self._admitted.any():
            return None
        best = self._grid[np.where(self._admitted, self._field @ table, -np.inf).argmax()]
        for turns, stretches in zip(self._turns, self._stretches, strict=True):
            distance = lengths(best)
            ranges = np.maximum(distance * stretches, PLAN.nearest)
            ranges = np.minimum(ranges, PLAN.farthest)
            directions = best / distance + turns
            points = directions * (ranges / lengths(directions))[:, None]
            is_admitted = self._room.admits(pose.to_parent(points), has_floor)
            coherence = self._array.coherence(table, points) + np.where(is_admitted, 0.0, EXCLUDED)
            best = points[coherence.argmax()]
        return best, max(float(coherence.max()), 0.0)
