"""A real rclpy node for tests to listen and call with."""

import time
from collections import deque
from contextlib import contextmanager

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from rosgraph_msgs.msg import Clock

from mpt_ros.cues import SECOND, People
from mpt_ros.io.messages import to_cdr
from mpt_ros.io.stamps import stamp_of
from mpt_ros.nodes.transport import qos
from mpt_ros.nodes.transport.codecs import CODECS
from mpt_ros.nodes.transport.fields import time_message
from mpt_ros.nodes.transport.subscriptions import message_class

from helpers.commands import PATIENCE
from helpers.scenes import AUDIO, IMAGE, INFO, seconds


class Probe:
    def __init__(self, context):
        self.node = rclpy.create_node("probe", context=context)
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(self.node)
        self._clients = {}

    def collect(self, kind, topic, profile=200):
        heard = []
        self.node.create_subscription(kind, topic, heard.append, profile)
        return heard

    def collect_people(self):
        steps, codec = [], CODECS[People]
        self.node.create_subscription(codec.kind, codec.topic, lambda message: steps.append(codec.decode(message)), 200)
        return steps

    def feeder(self, recording, listeners=2, lead=0.06, start=0.0):
        return Feeder(self, recording, listeners, lead, start)

    def until(self, condition, limit=PATIENCE, step=0.02):
        deadline = time.monotonic() + limit
        while not condition():
            assert time.monotonic() < deadline, "it didn't happen"
            self._executor.spin_once(timeout_sec=step)

    def spin(self, seconds, step=0.02):
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > end, seconds + PATIENCE, step)

    def await_nodes(self, *names):
        """Until each has published a diagnostic, and so is running."""
        from diagnostic_msgs.msg import DiagnosticArray

        reports = self.collect(DiagnosticArray, "/diagnostics")
        wanted = {f"mpt_ros: /{name}" for name in names}
        self.until(lambda: wanted <= {status.name for report in reports for status in report.status})
        return reports

    def call(self, kind, name, /, **fields):
        if name not in self._clients:
            self._clients[name] = self.node.create_client(kind, name)
            self.until(self._clients[name].service_is_ready)
            self.spin(0.3)  # DDS drops an answer if the server hasn't discovered the client by then
        client = self._clients[name]
        self.until(client.service_is_ready)
        future = client.call_async(kind.Request(**fields))
        self.until(future.done)
        return future.result()


class Feeder:
    """Publishes a recording, with /clock, no faster than the tracker answers. So no load can lose or shorten it.

    `listeners` is how many subscriptions the audio and the images have in all. `lead` is how many seconds the data may
    be ahead of the newest step, from `start` seconds on.
    """

    def __init__(self, probe, recording, listeners, lead, start):
        self.steps = probe.collect_people()
        self._probe = probe
        self._lead = round(lead * SECOND)
        self._entries = deque(entry for entry in recording.entries if entry.topic != "/joint_states")
        self._start = recording.entries[0].arrival + round(start * SECOND)
        node = probe.node
        kinds = {entry.topic: message_class(entry.message.__msgtype__) for entry in self._entries}
        self._outlets = {
            topic: node.create_publisher(kind, topic, qos.TF_STATIC if topic == "/tf_static" else qos.TF)
            for topic, kind in kinds.items()
        }
        self._clock = node.create_publisher(Clock, "/clock", 10)
        sensors = [outlet for topic, outlet in self._outlets.items() if topic in (AUDIO, IMAGE)]
        probe.until(lambda: all(outlet.get_subscription_count() for outlet in self._outlets.values()))
        probe.until(lambda: sum(outlet.get_subscription_count() for outlet in sensors) >= listeners)
        if INFO in self._outlets and AUDIO in self._outlets:  # a node that missed the format would refuse the audio
            formats, audio = self._outlets[INFO], self._outlets[AUDIO]
            probe.until(lambda: formats.get_subscription_count() >= audio.get_subscription_count())
        probe.until(lambda: node.count_publishers("/mpt/people"))
        self._prime()

    def _prime(self):
        """Send the formats and the geometry first, as they are there before the data on a running robot."""
        topics = [topic for topic in self._outlets if topic in ("/tf_static", INFO) or topic.endswith("camera_info")]
        for topic in topics:
            self._outlets[topic].publish(to_cdr(next(entry for entry in self._entries if entry.topic == topic).message))
        assert all(self._outlets[topic].wait_for_all_acked() for topic in topics)
        self._probe.spin(0.6)

    def feed(self, until=lambda: False, end=float("inf")):
        """Go on until a condition holds, or up to a time, or else to the end. Return whether the condition holds."""
        while self._entries and seconds(self._entries[0].arrival) < end and not until():
            topic, arrival, message = self._entries.popleft()
            if topic in (AUDIO, IMAGE):
                self._await_step(stamp_of(message, arrival) - self._lead)
            self._clock.publish(Clock(clock=time_message(arrival)))
            self._outlets[topic].publish(to_cdr(message))
        return bool(until())

    def _await_step(self, stamp):
        if stamp > self._start + SECOND // 10:
            self._probe.until(lambda: self.steps and self.steps[-1].stamp >= stamp)

    @property
    def speaker(self):
        return self.steps[-1].speaker if self.steps else None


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
