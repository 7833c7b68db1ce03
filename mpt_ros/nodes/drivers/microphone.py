"""A sound card as stamped PCM, for a robot that has no audio driver."""

from __future__ import annotations

import array
import time
from collections import deque
from collections.abc import Mapping
from contextlib import ExitStack, closing

from mpt_ros.errors import InputError
from mpt_ros.io.names import namespace
from mpt_ros.io.sound_card import SoundCard
from mpt_ros.nodes.hosting.managed import ManagedNode
from mpt_ros.nodes.hosting.part import Entities
from mpt_ros.nodes.transport import qos
from mpt_ros.nodes.transport.fields import time_message
from mpt_ros.nodes.transport.subscriptions import message_class

STALLED = 1.0  # s without audio, after which the device is opened again


class Microphone(ManagedNode):
    def __init__(self) -> None:
        super().__init__("microphone")
        self._captured: deque[tuple[int, bytes]] = deque(maxlen=qos.AUDIO.depth)
        self._ready = self.create_guard_condition(self._publish)
        self._problems: dict[str, str] = {}
        self._heard_at = 0.0

    def configure(self) -> None:
        self._card = SoundCard(self.settings, self._capture)
        self._data = message_class("audio_common_msgs/msg/AudioDataStamped")
        self._info = message_class("audio_common_msgs/msg/AudioInfo")

    def activate(self, undo: ExitStack) -> None:
        topic = self.resolve_topic_name(self.settings.audio.topic)
        entities = undo.enter_context(closing(Entities(self)))
        self._chunks = entities.publisher(self._data, topic, qos.AUDIO)
        self._infos = entities.publisher(self._info, f"{namespace(topic)}/audio_info", qos.LATCHED)
        undo.callback(self._captured.clear)
        undo.callback(self._card.close)
        undo.callback(self.destroy_timer, self.create_timer(STALLED, self._tend, clock=self.wall_clock))
        self._tend()

    def problems(self) -> Mapping[str, str]:
        return self._problems

    def _tend(self) -> None:
        self._problems = {}
        try:
            if self._card.format is None or time.monotonic() - self._heard_at > STALLED:
                self._card.open()
                self._heard_at = time.monotonic()
        except InputError as error:
            self._problems["device"] = str(error)
        if stated := self._card.format:
            info = self._info(
                channels=stated.channels,
                sample_rate=stated.rate,
                sample_format=stated.sample,
                coding_format=stated.coding,
            )
            self._infos.publish(info)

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
            self.diagnostics.note_output(stamp)
