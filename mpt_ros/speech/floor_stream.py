"""The speech of whoever has the floor, as one stream."""

from __future__ import annotations

from collections import deque

import numpy as np

from mpt_ros.cues import BLOCK, BLOCK_TIME, SECOND, People, Speech, Value
from mpt_ros.speech.separator import SEPARATION

SILENCE = SECOND  # that follows the last speech, so that a recogniser's own endpointing sees it end
GAP = 4 * BLOCK_TIME  # by which the people may be ahead of the speech, while that goes on


class FloorStream:
    """The floor moves only once someone has begun, so what they have just said is kept, and comes first."""

    def __init__(self) -> None:
        self._holder = 0  # a track
        self._unsent: dict[int, deque[Speech]] = {}  # by track
        self._spoken_until = 0
        self._sent_until = 0

    def take(self, value: Value) -> list[Speech]:
        """Return the blocks to send now."""
        if isinstance(value, Speech):
            self._unsent.setdefault(value.track, deque(maxlen=SEPARATION.history)).append(value)
            return self._holders_speech()
        if not isinstance(value, People):
            return []
        self._holder = value.speaker.id if value.speaker else 0
        self._unsent = {
            track: each for track, each in self._unsent.items() if 0 <= value.stamp - each[-1].end + GAP < 2 * GAP
        }
        return self._holders_speech() or self._silence(value.stamp)

    def _holders_speech(self) -> list[Speech]:
        blocks = list(self._unsent.pop(self._holder, ()))
        if blocks:
            self._spoken_until = self._sent_until = blocks[-1].end
        return blocks

    def _silence(self, now: int) -> list[Speech]:
        ends = range(self._sent_until + BLOCK_TIME, min(now - GAP, self._spoken_until + SILENCE) + 1, BLOCK_TIME)
        if not (self._spoken_until and ends):
            return []
        self._sent_until = ends[-1]
        return [Speech(0, end, np.zeros(BLOCK, np.float32), is_voiced=False) for end in ends]
