"""What a user has chosen while the nodes ran, so that one that dies and is started again doesn't undo it.

The choices last for one launch, which is the life of `ros2 launch` or `mpt run`. Any other parent may be a shell, so
there they only outlast a node that dies, and only for the same command.
"""

from __future__ import annotations

import hashlib
import json
import logging
import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from mpt_ros.errors import InputError
from mpt_ros.files import staged
from mpt_ros.settings.sections import absolute

log = logging.getLogger(__name__)
LAUNCH = "MPT_LAUNCH"  # the environment variable in which a launch gives its nodes its process id
START_TIME = 19  # its place among the fields of /proc/PID/stat that follow the command's name


class Switch(NamedTuple):
    """A pause, or the end of one."""

    time: float  # s since the computer started
    is_paused: bool

    @classmethod
    def now(cls, is_paused: bool) -> Switch:
        return cls(time.clock_gettime(time.CLOCK_BOOTTIME), is_paused)


def state_folder() -> Path:
    return Path(os.environ.get("ROS_HOME") or "~/.ros").expanduser() / "mpt_ros"


def note_switch_of_all(namespace: str, is_paused: bool) -> None:
    """Leave word for the nodes on this computer that can't be reached, because they are just starting."""
    _write(_file("all", namespace), Switch.now(is_paused))


class Choices:
    """`values` has the settings that were changed."""

    def __init__(self, namespace: str, node: str) -> None:
        _remove_ended_launches()
        launch = os.environ.get(LAUNCH)
        self._is_launched = bool(launch)
        self._path = _file(_launch(launch or str(os.getppid())), f"{absolute(namespace, node)} {sys.argv[1:]}")
        self._path_of_all = _file("all", namespace)
        saved = _read(self._path) or {"values": {}, "switch": (_started(launch or str(os.getpid())), False)}
        self.values: dict[str, Any] = saved["values"]
        self._switch = Switch(*saved["switch"])

    @property
    def is_paused(self) -> bool:
        """Whether the latest switch in this launch, of this node or of them all, was a pause."""
        of_all = Switch(*(_read(self._path_of_all) or self._switch))
        return max(self._switch, of_all).is_paused

    def note_switch(self, is_paused: bool) -> None:
        if is_paused or self.is_paused or self._switch.is_paused:
            self._switch = Switch.now(is_paused)
            self.save()

    def close(self) -> None:
        """Say that the node has been stopped on purpose."""
        if not self._is_launched:
            with suppress(OSError):
                self._path.unlink()

    def save(self) -> None:
        _write(self._path, {"values": self.values, "switch": self._switch})


def _started(pid: str) -> float:
    """Return the seconds from the computer's start to the process's, or 0 if there is none of that id."""
    try:
        ticks = Path("/proc", pid, "stat").read_text().rpartition(")")[2].split()[START_TIME]
    except OSError:
        return 0.0
    return int(ticks) / os.sysconf("SC_CLK_TCK")


def _launch(pid: str) -> str:
    """Return what no other process has had since the computer started."""
    return f"{pid}-{_started(pid) * 1000:.0f}"


def _boot() -> str:
    return Path("/proc/sys/kernel/random/boot_id").read_text()[:8]


def _file(launch: str, name: str) -> Path:
    digest = hashlib.sha256(f"{os.environ.get('ROS_DOMAIN_ID') or 0} {absolute(name, '')}".encode()).hexdigest()
    return state_folder() / "running" / f"{_boot()}.{launch}.{digest[:12]}.json"


def _remove_ended_launches() -> None:
    for path in state_folder().glob("running/*.*.json"):
        boot, launch, *_ = path.name.split(".")
        if boot != _boot() or launch not in ("all", _launch(launch.partition("-")[0])):
            with suppress(OSError):
                path.unlink()


def _read(path: Path) -> Any:
    return json.loads(path.read_text()) if path.exists() else None


def _write(path: Path, content: object) -> None:
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with staged(path) as draft:
            draft.write_text(json.dumps(content))
    except (InputError, OSError) as error:
        log.warning("This change would be lost on a node that is started again. Set ROS_HOME: %s", error)
