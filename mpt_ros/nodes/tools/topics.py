"""Which of the live topics the nodes would read."""

from __future__ import annotations

from threading import Event

import rclpy

from mpt_ros.nodes.transport.discovery import await_discovery
from mpt_ros.nodes.transport.inputs import Inputs
from mpt_ros.settings import Settings


def input_topics(settings: Settings, stop: Event) -> list[str]:
    """For a driver that doesn't run yet, return every topic on which it would be found."""
    node = rclpy.create_node("mpt_record")
    inputs = Inputs(node, settings, hears=True, sees=True, maps=True, deliver=lambda _: None)

    def look() -> bool:
        inputs.discover()
        return inputs.has_every_sensor

    await_discovery(look, stop)
    topics = ["/tf", "/tf_static", *(topic for driver in inputs.drivers.values() for topic in driver.topics)]
    resolved = [node.resolve_topic_name(topic) for topic in topics]
    node.destroy_node()
    return list(dict.fromkeys(resolved))
