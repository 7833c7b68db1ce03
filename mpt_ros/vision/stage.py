"""The visual stage: a picture in, tracklets with their response maps out."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from mpt_ros.cues import MILLISECOND, SECOND, FirstBox, Picture, Tracklet, Value, VisualCues
from mpt_ros.geometry.camera import View
from mpt_ros.settings import Settings
from mpt_ros.stage import Ids
from mpt_ros.vision.clothes import clothes_colour
from mpt_ros.vision.faces import Face, FaceFinder, mouth_of_box
from mpt_ros.vision.head import Head
from mpt_ros.vision.siamese import Siamese
from mpt_ros.vision.silhouette import covers

SAME_HEAD = 0.5  # face heights between two centres
STAMP_JITTER = 5 * MILLISECOND  # by which an image may come early and still be searched on time


class Visual:
    def __init__(self, settings: Settings, ids: Ids) -> None:
        self._settings = settings
        self._ids = ids
        self._finder = FaceFinder()
        self._siamese = Siamese(settings.visual.backbone)
        self._heads: list[Head] = []
        self._boxes: list[FirstBox] = []  # which the next picture starts
        self._last_view: View | None = None
        self._search_due = 0

    def process(self, value: Value) -> Iterator[VisualCues]:
        if isinstance(value, FirstBox):
            self._boxes = [*self._boxes, value][-self._settings.max_people :]
        elif isinstance(value, Picture):
            yield self._see(value)

    def _see(self, picture: Picture) -> VisualCues:
        for head in self._heads:
            head.predict(picture, self._last_view or picture.view)
        self._last_view = picture.view
        self._heads = [head for head in self._heads if picture.view.camera.contains(head.centre)]

        spare_faces = self._move_heads(picture, self._find_faces(picture))
        given = [self._start(_face_of(box, picture), picture, given=True) for box in self._boxes]
        self._boxes = []
        found = [self._start(face, picture) for face in self._worth_starting(spare_faces)]
        self._heads = _distinct([*given, *self._heads, *found], picture.view)[: self._settings.max_people]
        return VisualCues(picture.stamp, picture.frame, picture.view, picture.source_size, self._tracklets(picture))

    def _find_faces(self, picture: Picture) -> list[Face]:
        """Search around each head, and now and then everywhere. The closer look wins where both find a face."""
        faces = self._finder.around(picture, [head.face for head in self._heads])
        faces.sort(key=lambda face: -face.score)
        if picture.stamp >= self._search_due:
            self._search_due = picture.stamp + round(SECOND / self._settings.visual.search_rate) - STAMP_JITTER
            faces += self._finder.everywhere(picture)
        kept: list[Face] = []
        for face in faces:
            if not any(_coincide(face, other) for other in kept):
                kept.append(face)
        return kept

    def _move_heads(self, picture: Picture, faces: list[Face]) -> list[Face]:
        """Put each head on its face, the nearest pairs first, or else follow its maps. Return the faces left over."""
        faceless = list(self._heads)
        spare = list(faces)
        pairs = [(head.distance(face), head, face) for head in self._heads for face in faces]
        for distance, head, face in sorted(pairs, key=lambda pair: pair[0]):
            if distance <= 1 and head in faceless and face in spare:
                head.anchor(face, picture)
                faceless.remove(head)
                spare.remove(face)
        for head in faceless:
            head.follow(picture)
        return spare

    def _worth_starting(self, faces: list[Face]) -> list[Face]:
        """Return the sure faces that there is room for, the largest first."""
        sure = [face for face in faces if face.score >= self._settings.visual.face_threshold]
        room = max(0, self._settings.max_people - len(self._heads))
        return sorted(sure, key=lambda face: -face.size)[:room]

    def _start(self, face: Face, picture: Picture, given: bool = False) -> Head:
        return Head(self._ids.issue("tracklet"), face, picture, self._siamese, given)

    def _tracklets(self, picture: Picture) -> tuple[Tracklet, ...]:
        faces = [head.face for head in self._heads]
        return tuple(
            head.tracklet(picture, clothes_colour(picture, face, faces) if face.score else None)
            for head, face in zip(self._heads, faces, strict=True)
        )


def _coincide(first: Face | Head, second: Face | Head) -> bool:
    return math.dist(first.centre, second.centre) < SAME_HEAD * max(first.size, second.size)


def _hides(front: Head, head: Head, view: View) -> bool:
    """The maps of a head that has gone behind someone would cling to that person's shoulder."""
    is_nearer = front.size > head.size and not front.faceless
    return bool(head.faceless and is_nearer and covers(front.face, head.centre, view.quarter_turns))


def _distinct(heads: list[Head], view: View) -> list[Head]:
    """Drop the lost heads. Of two that have met, keep the one with the more recent face, which is in front."""
    kept: list[Head] = []
    for head in sorted(heads, key=lambda head: (not head.given, head.faceless)):
        if not head.is_lost and not any(_coincide(head, other) or _hides(other, head, view) for other in kept):
            kept.append(head)
    return sorted(kept, key=lambda head: head.id)


def _face_of(first: FirstBox, picture: Picture) -> Face:
    x, y, width, height = np.array(first.box) * picture.view.camera.width / picture.source_size[0]
    centre = np.array([x + width / 2, y + height / 2])
    return Face(centre, float(height), mouth_of_box(centre, height), 1.0)
