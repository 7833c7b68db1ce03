"""Each node's entry on /diagnostics."""

from __future__ import annotations

import re
import time
from collections.abc import Mapping

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from mpt_ros.cues import MILLISECOND

SLOW = 400  # ms from capture to output
FIGURE = re.compile(r"[-+]?\d[\d.]*")  # which may change while a problem stays the same


class Diagnostics:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._logged: set[str] = set()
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
        wordings = {FIGURE.sub("", text): text for text in problems.values()}
        for wording in wordings.keys() - self._logged:
            self._node.get_logger().warning(wordings[wording])
        self._logged = set(wordings)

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
