"""A Gaussian as a sensor sees it: a bearing and a range, apart.

Compared in Cartesian coordinates, two ellipsoids of unknown range would meet at the sensor, whatever their bearings.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from mpt_ros.geometry.pose import Array

NEAREST = 0.05  # m


class Residual(NamedTuple):
    squared: float  # Mahalanobis distance
    determinant: float  # of its covariance


class Polar:
    def __init__(self, offset: Array, covariance: Array) -> None:
        x, y, z = offset.tolist()
        self.azimuth = azimuth = math.atan2(y, x)
        elevation = math.atan2(z, math.hypot(x, y))
        level_x, level_y = math.cos(azimuth), math.sin(azimuth)
        along, up = math.cos(elevation), math.sin(elevation)
        outward = along * level_x, along * level_y, up
        leftward = -level_y, level_x, 0.0
        upward = -up * level_x, -up * level_y, along
        self._axes = np.array([outward, leftward, upward])
        self.distance = max(math.hypot(x, y, z), NEAREST)
        self._relative = self._axes @ covariance @ self._axes.T / self.distance**2
        self.range_variance = float(self._relative[0, 0])  # of its log
        self.azimuth_variance = float(self._relative[1, 1]) / max(along, 0.1) ** 2

    def bearing_residual(self, direction: Array, noise: Array | float) -> Residual:
        """Compare a measured unit direction, in radians. `noise` is its covariance, or its variance each way."""
        (_, left_variance, cross), (_, _, up_variance) = self._relative[1:].tolist()
        if isinstance(noise, float):
            left_variance += noise
            up_variance += noise
        else:
            across = self._axes[1:]
            (left_noise, cross_noise), (_, up_noise) = (across @ noise @ across.T).tolist()
            left_variance += left_noise
            cross += cross_noise
            up_variance += up_noise
        outward, left, up = (self._axes @ direction).tolist()
        arc = math.atan2(math.hypot(left, up), outward)
        turn = math.atan2(up, left)
        left, up = arc * math.cos(turn), arc * math.sin(turn)
        determinant = left_variance * up_variance - cross**2
        squared = (up_variance * left**2 - 2 * cross * left * up + left_variance * up**2) / determinant
        return Residual(squared, determinant)

    def range_residual(self, distance: float, error: float) -> Residual:
        """Compare the log of a measured range, whose standard deviation is `error`."""
        variance = self.range_variance + error**2
        return Residual(math.log(distance / self.distance) ** 2 / variance, variance)
