"""A webcam as images and their calibration, for a robot that has no camera driver."""

from __future__ import annotations

from threading import Event, Thread

import cv2
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from mpt_ros.errors import InputError
from mpt_ros.geometry.pose import Array
from mpt_ros.io import messages
from mpt_ros.io.media import ASSUMED_VIEW, assumed_camera
from mpt_ros.io.names import namespace
from mpt_ros.io.webcam import DEFAULT, capture, find_webcam
from mpt_ros.nodes.hosting.diagnostics import Diagnostics
from mpt_ros.nodes.hosting.parameters import declare_settings
from mpt_ros.nodes.transport import qos

RETRY = 1.0  # s between attempts to open it, and between reports


class Webcam(Node):
    """It sends JPEG if `camera.topic` ends in `/compressed`."""

    def __init__(self) -> None:
        super().__init__("camera", automatically_declare_parameters_from_overrides=True)
        settings = declare_settings(self)
        topic = self.resolve_topic_name(settings.camera.topic)
        self._settings = settings.camera
        self._frame = settings.camera.frame or settings.array.parent
        self._is_compressed = topic.endswith("/compressed")
        self._images = self.create_publisher(CompressedImage if self._is_compressed else Image, topic, qos.IMAGES)
        self._infos = self.create_publisher(CameraInfo, f"{namespace(topic)}/camera_info", qos.IMAGES)
        self._diagnostics = Diagnostics(self)
        self._problems: dict[str, str] = {}
        if not settings.camera.field_of_view:
            self.get_logger().warning(ASSUMED_VIEW)
        self._stop = Event()
        self._thread = Thread(target=self._keep_capturing, daemon=True)
        self._thread.start()
        wall = Clock(clock_type=ClockType.STEADY_TIME)
        self.create_timer(RETRY, lambda: self._diagnostics.report(self._problems), clock=wall)

    def _keep_capturing(self) -> None:
        while not self._stop.is_set():
            try:
                for image, age in capture(find_webcam(self._settings.device or DEFAULT)):
                    if self._stop.is_set():
                        return
                    self._problems = {}
                    self._publish(self.get_clock().now().nanoseconds - age, image)
            except InputError as error:
                self._problems = {"device": str(error)}
            self._stop.wait(RETRY)

    def _publish(self, stamp: int, image: Array) -> None:
        camera = assumed_camera(image.shape[1], image.shape[0], self._settings)
        if self._is_compressed:
            jpeg = cv2.imencode(".jpg", image)[1].ravel()
            content = messages.message("sensor_msgs/CompressedImage", messages.header(stamp, self._frame), "jpeg", jpeg)
        else:
            content = messages.raw_image(stamp, self._frame, image)
        self._infos.publish(messages.to_cdr(messages.camera_info(stamp, self._frame, camera)))
        self._images.publish(messages.to_cdr(content))
        self._diagnostics.note_output(stamp)

    def destroy_node(self) -> None:
        self._stop.set()
        self._thread.join(RETRY)
        super().destroy_node()
