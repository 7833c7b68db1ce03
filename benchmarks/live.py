"""The running nodes' cost, with the benchmark's own player, which publishes a bag in real time."""

from __future__ import annotations

import importlib
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import psutil
import rclpy
from sensor_msgs.msg import Image

from benchmarks.commands import MPT
from mpt_ros import msg  # type: ignore[attr-defined]
from mpt_ros.simulation.scene import Scene
from mpt_ros.simulation.simulator import write_scene

EMPTY_ROOM = Scene(20.0, [])


def _row(title: str, scene: Path, arguments: Sequence[str], listens: tuple[type, str] | None = None) -> list[str]:
    player = importlib.import_module("live")
    node = rclpy.create_node("benchmark")
    if listens:
        node.create_subscription(*listens, lambda _: None, 10, raw=True)
    with subprocess.Popen([*MPT, "run", *arguments], stderr=subprocess.DEVNULL) as product:
        try:
            heard, figures = player.play(node, scene / "bag", psutil.Process(product.pid))
        finally:
            product.terminate()
            node.destroy_node()
    row = [title, f"{figures['pose_hz']:.1f}", f"{figures['cores']:.2f}", f"{figures['memory_mb']:.0f}"]
    if not heard:
        return [*row, "", ""]
    with tempfile.TemporaryDirectory() as folder:
        judged = player.judge(heard, scene / "truth.csv", Path(folder, "tracks.csv"))
    return [*row, f"{judged['latency_p95_ms']:.0f}", f"{judged['within_10_deg']:.0%}"]


def rows(bench: Path, scene: Path, voices: Path) -> Iterator[list[str]]:
    sys.path.insert(0, str(bench))
    sys.dont_write_bytecode = True
    named = [f"voices:={voices}"]
    yield _row("The default start", scene, named)
    yield _row("With a subscriber on the utterances", scene, named, (msg.Utterance, "/mpt/utterances"))
    yield _row("With one on the overlay", scene, named, (Image, "/mpt/overlay/image"))
    yield _row("`composed:=false`", scene, [*named, "composed:=false"])
    with tempfile.TemporaryDirectory() as folder:
        write_scene(Path(folder), EMPTY_ROOM)
        yield _row("An empty, silent room", Path(folder), named)
