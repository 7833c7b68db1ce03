"""Header stamps as integer nanoseconds, and which of them to believe."""

from __future__ import annotations

from typing import Any

from mpt_ros.cues import MILLISECOND, SECOND

JUMP = SECOND  # a stamp that much earlier than the last is a jump in time, not a late message
STRAY = 300 * MILLISECOND  # how far a stamp may be from where the stream and the arrival put it
STEP_TIME = SECOND // 2  # for which stray stamps must follow on from each other, to be a step of the driver's clock


def stamp_of(message: Any, arrival: int) -> int:
    """The header's stamp, or `arrival` for a message that has none or leaves it zero."""
    if not hasattr(message, "header"):
        return arrival
    return int(message.header.stamp.sec) * SECOND + int(message.header.stamp.nanosec) or arrival


def frame_of(message: Any) -> str:
    """The header's frame, without the slash that ROS 1 allowed."""
    return str(message.header.frame_id).lstrip("/")


def seconds_text(stamp: int) -> str:
    """Decimal seconds, exact to the nanosecond, which a float of a date is not."""
    whole, part = divmod(abs(stamp), SECOND)
    sign = "-" if stamp < 0 else ""
    return f"{sign}{whole}.{part:09d}"


class StampCheck:
    """Tells a stray stamp from a gap, from a late message and from a jump in time.

    A stamp is believed if it follows on from the last, or if it lies as far before its arrival as that one did, or
    if it is later than the last and has been on its way for longer.
    """

    def __init__(self) -> None:
        self._last: tuple[int, int] | None = None  # its end, and the least delay of late
        self._strays: tuple[int, int] | None = None  # the first one's stamp, and the last one's end

    def believes(self, stamp: int, arrival: int, duration: int = 0) -> bool:
        delay = arrival - stamp - duration
        end, usual_delay = self._last or (stamp, delay)
        is_later = stamp > end and delay > usual_delay
        if abs(stamp - end) <= STRAY or is_later:
            usual_delay = min(delay, usual_delay + abs(stamp + duration - end))  # so that one stall isn't usual
        elif abs(delay - usual_delay) <= STRAY or self._is_step(stamp, duration):
            usual_delay = delay
        else:
            return False
        self._last = stamp + duration, usual_delay
        self._strays = None
        return True

    def _is_step(self, stamp: int, duration: int) -> bool:
        follows = self._strays is not None and -STRAY <= stamp - self._strays[1] <= JUMP + STRAY
        first = self._strays[0] if self._strays and follows else stamp
        self._strays = first, stamp + duration
        return stamp - first >= STEP_TIME
