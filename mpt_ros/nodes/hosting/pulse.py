"""Whether a stream of values is still coming."""

from __future__ import annotations

import math
import time

SILENCE = 3.0  # s of the computer's own time, since a replayed bag's clock stops with its data


class Pulse:
    def __init__(self) -> None:
        self._beaten_at = -math.inf

    def beat(self) -> None:
        self._beaten_at = time.monotonic()

    @property
    def is_live(self) -> bool:
        return time.monotonic() - self._beaten_at < SILENCE
