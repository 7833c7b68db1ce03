"""Images of any usual encoding as BGR, and CameraInfo as the model of those images."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np
from rosbags.image import ImageError, image_to_cvimage
from rosbags.image.image import to_cvtype

from mpt_ros.errors import InputError
from mpt_ros.geometry.camera import Camera
from mpt_ros.geometry.pose import Array
from mpt_ros.io.image_headers import stated_size

RAW_TYPE = "sensor_msgs/msg/Image"
COMPRESSED_TYPE = "sensor_msgs/msg/CompressedImage"
CAMERA_INFO_TYPE = "sensor_msgs/msg/CameraInfo"
MAX_PIXELS = 8192 * 4320
DEPTH_UNITS = {"16UC1": 0.001, "32FC1": 1.0}  # metres (REP-118)
SEMI_PLANAR = {"nv12": cv2.COLOR_YUV2BGR_NV12, "nv21": cv2.COLOR_YUV2BGR_NV21}  # half as many rows of colour follow
REDUCED = {
    1: cv2.IMREAD_COLOR,
    2: cv2.IMREAD_REDUCED_COLOR_2,
    4: cv2.IMREAD_REDUCED_COLOR_4,
    8: cv2.IMREAD_REDUCED_COLOR_8,
}
ALIASES = {"8UC1": "mono8", "8UC3": "bgr8", "8UC4": "bgra8"}


@dataclass(frozen=True, eq=False)
class Undrawn:
    """A frame of a file or a device, in a message's place. `draw` gives it as BGR, at a width and a height."""

    header: Any
    width: int
    height: int
    draw: Callable[[int, int], Array]


def size_of(message: Any) -> tuple[int, int]:
    """Return an image's width and height, from its header if it has a known one."""
    if hasattr(message, "format"):
        width, height = stated_size(memoryview(message.data)) or _decompressed(message, 1).shape[1::-1]
    else:
        width, height = int(message.width), int(message.height)
    _check_size(width, height)
    return width, height


def decode(message: Any, width: int, height: int) -> Array:
    """Return an Image, a CompressedImage or an `Undrawn` as BGR of that size, which is no more than its own."""
    if isinstance(message, Undrawn):
        return message.draw(width, height)
    if hasattr(message, "format"):
        own_width, _ = stated_size(memoryview(message.data)) or (width, height)
        image = _decompressed(message, own_width / width)
    else:
        image = _raw(message, ALIASES.get(message.encoding, message.encoding), "bgr8")
    return image if image.shape[:2] == (height, width) else _shrunk(image, width, height)


def _shrunk(image: Array, width: int, height: int) -> Array:
    """Sampling at twice the size and halving that is nearly as smooth as averaging areas, and much quicker."""
    if image.shape[1] > 1.5 * width:
        image = cv2.resize(image, (2 * width, 2 * height), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_LINEAR)


def _decompressed(message: Any, most_reduction: float) -> Array:
    """A JPEG is quicker to decode at a half, a quarter or an eighth of its size."""
    mode = REDUCED[max(reduction for reduction in REDUCED if reduction <= most_reduction)]
    try:
        image = cv2.imdecode(np.frombuffer(message.data, np.uint8), mode | cv2.IMREAD_IGNORE_ORIENTATION)
    except cv2.error:
        image = None
    if image is None:
        raise InputError(f"A compressed image ({message.format!r}) is damaged, or isn't JPEG or PNG. Send those.")
    return image


def decode_depth(message: Any) -> Array:
    """A depth Image in metres, with 0 where it is unknown."""
    if message.encoding not in DEPTH_UNITS:
        raise InputError(f"The depth image is {message.encoding!r}. Name a topic of 16UC1 or 32FC1 images.")
    depth = _raw(message, message.encoding, None).astype(np.float32) * DEPTH_UNITS[message.encoding]
    return np.nan_to_num(depth, nan=0, posinf=0, neginf=0)


def _raw(message: Any, encoding: str, target: str | None) -> Array:
    _check_size(message.width, message.height)
    try:
        bits, _, _, channels = to_cvtype(encoding)
        data = np.frombuffer(message.data, np.uint8)
        if encoding in SEMI_PLANAR:
            return cv2.cvtColor(data.reshape(-1, message.step)[:, : message.width], SEMI_PLANAR[encoding])
        rows = data.reshape(message.height, -1)  # rosbags ignores `step`, so their padding is cut first
        packed = SimpleNamespace(
            data=np.ascontiguousarray(rows[:, : message.width * channels * bits // 8]),
            width=message.width,
            height=message.height,
            encoding=encoding,
            is_bigendian=bool(message.is_bigendian),
        )
        return image_to_cvimage(packed, target)  # type: ignore[arg-type]
    except (ImageError, TypeError, ValueError, cv2.error) as error:
        raise InputError(
            f"Can't read {len(message.data)} bytes as a {message.width}×{message.height} {encoding!r} image. "
            "Send whole images in rgb8, bgr8, bgra8, mono8, YUYV, NV12, NV21 or Bayer."
        ) from error


def _check_size(width: int, height: int) -> None:
    if min(width, height) < 32 or width * height > MAX_PIXELS:
        raise InputError(f"An image is {width}×{height}. Send images between 32×32 and 8192×4320.")


def is_sample(camera: Camera) -> bool:
    """Whether this is the calibration that usb_cam ships as an example."""
    return abs(camera.fx - 438.783367) + abs(camera.fy - 437.302876) < 1e-3


def _matrices(info: Any) -> list[Any]:
    """K, P and D. ROS 1 names them in capitals."""
    return [getattr(info, name) for name in ("kpd" if hasattr(info, "k") else "KPD")]


def calibration_key(info: Any) -> object:
    """Equal for messages that hold the same calibration, and much quicker than reading it."""
    window = info.roi.x_offset, info.roi.y_offset, info.roi.width, info.roi.height, info.binning_x, info.binning_y
    return info.width, info.height, info.distortion_model, window, *(matrix.tobytes() for matrix in _matrices(info))


def camera_from(info: Any, rectified: bool) -> Camera | None:
    """The model of the images that go with a CameraInfo, or None if it holds no calibration."""
    k, p, d = (np.array(matrix, float) for matrix in _matrices(info))
    fx, cx, fy, cy = p[[0, 2, 5, 6]] if rectified and p[0] else k[[0, 2, 4, 5]]
    if not (fx > 0 and fy > 0 and info.width and info.height and np.isfinite([fx, cx, fy, cy, *d]).all()):
        return None
    fisheye = not rectified and info.distortion_model in ("equidistant", "fisheye")
    if fisheye:
        distortion = tuple([*d.tolist(), 0.0, 0.0, 0.0, 0.0][:4])
    elif rectified or not d.any():
        distortion = ()
    elif info.distortion_model in ("plumb_bob", "rational_polynomial", "") and len(d) in (4, 5, 8, 12, 14):
        distortion = tuple(d.tolist())
    else:
        raise InputError(
            f"CameraInfo has the distortion model {info.distortion_model!r} with {len(d)} coefficients. "
            "Use plumb_bob, rational_polynomial or equidistant, or a rectified topic."
        )
    roi = info.roi
    width, height = int(roi.width or info.width), int(roi.height or info.height)
    cx, cy = cx - roi.x_offset, cy - roi.y_offset
    cropped = Camera(width, height, float(fx), float(fy), float(cx), float(cy), distortion, fisheye)
    return cropped.resized(width // max(info.binning_x, 1), height // max(info.binning_y, 1))
