"""`make soak`: the live graph under random faults. It fails if a node dies, a pose isn't finite or memory grows."""

import itertools
import os
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

os.environ.update(ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST", ROS_DOMAIN_ID="19")

import numpy as np
import psutil
from sensor_msgs.msg import Image

from mpt_ros import msg
from mpt_ros.cues import SECOND
from mpt_ros.io.messages import to_cdr
from mpt_ros.nodes.transport import qos
from mpt_ros.nodes.transport.subscriptions import message_class
from mpt_ros.simulation.cast import enrol_cast
from mpt_ros.simulation.sample_scene import SAMPLE
from mpt_ros.simulation.scene import sweep
from mpt_ros.simulation.simulator import EPOCH

from helpers.commands import running
from helpers.drivers import restamped
from helpers.ros import probe
from helpers.scenes import AUDIO, IMAGE, record

WARM_UP = 5  # minutes
GROWTH = 0.01  # of the memory after that


def spoilt(entry, rng):
    if entry.topic == IMAGE:
        return [entry._replace(message=replace(entry.message, data=entry.message.data[7:500]))]
    if entry.topic == AUDIO:
        frames = entry.message.audio.data.view("<i2").reshape(640, -1).copy()
        frames[:, 2] = 0
        return [
            entry._replace(
                message=replace(entry.message, audio=replace(entry.message.audio, data=frames.view("u1").ravel()))
            )
        ]
    return []


FAULTS = [
    lambda entry, rng: [],
    lambda entry, rng: [entry] * int(rng.integers(3)),
    lambda entry, rng: [restamped(entry, -int(rng.uniform(0, 0.3) * SECOND))],
    lambda entry, rng: [restamped(entry, -100 * SECOND)],
    spoilt,
]


def with_faults(entries, rng):
    """Every five seconds begin with up to two in which one topic, or all of them, has a fault."""
    for lap in itertools.count():
        for _, span in itertools.groupby(entries, lambda entry: entry.arrival // (5 * SECOND)):
            fault, topic, until = rng.choice(FAULTS), rng.choice([AUDIO, IMAGE, "/tf", "/"]), rng.uniform(0, 2) * SECOND
            for entry in span:
                faulty = (
                    entry.topic.startswith(topic)
                    and entry.topic != "/tf_static"
                    and entry.arrival % (5 * SECOND) < until
                )
                for sent in fault(entry, rng) if faulty else [entry]:
                    yield lap * round(SAMPLE.seconds * SECOND), sent


def megabytes(node):
    """Mapped files are left out, as the kernel may drop them and so hide a leak."""
    assert node.is_running() and node.status() != psutil.STATUS_ZOMBIE, "a node died"
    use = node.memory_info()
    return (use.rss - use.shared) / 1e6


def play(ros, entries):
    """Publish for ever, in real time, and yield after each minute."""
    kinds = {entry.topic: message_class(entry.message.__msgtype__) for entry in entries}
    outlets = {
        topic: ros.node.create_publisher(kind, topic, qos.TF_STATIC if topic == "/tf_static" else qos.TF)
        for topic, kind in kinds.items()
    }
    start = due = time.time_ns()
    for offset, entry in with_faults(entries, np.random.default_rng(0)):
        shift = start - EPOCH + offset
        if (wait := entry.arrival + shift - time.time_ns()) > 0:
            ros.spin(wait / SECOND, 0.002)
        outlets[entry.topic].publish(to_cdr(restamped(entry, shift).message))
        if time.time_ns() > due + 60 * SECOND:
            due += 60 * SECOND
            yield


def main(minutes="20", *arguments):
    entries = record(SAMPLE, sweep(30, period=12)).entries
    totals = []
    with tempfile.TemporaryDirectory() as voices, probe() as ros:
        enrol_cast(SAMPLE, Path(voices))
        with running("run", f"voices:={voices}", "gaze:=true", *arguments) as supervisor:
            steps = ros.collect_people()
            utterances = ros.collect(msg.Utterance, "/mpt/utterances")
            ros.node.create_subscription(Image, "/mpt/overlay/image", lambda _: None, 1, raw=True)
            ros.until(lambda: ros.node.count_publishers("/mpt/people"))
            nodes = psutil.Process(supervisor.pid).children()
            for minute, _ in zip(range(1, int(minutes) + 1), play(ros, entries), strict=False):
                assert len(steps) > 600 and utterances
                assert all(np.isfinite(each.covariance + each.position).all() for s in steps for each in s.people)
                memory = [megabytes(node) for node in nodes]
                totals.append(sum(memory))
                print(f"minute {minute}: {len(steps)} steps, {totals[-1]:.1f} MB", np.round(memory, 1), flush=True)
                steps.clear()
                utterances.clear()
    growth = totals[-1] / totals[WARM_UP - 1] - 1
    print(f"No crash. Memory grew by {growth:.1%} after the first {WARM_UP} minutes.")
    return int(growth > GROWTH)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
