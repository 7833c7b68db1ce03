"""Keeping a progress bar and the log off each other's lines."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from tqdm import tqdm


@contextmanager
def cleared_for_messages(progress: tqdm[Any]) -> Iterator[None]:
    """Wipe the bar before each message. `tqdm.write` would also draw one whose delay hasn't passed, and leave it."""

    def wipe(_: logging.LogRecord) -> bool:
        if not progress.disable and progress.last_print_t > progress.start_t:
            progress.clear()
        return True

    with ExitStack() as stack:
        for handler in logging.getLogger("mpt_ros").handlers:
            handler.addFilter(wipe)
            stack.callback(handler.removeFilter, wipe)
        yield
