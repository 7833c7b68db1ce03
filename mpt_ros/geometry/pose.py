"""Rigid transforms."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Pose:
    """A child frame's place in its parent. It maps child coordinates to parent coordinates."""

    position: Array = field(default_factory=lambda: np.zeros(3))
    rotation: Array = field(default_factory=lambda: np.eye(3))

    @classmethod
    def from_quaternion(cls, position: Sequence[float] | Array, xyzw: Sequence[float] | Array) -> Pose:
        x, y, z, w = map(float, xyzw)
        s = 2 / (x * x + y * y + z * z + w * w)  # written out, as SciPy takes ten times as long, for every message
        rotation = [
            [1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w)],
            [s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w)],
            [s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y)],
        ]
        return cls(np.asarray(position, float), np.array(rotation))

    @classmethod
    def from_xyz_rpy(cls, values: Sequence[float]) -> Pose:
        """A pose as URDF writes it: x, y, z, then roll, pitch and yaw about fixed axes."""
        roll, pitch, yaw = (cls.about(axis, angle) for axis, angle in zip(np.eye(3), values[3:], strict=True))
        return cls(np.array(values[:3], float), (yaw @ pitch @ roll).rotation)

    @classmethod
    def about(cls, axis: Array, angle: float) -> Pose:
        """A turn about a unit axis, by Rodrigues' formula."""
        x, y, z = axis
        cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
        return cls(rotation=np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross)

    def quaternion(self) -> Array:
        """Return the rotation as x, y, z, w. Each row is a multiple of that, and the longest is the most exact."""
        (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = self.rotation.tolist()
        rows = [
            (1 + xx - yy - zz, xy + yx, xz + zx, zy - yz),
            (xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx),
            (xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy),
            (zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz),
        ]
        return unit(np.array(max(rows, key=lambda row: math.hypot(*row)), float))

    def __matmul__(self, child: Pose) -> Pose:
        return Pose(self.to_parent(child.position), self.rotation @ child.rotation)

    def inverse(self) -> Pose:
        return Pose(-self.position @ self.rotation, self.rotation.T)

    def to_parent(self, points: Array) -> Array:
        return points @ self.rotation.T + self.position

    def to_child(self, points: Array) -> Array:
        return (points - self.position) @ self.rotation

    def turn_from(self, other: Pose) -> float:
        """Return the angle between the two rotations, in radians."""
        trace = float(np.vdot(self.rotation, other.rotation))  # of the turn between them: 1 + 2 cos(angle)
        return math.acos(max(-1.0, min((trace - 1) / 2, 1.0)))

    def is_near(self, other: Pose, tolerance: float) -> bool:
        """Whether the poses put every point within a metre about `tolerance` metres apart, or less."""
        if other is self:
            return True
        apart = max(np.abs(self.rotation - other.rotation).max(), np.abs(self.position - other.position).max())
        return bool(apart <= tolerance)


# REP-103: a camera's optical frame (z forward, x right, y down) in its body frame (x forward, z up).
OPTICAL_IN_BODY = Pose(rotation=np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]]))


def lengths(vectors: Array) -> Array:
    """Euclidean lengths along the last axis."""
    if vectors.ndim == 1:  # for which NumPy's overhead is many times the work
        return np.float64(math.hypot(*vectors.tolist()))  # type: ignore[return-value]
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))


def unit(vectors: Array) -> Array:
    if vectors.ndim == 1:
        return vectors / max(float(lengths(vectors)), 1e-12)
    return vectors / np.maximum(lengths(vectors), 1e-12)[..., None]


def sphere(count: int) -> Array:
    """Evenly spread unit vectors: a Fibonacci lattice."""
    index = np.arange(count) + 0.5
    height = 1 - 2 * index / count
    turn = np.pi * (1 + 5**0.5) * index
    radius = np.sqrt(1 - height**2)
    return np.column_stack([radius * np.cos(turn), radius * np.sin(turn), height])


def angle_between(first: Array, second: Array) -> Array:
    if first.ndim == second.ndim == 1:
        cosine = float(first @ second) / max(float(lengths(first) * lengths(second)), 1e-24)
        return np.float64(math.acos(min(max(cosine, -1.0), 1.0)))  # type: ignore[return-value]
    return np.arccos(np.einsum("...i,...i->...", unit(first), unit(second)).clip(-1, 1))
