"""The graph's edges that leave a node, as topics."""

from __future__ import annotations

from functools import partial
from typing import Any

from mpt_ros.cues import Value
from mpt_ros.nodes.hosting.part import Part
from mpt_ros.nodes.transport import qos
from mpt_ros.nodes.transport.codecs import CODECS, Codec


class PortTopics(Part):
    """A value is only serialised while its topic has a subscriber."""

    def set_up(self) -> None:
        graph = self.context.graph
        self._outlets = {
            port: self.entities.publisher(codec.kind, codec.topic, qos.CUES)
            for port, codec in CODECS.items()
            if port in graph.outputs
        }
        for port, codec in CODECS.items():
            if port in graph.inputs:
                self.entities.subscription(codec.kind, codec.topic, partial(self._receive, codec), qos.CUES)

    def _receive(self, codec: Codec, message: Any) -> None:
        self.context.push(codec.decode(message))

    def take(self, value: Value) -> None:
        outlet = self._outlets.get(type(value))
        if outlet is not None and outlet.get_subscription_count():
            outlet.publish(CODECS[type(value)].encode(value))
