"""Who speaks: the paper's recogniser (section 2.2), and its conversation model (2.3 and 2.4).

A belief is a probability for each name. Its confidence is the lead of its first name over its second.
"""

from __future__ import annotations

import math

import numpy as np
from scipy.special import softmax

from mpt_ros.geometry.pose import Array
from mpt_ros.identity.features import mel_powers, paper_cepstra
from mpt_ros.identity.gallery import Gallery

# The paper gives none of these. They were chosen on runs that aren't scored.
SEGMENT = 6  # blocks of speech, with which the recogniser errs about as often as the paper's
TEMPERATURE = 10.0  # which divides a segment's log-likelihoods, or even the wrong ones would be sure
TURN_RATE = 0.3  # 1/s: the conversation model's λ


def confidence(belief: Array) -> float:
    *_, second, first = 0.0, *np.sort(belief)
    return float(first - second)


class Recogniser:
    """MFCC-GMMs on short segments from one distant microphone. It knows no strangers."""

    def __init__(self, gallery: Gallery) -> None:
        self._gallery = gallery
        self._blocks: list[Array] = []

    def hear(self, samples: Array) -> Array | None:
        """Take a block of speech. Return a belief if that completes a segment."""
        self._blocks.append(samples)
        if len(self._blocks) < SEGMENT:
            return None
        frames = paper_cepstra(mel_powers(np.concatenate(self._blocks)))
        self._blocks = []
        return softmax(self._gallery.paper_log_ratios(frames) / TEMPERATURE)


class Conversation:
    """Whoever was detected t seconds ago still talks with the probability exp(-λ t), and the others share the rest."""

    def __init__(self) -> None:
        self._talker: int | None = None
        self._detected_at = 0.0

    def decide(self, by_voice: Array, by_place: int | None, time: float) -> int:
        """Take the recogniser's belief, and the name of the target that is nearest to the sound. Return the talker's.

        A name on which those two agree is a detection. Otherwise the recogniser and this model are averaged, each
        by its confidence, so that it takes a sure segment or several in a row to end a turn.
        """
        talker = int(by_voice.argmax())
        is_detection = talker == by_place or self._talker is None
        if not is_detection:
            by_model = self._belief(len(by_voice), time)
            talker = int((confidence(by_voice) * by_voice + confidence(by_model) * by_model).argmax())
        if is_detection or talker != self._talker:
            self._talker = talker
            self._detected_at = time
        return talker

    def _belief(self, names: int, time: float) -> Array:
        goes_on = math.exp(-TURN_RATE * (time - self._detected_at))
        return np.where(np.arange(names) == self._talker, goes_on, (1 - goes_on) / max(names - 1, 1))
