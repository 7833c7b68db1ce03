"""The speech of whoever has the floor, as one stream."""

from __future__ import annotations

from collections import deque

import numpy as np

from mpt_ros.cues import BLOCK, BLOCK_TIME, SECOND, People, Speech, Value
from mpt_ros.speech.separator import SEPARATION

SILENCE = SECOND  # that follows the last speech, so that a recogniser's own endpointing sees it end
BREAK = SECOND // 2  # of silence between two holders, likewise
MOST_AT_ONCE = 4  # blocks, so that a backlog doesn't overflow a subscriber's queue
GAP = 4 * BLOCK_TIME  # by which the people may be ahead of the speech, while that goes on


class FloorStream:
    """The floor moves only once someone has begun, so what they have just said is kept, and comes first."""

    def __init__(self) -> None:
        self._now = 0
        self._holder = 0  # a track
        self._unsent: dict[int, deque[Speech]] = {}  # by track
        self._queue: deque[Speech] = deque()
        self._last_talker = 0  # a track
        self._spoken_until = 0
        self._sent_until = 0

    def take(self, value: Value) -> list[Speech]:
        """Return the blocks to send now."""
        if isinstance(value, Speech):
            self._unsent.setdefault(value.track, deque(maxlen=SEPARATION.history)).append(value)
            is_behind = bool(self._queue) or value.end < self._now - GAP
            self._queue += self._holders_speech()
            return [] if is_behind else self._next_blocks()
        if not isinstance(value, People):
            return []
        self._now = value.stamp
        self._holder = value.speaker.id if value.speaker else 0
        self._unsent = {
            track: each for track, each in self._unsent.items() if 0 <= value.stamp - each[-1].end + GAP < 2 * GAP
        }
        self._queue += self._holders_speech() or self._silence(min(value.stamp - GAP, self._spoken_until + SILENCE))
        return self._next_blocks()

    def _next_blocks(self) -> list[Speech]:
        return [self._queue.popleft() for _ in range(min(len(self._queue), MOST_AT_ONCE))]

    def _holders_speech(self) -> list[Speech]:
        blocks = list(self._unsent.pop(self._holder, ()))
        if not blocks:
            return []
        pause = self._silence(self._spoken_until + BREAK) if self._holder != self._last_talker else []
        self._last_talker = self._holder
        self._spoken_until = self._sent_until = blocks[-1].end
        return pause + blocks

    def _silence(self, until: int) -> list[Speech]:
        ends = range(self._sent_until + BLOCK_TIME, until + 1, BLOCK_TIME)
        if not (self._spoken_until and ends):
            return []
        self._sent_until = ends[-1]
        return [Speech(0, end, np.zeros(BLOCK, np.float32), is_voiced=False) for end in ends]
