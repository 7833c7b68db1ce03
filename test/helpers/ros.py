"""A real rclpy node for tests to listen and call with."""

import time
from contextlib import contextmanager

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from mpt_ros.cues import People
from mpt_ros.nodes.transport.codecs import CODECS

from helpers.commands import running


class Probe:
    def __init__(self, context):
        self.node = rclpy.create_node("probe", context=context)
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(self.node)

    def collect(self, kind, topic, qos=200):
        heard = []
        self.node.create_subscription(kind, topic, heard.append, qos)
        return heard

    def collect_people(self):
        steps, codec = [], CODECS[People]
        self.node.create_subscription(codec.kind, codec.topic, lambda message: steps.append(codec.decode(message)), 200)
        return steps

    def play(self, bag, *arguments, **options):
        with running("play", bag, "--wait", 60, *arguments, **options) as player:
            self.until(lambda: player.poll() is not None, 120)

    def until(self, condition, limit=60.0, step=0.02):
        deadline = time.monotonic() + limit
        while not condition():
            assert time.monotonic() < deadline, "it didn't happen"
            self._executor.spin_once(timeout_sec=step)

    def spin(self, seconds, step=0.02):
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > end, seconds + 5, step)

    def await_nodes(self, *names):
        """Until each has published a diagnostic, and so is running."""
        from diagnostic_msgs.msg import DiagnosticArray

        reports = self.collect(DiagnosticArray, "/diagnostics")
        wanted = {f"mpt_ros: /{name}" for name in names}
        self.until(lambda: wanted <= {status.name for report in reports for status in report.status})
        return reports

    def call(self, kind, name, /, **fields):
        client = self.node.create_client(kind, name)
        self.until(client.service_is_ready)
        future = client.call_async(kind.Request(**fields))
        self.until(future.done, 20)
        return future.result()


@contextmanager
def probe():
    context = rclpy.Context()
    rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
    made = Probe(context)
    try:
        yield made
    finally:
        made.node.destroy_node()
        context.shutdown()
