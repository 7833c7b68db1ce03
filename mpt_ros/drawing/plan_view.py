"""The room from above, with the fixed frame's x up."""

from __future__ import annotations

import cv2
import numpy as np

from mpt_ros.cues import People
from mpt_ros.drawing.style import GREY, PANEL, WHITE, Trails, colour_of, label_of, pixel, write
from mpt_ros.geometry.camera import View
from mpt_ros.geometry.pose import Array

REACH = 4.5  # m from the sensors to the picture's edge
REGION_95 = 2.448  # standard deviations, in two dimensions


def plan_view(side: int, people: People, trails: Trails, centre: Array, view: View | None) -> Array:
    image = np.full((side, side, 3), PANEL, np.uint8)
    scale = side / 2 / REACH
    to_image = -scale * np.array([[0, 1], [1, 0]])

    def place(point: Array) -> tuple[int, int]:
        return pixel(side / 2 + to_image @ (point - centre)[:2])

    for metres in range(1, int(REACH) + 1):
        cv2.circle(image, place(centre), round(metres * scale), (52, 48, 45), 1, cv2.LINE_AA)
    if view is not None:
        edges = np.array([[0, view.camera.cy], [view.camera.width, view.camera.cy]])
        for ray in view.directions(edges):
            cv2.line(
                image, place(view.pose.position), place(view.pose.position + 2 * REACH * ray), GREY, 1, cv2.LINE_AA
            )
    cv2.circle(image, place(centre), 4, WHITE, -1, cv2.LINE_AA)
    for person in people.people:
        colour, at = colour_of(person), place(person.position)
        cv2.polylines(
            image, [np.array([place(point) for point in trails.of(person)], np.int32)], False, colour, 1, cv2.LINE_AA
        )
        variances, axes = np.linalg.eigh(to_image @ person.covariance[:2, :2] @ to_image.T)
        angle = float(np.degrees(np.arctan2(axes[1, 0], axes[0, 0])))
        cv2.ellipse(image, at, pixel(REGION_95 * np.sqrt(variances)), angle, 0, 360, colour, 1, cv2.LINE_AA)
        cv2.circle(image, at, 6 if person.has_floor else 3, colour, -1, cv2.LINE_AA)
        write(image, label_of(person), (at[0] + 9, at[1] - 6), colour)
    write(image, "from above, 1 m rings", (6, 16))
    return image
