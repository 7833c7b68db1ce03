"""`mpt/robot_speaking`, which must not leave the robot deaf for good."""

from __future__ import annotations

from mpt_ros.cues import SECOND
from mpt_ros.io.names import ROBOT_SPEAKING

LONGEST = 30 * SECOND  # for which one `true` holds
REPORTED = 10 * SECOND  # after a lapse


class Muting:
    def __init__(self) -> None:
        self._since: int | None = None  # the arrival of the last `true`
        self._lapse = ""
        self._lapsed_at = 0

    def take(self, is_speaking: bool, arrival: int) -> None:
        self._since = arrival if is_speaking else None
        self._lapse = ""

    def is_muted(self, now: int) -> bool:
        if self._since is not None and abs(now - self._since) > LONGEST:
            self.lapse(now, f"for {LONGEST // SECOND} s without a repeat")
        return self._since is not None

    def lapse(self, now: int, when: str) -> None:
        if self._since is not None:
            self._since = None
            self._lapsed_at = now
            self._lapse = (
                f"{ROBOT_SPEAKING} stayed true {when}, so the robot listens again. "
                "Repeat true while it speaks, and publish false when it stops."
            )

    def problem(self, now: int) -> str:
        return self._lapse if abs(now - self._lapsed_at) < REPORTED else ""
