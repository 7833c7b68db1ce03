"""What the sensors have lately shown, kept so that one can be shifted in time against the other.

Times are seconds of the cues' stamps, from the first one.
"""

from __future__ import annotations

import math
from collections import deque
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mpt_ros.cues import FACE_HEIGHT, SECOND, SOUND_AGE, AcousticCues, Peak, VisualCues
from mpt_ros.geometry.pose import Array, Pose

LONGEST_GAP = 0.35  # s between two images, across which a face is interpolated
LONGEST_LIP_GAP = 0.45  # s between two readings of the lips that are compared
SPEECH_ABOVE = 0.5  # probability


class Voiced(NamedTuple):
    """A block of speech that was located."""

    time: float
    peak: Peak
    position: Array  # of the peak, in the array's frame


class Shot(NamedTuple):
    time: float
    mouths: Array  # (faces, 3) in the optical frame, with those of posters


class PoseTrail:
    """A sensor's pose in the fixed frame at each stamp. That is TF's pose then, whether or not the stamp is right."""

    def __init__(self) -> None:
        self.times: deque[float] = deque()
        self._matrices: deque[Array] = deque()

    @property
    def newest(self) -> float:
        return self.times[-1] if self.times else -math.inf

    def add(self, time: float, pose: Pose) -> None:
        self.times.append(time)
        self._matrices.append(np.column_stack([pose.rotation, pose.position]))

    def forget_before(self, time: float) -> None:
        while len(self.times) > 1 and self.times[0] < time:
            self.times.popleft()
            self._matrices.popleft()

    def at(self, times: Array) -> tuple[Array, Array]:
        """Return the rotations and the positions. Samples are so close that a straight line between them serves."""
        matrices = np.array(self._matrices)
        index = np.interp(times, self.times, np.arange(len(matrices)))
        before = index.astype(int)
        after = np.minimum(before + 1, len(matrices) - 1)
        blend = matrices[before] + (index - before)[..., None, None] * (matrices[after] - matrices[before])
        return blend[..., :3], blend[..., 3]


@dataclass
class FacePath:
    """One tracklet's mouth in the fixed frame, in each image that showed its face."""

    times: deque[float] = field(default_factory=deque)
    mouths: deque[Array] = field(default_factory=deque)
    openings: deque[tuple[float, float]] = field(default_factory=deque)  # each with its time

    def forget_before(self, time: float) -> None:
        while self.times and self.times[0] < time:
            self.times.popleft()
            self.mouths.popleft()
        while self.openings and self.openings[0][0] < time:
            self.openings.popleft()

    def lip_changes(self, start: float, end: float) -> list[float]:
        """Return how much the lips' opening changed from each reading to the next, in face heights."""
        readings = [reading for reading in self.openings if start <= reading[0] <= end]
        return [abs(new - old) for (then, old), (now, new) in pairwise(readings) if now - then < LONGEST_LIP_GAP]

    def around(self, array: PoseTrail, times: Array) -> Array:
        """Return the mouth in the array's frame at those times, or NaN where it wasn't seen."""
        seen_at = np.array(self.times)
        rotations, positions = array.at(seen_at)
        mouths = np.einsum("ni,nij->nj", np.array(self.mouths) - positions, rotations)
        places = np.stack([np.interp(times, seen_at, axis) for axis in mouths.T], axis=-1)
        gaps = np.concatenate([[np.inf], np.diff(seen_at), [np.inf]])
        places[gaps[np.searchsorted(seen_at, times)] > LONGEST_GAP] = np.nan
        return places


class History:
    def __init__(self) -> None:
        self.array = PoseTrail()
        self.camera = PoseTrail()
        self.voiced: deque[Voiced] = deque()
        self.shots: deque[Shot] = deque()
        self.paths: dict[int, FacePath] = {}  # by tracklet
        self._origin: int | None = None
        self._forgotten_until = 0.0

    def _time_of(self, stamp: int) -> float:
        self._origin = stamp if self._origin is None else self._origin
        return (stamp - self._origin) / SECOND

    def hear(self, cues: AcousticCues) -> None:
        time = self._time_of(cues.stamp - SOUND_AGE)
        if time <= self.array.newest:
            return
        self.array.add(time, cues.pose)
        if cues.peaks and cues.speech > SPEECH_ABOVE:
            self.voiced.append(Voiced(time, cues.peaks[0], cues.pose.to_child(cues.peaks[0].position)))

    def see(self, cues: VisualCues) -> None:
        time = self._time_of(cues.stamp)
        if time <= self.camera.newest:
            return
        self.camera.add(time, cues.view.pose)
        faces = [tracklet for tracklet in cues.tracklets if tracklet.face]
        if cues.is_carried or not faces:
            return
        camera = cues.view.camera
        depths = np.array([face.depth or FACE_HEIGHT * camera.fy / face.size for face in faces])
        mouths = camera.rays(np.array([face.mouth for face in faces])) * depths[:, None]
        self.shots.append(Shot(time, mouths))
        for face, mouth in zip(faces, cues.view.pose.to_parent(mouths), strict=True):
            if not face.is_picture:
                path = self.paths.setdefault(face.id, FacePath())
                path.times.append(time)
                path.mouths.append(mouth)
                if face.opening is not None:
                    path.openings.append((time, face.opening))

    def voiced_in(self, start: float, end: float) -> list[Voiced]:
        return [block for block in self.voiced if start <= block.time < end]

    def forget_before(self, time: float) -> None:
        """It is done a second at a time, which is cheaper."""
        if time < self._forgotten_until + 1:
            return
        self._forgotten_until = time
        self.array.forget_before(time)
        self.camera.forget_before(time)
        for path in self.paths.values():
            path.forget_before(time)
        self.paths = {tracklet: path for tracklet, path in self.paths.items() if path.times}
        for series in (self.voiced, self.shots):
            while series and series[0].time < time:
                series.popleft()
