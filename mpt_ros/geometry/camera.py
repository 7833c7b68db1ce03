"""The camera model of sensor_msgs/CameraInfo."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import cv2
import numpy as np

from mpt_ros.geometry.pose import Array, Pose, angle_between

_CONVERGED = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 50, 1e-3)
_undistort = getattr(cv2, "undistortPointsIter", cv2.undistortPoints)  # OpenCV 5 merged the two


@dataclass(frozen=True)
class Camera:
    """A plumb-bob, rational or fisheye camera. Pixels count from 0, at the first pixel's centre."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()
    fisheye: bool = False

    @classmethod
    def from_field_of_view(cls, width: int, height: int, horizontal: float) -> Camera:
        focal = float(width / 2 / np.tan(horizontal / 2))
        return cls(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)

    @cached_property
    def size(self) -> Array:
        return np.array([self.width, self.height])

    @cached_property
    def matrix(self) -> Array:
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]], float)

    @cached_property
    def _inverse_matrix(self) -> Array:
        return np.linalg.inv(self.matrix)

    @lru_cache(8)  # noqa: B019, as a camera is small
    def resized(self, width: int, height: int) -> Camera:
        """The model of this camera's images once they are resampled to that size."""
        across, down = width / self.width, height / self.height
        cx, cy = (self.cx + 0.5) * across - 0.5, (self.cy + 0.5) * down - 0.5
        return replace(self, width=width, height=height, fx=self.fx * across, fy=self.fy * down, cx=cx, cy=cy)

    def homography(self, then: Array, now: Array) -> Array:
        """Return what takes pixels at one of its rotations to those at another, were there no distortion."""
        return self.matrix @ now.T @ then @ self._inverse_matrix

    def rays(self, pixels: Array) -> Array:
        """Return the points at depth 1 in the optical frame, as (n, 3), of (n, 2) pixels."""
        column = np.array(pixels, float).reshape(-1, 1, 2)
        if not self.distortion:
            return column[:, 0] @ self._inverse_matrix.T[:2] + self._inverse_matrix[:, 2]
        if self.fisheye:
            flat = cv2.fisheye.undistortPoints(column, self.matrix, np.array(self.distortion))
        else:
            flat = _undistort(column, self.matrix, np.array(self.distortion), R=None, P=None, criteria=_CONVERGED)
        rays = np.ones((len(column), 3))
        rays[:, :2] = flat.reshape(-1, 2)
        return rays

    def project(self, points: Array) -> Array:
        """Return the pixels of (n, 3) points in the optical frame, or NaN where the lens can't see one."""
        if not self.distortion:
            depths = np.where(points[:, 2:] > 1e-6, points[:, 2:], np.nan)
            return points[:, :2] / depths * (self.fx, self.fy) + (self.cx, self.cy)
        column = np.array(points, float).reshape(-1, 1, 3)
        zero = np.zeros(3)
        project = cv2.fisheye.projectPoints if self.fisheye else cv2.projectPoints
        pixels = project(column, zero, zero, self.matrix, np.array(self.distortion))[0].reshape(-1, 2)
        # Points behind the lens, and points so far off the axis that the distortion folds back, land on a
        # pixel whose ray leads elsewhere.
        pixels[~(angle_between(self.rays(pixels), column[:, 0]) < 0.02)] = np.nan
        return pixels

    def contains(self, pixels: Array) -> Array:
        within = (pixels >= -0.5) & (pixels <= (self.width - 0.5, self.height - 0.5))
        return within[..., 0] & within[..., 1]


@dataclass(frozen=True, eq=False)
class View:
    """A camera, and the pose of its optical frame in the fixed frame."""

    camera: Camera
    pose: Pose

    @cached_property
    def quarter_turns(self) -> int:
        """How many anticlockwise quarter turns put the image upright, for a camera on its side or upside down."""
        x, y, _ = -self.pose.rotation[2]  # straight down, in the optical frame
        return round(math.atan2(-x, y) / (math.pi / 2)) % 4 if math.hypot(x, y) > 0.3 else 0

    def project(self, points: Array) -> Array:
        return self.camera.project(self.pose.to_child(points))

    def directions(self, pixels: Array) -> Array:
        """The pixels' rays in the fixed frame, scaled to depth 1."""
        return self.camera.rays(pixels) @ self.pose.rotation.T

    def carry(self, pixels: Array, earlier: View) -> Array:
        """Where distant things that were at `pixels` in an earlier view are now, or NaN."""
        return self.camera.project(earlier.directions(pixels) @ self.pose.rotation)
