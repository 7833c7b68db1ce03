"""One head, followed in the image plane."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from mpt_ros.cues import NO_MAPS, RESPONSE_SIDE, SECOND, WINDOW_HEADS, Picture, Tracklet
from mpt_ros.geometry.camera import View
from mpt_ros.geometry.pose import Array, unit
from mpt_ros.vision.background import Background
from mpt_ros.vision.faces import Face
from mpt_ros.vision.siamese import SCALES, Siamese


@dataclass(frozen=True)
class ImageMotionModel:
    """How a head moves in the image, apart from the camera's turning. Lengths are in face heights."""

    velocity_time: float = 0.13  # s, over which the velocity follows the motion
    velocity_leak: float = 0.25  # the share of the velocity that is lost in that time
    longest_coast: float = 0.25  # s for which the velocity is trusted
    reach: float = 0.7  # how far the next face may be from where it was expected
    reach_growth: float = 2.0  # more, for each second of coasting
    faceless_coast: float = 0.1  # how much a second on the Siamese maps alone counts as coasting
    size_reach: float = 0.7  # how far the log of its size may differ
    size_gain: float = 0.5  # the share of that difference that the size takes on


@dataclass(frozen=True)
class TemplateModel:
    """How the Siamese maps carry a head that shows no face."""

    renewal: float = 0.5  # s, after which a face renews the templates
    adaptation: float = 0.1  # the share of them that is renewed, twice as often, while there is no face
    response_period: float = 0.095  # s: while there is a face, the maps are only drawn for the attention stage
    least_response: float = 0.42  # a weaker peak is not the head
    summit: float = 0.85  # the share of the peak above which the map gives the head's place
    growth_lead: float = 0.05  # by which the larger template must respond better, for the head to grow
    growth: float = SCALES[1] ** 0.05  # in each such image
    edge: float = 0.6  # face heights from the image's edge, within which a head is leaving
    dimming: float = 0.4  # what remains of a response that the edge or the background explains
    unlike_limit: float = 1.0  # s without a good response, after which the head is lost
    first_grace: float = 0.1  # s that the maps may carry a face that was found once, as it may be a false alarm
    grace_growth: float = 7.5  # s more, for each second of faces
    longest_grace: float = 5.0  # s


MOTION = ImageMotionModel()
TEMPLATES = TemplateModel()
OFFSETS = np.linspace(-0.5, 0.5, RESPONSE_SIDE) * WINDOW_HEADS  # of the maps' samples, in face heights
NEARNESS = np.exp(-(OFFSETS[:, None] ** 2 + OFFSETS**2) / 2)  # favours a response near the last place
LEAST_DEPTH_SHARE = 1 / 3  # of the middle of a face, at which the depth image must have a value


class Head:
    """Faces place it and renew its templates. Without one, the Siamese maps carry it."""

    def __init__(self, tracklet_id: int, face: Face, picture: Picture, siamese: Siamese, given: bool = False) -> None:
        self.id = tracklet_id
        self.given = given
        self.centre = face.centre
        self.size = face.size
        self._siamese = siamese
        self._background = Background()
        self._velocity = np.zeros(2)  # px/s
        self._score = 0.0  # of the face in this image
        self._elapsed = 0.0  # s since the image before
        self._face_time = 0.0  # s in all for which a face has been found
        self._stamp = picture.stamp
        self._template_stamp = self._response_stamp = picture.stamp - SECOND
        self._responses: Array = NO_MAPS
        self.anchor(face, picture)

    @property
    def face(self) -> Face:
        """Where its face is, whether or not it shows."""
        return Face(self.centre, self.size, self.centre + self._mouth_offset * self.size, self._score)

    @property
    def faceless(self) -> float:
        return self._since(self._face_stamp)

    @property
    def is_lost(self) -> bool:
        if self._since(self._recognised_stamp) > TEMPLATES.unlike_limit:
            return True
        grace = min(TEMPLATES.longest_grace, TEMPLATES.first_grace + TEMPLATES.grace_growth * self._face_time)
        return self.faceless > grace and not self.given  # a head that the user pointed out may never show a face

    def _since(self, stamp: int) -> float:
        return (self._stamp - stamp) / SECOND

    def predict(self, picture: Picture, earlier: View) -> None:
        self._elapsed = (picture.stamp - self._stamp) / SECOND
        self._stamp = picture.stamp
        if not picture.view.pose.is_near(earlier.pose, 1e-4):
            self.centre = picture.view.carry(self.centre[None], earlier)[0]
        self.centre = self.centre + self._velocity * min(self._elapsed, MOTION.longest_coast)

    def distance(self, face: Face) -> float:
        """Return how unlike this head a face is, in place and size. Beyond 1 it is another's."""
        coasted = min(self._elapsed + MOTION.faceless_coast * self.faceless, MOTION.longest_coast)
        reach = self.size * (MOTION.reach + MOTION.reach_growth * coasted)
        in_place = math.dist(face.centre, self.centre) / reach
        in_size = math.log(face.size / self.size) / MOTION.size_reach
        return math.hypot(in_place, in_size)

    def anchor(self, face: Face, picture: Picture) -> None:
        """Put the head where its face was found."""
        was_faceless = not self._score
        self._move_to(face.centre)
        self.size *= (face.size / self.size) ** MOTION.size_gain
        self._mouth_offset = (face.mouth - face.centre) / self.size
        self._score = face.score
        self._face_time += self._elapsed
        self._face_stamp = self._recognised_stamp = picture.stamp
        self._background.note(picture, self.centre, self.size)
        if self._since(self._template_stamp) >= TEMPLATES.renewal:
            self._templates = self._siamese.templates(picture.image, self.centre, self.size)
            self._template_stamp = picture.stamp
        if was_faceless or self._since(self._response_stamp) >= TEMPLATES.response_period:
            self._respond(picture)

    def follow(self, picture: Picture) -> None:
        """Move to the nearest strong response."""
        self._score = 0.0
        self._respond(picture)
        near = self._responses * NEARNESS
        response = near.max(axis=0)
        if response.max() < TEMPLATES.least_response:
            return
        summit = np.maximum(response - TEMPLATES.summit * response.max(), 0)
        shift = np.array([summit.sum(axis=0) @ OFFSETS, summit.sum(axis=1) @ OFFSETS]) / summit.sum() * self.size
        self._move_to(self.centre + shift)
        self._window_shift = -shift

        margin = np.minimum(self.centre, picture.view.camera.size - self.centre).min()
        if margin < TEMPLATES.edge * self.size or self._background.explains(picture, self.centre, self.size):
            self._responses = self._responses * TEMPLATES.dimming
            return
        self._recognised_stamp = picture.stamp
        if near[1].max() > near[0].max() + TEMPLATES.growth_lead:
            self.size *= TEMPLATES.growth
        if self._since(self._template_stamp) >= TEMPLATES.renewal / 2:
            fresh = self._siamese.templates(picture.image, self.centre, self.size)
            self._templates = unit(self._templates + TEMPLATES.adaptation * (fresh - self._templates))
            self._template_stamp = picture.stamp

    def _move_to(self, centre: Array) -> None:
        if self._elapsed:
            gain = min(1.0, self._elapsed / MOTION.velocity_time)
            surprise = (centre - self.centre) / self._elapsed
            self._velocity = (1 - gain * MOTION.velocity_leak) * self._velocity + gain * surprise
        self.centre = centre

    def _respond(self, picture: Picture) -> None:
        self._responses = self._siamese.respond(picture.image, self.centre, self.size, self._templates)
        self._response_stamp = picture.stamp
        self._window_shift = np.zeros(2)  # from the head to the centre of the responses

    def tracklet(self, picture: Picture, clothes: Array | None) -> Tracklet:
        return Tracklet(
            id=self.id,
            centre=self.centre,
            size=self.size,
            mouth=self.face.mouth,
            face=self._score,
            responses=self._responses,
            window=np.array([*(self.centre + self._window_shift), self.size * WINDOW_HEADS]),
            faceless=self.faceless,
            given=self.given,
            depth=self._depth(picture),
            clothes=clothes,
        )

    def _depth(self, picture: Picture) -> float:
        """Return the median over the middle of a face. Without a face, what is there may be whatever hides it."""
        if picture.depth is None or not self._score:
            return 0.0
        scale = np.array(picture.depth.shape[::-1]) / picture.view.camera.size
        left, top = ((self.centre - self.size / 4) * scale).clip(0).astype(int)
        right, bottom = ((self.centre + self.size / 4) * scale).clip(0).astype(int)
        patch = picture.depth[top : bottom + 1, left : right + 1]
        known = patch[patch > 0]
        return float(np.median(known)) if known.size > LEAST_DEPTH_SHARE * patch.size else 0.0
