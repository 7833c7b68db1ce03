"""The input layer on live topics."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from rclpy.node import Node
from tf2_msgs.msg import TFMessage

from mpt_ros.cues import Correction, Sensed
from mpt_ros.io.audio_messages import INFO_TYPE
from mpt_ros.io.detections import DETECTIONS_TYPE
from mpt_ros.io.image_messages import CAMERA_INFO_TYPE, COMPRESSED_TYPE, RAW_TYPE
from mpt_ros.io.names import ROBOT_SPEAKING, depth_beside, namespace
from mpt_ros.io.problems import Problems
from mpt_ros.io.sensors import Sensors
from mpt_ros.nodes.transport import qos
from mpt_ros.nodes.transport.audio_topics import AudioTopic
from mpt_ros.nodes.transport.names import check_topics
from mpt_ros.nodes.transport.subscriptions import DriverTopic, Subscription
from mpt_ros.settings import AudioSettings, CameraSettings, Settings

SILENT_AFTER = 3.5  # s without a message before a topic is reported
FLOWING = 0.5  # s since a message, within which a topic still flows
SETTLED_REFRESHES = 2  # from one look for publishers to the next, while all do
OTHER_AUDIO_TOPICS = ("audio_stamped", "audio/audio", "audio")  # of drivers in no namespace, or with no stamps
# The settings of the topics that are missed when silent, by their roles.
TOPIC_SETTINGS = {"audio": "audio.topic", "image": "camera.topic", "detections": "camera.detections_topic"}


class Inputs:
    """`hears` asks for Sounds, `sees` for Pictures, and `maps` for the camera's view with each Sound."""

    def __init__(
        self,
        node: Node,
        settings: Settings,
        *,
        hears: bool,
        sees: bool,
        maps: bool,
        deliver: Callable[[Sensed], None],
    ) -> None:
        check_topics(settings)
        self.drivers: dict[str, DriverTopic] = {}
        self._node = node
        self._deliver = deliver
        self._sensors = Sensors(settings, node.resolve_topic_name(settings.camera.topic))
        self._has_camera_info = False
        self._refusals = Problems()
        self._refreshes = 0

        if hears and settings.audio.topic != "none":
            self._watch_audio(settings.audio)
        if (sees or maps) and settings.camera.topic != "none":
            self._watch("camera_info", [self._beside(settings.camera.topic, "camera_info")], [CAMERA_INFO_TYPE], 1)
            if sees:
                self._watch_images(settings.camera)
        self._heard_at = {role: time.monotonic() for role in TOPIC_SETTINGS if role in self.drivers}
        self._tf = Subscription(node, TFMessage, "/tf", partial(self._receive, "tf"), qos.TF, wakes=False)
        self._static_tf = Subscription(
            node, TFMessage, "/tf_static", partial(self._receive, "tf_static"), qos.TF_STATIC
        )

    def destroy(self) -> None:
        self._tf.destroy()
        self._static_tf.destroy()
        for driver in self.drivers.values():
            driver.destroy()

    def _watch_audio(self, audio: AudioSettings) -> None:
        others = OTHER_AUDIO_TOPICS if audio.topic == AudioSettings().topic else ()
        self.drivers["audio"] = AudioTopic(self._node, [audio.topic, *others], partial(self._receive, "audio"))
        self._watch("audio_info", self._audio_infos(), [INFO_TYPE], 1)
        self._watch("robot_speaking", [ROBOT_SPEAKING], ["std_msgs/msg/Bool"], 5)

    def _audio_infos(self) -> list[str]:
        audio = self.drivers["audio"]
        return [self._beside(topic, "audio_info") for topic in ([audio.topic] if audio.topic else audio.candidates)]

    def _watch_images(self, camera: CameraSettings) -> None:
        topic = self._node.resolve_topic_name(camera.topic)
        self._watch("image", [topic, f"{topic}/compressed"], [RAW_TYPE, COMPRESSED_TYPE], qos.IMAGES.depth)
        if camera.detections_topic not in ("", "none"):
            self._watch("detections", [camera.detections_topic], [DETECTIONS_TYPE], qos.IMAGES.depth)
        if camera.depth_topic != "none":
            self._watch("depth", [camera.depth_topic or depth_beside(topic)], [RAW_TYPE], qos.IMAGES.depth)

    def _beside(self, topic: str, name: str) -> str:
        return f"{namespace(self._node.resolve_topic_name(topic))}/{name}"

    def _watch(self, role: str, candidates: list[str], types: Sequence[str], depth: int) -> None:
        receive = partial(self._receive, role)
        self.drivers[role] = DriverTopic(self._node, candidates, types, depth, receive, wakes=role != "camera_info")

    def _receive(self, role: str, message: Any) -> None:
        self._has_camera_info |= role == "camera_info"
        if role in self._heard_at:
            self._heard_at[role] = time.monotonic()
            self._tf.drain()
        if role == "image" and ("camera" in self._sensors.problems or not self._has_camera_info):
            self.drivers["camera_info"].drain()
        for value in self._sensors.receive(role, message, self._node.get_clock().now().nanoseconds):
            self._deliver(value)

    def correct(self, correction: Correction) -> None:
        self._sensors.correct(correction)

    def discover(self) -> None:
        self._refusals = Problems()
        for role, driver in self.drivers.items():
            if role == "audio_info":
                driver.candidates = self._audio_infos()
            with self._refusals.noting(role):
                driver.refresh()

    @property
    def has_every_sensor(self) -> bool:
        """Whether a driver has been found for each, though it may not have sent anything."""
        return all(self.drivers[role].topic for role in self._heard_at)

    def _is_settled(self) -> bool:
        """Return whether every sensor sends, and can be used."""
        is_flowing = all(time.monotonic() - heard_at < FLOWING for heard_at in self._heard_at.values())
        return is_flowing and self._sensors.delivered.total() > 0 and not self._sensors.problems

    def refresh(self) -> None:
        self._refreshes += 1
        if self._refreshes % SETTLED_REFRESHES == 0 or not self._is_settled():
            self.discover()
        self._tf.drain()
        for driver in self.drivers.values():
            driver.drain()
        if "robot_speaking" in self.drivers and not self.drivers["robot_speaking"].is_published:
            self._sensors.audio.muting.lapse(self._node.get_clock().now().nanoseconds, "after its publisher had gone")

    def problems(self) -> dict[str, str]:
        silent = {}
        for role, heard_at in self._heard_at.items():
            if time.monotonic() - heard_at > SILENT_AFTER:
                driver = self.drivers[role]
                topic = driver.topic or self._node.resolve_topic_name(driver.candidates[0])
                setting = TOPIC_SETTINGS[role]
                silent[role] = (
                    f"Nothing arrives on {topic}. Start its driver, or set {setting} to its topic or to none."
                )
        return self._sensors.problems | silent | self._refusals
