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

from mpt_ros.cues import SECOND
from mpt_ros.io.messages import to_cdr
from mpt_ros.nodes.transport import qos
from mpt_ros.nodes.transport.subscriptions import message_class
from mpt_ros.pipeline.stages import STAGES
from mpt_ros.simulation.demo_scene import DEMO, enrol_cast
from mpt_ros.simulation.scene import sweep
from mpt_ros.simulation.simulator import EPOCH

from helpers.commands import running
from helpers.drivers import restamped
from helpers.ros import probe
from helpers.scenes import AUDIO, IMAGE, record

GROWTH = 0.05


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
                    yield lap * round(DEMO.seconds * SECOND), sent


def main(minutes=20.0):
    entries = record(DEMO, sweep(30, period=12)).entries
    with tempfile.TemporaryDirectory() as voices, probe() as ros:
        enrol_cast(DEMO, Path(voices))
        with running("run", f"voices:={voices}") as supervisor:
            steps = ros.collect_people()
            kinds = {entry.topic: message_class(entry.message.__msgtype__) for entry in entries}
            outlets = {
                t: ros.node.create_publisher(k, t, qos.TF_STATIC if t == "/tf_static" else qos.TF)
                for t, k in kinds.items()
            }
            ros.await_nodes(*STAGES)
            nodes, start, memory, count = psutil.Process(supervisor.pid).children(), time.time_ns(), [], 0
            for offset, entry in with_faults(entries, np.random.default_rng(0)):
                shift = start - EPOCH + offset
                if (wait := entry.arrival + shift - time.time_ns()) > 0:
                    ros.spin(wait / SECOND, 0.002)
                outlets[entry.topic].publish(to_cdr(restamped(entry, shift).message))
                if time.time_ns() - start > (len(memory) + 1) * 60 * SECOND:
                    assert all(node.is_running() and node.status() != psutil.STATUS_ZOMBIE for node in nodes), (
                        "a node died"
                    )
                    assert len(steps) > 600 and all(
                        np.isfinite(p.covariance + p.position).all() for s in steps for p in s.people
                    )
                    # Mapped files are left out, as the kernel may drop them and so hide a leak.
                    memory.append(sum(use.rss - use.shared for use in (node.memory_info() for node in nodes)) / 1e6)
                    count += len(steps)
                    print(f"minute {len(memory)}: {len(steps)} steps, {memory[-1]:.0f} MB", flush=True)
                    steps.clear()
                    if len(memory) >= minutes:
                        break
    growth = memory[-1] / memory[0] - 1
    print(f"{count} steps and no crash. Memory grew by {growth:.1%} after the first minute.")
    return int(growth > GROWTH)


if __name__ == "__main__":
    sys.exit(main(*map(float, sys.argv[1:])))
