"""The camera's picture with heads and names, beside the maps, the attention weights and a view from above."""

from __future__ import annotations

from collections import deque
from typing import Any

import cv2
import numpy as np

from mpt_ros.cues import SECOND, AcousticCues, Fusion, People, Picture, VisualCues
from mpt_ros.drawing.maps import heat_image
from mpt_ros.drawing.plan_view import plan_view
from mpt_ros.drawing.style import GREY, PANEL, WHITE, Trails, colour_of, label_of, pixel, write
from mpt_ros.geometry.pose import Array

MAIN = (640, 480)  # px, of the camera's picture
MAP = (160, 120)  # px
SIDE = 360  # px, of the view from above
SIZE = (MAIN[0] + 3 * MAP[0], MAIN[1])
CAPTIONS = {AcousticCues: "stGCF", VisualCues: "Siamese", Fusion: "fusion"}
STALE = SECOND // 2


class Overlay:
    """Takes every value of the graph, and returns a picture for each People."""

    def __init__(self) -> None:
        self._recent: dict[type, deque[Any]] = {kind: deque(maxlen=12) for kind in (Picture, *CAPTIONS)}
        self._trails = Trails()

    def take(self, value: Any) -> Array | None:
        if type(value) in self._recent and not (isinstance(value, Fusion) and not len(value.maps)):
            self._recent[type(value)].append(value)
        return self._draw(value) if isinstance(value, People) else None

    def _at(self, kind: type, stamp: int) -> Any:
        return next((value for value in reversed(self._recent[kind]) if 0 <= stamp - value.stamp < STALE), None)

    def _draw(self, people: People) -> Array:
        self._trails.add(people)
        picture, sound = self._at(Picture, people.stamp), self._at(AcousticCues, people.stamp)
        canvas = np.full((SIZE[1], SIZE[0], 3), PANEL, np.uint8)
        if picture is not None:
            scene = _scene(picture, people, self._at(VisualCues, people.stamp), self._at(Fusion, people.stamp))
            top, left = (MAIN[1] - scene.shape[0]) // 2, (MAIN[0] - scene.shape[1]) // 2
            canvas[top : top + scene.shape[0], left : left + scene.shape[1]] = scene
        for index, (kind, caption) in enumerate(CAPTIONS.items()):
            value, left = self._at(kind, people.stamp), MAIN[0] + index * MAP[0]
            if value is not None and (heat := heat_image(value, (MAP[0] - 2, MAP[1]))) is not None:
                canvas[: MAP[1], left + 2 : left + MAP[0]] = heat
            write(canvas, caption, (left + 6, 16))
        centre = sound.pose.position if sound else picture.view.pose.position if picture else np.zeros(3)
        canvas[MAP[1] :, MAIN[0] : MAIN[0] + SIDE] = plan_view(
            SIDE, people, self._trails, centre, picture and picture.view
        )
        _roster(canvas, people)
        return canvas


def _scene(picture: Picture, people: People, sight: VisualCues | None, fusion: Fusion | None) -> Array:
    camera = picture.view.camera
    scale = float((np.array(MAIN) / camera.size).min())
    image = cv2.resize(picture.image, pixel(camera.size * scale))
    attention = {weights.tracklet: weights for weights in fusion.attention} if fusion else {}
    for tracklet in sight.tracklets if sight else ():
        half = tracklet.size * np.array([0.5, 0.65])
        (left, top), (right, bottom) = (
            pixel((tracklet.centre - half) * scale),
            pixel((tracklet.centre + half) * scale),
        )
        cv2.rectangle(image, (left, top), (right, bottom), WHITE if tracklet.face else GREY, 1)
        if weights := attention.get(tracklet.id):
            caption = f"eye {weights.visual.mean():.2f} ear {weights.acoustic.mean():.2f}"
            write(image, caption, ((left + right) // 2 - 60, bottom + 18), WHITE, PANEL)
    for person in people.people:
        mouth = picture.view.project(person.position[None])[0]
        if camera.contains(mouth):
            colour, (x, y) = colour_of(person), pixel(mouth * scale)
            head = round(0.22 * camera.fy * scale / max(picture.view.pose.to_child(person.position)[2], 0.3))
            cv2.circle(image, (x, y), 4, colour, -1, cv2.LINE_AA)
            if person.has_floor:
                cv2.circle(image, (x, y), round(8 + 6 * person.speaking), colour, 2, cv2.LINE_AA)
            write(image, label_of(person), (x - 12, y - head - 6), PANEL, colour)
    return image


def _roster(canvas: Array, people: People) -> None:
    left = MAIN[0] + SIDE + 8
    write(canvas, "speaking", (left, MAP[1] + 16))
    for row, person in enumerate(people.people[:9]):
        top, colour = MAP[1] + 42 + 36 * row, colour_of(person)
        write(canvas, "> " * person.has_floor + label_of(person)[:12], (left, top), colour)
        cv2.rectangle(canvas, (left, top + 6), (left + 100, top + 12), GREY, -1)
        cv2.rectangle(canvas, (left, top + 6), (left + round(100 * person.speaking), top + 12), colour, -1)
