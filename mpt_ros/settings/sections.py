"""Which of a parameter file's sections apply to which node, by ROS's rules."""

from __future__ import annotations

import logging
import re
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any

from mpt_ros.errors import InputError
from mpt_ros.settings import Settings
from mpt_ros.settings.schema import walk
from mpt_ros.settings.yaml_file import read_entries

log = logging.getLogger(__name__)
ROS_OWN = ("use_sim_time", "start_type_description_service", "qos_overrides.")
NAMES = [name for name, _, _ in walk(Settings())]
WILDCARDS = {"*": r"/\w+", "**": r"(/\w+)*"}  # one part of a name, and any number of them
MISSPELT = 0.85  # the similarity to a setting's name, from which another is taken for a slip
SHORT_NAME = 8  # characters, below which one letter more makes another word
COMMON_NODES = ("/camera", "/microphone")  # names that other packages' nodes have too


def matches(pattern: str, node: str) -> bool:
    """Return whether a section's name, such as `/robot1/**`, covers a node's absolute name."""
    expression = "".join(WILDCARDS.get(part, re.escape(f"/{part}")) for part in pattern.split("/")[1:])
    return re.fullmatch(expression, node) is not None


def is_foreign(name: str) -> bool:
    """Return whether a parameter that was given to many nodes must be another's, and not one of ours misspelt."""
    if name in NAMES or name.startswith(ROS_OWN):
        return False
    return not any(_is_slip_of(name, ours) for ours in get_close_matches(name.lower(), NAMES, cutoff=MISSPELT))


def _is_slip_of(name: str, ours: str) -> bool:
    """Other packages have `speed`, `camera_topic` and `camera.frame_id`, which only resemble ours."""
    is_another_word = len(ours) < SHORT_NAME and len(name) > len(ours)
    return name.count(".") == ours.count(".") and not (is_another_word or name.startswith(f"{ours}_"))


def absolute(namespace: str, name: str) -> str:
    return "".join(f"/{part}" for part in f"{namespace}/{name}".split("/") if part)


def read_values(path: Path, nodes: Collection[str] = ("/mpt",)) -> dict[str, Any]:
    """Return, by dotted name, what a file gives any of those absolute names. A later section wins."""
    sections: dict[str, dict[str, Any]] = {}
    for pattern, name, value in read_entries(path):
        if pattern and not any(matches(pattern, node) for node in nodes):
            continue
        values = sections.setdefault(pattern, {})
        if value is None and name.startswith("calibration."):
            raise InputError(f"{path} leaves {name} empty. Run `mpt calibrate` again.")
        if pattern.endswith(COMMON_NODES) and name not in (*NAMES, *ROS_OWN):
            continue
        if pattern.endswith("*") and is_foreign(name):
            _warn_of_foreign(path, name)
        elif value is not None and values.setdefault(name, value) != value:
            raise InputError(f"{path} sets {name} to both {values[name]} and {value}. Keep one.")
    return {name: value for values in sections.values() for name, value in values.items()}


@cache
def _warn_of_foreign(path: Path, name: str) -> None:
    log.warning("%s gives every node %s, which is no setting of ours. It is left to the others.", path, name)


def namespaces_in(paths: Iterable[Path], names: Collection[str]) -> set[str]:
    """Return the namespaces for which the files have settings of ours. `names` are our nodes'."""
    found = set()
    for pattern, name, _ in (entry for path in paths for entry in read_entries(path)):
        namespace, _, node = pattern.rpartition("/")
        if name in NAMES and node in (*names, *WILDCARDS) and pattern != "/**" and "*" not in namespace:
            found.add(namespace or "/")
    return found
