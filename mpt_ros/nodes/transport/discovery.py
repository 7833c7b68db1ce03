"""How long a new process waits for DDS to show it the others."""

from __future__ import annotations

import time
from collections.abc import Callable
from threading import Event

SHORTEST_SEARCH = 4.0  # s: Fast DDS announces each process every 3 s, and the first announcement may be lost
LONGEST_SEARCH = 10.0  # s, for a busy computer
POLL = 0.1  # s


def await_discovery(is_complete: Callable[[], bool], stop: Event) -> None:
    """Wait until every process should have been heard, and then for `is_complete`.

    `stop` raises KeyboardInterrupt, so that nothing is done with a part of what runs.
    """
    deadline = time.monotonic() + LONGEST_SEARCH
    pause = SHORTEST_SEARCH
    while not stop.wait(pause):
        if is_complete() or time.monotonic() > deadline:
            return
        pause = POLL
    raise KeyboardInterrupt
