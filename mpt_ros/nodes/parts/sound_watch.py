"""Telling the graph when the audio has stopped, so that an utterance that was under way still arrives."""

from __future__ import annotations

from mpt_ros.cues import SECOND, EndOfInput, Sound, Value
from mpt_ros.nodes.hosting.part import Part
from mpt_ros.nodes.hosting.pulse import Pulse

SILENCE = SECOND // 2  # of the node's time without a block. Where that time stands still, the pulse tells.


class SoundWatch(Part):
    def set_up(self) -> None:
        self._pulse = Pulse()
        self._heard_at: int | None = None
        self._was_late = False  # at the last refresh, when a busy node may still have had blocks to read

    def take(self, value: Value) -> None:
        if isinstance(value, Sound):
            self._pulse.beat()
            self._heard_at = self.context.now()
            self._was_late = False

    def refresh(self) -> None:
        if self._heard_at is None:
            return
        if self._was_late:
            self._heard_at = None
            self.context.push(EndOfInput())
        else:
            self._was_late = abs(self.context.now() - self._heard_at) > SILENCE or not self._pulse.is_live
