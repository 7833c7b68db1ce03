"""The camera's picture with heads and names, beside a view from above, and under that the maps."""

from __future__ import annotations

from collections import deque
from typing import Any

import cv2
import numpy as np

from mpt_ros.cues import SECOND, AcousticCues, Fusion, People, Picture, VisualCues
from mpt_ros.drawing.labels import LINE, Labels
from mpt_ros.drawing.maps import Mapped, has_map, heat_image
from mpt_ros.drawing.plan_view import PlanView
from mpt_ros.drawing.style import GREY, PANEL, WHITE, colour_of, label_of, panel, pixel
from mpt_ros.geometry.pose import Array

MAIN = (640, 480)  # px, of the camera's picture
MAP = (160, 120)  # px
GAP = 2  # px between two maps
SIDE = 360  # px, of the view from above
SIZE = (MAIN[0] + 3 * MAP[0], MAIN[1])
CAPTIONS = {AcousticCues: "stGCF", VisualCues: "Siamese", Fusion: "fusion"}
STALE = SECOND // 2
HALF_HEAD = np.array([0.5, 0.65])  # face heights, across and down
MOUTH_TO_CROWN = 0.22  # m
RING = 0.6  # of that, the radius of the floor-holder's ring, which leaves their lips clear
ROSTER = 9  # people who are listed


class Overlay:
    """It keeps the graph's recent pictures and maps, and draws the people over them."""

    def __init__(self) -> None:
        self._recent: dict[type, deque[Any]] = {kind: deque(maxlen=12) for kind in (Picture, *CAPTIONS)}
        self._plan = PlanView(SIDE)

    def take(self, value: Any) -> Array | None:
        """Note any value of the graph, and return a picture for each People."""
        self.note(value)
        return self.draw(value) if isinstance(value, People) else None

    def note(self, value: Any) -> None:
        """Keep the value if a later picture may show it."""
        if type(value) in self._recent and not (isinstance(value, Fusion) and not len(value.maps)):
            self._recent[type(value)].append(value)

    def _at(self, kind: type, stamp: int) -> Any:
        fresh = (value for value in reversed(self._recent[kind]) if 0 <= stamp - value.stamp < STALE)
        return next((value for value in fresh if kind is not Picture or value.is_readable), None)

    def draw(self, people: People) -> Array:
        picture = self._at(Picture, people.stamp)
        sound = self._at(AcousticCues, people.stamp)
        canvas = panel(*SIZE)
        if picture is not None:
            scene = _scene(picture, people, self._at(VisualCues, people.stamp))
            left, top = np.subtract(MAIN, scene.shape[1::-1]) // 2
            canvas[top : top + scene.shape[0], left : left + scene.shape[1]] = scene
        centre = sound.pose.position if sound else picture.view.pose.position if picture else np.zeros(3)
        canvas[:SIDE, MAIN[0] : MAIN[0] + SIDE] = self._plan.draw(people, centre, picture and picture.view)
        _roster(canvas[:SIDE, MAIN[0] + SIDE :], people)
        for index, (kind, caption) in enumerate(CAPTIONS.items()):
            left = MAIN[0] + index * MAP[0]
            _map(canvas[SIDE:, left + GAP : left + MAP[0]], caption, self._at(kind, people.stamp))
        return canvas


def _map(tile: Array, caption: str, value: Mapped | None) -> None:
    """The fusion map also has each head's attention weights."""
    if value is not None and has_map(value):
        tile[:] = heat_image(value, (MAP[0] - GAP, MAP[1]))
    labels = Labels(tile)
    labels.write(caption, (4, 16))
    if isinstance(value, Fusion):
        for row, weights in enumerate(value.attention):
            labels.write(
                f"eye {weights.visual.mean():.2f} ear {weights.acoustic.mean():.2f}", (4, MAP[1] - 6 - row * LINE)
            )


def _scene(picture: Picture, people: People, sight: VisualCues | None) -> Array:
    camera = picture.view.camera
    scale = float((np.array(MAIN) / camera.size).min())
    image = cv2.resize(picture.image, pixel(camera.size * scale))
    tracklets = sight.tracklets if sight else ()
    for tracklet in tracklets:
        corners = (pixel((tracklet.centre + side * tracklet.size * HALF_HEAD) * scale) for side in (-1, 1))
        cv2.rectangle(image, *corners, WHITE if tracklet.face and not tracklet.is_picture else GREY, 1)

    labels = Labels(image)
    for person in people.people:
        mouth = picture.view.project(person.position[None])[0]
        if camera.contains(mouth):
            colour = colour_of(person)
            x, y = pixel(mouth * scale)
            head = round(MOUTH_TO_CROWN * camera.fy * scale / max(picture.view.pose.to_child(person.position)[2], 0.3))
            if not person.seen:
                cv2.circle(image, (x, y), 3, colour, -1, cv2.LINE_AA)
            if person.has_floor:
                cv2.circle(image, (x, y), round(RING * head), colour, 1 + round(2 * person.speaking), cv2.LINE_AA)
            is_facing = person.facing is not None and person.facing >= 0.5
            labels.write(label_of(person) + (", facing" if is_facing else ""), (x - 12, y - head - 6), PANEL, colour)

    for tracklet in tracklets:
        if tracklet.is_picture:
            x, y = pixel((tracklet.centre + tracklet.size * HALF_HEAD * (0, 1)) * scale)
            labels.write("picture", (x - 24, y + 18), WHITE, PANEL)
    return image


def _roster(image: Array, people: People) -> None:
    labels = Labels(image)
    labels.write("speaking", (8, 16))
    for row, person in enumerate(people.people[:ROSTER]):
        top = 42 + 36 * row
        colour = colour_of(person)
        labels.write(("> " if person.has_floor else "") + label_of(person)[:12], (8, top), colour)
        cv2.rectangle(image, (8, top + 6), (108, top + 12), GREY, -1)
        cv2.rectangle(image, (8, top + 6), (8 + round(100 * person.speaking), top + 12), colour, -1)
