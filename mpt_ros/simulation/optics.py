"""The camera's view. Everything is a textured rectangle, painted from far to near."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from mpt_ros.geometry.camera import View
from mpt_ros.geometry.pose import Array, lengths, unit
from mpt_ros.simulation import textures
from mpt_ros.simulation.scene import Actor, Panel, Scene, along, during

NEAR = 0.05  # m
UP = np.array([0.0, 0.0, 1.0])
TURNING_TIME = 0.4  # s that a head takes to turn away
DIMMING_TIME = 0.2  # s in which darkness or blur sets in
BODY_WIDTH = 0.52  # m
BREATH = 0.005  # m each way
BREATH_TIME = 3.5  # s


class Rectangle(NamedTuple):
    texture: Array  # BGRA
    corner: Array  # top left
    across: Array
    down: Array


class Renderer:
    def __init__(self, scene: Scene, rng: np.random.Generator) -> None:
        self._scene = scene
        self._rng = rng
        x0, y0, z0 = scene.low
        x1, y1, z1 = scene.high
        plan = [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]
        self._room = [self._upright(Panel(plan[k - 1], plan[k], (z0, z1)), 225, 9) for k in range(4)]
        for z, shade in ((z0, 140), (z1, 240)):
            texture = textures.surface(rng, (x1 - x0, y1 - y0), shade, 0)
            self._room.append(
                Rectangle(texture, np.array([x0, y0, z]), np.array([x1 - x0, 0, 0]), np.array([0, y1 - y0, 0]))
            )
        self._panels = [self._upright(panel, rng.uniform(70, 190), 2) for panel in scene.panels]
        self._grain: Array | None = None
        self._backdrop: tuple[View, Array] | None = None  # the empty room, as it was last seen

    def _upright(self, panel: Panel, shade: float, clutter: int) -> Rectangle:
        across = np.array([*np.subtract(panel.end, panel.start), 0.0])
        low, high = panel.heights
        if panel.portrait is None:
            texture = textures.surface(self._rng, (float(lengths(across)), high - low), shade, clutter)
        else:
            texture = textures.poster(panel.portrait)
        return Rectangle(texture, np.array([*panel.start, high]), across, UP * (low - high))

    def _empty_room(self, view: View) -> Array:
        if self._backdrop is None or not view.pose.is_near(self._backdrop[0].pose, 0):
            image = np.zeros((view.camera.height, view.camera.width, 3), np.uint8)
            for rectangle in self._room:
                _paint(image, rectangle, view)
            self._backdrop = view, image
        return self._backdrop[1]

    def render(self, t: float, view: View, openings: Sequence[float]) -> Array:
        """`openings` are those of the actors' mouths, from 0 to 1."""
        scene = self._scene
        camera = view.camera
        image = self._empty_room(view).copy()
        things = [[panel] for panel in self._panels]
        things += [_figure(actor, t, view, opening) for actor, opening in zip(scene.actors, openings, strict=True)]
        things.sort(key=lambda parts: -lengths((parts[0].corner + parts[0].across / 2 - view.pose.position)[:2]))
        for rectangle in (part for parts in things for part in parts):
            _paint(image, rectangle, view)
        if blur := during(scene.blurred, t, DIMMING_TIME):
            image = cv2.blur(image, (1 + 2 * round(blur * camera.width / 32), 1 + 2 * round(blur * camera.width / 70)))
        if self._grain is None:
            self._grain = self._rng.normal(0, 2, (camera.height + 64, camera.width + 64, 3)).astype(np.int8)
        y, x = self._rng.integers(64, size=2)
        light = 1 - 0.985 * during(scene.dark, t, DIMMING_TIME)
        return cv2.addWeighted(
            image, light, self._grain[y : y + camera.height, x : x + camera.width], 1, 0, dtype=cv2.CV_8U
        )


def _figure(actor: Actor, t: float, view: View, opening: float) -> list[Rectangle]:
    """A cut-out that faces the camera, and rises and falls with its breath."""
    mouth = along(actor.path, t) + BREATH * np.sin(2 * np.pi * t / BREATH_TIME) * UP
    right = unit(np.cross(mouth - view.pose.position, UP))
    side = textures.HEAD_METRES
    x, y = textures.MOUTH
    face = textures.turned_head(actor.look, during(actor.turned_away, t, TURNING_TIME), opening)
    return [
        Rectangle(textures.body(actor.look), mouth - right * BODY_WIDTH / 2, right * BODY_WIDTH, -UP * mouth[2]),
        Rectangle(face, mouth + side * (y * UP - x * right), side * right, -side * UP),
    ]


def _paint(image: Array, rectangle: Rectangle, view: View) -> None:
    basis = np.column_stack([rectangle.across, rectangle.down, rectangle.corner - view.pose.position])
    to_image = view.camera.matrix @ view.pose.rotation.T @ basis  # from the unit square
    outline = _in_front(np.array([[0, 0, 1], [1, 0, 1], [1, 1, 1], [0, 1, 1]]) @ to_image.T)
    if len(outline) < 3 or abs(np.linalg.det(to_image)) < 1e-6:
        return
    pixels = outline[:, :2] / outline[:, 2:]
    (left, top), (right, bottom) = np.clip([pixels.min(axis=0), pixels.max(axis=0) + 2], 0, view.camera.size).astype(
        int
    )
    if right <= left or bottom <= top:
        return
    texture = rectangle.texture
    target = image[top:bottom, left:right]
    if len(outline) == 4 and (shrink := np.ptp(pixels[:, 1]) / len(texture)) < 0.7:  # or it would alias
        texture = cv2.resize(
            texture,
            np.ceil(1.2 * shrink * np.array(texture.shape[1::-1]) + 1).astype(int),
            interpolation=cv2.INTER_AREA,
        )
    height, width = texture.shape[:2]
    from_texture = np.array([[1 / width, 0, 0.5 / width], [0, 1 / height, 0.5 / height], [0, 0, 1]])
    warp = np.array([[1, 0, -left], [0, 1, -top], [0, 0, 1]]) @ to_image @ from_texture
    drawn = cv2.warpPerspective(texture, warp, target.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
    inside = np.zeros(target.shape[:2], np.uint8)
    cv2.fillConvexPoly(inside, np.round(pixels - [left, top]).astype(np.int32), 1)
    cv2.copyTo(cv2.cvtColor(drawn, cv2.COLOR_BGRA2BGR), inside * (drawn[..., 3] > 127), target)


def _in_front(corners: Array) -> Array:
    """Cut a polygon of homogeneous pixels at the camera's near plane."""
    kept = []
    for before, corner in zip(np.roll(corners, 1, axis=0), corners, strict=True):
        if (before[2] > NEAR) != (corner[2] > NEAR):
            kept.append(before + (corner - before) * (NEAR - before[2]) / (corner[2] - before[2]))
        if corner[2] > NEAR:
            kept.append(corner)
    return np.array(kept)
