"""A driver's images, with their calibration, depth and boxes, as Pictures."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from mpt_ros.cues import MILLISECOND, SECOND, Picture
from mpt_ros.errors import InputError
from mpt_ros.geometry.camera import Camera, View
from mpt_ros.geometry.pose import Array
from mpt_ros.io import image_messages
from mpt_ros.io.detections import Detections
from mpt_ros.io.frames import Frames
from mpt_ros.io.problems import Problems
from mpt_ros.io.stamps import STRAY, StampCheck, frame_of, stamp_of
from mpt_ros.settings import Settings

IMAGE_PERIOD = SECOND // 30
PROBATION = 60  # images after a damaged one, which are all decoded
DEPTH_REACH = 70 * MILLISECOND  # between an image and a depth image that goes with it


class Exposure(NamedTuple):
    message: Any
    stamp: int  # the driver's, which its depth images and the robot's detector share
    arrival: int


class CameraInput:
    def __init__(self, settings: Settings, frames: Frames, problems: Problems, topic: str) -> None:
        self.offset = settings.camera.offset  # s
        self.detections = Detections(settings.camera.person_classes)
        self._settings = settings
        self._frames = frames
        self._problems = problems
        self._rectified = "image_rect" in topic
        self._info: Any = None
        self._info_key: object = None
        self._calibration: tuple[Any, Camera | None] = (None, None)
        self._depths: deque[tuple[int, Any]] = deque(maxlen=8)
        self._check = StampCheck()
        self._due = 0
        self._on_probation = 1  # images that must still prove readable

    def announce(self, info: Any) -> None:
        self._info = info
        self._info_key = image_messages.calibration_key(info)

    def take_depth(self, message: Any, arrival: int) -> None:
        self._depths.append((stamp_of(message, arrival), message))

    def exposures(self, message: Any, arrival: int) -> list[tuple[int, Exposure]]:
        """Return the image with its time of capture, unless its stamp is stray or it is thinned out."""
        stamp = stamp_of(message, arrival)
        if not self._check.believes(stamp, arrival) or 0 < self._due - stamp < STRAY:
            return []
        if stamp < self._due:  # time has jumped back
            self._due = 0
        self._due = max(self._due + IMAGE_PERIOD, stamp + IMAGE_PERIOD * 3 // 5)  # 30 Hz, with room for jitter
        return [(stamp + round(self.offset * SECOND), Exposure(message, stamp, arrival))]

    def view(self, frame: str, stamp: int) -> View | None:
        """Return the camera's view in that fixed frame, for the acoustic maps."""
        if self._info is not None:
            with suppress(InputError):  # hearing goes on without a camera, whose faults `picture` reports
                camera = self._camera(self._info.width, self._info.height, fit=False)
                fixed, pose = self._frames.locate(self._frames.camera(frame_of(self._info), stamp), stamp)
                return View(camera, pose) if fixed == frame else None
        return None

    def picture(self, stamp: int, exposure: Exposure, may_wait: bool) -> Picture | None:
        """Return None if it is to wait for TF."""
        mount = self._frames.camera(frame_of(exposure.message), stamp)
        self._frames.require_one_tree(mount, stamp)
        if may_wait and not self._frames.is_known(mount, stamp):
            return None
        frame, pose = self._frames.locate(mount, stamp)
        width, height = image_messages.size_of(exposure.message)
        camera = self._camera(width, height, fit=True)
        shrink = self._settings.camera.max_size / max(width, height)
        if shrink < 1:
            camera = camera.resized(round(width * shrink), round(height * shrink))
        view = View(camera, pose)
        return Picture(
            stamp=stamp,
            frame=frame,
            decode=self._decoder(exposure.message, camera),
            view=view,
            source_size=(width, height),
            depth=self._depth(exposure.stamp),
            bodies=self.detections.for_picture(exposure.stamp, view, width),
            has_floor=self._frames.has_floor(frame, mount),
            offset=(stamp - exposure.stamp) / SECOND,
            delay=(exposure.arrival - stamp) / SECOND,
        )

    def _decoder(self, message: Any, camera: Camera) -> Callable[[], Array | None]:
        """Decoding is put off while images prove readable. Otherwise it is done now, so that they can be refused."""
        if self._on_probation:
            image = self._decode(message, camera)
            self._on_probation -= 1
            return lambda: image

        def decode() -> Array | None:
            with self._problems.noting("camera"):
                return self._decode(message, camera)
            return None

        return decode

    def _decode(self, message: Any, camera: Camera) -> Array:
        try:
            return image_messages.decode(message, camera.width, camera.height)
        except InputError:
            self._on_probation = PROBATION
            raise

    def _depth(self, stamp: int) -> Array | None:
        nearest = min(self._depths, key=lambda depth: abs(depth[0] - stamp), default=None)
        if nearest is not None and abs(nearest[0] - stamp) <= DEPTH_REACH:
            with self._problems.noting("depth"):
                self._problems.pop("depth", None)
                return image_messages.decode_depth(nearest[1])
        return None

    def _camera(self, width: int, height: int, fit: bool) -> Camera:
        """The model of images of that size. Without `fit`, the size only serves an uncalibrated camera."""
        if self._settings.camera.field_of_view and width and height:
            return Camera.from_field_of_view(width, height, np.radians(self._settings.camera.field_of_view))
        if self._calibration[0] != self._info_key:
            self._calibration = self._info_key, image_messages.camera_from(self._info, self._rectified)
        camera = self._calibration[1]
        if camera is None:
            found = "No camera_info has come" if self._info is None else "camera_info holds no calibration"
            raise InputError(f"{found}. Publish a calibration beside the images, or set camera.field_of_view.")
        if image_messages.is_sample(camera):
            raise InputError(
                "camera_info is usb_cam's sample calibration, which is for another lens. "
                "Calibrate this camera, or set camera.field_of_view."
            )
        if not fit:
            return camera
        if abs(camera.width * height / (camera.height * width) - 1) > 0.02:
            raise InputError(
                f"camera_info is for {camera.width}×{camera.height} images, but they are {width}×{height}. "
                "Calibrate the camera in this mode, or set camera.field_of_view."
            )
        return camera.resized(width, height)
