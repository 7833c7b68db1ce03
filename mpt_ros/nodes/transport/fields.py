"""Times, vectors and poses as messages' fields, and back."""

from __future__ import annotations

import array

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs import msg as geometry
from numpy.typing import ArrayLike
from std_msgs.msg import Header

from mpt_ros.cues import SECOND, Stamped
from mpt_ros.geometry.pose import Array, Pose


def time_message(stamp: int) -> Time:
    return Time(sec=stamp // SECOND, nanosec=stamp % SECOND)


def time_of(message: Time) -> int:
    return int(message.sec * SECOND + message.nanosec)


def header(value: Stamped) -> Header:
    return Header(stamp=time_message(value.stamp), frame_id=value.frame)


def xyz[Xyz: (geometry.Point, geometry.Vector3)](kind: type[Xyz], values: Array) -> Xyz:
    """Return a Point or a Vector3. rclpy corrupts anything but a Python float in those."""
    return kind(x=float(values[0]), y=float(values[1]), z=float(values[2]))


def vector_of(message: geometry.Point | geometry.Vector3) -> Array:
    return np.array([message.x, message.y, message.z])


def quaternion(rotation: Array | None) -> geometry.Quaternion:
    """With no rotation, return the identity."""
    if rotation is None:
        return geometry.Quaternion()
    x, y, z, w = Pose(rotation=rotation).quaternion().tolist()
    return geometry.Quaternion(x=x, y=y, z=z, w=w)


def rotation_of(message: geometry.Quaternion) -> Array:
    return Pose.from_quaternion((0, 0, 0), [message.x, message.y, message.z, message.w]).rotation


def or_unknown(value: float | None) -> float:
    """Return the value of a field that is negative where it is unknown."""
    return -1.0 if value is None else float(value)


def if_known(value: float) -> float | None:
    return None if value < 0 else value


def pose_message(pose: Pose) -> geometry.Pose:
    return geometry.Pose(position=xyz(geometry.Point, pose.position), orientation=quaternion(pose.rotation))


def pose_of(message: geometry.Pose) -> Pose:
    return Pose(vector_of(message.position), rotation_of(message.orientation))


def transform_to(
    value: Stamped, child: str, position: Array, rotation: Array | None = None
) -> geometry.TransformStamped:
    """Return the link from a value's fixed frame to a frame at that position."""
    link = geometry.TransformStamped(header=header(value), child_frame_id=child)
    link.transform.translation = xyz(geometry.Vector3, position)
    link.transform.rotation = quaternion(rotation)
    return link


def packed(code: str, values: ArrayLike) -> array.array:
    """Return an unbounded field's value. rclpy takes this at once, and checks an ndarray element by element."""
    return array.array(code, np.asarray(values).astype(code).tobytes())
