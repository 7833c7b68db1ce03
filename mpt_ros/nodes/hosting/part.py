"""A part: one of the topics' or services' owners that surround a stage in its node."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import QoSProfile

from mpt_ros.cues import Value
from mpt_ros.errors import InputError
from mpt_ros.nodes.hosting.managed import ManagedNode
from mpt_ros.nodes.transport.subscriptions import Subscription
from mpt_ros.pipeline.graph import Graph
from mpt_ros.settings import Settings


@dataclass(frozen=True)
class Context:
    """What a host shares with its parts."""

    node: ManagedNode
    graph: Graph
    push: Callable[[Value], None]  # gives a value to the graph, and shows the parts it and all that is made of it

    @property
    def settings(self) -> Settings:
        """As they are now."""
        return self.node.settings

    def now(self) -> int:
        """Return the node's time, which stands still while a replayed bag is paused."""
        return int(self.node.get_clock().now().nanoseconds)


class Entities:
    """Makes publishers, subscriptions and services, and destroys them all together."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._teardown = ExitStack()

    def publisher(self, kind: type, topic: str, profile: QoSProfile | int) -> Publisher:
        publisher = self._node.create_publisher(kind, topic, profile)
        self.on_close(lambda: self._node.destroy_publisher(publisher))
        return publisher

    def subscription(
        self, kind: type, topic: str, callback: Callable[[Any], None], profile: QoSProfile, wakes: bool = True
    ) -> Subscription:
        subscription = Subscription(self._node, kind, topic, callback, profile, wakes)
        self.on_close(subscription.destroy)
        return subscription

    def service(self, kind: type, name: str, answer: Callable[[Any, Any], Any]) -> None:
        service = self._node.create_service(kind, name, answer)
        self.on_close(lambda: self._node.destroy_service(service))

    def command(self, kind: type, name: str, handle: Callable[[Any], str]) -> None:
        """Offer a service that answers with `success` and `message`. `handle` returns that, or raises to refuse."""

        def answer(request: Any, response: Any) -> Any:
            try:
                response.message = handle(request)
                response.success = True
            except (InputError, OSError) as error:
                response.message = str(error)
            return response

        self.service(kind, name, answer)

    def on_close(self, undo: Callable[[], object]) -> None:
        self._teardown.callback(undo)

    def close(self) -> None:
        """Undo everything, the latest first. More may be made afterwards."""
        self._teardown.close()


class Part:
    """It is made and set up when its node is activated, and its `entities` are closed when that is deactivated."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.entities = Entities(context.node)

    def set_up(self) -> None:
        raise NotImplementedError

    def retune(self) -> None:
        """Follow the context's settings, of which some have changed."""

    def take(self, value: Value) -> None:
        """See a value that has entered the node's graph, or that the graph has made."""

    def finish_round(self) -> None:
        """Do what can wait until the node has taken the messages that were ready."""

    def needs(self, port: type[Value]) -> bool:
        """Return whether anyone listens for what it makes of that port, so that an on-demand stage must run."""
        return False

    def refresh(self) -> None:
        """Do what doesn't wait for data. It is called twice a second, even while a bag is paused."""

    def problems(self) -> Mapping[str, str]:
        """Return what is wrong now, by subject, for /diagnostics."""
        return {}

    def notes(self) -> Mapping[str, str]:
        """Return what else /diagnostics should show."""
        return {}
