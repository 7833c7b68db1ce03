"""Each block of audio as a scan: its peaks, and how likely a talker was to make one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from mpt_ros.cues import SECOND, SOUND_AGE, AcousticCues, Step
from mpt_ros.geometry.pose import Array, Pose
from mpt_ros.settings import Settings
from mpt_ros.tracking.activity import source_ratios
from mpt_ros.tracking.measurement import Sense, Voicing
from mpt_ros.tracking.models import Models
from mpt_ros.tracking.prior import PlacePrior
from mpt_ros.tracking.sensors.peak import PeakMeasurement
from mpt_ros.tracking.track import Track

NEGLIGIBLE = 0.01  # a smaller share of a peak changes nothing


class ArraySensor:
    def __init__(self, settings: Settings, models: Models) -> None:
        self._models = models
        self._room = settings.room
        self._prior: PlacePrior | None = None  # made at the first block, which tells the fixed frame
        self._reset_share = settings.tracker.reset_share

    def scans(self, step: Step) -> Iterator[BlockScan]:
        for cues in step.every(AcousticCues):
            if not cues.array.is_directional:
                continue
            stamp = cues.stamp - SOUND_AGE
            age = (step.stamp - stamp) / SECOND
            prior = self._prior = self._prior or PlacePrior(self._room, cues.has_floor, self._models.body)
            peaks = [PeakMeasurement(cues, peak, age, self._reset_share, prior, self._models) for peak in cues.peaks]
            peaks = [peak for peak in peaks if peak.plausibility > self._models.sound.least_plausibility]
            clarity = min(cues.peaks[0].bins / self._models.noise.clear_bins, 1.0) if cues.peaks else 0.0
            yield BlockScan(stamp, cues.pose, Voicing(cues.speech, clarity), peaks, self._models)


@dataclass(frozen=True, eq=False)
class BlockScan:
    stamp: int
    pose: Pose
    voicing: Voicing
    measurements: Sequence[PeakMeasurement]
    models: Models
    sense: Sense = Sense.HEARING

    @property
    def clutter_time(self) -> float:
        return self.models.sound.clutter_time

    def certainty(self, track: Track) -> float:
        """Someone who may be anywhere by now isn't drawn to each stray peak."""
        return 0.5 if track.unsensed > self.models.sound.stale_after else NEGLIGIBLE

    def prob_detect(self, tracks: Sequence[Track]) -> list[float]:
        """Those who talk at once share the block. A block without peaks is nothing against anyone's being there."""
        if not self.measurements:
            return [0.0] * len(tracks)
        talkers = sum(track.talking for track in tracks)
        return [track.speaking * self.models.sound.prob_detect / (1 + talkers - track.talking) for track in tracks]

    def speech_ratios(self, tracks: Sequence[Track], densities: Array) -> list[float]:
        """Peaks come from onsets, so a block without any says only whether somebody speaks."""
        model = self.models.activity
        if not self.measurements:
            return [model.unvoiced + (1 - model.unvoiced) * self.voicing.speech] * len(tracks)
        return list(source_ratios([track.talking for track in tracks], densities, model).tolist())

    def coverage(self, track: Track, tracks: Sequence[Track]) -> float:
        """A talker who is drowned in one block tends to be in the next, so each miss counts for less."""
        return self.models.sound.miss_weight
