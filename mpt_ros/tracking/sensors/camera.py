"""Each image as a scan: its faces, and where it would have shown one."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from mpt_ros.cues import SECOND, AttentionWeights, Fusion, Step
from mpt_ros.geometry.camera import View
from mpt_ros.geometry.pose import Array, Pose, lengths
from mpt_ros.settings import Settings
from mpt_ros.tracking.measurement import Sense
from mpt_ros.tracking.models import Models
from mpt_ros.tracking.sensors.face import FaceMeasurement, Shot, sightings
from mpt_ros.tracking.track import Track

FIRST_PERIOD = SECOND // 25  # that is assumed before the first image


class CameraSensor:
    def __init__(self, settings: Settings, models: Models) -> None:
        self._models = models
        self._reset_share = settings.tracker.reset_share
        self._weights: dict[int, AttentionWeights] = {}
        self._weights_stamp = 0
        self._last_stamp: int | None = None
        self._given: set[int] = set()  # the tracklets from a first box that the tracker has had

    def scans(self, step: Step) -> Iterator[ImageScan]:
        model = self._models.face
        fusion = step.newest(Fusion)
        if fusion and fusion.attention:
            self._weights = {weights.tracklet: weights for weights in fusion.attention}
            self._weights_stamp = step.stamp
        elif step.stamp - self._weights_stamp > model.weights_last * SECOND:
            self._weights = {}
        cues = step.sight
        if cues is None:
            return

        period = FIRST_PERIOD if self._last_stamp is None else cues.stamp - self._last_stamp
        self._last_stamp = cues.stamp
        shot = Shot(
            cues=cues,
            age=(step.stamp - cues.stamp) / SECOND,
            exposure=min(period / SECOND, model.longest_look),
            is_fused=self._weights_stamp == step.stamp,
            reset_share=self._reset_share,
        )
        faces = []
        for sighting in sightings(cues, self._models):
            tracklet = sighting.tracklet
            weights = self._weights.get(tracklet.id)
            is_pointed_out = tracklet.given and tracklet.id not in self._given
            if is_pointed_out or weights is None or fmean(weights.visual.tolist()) >= model.least_weight:
                faces.append(FaceMeasurement(sighting, shot, weights, is_pointed_out, self._models))
        self._given = {tracklet.id for tracklet in cues.tracklets if tracklet.given}
        yield ImageScan(cues.stamp, cues.view, shot.exposure, faces, self._models)


@dataclass(frozen=True, eq=False)
class ImageScan:
    """A face that is missed tends to be missed again, so detection is a rate in time and not a chance an image.

    That makes a track last as long at any frame rate.
    """

    stamp: int
    view: View
    exposure: float  # s that the image stands for
    measurements: Sequence[FaceMeasurement]
    models: Models
    sense: Sense = Sense.SIGHT
    voicing: None = None

    @property
    def pose(self) -> Pose:
        return self.view.pose

    @property
    def clutter_time(self) -> float:
        return self.models.face.clutter_time

    def certainty(self, track: Track) -> float:
        model = self.models.face
        is_held_by_ear = track.since(Sense.HEARING) < model.held_by_ear and not track.is_seen
        if is_held_by_ear or not track.was_seen:
            return model.voice_certainty
        return model.recent_certainty if track.since(Sense.SIGHT) < model.recent else model.certainty

    def prob_detect(self, tracks: Sequence[Track]) -> list[float]:
        return [-math.expm1(-self.models.face.detection_rate * self.exposure)] * len(tracks)

    def speech_ratios(self, tracks: Sequence[Track], densities: Array) -> list[float]:
        return [1.0] * len(tracks)

    def coverage(self, track: Track, tracks: Sequence[Track]) -> Array | float:
        """Someone outside the image isn't covered, and a known person who has gone behind another hardly is."""
        if not self.view.camera.contains(self.view.project(track.position[None]))[0]:
            return 0.0
        eye = self.pose.position
        fronts = [other.position - eye for other in tracks if other.is_seen and other is not track]
        if not (track.id and track.was_seen and fronts):
            return 1.0
        offsets = track.particles.positions - eye
        is_hidden = np.any([_is_behind(offsets, front, self.models.body.half_width) for front in fronts], axis=0)
        return np.where(is_hidden, self.models.face.hidden_share, 1.0)


def _is_behind(offsets: Array, front: Array, half_width: float) -> Array:
    """Return which mouths a person hides, with all of them as offsets from the camera."""
    reach = max(float(lengths(front[:2])), 1e-3)
    along = offsets[:, :2] @ front[:2] / reach
    across = np.abs(offsets[:, 1] * front[0] - offsets[:, 0] * front[1]) / np.maximum(along, 1e-3)
    return (along > reach) & (across < half_width)
