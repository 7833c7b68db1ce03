"""Which of the live topics the nodes would read."""

from __future__ import annotations

import time
from threading import Event

import rclpy

from mpt_ros.nodes.transport.inputs import Inputs
from mpt_ros.settings import Settings

DISCOVERY = 3.0  # s for which the drivers are looked for


def input_topics(settings: Settings, stop: Event) -> list[str]:
    """For a driver that doesn't run yet, return every topic on which it would be found."""
    node = rclpy.create_node("mpt_record")
    inputs = Inputs(node, settings, hears=True, sees=True, maps=True, deliver=lambda _: None)
    end = time.monotonic() + DISCOVERY
    while time.monotonic() < end and not stop.wait(0.25):
        inputs.discover()
    topics = ["/tf", "/tf_static", *(topic for driver in inputs.drivers.values() for topic in driver.topics)]
    resolved = [node.resolve_topic_name(topic) for topic in topics]
    node.destroy_node()
    return list(dict.fromkeys(resolved))
