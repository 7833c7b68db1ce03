"""Subscribing to drivers, whose types and QoS are only known once they run."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

from rclpy.callback_groups import CallbackGroup
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from tf2_msgs.msg import TFMessage

from mpt_ros.errors import InputError
from mpt_ros.io.definitions import typestore
from mpt_ros.io.frames import TF_TYPE
from mpt_ros.nodes.transport import qos


def message_class(name: str) -> type:
    package, _, kind = name.split("/")
    try:
        return getattr(importlib.import_module(f"{package}.msg"), kind)
    except (ImportError, AttributeError):
        raise InputError(f"{name} is not installed here. Install {package}, or source its workspace.") from None


class _Asleep(CallbackGroup):
    """The executor leaves this group's subscription out of its wait."""

    def __init__(self, owner: Subscription) -> None:
        super().__init__()
        self.owner = owner

    def can_execute(self, entity: Any) -> bool:
        return False


class Subscription:
    """A `Spinner` reads it, and empties its queue each time, or a slow image would leave the audio ever further behind.

    A topic that only matters when another has data doesn't wake the node (`wakes` is false). Its owner calls `drain`.
    """

    def __init__(
        self,
        node: Node,
        kind: type,
        topic: str,
        callback: Callable[[Any], None],
        profile: QoSProfile,
        wakes: bool = True,
    ) -> None:
        self.sent = 0  # when the publisher sent the message that `drain` has last handled
        self.wakes = wakes
        self._node = node
        self._kind = kind
        self._is_raw = kind is TFMessage  # of which there are many, so rosbags reads them into plainer objects
        self._callback = callback
        self._depth = profile.depth
        self._subscription = node.create_subscription(kind, topic, callback, profile, callback_group=_Asleep(self))
        self.handle = self._subscription.handle

    def drain(self) -> None:
        """Handle what has come so far. What comes meanwhile waits, or a busy topic would starve all the others."""
        for message, info in self._take_queued():
            self.sent = info["source_timestamp"]
            self._callback(typestore().deserialize_cdr(message, TF_TYPE) if self._is_raw else message)

    def _take_queued(self) -> list[tuple[Any, dict[str, int]]]:
        take = partial(self.handle.take_message, self._kind, self._is_raw)
        with self.handle:
            return list(islice(iter(take, None), self._depth))

    def destroy(self) -> None:
        self._node.destroy_subscription(self._subscription)


def waking_subscriptions(node: Node) -> list[Subscription]:
    groups = (subscription.callback_group for subscription in node.subscriptions)
    return [group.owner for group in groups if isinstance(group, _Asleep) and group.owner.wakes]


@dataclass
class DriverTopic:
    """The first of `candidates` on which one of `types` is published."""

    node: Node
    candidates: Sequence[str]
    types: Sequence[str]
    depth: int
    callback: Callable[[Any], None]
    wakes: bool
    topic: str = ""
    is_reliable: bool = True
    is_published: bool = False
    _offer: tuple[str, str, bool, bool] | None = None
    _subscription: Subscription | None = None

    @property
    def topics(self) -> list[str]:
        """The one that is followed, or until then all that might be."""
        return [self.topic] if self.topic else list(self.candidates)

    @property
    def sent(self) -> int:
        return self._subscription.sent if self._subscription else 0

    def drain(self) -> None:
        if self._subscription is not None:
            self._subscription.drain()

    def destroy(self) -> None:
        if self._subscription is not None:
            self._subscription.destroy()
        self._subscription = None
        self._offer = None

    def refresh(self) -> None:
        """Follow the publishers as they come and go."""
        wrong = ""
        self.is_published = False
        for topic in map(self.node.resolve_topic_name, self.candidates):
            publishers = self.node.get_publishers_info_by_topic(topic)
            if usable := [publisher for publisher in publishers if publisher.topic_type in self.types]:
                reliable = all(p.qos_profile.reliability == ReliabilityPolicy.RELIABLE for p in usable)
                latched = all(p.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL for p in usable)
                self._follow(topic, usable[0].topic_type, reliable, latched)
                self.is_published = True
                return
            if publishers:
                wrong = f"{topic} is a {publishers[0].topic_type}. Name a topic of {' or '.join(self.types)}."
        if wrong:
            raise InputError(wrong)

    def _follow(self, topic: str, kind: str, reliable: bool, latched: bool) -> None:
        if self._offer == (topic, kind, reliable, latched):
            return
        message = message_class(kind)
        self.destroy()
        profile = qos.matching(reliable, self.depth, latched)
        self._subscription = Subscription(self.node, message, topic, self.callback, profile, self.wakes)
        self._offer = topic, kind, reliable, latched
        self.topic = topic
        self.is_reliable = reliable
