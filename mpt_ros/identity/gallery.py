"""Scoring speech against every enrolled voice."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np

from mpt_ros.geometry.pose import Array
from mpt_ros.identity.features import FRAME
from mpt_ros.identity.scoring import Cohort, Sample
from mpt_ros.identity.segments import SEGMENT, segments
from mpt_ros.identity.voiceprint import Voiceprint
from mpt_ros.models.speech import speech_in
from mpt_ros.settings import VoiceSettings

PAPER_SCALE = 4.0  # the log-likelihood ratio for each unit of a frame's mean log-likelihood
PAPER_SURENESS = 8.0  # that of the best voice, as D'Arca et al.'s recogniser knows no strangers
FEW_WORDS = 1.5  # s, below which a ratio counts for less, as one word can sound like anybody's
STRANGERS = 4.0  # how much likelier a lone recording is to be a stranger's than anyone's who is enrolled
SHORTEST_RECORDING = 10 * FRAME  # samples
SOME_SPEECH = 0.1  # the least share of speech in a segment that is given a name
MOST_SEGMENTS = 15  # of a long recording that are scored


@dataclass(frozen=True)
class Verdict:
    name: str  # empty for a stranger
    nearest: str
    score: float  # log odds against a stranger


class Gallery:
    """`log_prior` is each name's log odds before anything is heard: a stranger is as likely as all together."""

    def __init__(self, prints: Sequence[Voiceprint], settings: VoiceSettings) -> None:
        self.names = tuple(voice.name for voice in prints)
        self.log_prior = -math.log(max(len(prints), 1))
        self._prints = prints
        self._settings = settings
        self._cohort = Cohort([voice.sample for voice in prints], are_stored=True)

    def log_ratios(self, heard: Sample) -> Array:
        """Return how much likelier the speech is to be each name's than a stranger's."""
        if self._settings.method == "paper" and self.names:
            return self.paper_log_ratios(heard.frames)
        return self._cohort.log_ratios(heard) * min(1.0, heard.seconds / FEW_WORDS) - self._settings.caution

    def paper_log_ratios(self, frames: Array) -> Array:
        likelihoods = np.array([voice.paper.log_likelihood(frames) for voice in self._prints])
        return PAPER_SURENESS + PAPER_SCALE * (likelihoods - likelihoods.max())

    def verdict(self, heard: Sample) -> Verdict:
        ratios = self.log_ratios(heard)
        nearest = self.names[int(ratios.argmax())]
        odds = float(ratios.max()) + self.log_prior - math.log(STRANGERS)
        return Verdict(nearest if odds > 0 else "", nearest, odds)

    def identify(self, recording: Array) -> Verdict | None:
        """Return None if it is silent. A sound that isn't speech has a nearest voice, but is given no name."""
        if len(recording) < SHORTEST_RECORDING or not recording.std():
            return None
        is_speech = speech_in(recording)
        pieces = segments(recording, is_speech) or segments(recording, is_speech, least=SOME_SPEECH)
        scored = pieces[:: len(pieces) // MOST_SEGMENTS + 1] or [recording[:SEGMENT]]
        verdict = self.verdict(reduce(add, map(Sample.of, scored)))
        return verdict if pieces else Verdict("", verdict.nearest, verdict.score)
