"""The audio's topic, or the mono topics of its channels."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from rclpy.node import Node

from mpt_ros.io.audio_messages import AUDIO_TYPES
from mpt_ros.io.mono_topics import Joiner, channels_below
from mpt_ros.nodes.transport import qos
from mpt_ros.nodes.transport.subscriptions import DriverTopic


class AudioTopic(DriverTopic):
    """Where a candidate has topics for its channels below it, those are joined, and it is taken for their mix."""

    def __init__(self, node: Node, candidates: Sequence[str], callback: Callable[[Any], None]) -> None:
        super().__init__(node, candidates, AUDIO_TYPES, qos.AUDIO.depth, callback, wakes=True)
        self._channels: dict[int, DriverTopic] = {}
        self._joiner = Joiner(())

    @property
    def topics(self) -> list[str]:
        return [topic for channel in self._channels.values() for topic in channel.topics] or super().topics

    def refresh(self) -> None:
        parent, channels = self._find_channels()
        if set(channels.values()) != set(self._channels):
            self.destroy()
            self._join(channels)
        for channel in self._channels.values():
            channel.refresh()
        if channels:
            self.topic = parent
        else:
            super().refresh()

    def _find_channels(self) -> tuple[str, dict[str, int]]:
        node = self.node
        for parent in map(node.resolve_topic_name, self.candidates):
            if node.count_publishers(f"{parent}/channel1") or node.count_publishers(f"{parent}/channel_1"):
                names = [name for name, _ in node.get_topic_names_and_types() if name.startswith(parent)]
                return parent, channels_below(parent, filter(node.count_publishers, names))
            if node.count_publishers(parent):
                break
        return "", {}

    def _join(self, channels: dict[str, int]) -> None:
        self._joiner = Joiner(channels.values())
        for topic, channel in channels.items():
            receive = partial(self._receive, channel)
            self._channels[channel] = DriverTopic(self.node, [topic], self.types, self.depth, receive, wakes=True)

    def _receive(self, channel: int, message: Any) -> None:
        if joined := self._joiner.take(channel, message, self._channels[channel].sent):
            self.callback(joined)

    def destroy(self) -> None:
        super().destroy()
        for channel in self._channels.values():
            channel.destroy()
        self._channels = {}
