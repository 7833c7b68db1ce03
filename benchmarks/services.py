"""How long a user waits for the running nodes: for the first pose, and for each service's answer."""

from __future__ import annotations

import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import rclpy
from geometry_msgs.msg import PoseWithCovarianceStamped
from rclpy.node import Node
from std_srvs.srv import SetBool, Trigger

from benchmarks.commands import MPT
from benchmarks.scaling import crowd
from benchmarks.voices import enrol_many
from mpt_ros import srv  # type: ignore[attr-defined]
from mpt_ros.simulation.simulator import write_scene

PATIENCE = 60.0  # s
DISCOVERY = 0.5  # s for the server to find a new client, before which DDS may drop its answer
CALLS: list[tuple[str, Any, dict[str, object]]] = [  # in an order in which each succeeds
    ("follow", srv.Follow, {}),
    ("release", Trigger, {}),
    ("enable_gaze", SetBool, {"data": False}),
    ("enroll", srv.Voice, {"name": "new", "force": True}),
    ("cancel_enrolment", Trigger, {}),
    ("list_voices", srv.ListVoices, {}),
    ("rename_voice", srv.RenameVoice, {"name": "voice 1", "new_name": "renamed"}),
    ("forget_voice", srv.Voice, {"name": "renamed"}),
    ("name_person", srv.NamePerson, {"person_id": 1, "name": "named", "force": True}),
    ("forget_people", Trigger, {}),
    ("ignore", srv.Ignore, {"track": 1}),
    ("start_tracklet", srv.StartTracklet, {"x": 10.0, "y": 10.0, "width": 30.0, "height": 30.0}),
]


def _seconds_until(node: Node, condition: Callable[[], object]) -> float:
    began = time.monotonic()
    while not condition():
        if time.monotonic() - began > PATIENCE:
            raise RuntimeError("The nodes don't answer.")
        rclpy.spin_once(node, timeout_sec=0.005)
    return time.monotonic() - began


def _start(stack: ExitStack, *words: object) -> None:
    process = subprocess.Popen([*MPT, *map(str, words)], stderr=subprocess.DEVNULL)
    stack.callback(process.wait)
    stack.callback(process.terminate)


def _call(node: Node, name: str, kind: Any, fields: dict[str, object]) -> float:
    client = node.create_client(kind, f"/mpt/{name}")
    _seconds_until(node, client.service_is_ready)
    time.sleep(DISCOVERY)
    answer = client.call_async(kind.Request(**fields))
    seconds = _seconds_until(node, answer.done)
    if not getattr(answer.result(), "success", True):
        raise RuntimeError(f"mpt/{name} refused, so its time says nothing: {answer.result().message}")
    return seconds


def _waits(bag: Path, voices: Path) -> list[float]:
    with ExitStack() as stack:
        node = rclpy.create_node("benchmark")
        stack.callback(node.destroy_node)
        poses: list[PoseWithCovarianceStamped] = []
        node.create_subscription(PoseWithCovarianceStamped, "/mpt/speaker/pose", poses.append, 1)
        _start(stack, "play", bag, "--wait", 0)
        _seconds_until(node, lambda: node.count_publishers("/clock"))
        _start(stack, "run", "use_sim_time:=true", f"voices:={voices}")
        return [_seconds_until(node, lambda: poses), *(_call(node, *call) for call in CALLS)]


def rows() -> Iterator[list[str]]:
    """Someone talks in view all the while. The columns are for few voices, and for many."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_scene(folder, crowd(seconds=30))
        columns = []
        for count in (5, 499):
            enrol_many(folder / str(count), count)
            columns.append(_waits(folder / "bag", folder / str(count)))
    titles = ["From `mpt run` to the first pose", *(f"`mpt/{name}`" for name, _, _ in CALLS)]
    for title, *seconds in zip(titles, *columns, strict=True):
        yield [title, *(f"{1000 * each:.0f}" for each in seconds)]
