"""The graph's edges that leave a node, as topics."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from mpt_ros.cues import Value
from mpt_ros.nodes.hosting.part import Part
from mpt_ros.nodes.transport import qos
from mpt_ros.nodes.transport.codecs import CODECS
from mpt_ros.nodes.transport.subscriptions import Subscription


class PortTopics(Part):
    """A value is only serialised while its topic has a subscriber, and subscribed to while a stage needs it."""

    def set_up(self) -> None:
        graph = self.context.graph
        self._outlets = {
            port: self.entities.publisher(codec.kind, codec.topic, codec.profile)
            for port, codec in CODECS.items()
            if port in graph.outputs
        }
        self._inlets: dict[type[Value], Subscription] = {}
        self.entities.on_close(lambda: self._listen_to(set()))
        self.refresh()

    def refresh(self) -> None:
        graph = self.context.graph
        self._listen_to({port for port in graph.inputs & CODECS.keys() if graph.needs(port)})

    def _listen_to(self, ports: set[type[Value]]) -> None:
        for port in self._inlets.keys() - ports:
            self._inlets.pop(port).destroy()
        for port, codec in CODECS.items():
            if port in ports and port not in self._inlets:
                receive = partial(self._receive, codec.decode)
                self._inlets[port] = Subscription(self.context.node, codec.kind, codec.topic, receive, codec.profile)

    def needs(self, port: type[Value]) -> bool:
        return port in self._outlets and self._outlets[port].get_subscription_count() > 0

    def _receive(self, decode: Callable[[Any], Value], message: Any) -> None:
        self.context.push(decode(message))

    def take(self, value: Value) -> None:
        port = type(value)
        if port in self._outlets and (CODECS[port].profile is qos.LATCHED or self.needs(port)):
            self._outlets[port].publish(CODECS[port].encode(value))
