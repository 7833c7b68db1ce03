"""Building drivers' messages without ROS, and writing them as a bag."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from rosbags import interfaces as qos
from rosbags.rosbag2 import StoragePlugin, Writer

from mpt_ros.cues import SECOND
from mpt_ros.geometry.camera import Camera
from mpt_ros.geometry.pose import Array, Pose
from mpt_ros.io.definitions import typestore

_NEVER = qos.QosTime(0, 0)
_LATCHED = qos.Qos(
    qos.QosHistory.KEEP_LAST, 1, qos.QosReliability.RELIABLE, qos.QosDurability.TRANSIENT_LOCAL,
    _NEVER, _NEVER, qos.QosLiveliness.AUTOMATIC, _NEVER, False,
)  # fmt: skip


class Entry(NamedTuple):
    topic: str  # or, from a file or a device, the role that `Sensors` knows it by
    arrival: int
    message: Any


def message(kind: str, *fields: Any) -> Any:
    """A message of a type such as `std_msgs/Bool`, from its fields in order."""
    return typestore().types[kind.replace("/", "/msg/")](*fields)


def header(stamp: int, frame: str = "") -> Any:
    return message("std_msgs/Header", message("builtin_interfaces/Time", *divmod(stamp, SECOND)), frame)


def transforms(stamp: int, links: Iterable[tuple[str, str, Pose]]) -> Any:
    """A TFMessage of each parent, child and pose."""

    def link(parent: str, child: str, pose: Pose) -> Any:
        parts = (
            message("geometry_msgs/Vector3", *pose.position),
            message("geometry_msgs/Quaternion", *pose.quaternion()),
        )
        return message(
            "geometry_msgs/TransformStamped", header(stamp, parent), child, message("geometry_msgs/Transform", *parts)
        )

    return message("tf2_msgs/TFMessage", [link(*each) for each in links])


def camera_info(stamp: int, frame: str, camera: Camera) -> Any:
    model = "equidistant" if camera.fisheye else "rational_polynomial" if len(camera.distortion) > 5 else "plumb_bob"
    matrices = camera.matrix.ravel(), np.eye(3).ravel(), np.column_stack([camera.matrix, np.zeros(3)]).ravel()
    whole = message("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
    distortion = np.array(camera.distortion or [0.0] * 5)
    return message(
        "sensor_msgs/CameraInfo",
        header(stamp, frame),
        camera.height,
        camera.width,
        model,
        distortion,
        *matrices,
        0,
        0,
        whole,
    )


def raw_image(stamp: int, frame: str, bgr: Array) -> Any:
    height, width = bgr.shape[:2]
    return message("sensor_msgs/Image", header(stamp, frame), height, width, "bgr8", 0, 3 * width, bgr.ravel())


def audio_frame(end: int, rate: int, samples: Array) -> Any:
    """A message that states its own format, of (frames, channels) samples within ±1."""
    frames, channels = samples.shape
    data = np.ascontiguousarray(samples, np.float32).view(np.uint8).ravel()
    return message("audio_utils_msgs/AudioFrame", header(end), "float", channels, rate, frames, data)


def to_cdr(value: Any) -> bytes:
    return bytes(typestore().serialize_cdr(value, value.__msgtype__))


def write_bag(folder: Path, entries: Iterable[Entry]) -> None:
    """An MCAP rosbag2."""
    with Writer(folder, version=8, storage_plugin=StoragePlugin.MCAP) as writer:
        connections: dict[str, Any] = {}
        for topic, arrival, value in entries:
            if topic not in connections:
                profiles = [_LATCHED] if topic.endswith("tf_static") else []
                connections[topic] = writer.add_connection(
                    topic, value.__msgtype__, typestore=typestore(), offered_qos_profiles=profiles
                )
            writer.write(connections[topic], arrival, to_cdr(value))
