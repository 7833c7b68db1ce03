"""ROS's rules for the names that a user gives."""

from __future__ import annotations

import re

from mpt_ros.errors import InputError
from mpt_ros.settings import Settings
from mpt_ros.settings.schema import walk

PATH = r"[A-Za-z_]\w*(/[A-Za-z_]\w*)*"
NAMESPACE = re.compile(rf"(/?{PATH})?/?", re.ASCII)
TOPIC = re.compile(rf"(~?/)?{PATH}", re.ASCII)
LONGEST = 120  # characters, so that a namespace and a topic together are within DDS's limit


def check_namespace(namespace: str) -> None:
    if not NAMESPACE.fullmatch(namespace) or len(namespace) > LONGEST:
        raise InputError(
            f"namespace is {namespace!r}. Use up to {LONGEST} letters, digits, _ and /, starting with a letter."
        )


def check_topics(settings: Settings) -> None:
    for name, declaration, value in walk(settings):
        is_chosen = name.endswith("topic") and value != declaration.default
        if is_chosen and not (TOPIC.fullmatch(value) and len(value) <= LONGEST):
            raise InputError(f"{name} is {value!r}. Give a topic's name, of letters, digits, _ and /.")
