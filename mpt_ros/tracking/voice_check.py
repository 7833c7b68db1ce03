"""Whether a source is a voice, or a cry, a bark or music that the speech detector only half accepts."""

from __future__ import annotations

from collections import deque

import numpy as np

from mpt_ros.tracking.measurement import Voicing
from mpt_ros.tracking.models import NoiseModel


class VoiceCheck:
    """Each block with a peak of the source's adds to `log_odds`, by the detector's probability of speech.

    Peaks come at onsets, which the detector follows late, so that is the greatest over the next few blocks.
    """

    def __init__(self, model: NoiseModel) -> None:
        self.log_odds = model.prior
        self.is_in_view = False  # of a camera, which shows nobody there
        self.others_silent = 1.0  # the probability that nobody else speaks
        self._model = model
        self._blocks: deque[tuple[float, Voicing]] = deque(maxlen=model.lookahead)

    def hear(self, share: float, voicing: Voicing) -> None:
        """Take each block, with the probability that it has a peak of this source's."""
        model = self._model
        self._blocks.append((share, voicing))
        share, first = self._blocks[0]
        if len(self._blocks) < model.lookahead or not share:
            return
        speech = max(voicing.speech for _, voicing in self._blocks)
        doubtful = model.doubtful_in_view if self.is_in_view else model.doubtful_speech
        evidence = float(np.interp(speech, (doubtful, model.sure_speech), (-model.against, model.support)))
        evidence *= self.others_silent if evidence > 0 else first.clarity
        self.log_odds = min(max(self.log_odds + share * evidence, -model.most_against), model.most_for)
