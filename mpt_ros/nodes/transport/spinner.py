"""A node's main loop.

rclpy's executor builds a wait on every service and timer for each message, which costs more than many a stage does. So
the data's subscriptions are waited on here, and the executor only has its turn now and then.
"""

from __future__ import annotations

import time

from rclpy.executors import SingleThreadedExecutor, TimeoutException
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node

from mpt_ros.cues import SECOND
from mpt_ros.nodes.transport.subscriptions import Subscription, waking_subscriptions

CHORES_PERIOD = 0.1  # s for which a service or a timer may have to wait
MOST_PASSES = 20  # of the executor in one turn, so that a flood of requests can't starve the data


class Spinner:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._executor = SingleThreadedExecutor(context=node.context)
        self._executor.add_node(node)
        self._chores_due = 0.0

    def spin_once(self) -> None:
        """Do what is ready, after waiting for up to CHORES_PERIOD."""
        subscriptions = waking_subscriptions(self._node)
        if not subscriptions:
            self._executor.spin_once(timeout_sec=CHORES_PERIOD)
            return
        ready = self._wait(subscriptions, max(self._chores_due - time.monotonic(), 0.0))
        follows_a_topic = self._node.get_clock().ros_time_is_active  # so /clock must be read before the data
        if follows_a_topic or time.monotonic() >= self._chores_due:
            self._do_chores()
            ready = [each for each in waking_subscriptions(self._node) if each in ready]
        for subscription in ready:
            subscription.drain()

    def _wait(self, subscriptions: list[Subscription], seconds: float) -> list[Subscription]:
        wait_set = rclpy_implementation.WaitSet(len(subscriptions), 0, 0, 0, 0, 0, self._node.context.handle)
        with wait_set:
            wait_set.clear_entities()
            places = [wait_set.add_subscription(each.handle) for each in subscriptions]
            wait_set.wait(round(seconds * SECOND))
            ready = [wait_set.is_ready("subscription", place) for place in places]
        wait_set.destroy_when_not_in_use()
        return [each for each, is_ready in zip(subscriptions, ready, strict=True) if is_ready]

    def _do_chores(self) -> None:
        self._chores_due = time.monotonic() + CHORES_PERIOD
        for _ in range(MOST_PASSES):
            if not self._make_a_pass():
                return

    def _make_a_pass(self) -> bool:
        """The executor serves each ready service or timer once, and then times out. Return whether there was any."""
        has_worked = False
        while True:
            try:
                handler, _, _ = self._executor.wait_for_ready_callbacks(timeout_sec=0)
            except TimeoutException:
                return has_worked
            handler()
            handler.result()  # raises whatever it did
            has_worked = True
