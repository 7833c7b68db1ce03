"""What the graph asks of a stage, and what it gives one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Protocol, runtime_checkable

from mpt_ros.cues import Value
from mpt_ros.settings import Settings


class Stage(Protocol):
    """A step of the pipeline. It has no ROS, no clock and no thread, and its random numbers are seeded."""

    def process(self, value: Value) -> Iterable[Value]:
        """Take a value of a direct port, or a `Step` of the stepped ones. Return what is made of it."""


@runtime_checkable
class Selective(Protocol):
    """A stage that doesn't always need all its inputs."""

    def needs(self, port: type[Value]) -> bool: ...


@runtime_checkable
class Tunable(Protocol):
    """A stage with settings that may change while it runs."""

    def retune(self, settings: Settings) -> None: ...


class Ids:
    """Numbers from 1, which go on counting when a stage is built anew, so that none is ever used twice."""

    def __init__(self) -> None:
        self._issued: Counter[str] = Counter()

    def issue(self, series: str) -> int:
        self._issued[series] += 1
        return self._issued[series]
