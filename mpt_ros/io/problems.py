"""What is wrong now, which the input layer notes and never raises."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager

from mpt_ros.errors import InputError

Fact = tuple[frozenset[str], str]  # a message's words without their digits, and one word whole, such as mic_3


def facts(message: str) -> set[Fact]:
    """Return what a problem's message tells. It is news if it has other words or another channel, not other figures."""
    wording = frozenset(re.findall(r"[^\W\d]+", message))
    return {(wording, word) for word in re.findall(r"\b[^\W\d]\w*", message)}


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
