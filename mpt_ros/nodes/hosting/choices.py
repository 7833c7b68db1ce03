"""What a node's user has chosen while it ran, so that one that dies and is started again doesn't undo it.

The choices last for as long as the process that started the node, which is `ros2 launch` or `mpt run`.
"""

from __future__ import annotations

import hashlib
import json
import logging
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from mpt_ros.errors import InputError
from mpt_ros.files import staged

log = logging.getLogger(__name__)
START_TIME = 19  # its place among the fields of /proc/PID/stat that follow the command's name


def state_folder() -> Path:
    return Path(os.environ.get("ROS_HOME") or "~/.ros").expanduser() / "mpt_ros"


def _identity(pid: str) -> str:
    """Return what no other process has had, or nothing if there is none of that id."""
    try:
        started = Path("/proc", pid, "stat").read_text().rpartition(")")[2].split()[START_TIME]
    except OSError:
        return ""
    return f"{pid}-{started}-{Path('/proc/sys/kernel/random/boot_id').read_text()[:8]}"


class Choices:
    """`values` has the settings that were changed, and `is_paused` says that the node was deactivated."""

    def __init__(self, node: str) -> None:
        folder = state_folder() / "running"
        name = hashlib.sha256(f"{os.environ.get('ROS_DOMAIN_ID')} {node}".encode()).hexdigest()[:12]
        self._path = folder / f"{_identity(str(os.getppid()))}.{name}.json"
        for path in folder.glob("*.json"):
            if not path.name.startswith(f"{_identity(path.name.partition('-')[0])}."):
                with suppress(OSError):
                    path.unlink()
        saved = json.loads(self._path.read_text()) if self._path.exists() else {}
        self.values: dict[str, Any] = saved.get("values", {})
        self.is_paused: bool = saved.get("is_paused", False)

    def save(self) -> None:
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with staged(self._path) as draft:
                draft.write_text(json.dumps({"values": self.values, "is_paused": self.is_paused}))
        except (InputError, OSError) as error:
            log.warning("This change would be lost if the node were started again. Set ROS_HOME: %s", error)
