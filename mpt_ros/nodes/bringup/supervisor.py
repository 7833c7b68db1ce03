"""Running a node list without `ros2 launch`."""

from __future__ import annotations

import ctypes
import logging
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from threading import Event

from mpt_ros.errors import REFUSED
from mpt_ros.nodes.bringup.plan import NodePlan

log = logging.getLogger(__name__)
RESPAWN_CHECK = 0.2  # s between looks for a node that has died
GRACE = 5.0  # s that a node has in which to stop
PR_SET_PDEATHSIG = 1
WRONG_MIDDLEWARE = 102  # rcl's exit code, once it has said that RMW_IMPLEMENTATION can't be had
MPT = (sys.executable, "-P", "-m", "mpt_ros.cli")  # without -P, a checkout in the working folder would run instead


def _die_with_parent() -> None:
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGTERM)


class Supervisor:
    """Its nodes run for as long as its `with` block, and end even if this process is killed."""

    def __init__(self, nodes: Sequence[NodePlan]) -> None:
        self._nodes = nodes
        self._processes: list[subprocess.Popen[bytes]] = []

    def __enter__(self) -> Supervisor:
        self._processes = [self._start(node) for node in self._nodes]
        return self

    def _start(self, node: NodePlan) -> subprocess.Popen[bytes]:
        names = ["-r", f"__node:={node.name}", "-r", f"__ns:=/{node.namespace.lstrip('/')}"]
        command = [*MPT, *node.arguments, "--ros-args", *names, *node.ros_arguments]
        return subprocess.Popen(command, env=os.environ | node.environment, preexec_fn=_die_with_parent)

    def watch(self, stop: Event) -> int:
        """Restart nodes that die, until told to stop or until one refuses its settings. Return an exit code."""
        while not stop.wait(RESPAWN_CHECK):
            for index, (node, process) in enumerate(zip(self._nodes, self._processes, strict=True)):
                if process.poll() in (REFUSED, WRONG_MIDDLEWARE):
                    return REFUSED
                if process.returncode is not None and not stop.is_set():
                    log.warning("%s ended with code %d. Starting it again.", node.name, process.returncode)
                    self._processes[index] = self._start(node)
        return 0

    def __exit__(self, *_: object) -> None:
        for process in self._processes:
            process.terminate()
        for process in self._processes:
            try:
                process.wait(GRACE)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
