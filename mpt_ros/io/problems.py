"""What is wrong now, which the input layer notes and never raises."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager

from mpt_ros.errors import InputError


def wording(message: str) -> frozenset[str]:
    """Return what stays the same in a problem's message while its figures and its list of channels change."""
    return frozenset(re.findall(r"[^\W\d]+", message))


class Problems(dict[str, str]):
    """Each one's message, by its subject, for as long as it lasts."""

    def note(self, subject: str, message: str) -> None:
        """An empty message says that it is over."""
        if message:
            self[subject] = message
        else:
            self.pop(subject, None)

    @contextmanager
    def noting(self, subject: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self[subject] = str(error)
