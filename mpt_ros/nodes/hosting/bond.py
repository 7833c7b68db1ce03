"""The heartbeat that Nav2's lifecycle manager expects of each node that it has activated."""

from __future__ import annotations

import uuid

from bond.msg import Status
from rclpy.clock import Clock, ClockType
from rclpy.node import Node

PERIOD = 0.1  # s, as Nav2's own nodes have it
TIMEOUT = 4.0  # s


class Bond:
    """`bondpy` would also watch the manager, at the cost of reading every other node's heartbeat."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._status = Status(
            id=node.get_name(),
            instance_id=str(uuid.uuid4()),
            active=True,
            heartbeat_timeout=TIMEOUT,
            heartbeat_period=PERIOD,
        )
        self._publisher = node.create_publisher(Status, "bond", 10)
        self._timer = node.create_timer(PERIOD, self._beat, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def _beat(self) -> None:
        self._status.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(self._status)

    def destroy(self) -> None:
        self._status.active = False
        self._beat()
        self._node.destroy_timer(self._timer)
        self._node.destroy_publisher(self._publisher)
