"""One head, followed in the image plane."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from mpt_ros.cues import NO_MAPS, RESPONSE_SIDE, SECOND, WINDOW_HEADS, Picture, Tracklet
from mpt_ros.geometry.camera import View
from mpt_ros.geometry.pose import Array, unit
from mpt_ros.vision.background import Background
from mpt_ros.vision.correlation import Patch
from mpt_ros.vision.expression import Expression
from mpt_ros.vision.faces import Face
from mpt_ros.vision.matching import summit_of
from mpt_ros.vision.siamese import SCALES, Siamese
from mpt_ros.vision.stillness import Stillness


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
    # A steady head is looked at less often.
    steady_speed: float = 1.2  # a second
    steady_score: float = 0.75  # of its face, below which that is often about to be lost
    settling: float = 0.8  # s for which it must have been so


@dataclass(frozen=True)
class TemplateModel:
    """How the Siamese maps carry a head that shows no face."""

    renewal: float = 0.5  # s, after which a face renews the templates
    adaptation: float = 0.1  # the share of them that is renewed, twice as often, while there is no face
    response_period: float = 0.095  # s: while there is a face, the maps are only drawn for the attention stage
    steady_slowing: float = 3.0  # times that period and the renewal's, for a steady head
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


@dataclass(frozen=True)
class BodyAnchorModel:
    """How a body, which is found far less often and less exactly than a face, holds a head. In face heights."""

    reach: float = 1.2  # how far from the head its body may put it
    size_reach: float = 0.9  # and how far the log of its size may differ
    gain: float = 0.3  # the share of the difference in place that the head takes on
    size_gain: float = 0.5  # and of that in size
    lasts: float = 2.5  # s for which a sighting vouches for the head
    worth: float = 0.3  # s of faces that one counts for
    response_period: float = 0.3  # s, at which the maps are drawn meanwhile


MOTION = ImageMotionModel()
BODIES = BodyAnchorModel()
TEMPLATES = TemplateModel()
OFFSETS = np.linspace(-0.5, 0.5, RESPONSE_SIDE) * WINDOW_HEADS  # of the maps' samples, in face heights
NEARNESS = np.exp(-(OFFSETS[:, None] ** 2 + OFFSETS**2) / 2)  # favours a response near the last place
STILL_CAMERA = 1e-4  # m or rad
LEAST_DEPTH_SHARE = 1 / 3  # of the middle of a face, at which the depth image must have a value


class Head:
    """Faces place it and renew its templates. Without one, its body holds it, or else the Siamese maps carry it."""

    def __init__(
        self,
        tracklet_id: int,
        face: Face,
        picture: Picture,
        siamese: Siamese,
        expression: Expression,
        stillness: Stillness,
    ) -> None:
        """Follow it with `anchor` or `anchor_on_body`."""
        self.id = tracklet_id
        self.given = False  # by the user, as a box
        self.centre = face.centre
        self.size = face.size
        self._siamese = siamese
        self._expression = expression
        self._stillness = stillness
        self._background = Background()
        self._patch: Patch | None = None  # while its body holds it
        self._mouth_offset = (face.mouth - face.centre) / face.size
        self._eyes: float | None = None
        self._velocity = np.zeros(2)  # px/s
        self._score = 0.0  # of the face in this image
        self._elapsed = 0.0  # s since the image before
        self._face_time = 0.0  # s in all for which a face has been found
        self._stamp = self._unsteady_stamp = picture.stamp
        self._face_stamp = self._body_stamp = self._recognised_stamp = picture.stamp - SECOND
        self._template_stamp = self._response_stamp = picture.stamp - SECOND
        self._responses: Array = NO_MAPS

    @property
    def face(self) -> Face:
        """Where its face is, whether or not it shows."""
        return Face(self.centre, self.size, self.centre + self._mouth_offset * self.size, self._score, self._eyes)

    @property
    def faceless(self) -> float:
        return self._since(self._face_stamp)

    @property
    def has_body(self) -> bool:
        return self._patch is not None and self._since(self._body_stamp) < BODIES.lasts

    @property
    def is_detected(self) -> bool:
        """Whether a face or a body vouches for it now."""
        return bool(self._score) or self.has_body

    @property
    def is_steady(self) -> bool:
        return self._since(self._unsteady_stamp) >= MOTION.settling

    @property
    def is_picture(self) -> bool:
        return self._stillness.is_picture and not self.given

    @property
    def is_lost(self) -> bool:
        if self._since(self._recognised_stamp) > TEMPLATES.unlike_limit:
            return True
        grace = min(TEMPLATES.longest_grace, TEMPLATES.first_grace + TEMPLATES.grace_growth * self._face_time)
        undetected = min(self.faceless, self._since(self._body_stamp))
        return undetected > grace and not self.given  # a head that the user pointed out may never show a face

    def _since(self, stamp: int) -> float:
        return (self._stamp - stamp) / SECOND

    def predict(self, picture: Picture, earlier: View) -> None:
        self._elapsed = (picture.stamp - self._stamp) / SECOND
        self._stamp = picture.stamp
        if not picture.view.pose.is_near(earlier.pose, STILL_CAMERA):
            self.centre = picture.view.carry(self.centre[None], earlier)[0]
        self.centre = self.centre + self._velocity * min(self._elapsed, MOTION.longest_coast)

    def distance(self, face: Face) -> float:
        """Return how unlike this head a face is, in place and size. Beyond 1 it is another's."""
        coasted = min(self._elapsed + MOTION.faceless_coast * self.faceless, MOTION.longest_coast)
        reach = self.size * (MOTION.reach + MOTION.reach_growth * coasted)
        in_place = math.dist(face.centre, self.centre) / reach
        in_size = math.log(face.size / self.size) / MOTION.size_reach
        return math.hypot(in_place, in_size)

    def body_distance(self, body: Face) -> float:
        """Likewise for where a body puts its head."""
        in_place = math.dist(body.centre, self.centre) / (BODIES.reach * max(self.size, body.size))
        return math.hypot(in_place, math.log(body.size / self.size) / BODIES.size_reach)

    def anchor(self, face: Face, picture: Picture) -> None:
        """Put the head where its face was found."""
        was_faceless = not self._score
        self._move_to(face.centre)
        self.size *= (face.size / self.size) ** MOTION.size_gain
        self._mouth_offset = (face.mouth - face.centre) / self.size
        if face.eyes is None and self._expression.mouth_offset is not None:  # the detector has only guessed
            self._mouth_offset = self._expression.mouth_offset
        self._score = face.score
        self._eyes = face.eyes
        self._patch = None
        self._face_time += self._elapsed
        self._face_stamp = self._recognised_stamp = picture.stamp
        self._renew(picture, 0.0 if was_faceless else TEMPLATES.response_period)

    def anchor_on_body(self, body: Face, picture: Picture) -> None:
        """Draw the head towards where its body puts it. A face knows better."""
        if self._score:
            return
        self.centre = self.centre + BODIES.gain * (body.centre - self.centre)
        self.size *= (body.size / self.size) ** BODIES.size_gain
        self._patch = Patch(picture.image, self.centre, self.size)
        self._face_time += BODIES.worth
        self._body_stamp = self._recognised_stamp = picture.stamp
        self._renew(picture, 0.0)

    def _renew(self, picture: Picture, response_period: float) -> None:
        """Learn its look from an image in which its place is sure."""
        self._background.note(picture, self.centre, self.size)
        slowing = TEMPLATES.steady_slowing if self.is_steady and self._score else 1.0
        if self._since(self._template_stamp) >= slowing * TEMPLATES.renewal:
            self._templates = self._siamese.templates(picture.image, self.centre, self.size)
            self._template_stamp = picture.stamp
        if self._since(self._response_stamp) >= slowing * response_period:
            self._respond(picture)

    def follow(self, picture: Picture) -> None:
        """Move on without a face."""
        self._score = 0.0
        place = self._patch.find(picture.image, self.centre, self.size) if self._patch and self.has_body else None
        if place is None:
            self._patch = None
            self._follow_maps(picture)
            return
        self._move_to(place)
        self._recognised_stamp = picture.stamp
        if self._since(self._response_stamp) >= BODIES.response_period:
            self._respond(picture)

    def _follow_maps(self, picture: Picture) -> None:
        """Move to the nearest strong response."""
        self._respond(picture)
        near = self._responses * NEARNESS
        response = near.max(axis=0)
        if response.max() < TEMPLATES.least_response:
            return
        shift = summit_of(response, TEMPLATES.summit * response.max(), OFFSETS) * self.size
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

    def watch(self, picture: Picture, is_clear: bool) -> None:
        """Look for signs of life, and read the face. `is_clear` says that nobody is in front of it."""
        face = self.face
        is_sure = self._score >= MOTION.steady_score or self.has_body or self.is_picture
        if not is_sure or math.hypot(*self._velocity) > MOTION.steady_speed * self.size:
            self._unsteady_stamp = picture.stamp
        self._stillness.update(picture, face if is_clear and self.is_detected else None)
        self._expression.update(picture, face if face.score and not self.is_picture else None, self.has_body)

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
            has_body=self.has_body,
            is_picture=self.is_picture,
            opening=self._expression.opening,
            orientation=self._expression.orientation,
            facing=self._expression.facing,
        )

    def _depth(self, picture: Picture) -> float:
        """Return the median over the middle of a head. If it isn't detected, what is there may be whatever hides it."""
        if picture.depth is None or not self.is_detected:
            return 0.0
        scale = np.array(picture.depth.shape[::-1]) / picture.view.camera.size
        left, top = ((self.centre - self.size / 4) * scale).clip(0).astype(int)
        right, bottom = ((self.centre + self.size / 4) * scale).clip(0).astype(int)
        patch = picture.depth[top : bottom + 1, left : right + 1]
        known = patch[patch > 0]
        return float(np.median(known)) if known.size > LEAST_DEPTH_SHARE * patch.size else 0.0
