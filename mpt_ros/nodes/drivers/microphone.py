"""A sound card as stamped PCM, for a robot that has no audio driver."""

from __future__ import annotations

import array
import time
from collections import deque

from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from mpt_ros.errors import InputError
from mpt_ros.io.names import namespace
from mpt_ros.io.sound_card import SoundCard
from mpt_ros.nodes.hosting.diagnostics import Diagnostics
from mpt_ros.nodes.hosting.parameters import declare_settings
from mpt_ros.nodes.transport import qos
from mpt_ros.nodes.transport.fields import time_message
from mpt_ros.nodes.transport.subscriptions import message_class

STALLED = 1.0  # s without audio, after which the device is opened again


class Microphone(Node):
    def __init__(self) -> None:
        super().__init__("microphone", automatically_declare_parameters_from_overrides=True)
        settings = declare_settings(self)
        topic = self.resolve_topic_name(settings.audio.topic)
        self._card = SoundCard(settings, self._capture)
        self._data = message_class("audio_common_msgs/msg/AudioDataStamped")
        self._info = message_class("audio_common_msgs/msg/AudioInfo")
        self._chunks = self.create_publisher(self._data, topic, qos.AUDIO)
        self._infos = self.create_publisher(self._info, f"{namespace(topic)}/audio_info", qos.LATCHED)
        self._captured: deque[tuple[int, bytes]] = deque(maxlen=qos.AUDIO.depth)
        self._ready = self.create_guard_condition(self._publish)
        self._diagnostics = Diagnostics(self)
        self._heard_at = 0.0
        self.create_timer(STALLED, self._tend, clock=Clock(clock_type=ClockType.STEADY_TIME))
        self._tend()

    def _tend(self) -> None:
        problems = {}
        try:
            if self._card.format is None or time.monotonic() - self._heard_at > STALLED:
                self._card.open()
                self._heard_at = time.monotonic()
        except InputError as error:
            problems["device"] = str(error)
        if stated := self._card.format:
            info = self._info(
                channels=stated.channels,
                sample_rate=stated.rate,
                sample_format=stated.sample,
                coding_format=stated.coding,
            )
            self._infos.publish(info)
        self._diagnostics.report(problems)

    def _capture(self, data: bytes, age: int) -> None:
        """On PortAudio's thread. The stamp is the first sample's."""
        self._captured.append((self.get_clock().now().nanoseconds - age, data))
        self._heard_at = time.monotonic()
        self._ready.trigger()

    def _publish(self) -> None:
        while self._captured:
            stamp, data = self._captured.popleft()
            message = self._data()
            message.header.stamp = time_message(stamp)
            message.audio.data = array.array("B", data)
            self._chunks.publish(message)
            self._diagnostics.note_output(stamp)

    def destroy_node(self) -> None:
        self._card.close()
        super().destroy_node()
