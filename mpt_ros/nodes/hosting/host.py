"""The node that hosts any of the stages, with their parts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.subscription import Subscription

from mpt_ros.cues import SECOND, Stamped, Value
from mpt_ros.nodes.hosting.diagnostics import Diagnostics
from mpt_ros.nodes.hosting.parameters import declare_settings
from mpt_ros.nodes.hosting.part import Context, Part
from mpt_ros.pipeline.graph import Graph
from mpt_ros.pipeline.stages import StageSpec

REPORT_PERIOD = 1.0  # s
REFRESH_PERIOD = 0.5  # s
EARLY_REFRESH_PERIOD = 0.05  # s, so that a restarted node soon finds its topics
EARLY_REFRESHES = 30


class Host(Node):
    def __init__(self, name: str, specs: Sequence[StageSpec], parts: Sequence[type[Part]]) -> None:
        super().__init__(name, automatically_declare_parameters_from_overrides=True)
        settings = declare_settings(self)
        self._graph = Graph(settings, specs, self._is_wanted)
        self._diagnostics = Diagnostics(self)
        context = Context(self, settings, self._graph, self._push)
        self._parts = [kind(context) for kind in parts]
        self.set_up()
        self.get_logger().info(f"Running {', '.join(spec.name for spec in specs)}.")

    def set_up(self) -> None:
        for part in self._parts:
            part.set_up()
        wall = Clock(clock_type=ClockType.STEADY_TIME)  # a paused bag must not stop discovery or diagnostics
        self._refreshes = 0
        self._refresher = self.create_timer(EARLY_REFRESH_PERIOD, self._refresh, clock=wall)
        self._reporter = self.create_timer(REPORT_PERIOD, self._report, clock=wall)

    def tear_down(self) -> None:
        self.destroy_timer(self._reporter)
        self.destroy_timer(self._refresher)
        for part in reversed(self._parts):
            part.tear_down()

    def destroy_node(self) -> None:
        self.tear_down()
        super().destroy_node()

    # rclpy would give each publisher and subscription two handlers of QoS events, and wait on them all in each round.
    def create_publisher(self, *arguments: Any, **options: Any) -> Publisher:
        callbacks = PublisherEventCallbacks(use_default_callbacks=False)
        return super().create_publisher(*arguments, event_callbacks=callbacks, **options)

    def create_subscription(self, *arguments: Any, **options: Any) -> Subscription:
        callbacks = SubscriptionEventCallbacks(use_default_callbacks=False)
        return super().create_subscription(*arguments, event_callbacks=callbacks, **options)

    def _is_wanted(self, port: type[Value]) -> bool:
        return any(part.needs(port) for part in self._parts)

    def _push(self, value: Value) -> None:
        self._show(value)
        for made in self._graph.push(value):
            self._show(made)
            if isinstance(made, Stamped):
                self._diagnostics.note_output(made.stamp)

    def _show(self, value: Value) -> None:
        for part in self._parts:
            part.take(value)

    def _refresh(self) -> None:
        self._refreshes += 1
        if self._refreshes == EARLY_REFRESHES:
            self._refresher.timer_period_ns = round(REFRESH_PERIOD * SECOND)
        for part in self._parts:
            part.refresh()

    def _report(self) -> None:
        problems: dict[str, str] = {}
        for part in self._parts:
            problems.update(part.problems())
        self._diagnostics.report(problems)
