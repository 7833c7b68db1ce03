"""A driver that has one mono topic for each channel, as respeaker_ros has `audio/channel0` and so on."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable
from typing import Any

from mpt_ros.cues import MILLISECOND
from mpt_ros.io.audio_messages import MAX_CHANNELS, Joined
from mpt_ros.io.stamps import stamp_of

CHANNEL_TOPIC = re.compile(r"(?P<parent>.*)/channel_?(?P<channel>\d+)")
SAME_MOMENT = 20 * MILLISECOND  # within which all the channels of one chunk are sent, unless the chunks are shorter
MOST_WAITING = 50  # messages of each channel


def channels_below(parent: str, topics: Iterable[str]) -> dict[str, int]:
    """Return each such topic's channel. There are none unless there are several."""
    matches = [match for match in map(CHANNEL_TOPIC.fullmatch, topics) if match and match["parent"] == parent]
    channels = {match[0]: int(match["channel"]) for match in matches if int(match["channel"]) < MAX_CHANNELS}
    return channels if len(channels) > 1 else {}


class Joiner:
    """Channels that are joined a chunk apart give wrong bearings, so a chunk that has lost a channel is dropped."""

    def __init__(self, channels: Iterable[int]) -> None:
        self._waiting: dict[int, deque[tuple[int, Any]]] = {each: deque(maxlen=MOST_WAITING) for each in channels}
        self._times: deque[int] = deque(maxlen=MOST_WAITING)  # of the first channel's latest messages

    @property
    def _tolerance(self) -> float:
        if len(self._times) < 2:
            return SAME_MOMENT
        period = abs(self._times[-1] - self._times[0]) / (len(self._times) - 1)
        return min(SAME_MOMENT, period / 2)

    def take(self, channel: int, message: Any, sent: int) -> Joined | None:
        """Return the chunk that this message completes."""
        time = stamp_of(message, sent)
        self._waiting[channel].append((time, message))
        if channel == min(self._waiting):
            self._times.append(time)
        queues = self._waiting.values()
        while all(queues):
            earliest = min(queues, key=lambda queue: queue[0][0])
            if max(queue[0][0] for queue in queues) - earliest[0][0] <= self._tolerance:
                return Joined({each: queue.popleft()[1] for each, queue in self._waiting.items()})
            earliest.popleft()
        return None
