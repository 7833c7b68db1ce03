"""The spatial-temporal global coherence field over the image (stGCF; MPT eq. 2–5)."""

from __future__ import annotations

from collections import deque
from typing import NamedTuple

import cv2
import numpy as np

from mpt_ros.audio.field import field_operator
from mpt_ros.geometry.camera import Camera, View
from mpt_ros.geometry.microphones import MicrophoneArray
from mpt_ros.geometry.pose import Array, Pose
from mpt_ros.settings import RoomSettings, StgcfSettings

REAIM = 0.015  # rad or m that the camera may move before the delays, or the room's mask, are worked out again


class _Frame(NamedTuple):
    peak: float
    map: Array
    rotation: Array  # the camera's, then


class Maps:
    """`points` are the image's sampling points at each depth (eq. 2), in the optical frame."""

    def __init__(self, array: MicrophoneArray, camera: Camera, settings: StgcfSettings, room: RoomSettings) -> None:
        self.camera = camera
        self._array = array
        self._settings = settings
        self._room = room
        self._cells = camera.resized(settings.columns, settings.rows)
        pixels = np.stack(np.meshgrid(np.arange(settings.columns), np.arange(settings.rows)), axis=-1)
        self.points = (self._cells.rays(pixels) * np.array(settings.depths)[:, None, None]).reshape(-1, 3)
        self._last_poses = b""
        self._aim: Pose | None = None  # the camera's pose in the array's frame, for which the delays hold
        self._masked_at: Pose | None = None
        self._history: deque[_Frame | None] = deque(maxlen=settings.history + 1)

    def add(self, tables: Array, pose: Pose, view: View, has_floor: bool) -> None:
        """Add the spatial map of each frame's table: the field (eq. 3) on the plane that holds its peak (eq. 4)."""
        self._aim_at(pose, view, has_floor)
        for table in tables:
            field = np.maximum(self._field @ table, 0)
            field = np.minimum(field, self._admitted)
            planes = field.reshape(-1, self._settings.rows, self._settings.columns)
            peak = field.argmax()
            self._history.append(_Frame(float(field[peak]), planes[peak // planes[0].size], view.pose.rotation))

    def add_silence(self, frames: int) -> None:
        self._history.extend([None] * frames)

    def best(self, view: View) -> Array:
        """Return the m2 recent maps with the highest peaks (eq. 5), highest first, as the camera points now."""
        maps = np.zeros((self._settings.maps, self._settings.rows, self._settings.columns), np.float32)
        frames = sorted(filter(None, self._history), key=lambda frame: -frame.peak)
        for place, frame in zip(maps, frames, strict=False):
            place[:] = self._turned(frame.map, frame.rotation, view.pose.rotation)
        return maps

    def _aim_at(self, pose: Pose, view: View, has_floor: bool) -> None:
        """Renew the delays and the room's mask, where the sensors have moved enough to change them."""
        poses = b"".join(part.tobytes() for each in (pose, view.pose) for part in (each.position, each.rotation))
        if poses == self._last_poses:
            return
        self._last_poses = poses
        aim = pose.inverse() @ view.pose
        if self._aim is None or not aim.is_near(self._aim, REAIM):
            self._aim = aim
            self._field = field_operator(self._array, aim.to_parent(self.points))
        if self._masked_at is None or not view.pose.is_near(self._masked_at, REAIM):
            self._masked_at = view.pose
            self._admitted = self._room.admits(view.pose.to_parent(self.points), has_floor).astype(np.float32)

    def _turned(self, image: Array, then: Array, now: Array) -> Array:
        trace = np.vdot(then, now)  # of the turn between them, which is 3 - angle² for a small angle
        if trace > 3 - REAIM**2:
            return image
        return cv2.warpPerspective(image, self._cells.homography(then, now), image.shape[::-1])
