"""A webcam as images and their calibration, for a robot that has no camera driver."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import ExitStack, closing
from threading import Event, Thread

import cv2
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from mpt_ros.errors import InputError
from mpt_ros.geometry.pose import Array
from mpt_ros.io import messages
from mpt_ros.io.media import ASSUMED_VIEW, assumed_camera
from mpt_ros.io.names import namespace
from mpt_ros.io.webcam import DEFAULT, capture, find_webcam
from mpt_ros.nodes.hosting.managed import ManagedNode
from mpt_ros.nodes.hosting.part import Entities
from mpt_ros.nodes.transport import qos

RETRY = 1.0  # s between attempts to open it


class Webcam(ManagedNode):
    """It sends JPEG if `camera.topic` ends in `/compressed`."""

    def __init__(self) -> None:
        super().__init__("camera")
        self._topic = self.resolve_topic_name(self.settings.camera.topic)
        self._frame = self.settings.camera.frame or self.settings.array.parent
        self._is_compressed = self._topic.endswith("/compressed")
        self._problems: dict[str, str] = {}

    def activate(self, undo: ExitStack) -> None:
        entities = undo.enter_context(closing(Entities(self)))
        self._images = entities.publisher(CompressedImage if self._is_compressed else Image, self._topic, qos.IMAGES)
        self._infos = entities.publisher(CameraInfo, f"{namespace(self._topic)}/camera_info", qos.IMAGES)
        if not self.settings.camera.field_of_view:
            self.get_logger().warning(ASSUMED_VIEW)
        stop = Event()
        thread = Thread(target=self._keep_capturing, args=[stop], daemon=True)
        thread.start()
        undo.callback(thread.join, RETRY)
        undo.callback(stop.set)

    def problems(self) -> Mapping[str, str]:
        return self._problems

    def _keep_capturing(self, stop: Event) -> None:
        while not stop.is_set():
            try:
                for frame, screen, age in capture(find_webcam(self.settings.camera.device or DEFAULT)):
                    if stop.is_set():
                        return
                    self._problems = {}
                    self._publish(self.get_clock().now().nanoseconds - age, screen.draw(frame, *screen.size(frame)))
            except InputError as error:
                self._problems = {"device": str(error)}
            stop.wait(RETRY)

    def _publish(self, stamp: int, image: Array) -> None:
        camera = assumed_camera(image.shape[1], image.shape[0], self.settings.camera)
        if self._is_compressed:
            jpeg = cv2.imencode(".jpg", image)[1].ravel()
            content = messages.message("sensor_msgs/CompressedImage", messages.header(stamp, self._frame), "jpeg", jpeg)
        else:
            content = messages.raw_image(stamp, self._frame, image)
        self._infos.publish(messages.to_cdr(messages.camera_info(stamp, self._frame, camera)))
        self._images.publish(messages.to_cdr(content))
        self.diagnostics.note_output(stamp)
