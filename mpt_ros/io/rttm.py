"""Who spoke when, in NIST's RTTM. Times are seconds from the first step."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from mpt_ros.cues import BLOCK_TIME, MILLISECOND, SECOND, People
from mpt_ros.files import staged

PAUSE = 500 * MILLISECOND  # that doesn't end a turn
SHORTEST = 200 * MILLISECOND  # of a turn


@dataclass
class _Turn:
    track: int
    start: int
    end: int
    name: str = ""


class Turns:
    """A turn has the name that its track ends it with or, failing that, the first that the track gets later."""

    def __init__(self) -> None:
        self._turns: list[_Turn] = []
        self._latest: dict[int, _Turn] = {}
        self._nameless: dict[int, list[_Turn]] = {}
        self._origin: int | None = None

    def add(self, people: People) -> None:
        self._origin = people.stamp if self._origin is None else min(self._origin, people.stamp)
        for person in people.people:
            if person.is_speaking:
                turn = self._latest.get(person.id)
                if turn is None or not 0 <= people.stamp - turn.end + BLOCK_TIME <= 2 * BLOCK_TIME:
                    turn = self._latest[person.id] = _Turn(person.id, people.stamp, people.stamp)
                    self._turns.append(turn)
                    self._nameless.setdefault(person.id, []).append(turn)
                turn.end = people.stamp + BLOCK_TIME
                turn.name = person.name or turn.name
            if person.name:
                for turn in self._nameless.pop(person.id, []):
                    turn.name = turn.name or person.name

    def _joined(self) -> list[_Turn]:
        """Without blips, and with short pauses bridged."""
        joined: list[_Turn] = []
        latest: dict[int, _Turn] = {}
        for turn in (turn for turn in self._turns if turn.end - turn.start >= SHORTEST):
            earlier = latest.get(turn.track)
            if earlier and earlier.name == turn.name and 0 <= turn.start - earlier.end <= PAUSE:
                earlier.end = turn.end
            else:
                joined.append(turn)
                latest[turn.track] = turn
        return joined

    def lines(self, recording: str) -> Iterator[str]:
        for turn in self._joined():
            span = f"{(turn.start - (self._origin or 0)) / SECOND:.3f} {(turn.end - turn.start) / SECOND:.3f}"
            who = _word(turn.name) or f"track{turn.track}"
            yield f"SPEAKER {_word(recording)} 1 {span} <NA> <NA> {who} <NA> <NA>\n"


def _word(text: str) -> str:
    return "_".join(text.split())


@contextmanager
def open_rttm(path: Path) -> Iterator[Turns]:
    with staged(path) as draft:
        turns = Turns()
        yield turns
        draft.write_text("".join(turns.lines(path.stem)), encoding="utf-8")
