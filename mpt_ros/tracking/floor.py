"""Who has the floor: the talker or, in a pause, the last one."""

from __future__ import annotations

import math
from collections.abc import Mapping

from mpt_ros.tracking.models import TurnModel

LONGEST_STEP = 0.1  # s that one step's evidence stands for


class Floor:
    """A hidden Markov model of turn-taking (D'Arca et al., section 2.3), which observes who is speaking.

    Turns last an exponential time. The belief that a track has the floor is multiplied by ε + s, where s is its
    probability of speaking, once in each `evidence_time`. So it stays put while nobody speaks, and while two do.
    """

    def __init__(self, model: TurnModel) -> None:
        self.holder: int | None = None  # a track's id
        self._model = model
        self._beliefs: dict[int, float] = {}

    def appoint(self, track: int) -> None:
        """Give the floor to someone whom the user has pointed out."""
        self.holder = track
        self._beliefs = {track: 1.0}

    def update(self, speaking: Mapping[int, float], seconds: float) -> None:
        """Take every track's probability of speaking, by its id, so long after the last."""
        model = self._model
        if self.holder not in speaking:
            self.holder = None
        if not speaking:
            return
        silence = 1 - max(speaking.values())
        change = -math.expm1(-seconds * (1 / model.mean_turn + model.pause_hazard * silence))
        exponent = min(seconds, LONGEST_STEP) / model.evidence_time
        unheld = max(0.0, 1 - sum(self._beliefs.get(track, 0.0) for track in speaking))  # as its track has ended
        beliefs = {}
        for track, probability in speaking.items():
            held = self._beliefs.get(track, 0.0) + unheld / len(speaking)
            predicted = (1 - change) * held + change / len(speaking)
            beliefs[track] = predicted * (model.silent_holder + probability) ** exponent
        total = sum(beliefs.values())
        self._beliefs = {track: belief / total for track, belief in beliefs.items()}

        talkers = [track for track, probability in speaking.items() if probability >= 0.5]
        likeliest = max(talkers, key=self._beliefs.__getitem__, default=None)
        if likeliest is not None and self._may_take(likeliest):
            self.holder = likeliest

    def _may_take(self, track: int) -> bool:
        if self.holder is None:
            return True
        belief = self._beliefs[track]
        return belief > self._model.taken_above * (belief + self._beliefs[self.holder])
