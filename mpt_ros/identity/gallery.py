"""Scoring speech against every enrolled voice."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mpt_ros.geometry.pose import Array
from mpt_ros.identity.encoder import NEURAL, shipped
from mpt_ros.identity.features import FRAME, mel_powers, paper_cepstra
from mpt_ros.identity.segments import SEGMENT, segments
from mpt_ros.identity.voiceprint import Voiceprint
from mpt_ros.models.speech import speech_in
from mpt_ros.settings import VoiceSettings


@dataclass(frozen=True)
class ScoreCalibration:
    """The line that makes a score a log-likelihood ratio: scale × (score - offset)."""

    offset: float
    scale: float

    def __call__(self, scores: Array) -> Array:
        return self.scale * (scores - self.offset)


FUSION_WEIGHTS = {"levelled": 0.32, "timbre": 0.23, NEURAL: 0.45}
FUSED = ScoreCalibration(offset=2.02, scale=2.4)  # of scores in standard deviations of strangers' scores
PAPER = ScoreCalibration(offset=-2.0, scale=4.0)  # of a frame's mean log-likelihood, less the best voice's
SHORTEST_RECORDING = 10 * FRAME  # samples
SOME_SPEECH = 0.1  # the least share of speech in a segment that is given a name
MOST_SEGMENTS = 60  # of a long recording that are scored


@dataclass(frozen=True)
class Verdict:
    name: str  # empty for a stranger
    nearest: str
    score: float  # log odds against a stranger


class Gallery:
    def __init__(self, prints: Sequence[Voiceprint], settings: VoiceSettings) -> None:
        self.names = tuple(voice.name for voice in prints)
        self._prints = prints
        self._settings = settings
        self._encoder, self._projections = shipped()
        self._voices: dict[str, Array] = {}  # for each embedding, a row for each voice, scaled to give its score
        self._total_weights = np.zeros(len(prints))
        for key, model in self._encoder.models.items():
            project = self._projections[key]
            self._voices[key] = np.zeros((len(prints), len(project.mean)), np.float32)
            for row, voice in enumerate(prints):
                # An embedding that another version's model made is left out, and the rest speak for the voice.
                if key in voice.embeddings and voice.embeddings[key].model == model:
                    self._voices[key][row] = project(voice.embeddings[key].mean) * FUSION_WEIGHTS[key] / project.spread
                    self._total_weights[row] += FUSION_WEIGHTS[key]

    def log_ratios(self, pieces: Sequence[Array]) -> Array:
        """Return how much likelier these segments of one voice are to be each name's than a stranger's."""
        mels = [mel_powers(piece) for piece in pieces]
        if self._settings.method == "paper":
            return self._paper_log_ratios(mels)
        vectors = [self._encoder(each) for each in mels]
        fused = np.zeros(len(self.names))
        for key, voices in self._voices.items():
            heard = self._projections[key](np.array([each[key] for each in vectors]))
            fused += voices @ heard.mean(axis=0)
        return FUSED(fused / np.maximum(self._total_weights, 1e-9)) - self._settings.caution

    def _paper_log_ratios(self, mels: list[Array]) -> Array:
        """D'Arca et al.'s recogniser knows no strangers, so its best voice is always sure."""
        frames = np.concatenate([paper_cepstra(each) for each in mels])
        likelihoods = np.array([voice.paper.log_likelihood(frames) for voice in self._prints])
        return PAPER(likelihoods - likelihoods.max())

    def identify(self, recording: Array) -> Verdict | None:
        """Return None if it is silent. A sound that isn't speech has a nearest voice, but is given no name."""
        if len(recording) < SHORTEST_RECORDING or not recording.std():
            return None
        is_speech = speech_in(recording)
        pieces = segments(recording, is_speech) or segments(recording, is_speech, least=SOME_SPEECH)
        scored = pieces[:: len(pieces) // MOST_SEGMENTS + 1] or [recording[:SEGMENT]]
        ratios = self.log_ratios(scored)
        best = int(ratios.argmax())
        odds = float(ratios[best] - np.log(len(ratios)))  # a stranger is as likely as all the names together
        nearest = self.names[best]
        return Verdict(nearest if pieces and odds > 0 else "", nearest, odds)
