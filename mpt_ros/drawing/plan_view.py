"""The room from above, with the fixed frame's x up."""

from __future__ import annotations

import math

import cv2
import numpy as np

from mpt_ros.cues import People
from mpt_ros.drawing.labels import Labels
from mpt_ros.drawing.style import FARTHEST, GREY, WHITE, Trails, colour_of, label_of, panel, pixel
from mpt_ros.geometry.camera import View
from mpt_ros.geometry.pose import Array

LEAST_REACH = 2.0  # m from the sensors to the picture's edge
ROOM_TO_SPARE = 1.3  # times the farthest person's distance, which the reach is at least
SHRINKAGE = 0.995  # of the reach at each step, so that the scale doesn't flicker
MOST_RINGS = 8
RING = (52, 48, 45)
REGION_95 = 2.448  # standard deviations, in two dimensions
NOSE = 16  # px, the line that shows which way a head is turned
TO_IMAGE = -np.array([[0, 1], [1, 0]])


class PlanView:
    """Its scale fits everyone."""

    def __init__(self, side: int) -> None:
        self._side = side
        self._reach = LEAST_REACH
        self._trails = Trails()

    def draw(self, people: People, centre: Array, view: View | None) -> Array:
        self._trails.add(people)
        farthest = max((np.abs(person.position - centre)[:2].max() for person in people.people), default=0.0)
        self._reach = max(LEAST_REACH, SHRINKAGE * self._reach, ROOM_TO_SPARE * farthest)
        scale = self._side / 2 / self._reach

        def place(point: Array) -> tuple[int, int]:
            return pixel(self._side / 2 + scale * TO_IMAGE @ (point - centre)[:2])

        image = panel(self._side, self._side)
        spacing = math.ceil(self._reach / MOST_RINGS)
        for metres in range(spacing, int(self._reach) + 1, spacing):
            cv2.circle(image, place(centre), round(metres * scale), RING, 1, cv2.LINE_AA)
        if view is not None:
            eye = view.pose.position
            for ray in view.directions(np.array([[0, view.camera.cy], [view.camera.width, view.camera.cy]])):
                cv2.line(image, place(eye), place(eye + 2 * self._reach * ray), GREY, 1, cv2.LINE_AA)
        cv2.circle(image, place(centre), 4, WHITE, -1, cv2.LINE_AA)

        for person in people.people:
            colour = colour_of(person)
            at = place(person.position)
            offsets = (np.array(self._trails.of(person)) - centre)[:, :2]
            trail = (self._side / 2 + scale * offsets @ TO_IMAGE.T).round().clip(-FARTHEST, FARTHEST).astype(np.int32)
            cv2.polylines(image, [trail], False, colour, 1, cv2.LINE_AA)
            variances, axes = np.linalg.eigh(scale**2 * TO_IMAGE @ person.covariance[:2, :2] @ TO_IMAGE.T)
            angle = math.degrees(math.atan2(axes[1, 0], axes[0, 0]))
            cv2.ellipse(image, at, pixel(REGION_95 * np.sqrt(variances)), angle, 0, 360, colour, 1, cv2.LINE_AA)
            cv2.circle(image, at, 6 if person.has_floor else 3, colour, -1, cv2.LINE_AA)
            if person.orientation is not None:
                cv2.line(image, at, pixel(at + NOSE * TO_IMAGE @ person.orientation[:2, 0]), WHITE, 2, cv2.LINE_AA)
        labels = Labels(image)
        labels.write(f"from above, {spacing} m rings", (6, 16))
        for person in people.people:
            labels.write(label_of(person), pixel(np.add(place(person.position), (9, -6))), colour_of(person))
        return image
