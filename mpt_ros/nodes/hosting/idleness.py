"""Whether there is nobody about, so that a node may take its data a few messages at a time.

Each waking finds the processor's caches cold, and in an empty room that is most of the cost.
"""

from __future__ import annotations

import time
from collections.abc import Set

from mpt_ros.cues import AcousticCues, People, Value, VisualCues

NAP = 0.06  # s, which the queue of images can hold at 30 Hz
CALM = 1.0  # s without a sign of anybody, after which the naps begin
MAY_BE_SPEECH = 0.05  # probability


class Idleness:
    def __init__(self, outputs: Set[type[Value]]) -> None:
        """A node that lacks one of the senses can't tell, and its naps would hold up the others."""
        self._can_tell = {AcousticCues, VisualCues, People} <= outputs
        self._stirred_at = time.monotonic()

    def take(self, value: Value) -> None:
        if _is_sign_of_life(value):
            self._stirred_at = time.monotonic()

    @property
    def nap(self) -> float:
        """The seconds for which the node may sleep now."""
        return NAP if self._can_tell and time.monotonic() - self._stirred_at > CALM else 0.0


def _is_sign_of_life(value: Value) -> bool:
    if isinstance(value, AcousticCues):
        return value.speech >= MAY_BE_SPEECH
    if isinstance(value, VisualCues):
        return any(not tracklet.is_picture for tracklet in value.tracklets)
    return isinstance(value, People) and bool(value.people)
