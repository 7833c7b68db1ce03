"""Settings from files, command lines and ROS parameters."""

from __future__ import annotations

import logging
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from mpt_ros.errors import InputError
from mpt_ros.settings import Settings
from mpt_ros.settings.schema import walk
from mpt_ros.settings.sections import ROS_OWN, read_values

log = logging.getLogger(__name__)


def from_values(values: Mapping[str, Any], also_known: Iterable[str] = ()) -> Settings:
    """The defaults, with these values by dotted name. `also_known` may be suggested for a misspelt one."""
    defaults = Settings()
    declared = {name: declaration for name, declaration, _ in walk(defaults)}
    sections: dict[str, dict[str, Any]] = defaultdict(dict)
    for name, value in values.items():
        if name.startswith(ROS_OWN):
            continue
        if name not in declared:
            raise InputError(f"There is no setting {name!r}. {_suggestion(name, [*declared, *also_known])}")
        section, _, key = name.rpartition(".")
        sections[section][key] = declared[name].accept(name, value)
    top = sections.pop("", {})
    return replace(defaults, **top, **{name: replace(getattr(defaults, name), **sections[name]) for name in sections})


def _suggestion(name: str, known: list[str]) -> str:
    close = [key for key in known if key.endswith(f".{name}")] or get_close_matches(name.lower(), known, 1)
    return f"Did you mean {' or '.join(close)}?" if close else "docs/reference.md lists them."


def parse_assignments(words: Iterable[str], separator: str = "=") -> dict[str, str]:
    values = {}
    for word in words:
        name, found, value = word.partition(separator)
        if not found:
            raise InputError(f"{word!r} has no value. Write it as name{separator}value.")
        values[name.strip().rstrip(":")] = value.strip()
    return values


def load(files: Iterable[Path] = (), assignments: Iterable[str] = (), nodes: Collection[str] = ("/mpt",)) -> Settings:
    """The defaults, then what each file gives those nodes, then each `name=value`."""
    values: dict[str, Any] = {}
    for path in files:
        given = read_values(path, nodes)
        if not given:
            log.warning("%s has no settings for these nodes, so it changes nothing. Check the file.", path)
        values |= given
    return from_values(values | parse_assignments(assignments))
