"""Each node's entry on /diagnostics."""

from __future__ import annotations

import time
from collections.abc import Iterable, Mapping

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from mpt_ros.cues import MILLISECOND
from mpt_ros.io.problems import Fact, facts

SLOW = 400  # ms from capture to output
RECENT = 10.0  # s: a problem that is back within this time is not logged again


class Diagnostics:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._last_seen: dict[Fact, float] = {}  # of the recent problems
        self._start_period()

    def _start_period(self) -> None:
        self._since = time.monotonic()
        self._outputs = 0
        self._worst_latency = 0.0  # ms

    def note_output(self, stamp: int) -> None:
        latency = (self._node.get_clock().now().nanoseconds - stamp) / MILLISECOND
        self._outputs += 1
        self._worst_latency = max(self._worst_latency, latency)

    def report(self, problems: Mapping[str, str], notes: Mapping[str, str], otherwise: str = "OK") -> None:
        """Publish the figures since the last report, and log each problem when it begins."""
        problems = dict(problems)
        if self._worst_latency > SLOW:
            problems["latency"] = (
                f"Output is over {SLOW} ms behind capture. Under overload images are dropped: lower camera.max_size "
                "or visual.search_rate. For a bag, set use_sim_time."
            )
        self._log_new(problems.values())

        figures = {
            "outputs a second": f"{self._outputs / (time.monotonic() - self._since):.1f}",
            "worst latency (ms)": f"{self._worst_latency:.0f}",
        }
        status = DiagnosticStatus(
            level=DiagnosticStatus.WARN if problems else DiagnosticStatus.OK,
            name=f"mpt_ros: {self._node.get_fully_qualified_name()}",
            message=" ".join([*problems.values(), *notes.values()]) or otherwise,
            hardware_id="mpt_ros",
            values=[KeyValue(key=key, value=value) for key, value in {**figures, **notes, **problems}.items()],
        )
        message = DiagnosticArray(status=[status])
        message.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(message)
        self._start_period()

    def _log_new(self, problems: Iterable[str]) -> None:
        now = time.monotonic()
        self._last_seen = {fact: seen for fact, seen in self._last_seen.items() if now - seen < RECENT}
        for text in problems:
            if facts(text) - self._last_seen.keys():
                self._node.get_logger().warning(text)
            self._last_seen |= dict.fromkeys(facts(text), now)
