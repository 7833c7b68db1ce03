"""Times, vectors and poses as messages' fields, and back."""

from __future__ import annotations

import array
from typing import TypeVar

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs import msg as geometry
from numpy.typing import ArrayLike
from std_msgs.msg import Header

from mpt_ros.cues import SECOND, Stamped
from mpt_ros.geometry.pose import Array, Pose

Xyz = TypeVar("Xyz", geometry.Point, geometry.Vector3)


def time_message(stamp: int) -> Time:
    return Time(sec=stamp // SECOND, nanosec=stamp % SECOND)


def time_of(message: Time) -> int:
    return int(message.sec * SECOND + message.nanosec)


def header(value: Stamped) -> Header:
    return Header(stamp=time_message(value.stamp), frame_id=value.frame)


def xyz(kind: type[Xyz], values: Array) -> Xyz:
    """Return a Point or a Vector3. rclpy corrupts anything but a Python float in those."""
    return kind(x=float(values[0]), y=float(values[1]), z=float(values[2]))


def vector_of(message: geometry.Point | geometry.Vector3) -> Array:
    return np.array([message.x, message.y, message.z])


def pose_message(pose: Pose) -> geometry.Pose:
    x, y, z, w = pose.quaternion().tolist()
    orientation = geometry.Quaternion(x=x, y=y, z=z, w=w)
    return geometry.Pose(position=xyz(geometry.Point, pose.position), orientation=orientation)


def pose_of(message: geometry.Pose) -> Pose:
    turn = message.orientation
    return Pose.from_quaternion(vector_of(message.position), [turn.x, turn.y, turn.z, turn.w])


def transform_to(value: Stamped, child: str, position: Array) -> geometry.TransformStamped:
    """Return the link from a value's fixed frame to an unturned frame at that position."""
    link = geometry.TransformStamped(header=header(value), child_frame_id=child)
    link.transform.translation = xyz(geometry.Vector3, position)
    return link


def packed(code: str, values: ArrayLike) -> array.array:
    """Return an unbounded field's value. rclpy takes this at once, and checks an ndarray element by element."""
    return array.array(code, np.asarray(values).astype(code).tobytes())
