"""Cues in arrival order, as steps in capture order. It reads no clock, so a replay gives the same steps."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator

from mpt_ros.cues import MILLISECOND, Stamped, Step

PATIENCE = 60 * MILLISECOND  # how far one port may run ahead of a step that waits for another
SHORTEST_STEP = 5 * MILLISECOND
MAX_QUEUED = 64  # values of each port


class Synchroniser:
    """Makes a step at each cue, unless another's step lies within that cue's `slack`.

    A step is released once every live port has passed it, or once any is PATIENCE beyond it. A port that misses
    that isn't waited for until it catches up, and its values join the first step after they arrive.
    """

    def __init__(self, ports: Iterable[type[Stamped]]) -> None:
        self._queues: dict[type[Stamped], deque[Stamped]] = {port: deque(maxlen=MAX_QUEUED) for port in ports}
        self._newest: dict[type[Stamped], int] = {}
        self._live: set[type[Stamped]] = set()
        self._last_step: int | None = None

    def push(self, value: Stamped) -> Iterator[Step]:
        port = type(value)
        if port in self._newest and value.stamp <= self._newest[port]:
            return
        self._newest[port] = value.stamp
        self._queues[port].append(value)
        front = max(self._newest.values())
        if front - value.stamp < PATIENCE:
            self._live.add(port)
        while (due := self._due()) is not None:
            behind = {port for port in self._live if not self._has_passed(port, due)}
            if behind and front - due.stamp < PATIENCE:
                return
            self._live -= behind
            yield self._release(due)

    def flush(self) -> Iterator[Step]:
        """Release what is left, when no more will come."""
        while (due := self._due()) is not None:
            yield self._release(due)

    def _due(self) -> Stamped | None:
        """Return the cue whose slack runs out first. Its stamp is the next step's, unless a more urgent one comes."""
        firsts = (next(filter(self._needs_a_step, queue), None) for queue in self._queues.values())
        return min(filter(None, firsts), key=lambda cue: (cue.stamp + cue.slack, cue.slack), default=None)

    def _needs_a_step(self, cue: Stamped) -> bool:
        return self._last_step is None or cue.stamp > self._last_step + max(cue.slack, SHORTEST_STEP)

    def _has_passed(self, port: type[Stamped], due: Stamped) -> bool:
        """Return whether the port has given all that could join that step, or take its place."""
        newest = self._newest[port]
        if port.slack < due.slack:
            return newest + port.period + port.slack > due.stamp + due.slack
        return newest >= due.stamp or newest + port.period > due.stamp

    def _release(self, due: Stamped) -> Step:
        self._last_step = due.stamp
        values = []
        for queue in self._queues.values():
            while queue and queue[0].stamp <= due.stamp:
                values.append(queue.popleft())
        return Step(due.stamp, due.frame, tuple(values))
