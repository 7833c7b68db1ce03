"""Whose lips a voice comes from.

The microphones say that a voice comes from a track's direction. It may still be a loudspeaker's behind them. With one
microphone there is no direction, and it may be anyone's.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

from mpt_ros.cues import SECOND, AcousticCues, Step
from mpt_ros.geometry.pose import angle_between
from mpt_ros.tracking.lips import LipReader
from mpt_ros.tracking.models import LipModel
from mpt_ros.tracking.track import Track

UNSEEN = 0  # in place of a track's id: a talker who has no face in view


class Candidates:
    """A hidden Markov model of which of some tracks, if any, makes the sound that they all could be making."""

    def __init__(self, unseen_odds: float, pause_hazard: float, model: LipModel) -> None:
        self.beliefs = {UNSEEN: 0.0}
        self._unseen_odds = unseen_odds
        self._pause_hazard = pause_hazard
        self._model = model

    def update(self, log_ratios: Mapping[int, float], voice: float, seconds: float) -> None:
        """Take each track's evidence, which counts by the probability `voice` that there is a voice at all."""
        change = -math.expm1(-seconds * (1 / self._model.mean_turn + self._pause_hazard * (1 - voice)))
        odds = {UNSEEN: self._unseen_odds} | dict.fromkeys(log_ratios, 1.0)
        beliefs = {}
        for track, weight in odds.items():
            prior = weight / sum(odds.values())
            predicted = (1 - change) * (self.beliefs.get(track) or prior) + change * prior
            beliefs[track] = predicted * math.exp(voice * log_ratios.get(track, 0.0))
        total = sum(beliefs.values())
        self.beliefs = {track: belief / total for track, belief in beliefs.items()}


class Attribution:
    def __init__(self, model: LipModel) -> None:
        self._model = model
        self._reader = LipReader(model)
        self._is_directional = True
        self._voice = 0.0  # the probability that somebody speaks
        self._everyone = Candidates(model.unseen_odds, model.pause_hazard, model)  # with one microphone
        self._each: dict[int, Candidates] = {}  # by track, with an array

    def update(self, step: Step, tracks: Sequence[Track], seconds: float) -> None:
        """Take each step, and the confirmed tracks as it has left them."""
        model = self._model
        self._voice *= math.exp(-seconds / model.voice_time)
        for cues in step.every(AcousticCues):
            self._is_directional = cues.array.is_directional
            self._voice = max(self._voice, cues.speech) if step.stamp - cues.stamp < SECOND else 0.0
        by_tracklet = self._reader.read(step)
        evidence = {track: by_tracklet.get(track.glimpse.tracklet, 0.0) if track.glimpse else 0.0 for track in tracks}
        if not self._is_directional:
            log_ratios = {track.id: model.share_weight * value for track, value in evidence.items() if track.is_seen}
            self._everyone.update(log_ratios, self._voice, seconds)
            return
        self._each = {
            track.id: self._each.get(track.id) or Candidates(model.loudspeaker_odds, model.loudspeaker_hazard, model)
            for track in tracks
        }
        for track, value in evidence.items():
            if value:
                track.weigh_speech(math.exp(self._weight(track, tracks, value) * self._voice * value))
            self._each[track.id].update({track.id: model.loudspeaker_weight * value}, track.speaking, seconds)

    def _weight(self, track: Track, tracks: Sequence[Track], evidence: float) -> float:
        """Beside an array the lips count for less, unless it hears a neighbour from the same direction."""
        model = self._model
        heading = (track.position - track.sensor)[:2]
        neighbours = ((other.position - track.sensor)[:2] for other in tracks if other is not track and other.is_seen)
        if any(angle_between(heading, neighbour) < model.unresolved for neighbour in neighbours):
            return 1.0
        return model.moving_weight if evidence > 0 else model.still_weight

    def speaking(self, track: Track) -> float:
        """Return the probability that it is the person on a track who speaks."""
        if not self._is_directional:
            return self._voice * self._everyone.beliefs.get(track.id, 0.0)
        return 0.0 if self.has_still_lips(track) else track.speaking

    def has_still_lips(self, track: Track) -> bool:
        """Return whether a voice comes from their direction, and their lips say that it isn't theirs."""
        return self._is_directional and self._each[track.id].beliefs[UNSEEN] > 0.5
