"""What the face mesh has lately shown of one head."""

from __future__ import annotations

from dataclasses import dataclass

from scipy.special import expit

from mpt_ros.cues import SECOND, Picture
from mpt_ros.geometry.pose import Array
from mpt_ros.vision.faces import Face
from mpt_ros.vision.mesh import MESH, FaceMesh, Landmarks


@dataclass(frozen=True)
class ExpressionModel:
    lips_period: float = 0.115  # s between readings, which is about one a syllable's opening or closing
    resting_period: float = 0.235  # s, for lips that are at rest, or couldn't be read just now
    rest_after: float = 1.5  # s without a change of the next, after which they are
    stir: float = 0.008  # face heights
    pose_period: float = 0.35  # s, for a face that is too small for its lips to be read
    lasts: float = 0.7  # s for which a reading holds
    facing_turn: float = 0.49  # rad: a head that is turned so far is as likely as not to be looking at the camera
    facing_spread: float = 0.09  # rad, over which the log odds of that fall by 1
    profile_eyes: float = 0.75  # of their usual spacing, below which a face that the mesh doesn't fit is in profile
    facing_when_turned: float = 0.02  # the probability for a profile or a back


EXPRESSION = ExpressionModel()


class Expression:
    """`opening` is only set in an image in which the lips were read."""

    def __init__(self, mesh: FaceMesh | None) -> None:
        self.opening: float | None = None
        self.orientation: Array | None = None
        self.facing: float | None = None
        self.mouth_offset: Array | None = None  # from the face's centre, in face heights
        self._mesh = mesh
        self._last_opening = 0.0
        self._rests_at = 0
        self._due = 0
        self._holds_until = 0

    def update(self, picture: Picture, face: Face | None, has_body: bool) -> None:
        """Take each image, with the face if it shows."""
        self.opening = None
        if picture.stamp > self._holds_until:
            self.orientation = None
            self.mouth_offset = None
            self.facing = EXPRESSION.facing_when_turned if has_body and face is None else None
        if self._mesh is None or face is None or face.size < MESH.smallest_face or picture.stamp < self._due:
            return
        landmarks = self._mesh.read(picture, face)
        is_in_profile = face.eyes is not None and face.eyes < EXPRESSION.profile_eyes
        if landmarks is not None:
            self._take(landmarks, face)
        elif is_in_profile:
            self.orientation = None
            self.facing = EXPRESSION.facing_when_turned
        if landmarks is not None or is_in_profile:
            self._holds_until = picture.stamp + round(EXPRESSION.lasts * SECOND)
        self._due = picture.stamp + round(self._period(picture.stamp, face) * SECOND)

    def _period(self, stamp: int, face: Face) -> float:
        """Return the seconds until the next reading."""
        if self.opening is None:
            return EXPRESSION.pose_period if face.size < MESH.smallest_for_lips else EXPRESSION.resting_period
        if abs(self.opening - self._last_opening) > EXPRESSION.stir or not self._rests_at:
            self._rests_at = stamp + round(EXPRESSION.rest_after * SECOND)
        self._last_opening = self.opening
        return EXPRESSION.lips_period if stamp < self._rests_at else EXPRESSION.resting_period

    def _take(self, landmarks: Landmarks, face: Face) -> None:
        self.opening = landmarks.opening
        self.orientation = landmarks.orientation
        self.facing = float(expit((EXPRESSION.facing_turn - landmarks.turn) / EXPRESSION.facing_spread))
        self.mouth_offset = (landmarks.mouth - face.centre) / face.size
