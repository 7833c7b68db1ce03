"""Telling the graph when the audio has stopped, so that an utterance that was under way still arrives."""

from __future__ import annotations

from mpt_ros.cues import SECOND, EndOfInput, Sound, Value
from mpt_ros.nodes.hosting.part import Part

SILENCE = SECOND // 2  # of the node's time without a block, or any time in which that has stood still
STANDSTILL = 4  # refreshes


class SoundWatch(Part):
    def set_up(self) -> None:
        self._heard_at: int | None = None
        self._refreshes = 0  # since then

    def take(self, value: Value) -> None:
        if isinstance(value, Sound):
            self._heard_at = self.context.now()
            self._refreshes = 0

    def refresh(self) -> None:
        if self._heard_at is None:
            return
        self._refreshes += 1
        is_late = self._refreshes > 1 and abs(self.context.now() - self._heard_at) > SILENCE
        if is_late or self._refreshes > STANDSTILL:
            self._heard_at = None
            self.context.push(EndOfInput())
