"""Examining the live topics."""

from __future__ import annotations

import time
from collections.abc import Iterator
from threading import Event

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.node import Node

from mpt_ros.io.audio_messages import AUDIO_TYPES
from mpt_ros.io.image_messages import COMPRESSED_TYPE, RAW_TYPE
from mpt_ros.io.topics import OWN
from mpt_ros.nodes.transport import qos
from mpt_ros.nodes.transport.inputs import Inputs
from mpt_ros.nodes.transport.spinner import Spinner
from mpt_ros.nodes.transport.subscriptions import Subscription
from mpt_ros.settings import Settings
from mpt_ros.tools.doctor import Examination, Finding

REFRESH_PERIOD = 0.25  # s between looks for the drivers
TYPES = {"audio": AUDIO_TYPES, "image": (RAW_TYPE, COMPRESSED_TYPE)}


def examine_live(settings: Settings, seconds: float, stop: Event) -> list[Finding]:
    node = rclpy.create_node("mpt_doctor")
    examination = Examination(settings)
    reports: dict[str, DiagnosticStatus] = {}

    def hear(array: DiagnosticArray) -> None:
        reports.update({status.name: status for status in array.status if status.hardware_id == "mpt_ros"})

    inputs = Inputs(node, settings, hears=True, sees=True, maps=True, deliver=examination.note)
    Subscription(node, DiagnosticArray, "/diagnostics", hear, qos.EVENTS)
    node.create_timer(REFRESH_PERIOD, inputs.refresh, clock=rclpy.clock.Clock())
    spinner = Spinner(node)
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0 and not stop.is_set():
        spinner.spin_once()
        if left < 1:  # by now discovery is over, and a silent topic has been noticed
            examination.check(inputs.problems())
    findings = [*examination.findings(), *_topics(node, inputs)]
    told = " ".join(finding.text for finding in findings)
    for name, status in sorted(reports.items()):
        if status.level == DiagnosticStatus.OK or status.message not in told:
            findings.append(Finding(status.level != DiagnosticStatus.OK, f"{name}: {status.message}"))
    node.destroy_node()
    return findings


def _topics(node: Node, inputs: Inputs) -> Iterator[Finding]:
    for role, kinds in TYPES.items():
        driver = inputs.drivers.get(role)
        if driver is None:
            continue
        if not driver.topic:
            others = [
                t for t, types in node.get_topic_names_and_types() if set(types) & set(kinds) and not OWN.search(t)
            ]
            if others:
                yield Finding(True, f"There are other {role} topics: {', '.join(sorted(others))}. Name the right one.")
        elif role == "image" and not driver.is_reliable and not driver.topic.endswith("compressed"):
            yield Finding(
                True,
                f"{driver.topic} is raw and best effort, so DDS may lose most frames. "
                "Publish it reliably, or name its /compressed topic.",
            )
