"""Telling the user of a recording what the calibration stage finds."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator

from mpt_ros.calibration.reports import describe, suspicions
from mpt_ros.cues import SECOND, Correction, Doubt, Sensed, Value
from mpt_ros.settings import Settings

log = logging.getLogger(__name__)


class Corrections:
    """Logs each correction as it is made, and at the end what is still suspect. `latest` is the one in use."""

    def __init__(self, settings: Settings) -> None:
        self.latest: Correction | None = None
        self._settings = settings

    def watching(self, values: Iterable[Value]) -> Iterator[Value]:
        first: int | None = None
        now = 0
        suspect: dict[str, str] = {}
        for value in values:
            if isinstance(value, Sensed):
                now = value.stamp
                first = now if first is None else first
            elif isinstance(value, Doubt):
                suspect = suspicions(value)
            elif isinstance(value, Correction):
                self.latest = value
                suspect = {}
                log.warning("At %.1f s: %s", (now - (first or 0)) / SECOND, describe(value, self._settings))
            yield value
        for text in suspect.values():
            log.warning("%s", text)
