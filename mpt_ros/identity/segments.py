"""The stretches of a recording that hold speech."""

from __future__ import annotations

from mpt_ros.cues import RATE
from mpt_ros.geometry.pose import Array
from mpt_ros.models.speech import WINDOW

SEGMENT = 2 * RATE  # samples
LEAST_SPEECH = 0.4  # the share of a segment that must be speech


def segments(samples: Array, is_speech: Array, hop: int = SEGMENT, least: float = LEAST_SPEECH) -> list[Array]:
    """`is_speech` has a value for each of the speech detector's windows."""
    found = []
    for start in range(0, max(len(samples) - SEGMENT, 0) + 1, hop):
        end = start + SEGMENT
        if is_speech[start // WINDOW : end // WINDOW].mean() >= least:
            found.append(samples[start:end])
    return found
