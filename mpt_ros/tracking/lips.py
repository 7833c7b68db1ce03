"""Each face's lips as evidence that it speaks: how much they move, and whether they move with the sound."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from mpt_ros.cues import BLOCK_TIME, SECOND, AcousticCues, Step, VisualCues
from mpt_ros.tracking.models import LipModel

FEWEST_READINGS = 8  # that are correlated with the sound
LEAST_CHANGE = 1e-5  # face heights


class LipReader:
    def __init__(self, model: LipModel) -> None:
        self._model = model
        self._levels: deque[tuple[int, float]] = deque(maxlen=round(2 * model.sync_time * SECOND / BLOCK_TIME))
        self._openings: dict[int, deque[tuple[int, float]]] = {}  # by tracklet; each with its stamp

    def read(self, step: Step) -> dict[int, float]:
        """Return the log-likelihood ratio that it speaks, for each tracklet whose lips were read in this step."""
        self._levels.extend((cues.stamp - BLOCK_TIME // 2, cues.level) for cues in step.every(AcousticCues))
        evidence = {}
        for cues in step.every(VisualCues):
            self._openings = {each.id: self._openings.get(each.id) or deque() for each in cues.tracklets}
            for tracklet in cues.tracklets:
                if tracklet.opening is not None and self._note(tracklet.id, cues.stamp, tracklet.opening):
                    evidence[tracklet.id] = self._log_ratio(self._openings[tracklet.id])
        return evidence

    def _note(self, tracklet: int, stamp: int, opening: float) -> bool:
        """Return whether there is an earlier reading to compare it with."""
        readings = self._openings[tracklet]
        if readings and stamp - readings[-1][0] > self._model.longest_gap * SECOND:
            readings.clear()
        readings.append((stamp, opening))
        while stamp - readings[0][0] > self._model.sync_time * SECOND:
            readings.popleft()
        return len(readings) > 1

    def _log_ratio(self, readings: Sequence[tuple[int, float]]) -> float:
        """The change is log-normal, about one median in speech and another in silence."""
        model = self._model
        change = abs(readings[-1][1] - readings[-2][1]) + LEAST_CHANGE
        even = math.sqrt(model.talking_change * model.silent_change)
        slope = math.log(model.talking_change / model.silent_change) / model.change_spread**2
        motion = min(max(slope * math.log(change / even), -model.greatest_evidence), model.greatest_evidence)
        if motion <= 0:  # resting lips are read less often, and each reading then stands for longer
            return motion * max((readings[-1][0] - readings[-2][0]) / SECOND / model.usual_gap, 1.0)
        if len(readings) < FEWEST_READINGS or not self._levels:
            return motion
        return motion + model.sync_gain * (self._synchrony(readings) - model.chance_sync)

    def _synchrony(self, readings: Sequence[tuple[int, float]]) -> float:
        """Return the correlation of the opening's changes with the level's, at the best lag."""
        now = readings[-1][0]
        times, openings = np.array([((stamp - now) / SECOND, opening) for stamp, opening in readings]).T
        heard_at, levels = np.array([((stamp - now) / SECOND, level) for stamp, level in self._levels]).T
        heard = np.diff(np.interp(np.add.outer(self._model.sync_lags, times), heard_at, levels))
        seen = np.diff(openings)
        return float((heard @ seen / (np.linalg.norm(heard, axis=1) * np.linalg.norm(seen) + 1e-12)).max())
