"""The visual stage: a picture in, tracklets with their response maps out."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from mpt_ros.cues import MILLISECOND, SECOND, FirstBox, Picture, Tracklet, Value, VisualCues
from mpt_ros.geometry.camera import View
from mpt_ros.models import catalogue, runtime
from mpt_ros.settings import EVERY_IMAGE, Settings
from mpt_ros.stage import Ids
from mpt_ros.vision.body_search import BodySearch
from mpt_ros.vision.changes import Changes
from mpt_ros.vision.clothes import clothes_colour
from mpt_ros.vision.expression import Expression
from mpt_ros.vision.face_finder import FaceFinder
from mpt_ros.vision.faces import Face, mouth_of_box
from mpt_ros.vision.head import STILL_CAMERA, Head
from mpt_ros.vision.matching import nearest_pairs
from mpt_ros.vision.mesh import FaceMesh
from mpt_ros.vision.siamese import Siamese
from mpt_ros.vision.silhouette import covers
from mpt_ros.vision.stillness import STILLNESS, Posters, Stillness

SAME_HEAD = 0.5  # face heights between two centres
OUTLINE = 0.7 * np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]])  # face heights: the corners around a head
STAMP_JITTER = 5 * MILLISECOND  # by which an image may come early and still be searched on time


class Visual:
    def __init__(self, settings: Settings, ids: Ids) -> None:
        self._settings = settings
        self._ids = ids
        self._finder = FaceFinder()
        self._siamese = Siamese(settings.visual.backbone)
        mesh = runtime.find(catalogue.LANDMARKS) if settings.visual.landmarks else None
        self._mesh = FaceMesh(mesh) if mesh else None
        self._bodies = BodySearch(settings.visual.body_rate)
        self._posters = Posters()
        self._heads: list[Head] = []
        self._boxes: list[FirstBox] = []  # which the next picture starts
        self._seen: VisualCues | None = None  # in the last image that was looked at
        self._changes = Changes()
        self._search_due = 0
        self._beat = 0  # the stamp from which the next look is timed, in step with the readings of lips

    def retune(self, settings: Settings) -> None:
        self._settings = settings

    def process(self, value: Value) -> Iterator[VisualCues]:
        if isinstance(value, FirstBox):
            self._boxes = [*self._boxes, value][-self._settings.max_people :]
        elif isinstance(value, Picture):
            if self._seen is not None and not (self._is_worth_a_look(value, self._seen) and value.is_readable):
                yield _carried(self._seen, value)
            elif value.is_readable:
                self._seen = self._see(value)
                yield self._seen

    def _is_worth_a_look(self, picture: Picture, seen: VisualCues) -> bool:
        """An image that is passed over isn't even decoded."""
        if self._boxes or picture.bodies is not None or picture.view.camera != seen.view.camera:
            return True
        if not all(head.is_steady for head in self._heads):
            return True
        return self._is_look_due(picture)

    def _is_look_due(self, picture: Picture) -> bool:
        visual = self._settings.visual
        rate = visual.steady_rate if self._heads else visual.search_rate
        return rate >= EVERY_IMAGE or picture.stamp - self._beat >= SECOND / rate - STAMP_JITTER

    def _see(self, picture: Picture) -> VisualCues:
        for head in self._heads:
            head.predict(picture, (self._seen or picture).view)
        self._heads = [head for head in self._heads if picture.view.camera.contains(head.centre)]

        spare_faces = self._move_heads(picture, self._find_faces(picture))
        for box in self._boxes:
            face = _face_of(box, picture)
            self._start(face, picture).anchor(face, picture)
            self._heads[-1].given = True
        self._boxes = []
        for face in self._with_room(face for face in spare_faces if face.score >= self._settings.visual.face_threshold):
            self._start(face, picture).anchor(face, picture)
        for body in self._with_room(self._bodies.search(picture, self._heads, self._changes.stirred_at)):
            self._start(body, picture).anchor_on_body(body, picture)
        self._heads = self._within_limits(_distinct(self._heads, picture.view))
        self._watch(picture)
        tracklets = self._tracklets(picture)
        if self._is_look_due(picture) or any(tracklet.opening is not None for tracklet in tracklets):
            self._beat = picture.stamp
        return VisualCues(
            picture.stamp, picture.frame, picture.view, picture.source_size, tracklets, **picture.provenance
        )

    def _find_faces(self, picture: Picture) -> list[Face]:
        """Search around each head, and now and then where the image has changed.

        The closer look wins where both find a face. A head that its body holds is only searched then.
        """
        is_due = picture.stamp >= self._search_due
        likely = (head for head in self._heads if is_due or not head.has_body)
        faces = self._finder.around(picture, [head.face for head in likely])
        faces.sort(key=lambda face: -face.score)
        if is_due:
            self._search_due = picture.stamp + round(SECOND / self._settings.visual.search_rate) - STAMP_JITTER
            steady = [head.face for head in self._heads if head.is_steady]
            if len(steady) < len(self._heads):  # a face that is lost, or about to be, may be hard to find
                self._changes.doubt_everything()
            for region in self._changes.regions_to_search(picture, steady):
                faces += self._finder.within(picture, region)
        kept: list[Face] = []
        for face in faces:
            if not any(_coincide(face, other) for other in kept):
                kept.append(face)
        return kept

    def _move_heads(self, picture: Picture, faces: list[Face]) -> list[Face]:
        """Put each head on its face, the nearest pairs first, or else follow its maps. Return the faces left over."""
        pairs = nearest_pairs(self._heads, faces, Head.distance)
        for head in self._heads:
            if head in pairs:
                head.anchor(pairs[head], picture)
            else:
                head.follow(picture)
        return [face for face in faces if face not in pairs.values()]

    def _with_room(self, faces: Iterable[Face]) -> list[Face]:
        """Return those that there is room for, the largest first."""
        room = max(0, self._settings.max_people - sum(not head.is_picture for head in self._heads))
        return sorted(faces, key=lambda face: -face.size)[:room]

    def _within_limits(self, heads: list[Head]) -> list[Head]:
        """Pictures are counted apart, so that a wall of them leaves room for people."""
        people = [head for head in heads if not head.is_picture][: self._settings.max_people]
        pictures = [head for head in heads if head.is_picture][: STILLNESS.most_posters]
        return [head for head in heads if head in people or head in pictures]

    def _start(self, face: Face, picture: Picture) -> Head:
        stillness = Stillness(is_picture=self._posters.has(face, picture.view))
        head = Head(self._ids.issue("tracklet"), face, picture, self._siamese, Expression(self._mesh), stillness)
        self._heads.append(head)
        return head

    def _watch(self, picture: Picture) -> None:
        for head in self._heads:
            was_picture = head.is_picture
            others = (other for other in self._heads if other is not head and not other.is_picture)
            head.watch(picture, is_clear=not any(_overlaps(other, head, picture.view) for other in others))
            if head.is_picture and not was_picture:
                self._posters.add(head.face, picture.view)

    def _tracklets(self, picture: Picture) -> tuple[Tracklet, ...]:
        faces = [head.face for head in self._heads]
        return tuple(
            head.tracklet(picture, clothes_colour(picture, face, faces) if face.score else None)
            for head, face in zip(self._heads, faces, strict=True)
        )


def _carried(seen: VisualCues, picture: Picture) -> VisualCues:
    """Return an earlier image's cues, as the camera points in this one."""
    is_turned = not picture.view.pose.is_near(seen.view.pose, STILL_CAMERA)
    tracklets = []
    for tracklet in seen.tracklets:
        centre = picture.view.carry(tracklet.centre[None], seen.view)[0] if is_turned else tracklet.centre
        if not is_turned or picture.view.camera.contains(centre):
            tracklets.append(tracklet.carried_to(centre))
    return replace(
        seen, stamp=picture.stamp, view=picture.view, tracklets=tuple(tracklets), is_carried=True, **picture.provenance
    )


def _coincide(first: Face | Head, second: Face | Head) -> bool:
    return math.dist(first.centre, second.centre) < SAME_HEAD * max(first.size, second.size)


def _hides(front: Head, head: Head, view: View) -> bool:
    """The maps of a head that has gone behind someone would cling to that person's shoulder."""
    is_nearer = front.size > head.size and front.is_detected and not front.is_picture
    return bool(not head.is_detected and is_nearer and covers(front.face, head.centre, view.quarter_turns))


def _overlaps(other: Head, head: Head, view: View) -> bool:
    return bool(covers(other.face, head.centre + head.size * OUTLINE, view.quarter_turns).any())


def _distinct(heads: list[Head], view: View) -> list[Head]:
    """Drop the lost heads. Of two that have met, keep the one with the more recent face, which is in front."""
    kept: list[Head] = []
    for head in sorted(heads, key=lambda head: (not head.given, not head.is_detected, head.faceless)):
        if not head.is_lost and not any(_coincide(head, other) or _hides(other, head, view) for other in kept):
            kept.append(head)
    return sorted(kept, key=lambda head: head.id)


def _face_of(first: FirstBox, picture: Picture) -> Face:
    x, y, width, height = np.array(first.box) * picture.view.camera.width / picture.source_size[0]
    centre = np.array([x + width / 2, y + height / 2])
    return Face(centre, float(height), mouth_of_box(centre, height), 1.0)
