"""Where the sensors are: the fixed frame, the array and the camera, from TF and the settings."""

from __future__ import annotations

import logging
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from mpt_ros.cues import SECOND
from mpt_ros.errors import InputError
from mpt_ros.geometry.microphones import MicrophoneArray, microphone_array
from mpt_ros.geometry.pose import OPTICAL_IN_BODY, Array, Pose
from mpt_ros.geometry.presets import PRESETS, Preset
from mpt_ros.geometry.transforms import TransformBuffer, compose
from mpt_ros.io.stamps import StampCheck, frame_of, stamp_of
from mpt_ros.settings import Settings

log = logging.getLogger(__name__)
TF_TYPE = "tf2_msgs/msg/TFMessage"
MOVING_HOLD = SECOND // 4  # how long a link that was moving may be taken to stay where it last was
STILL_HOLD = 2 * SECOND  # and one that was still
ORIGIN_FRAME = "mpt_origin"  # which the tracker puts at the fixed frame, whichever that is, for RViz
WORLD_FRAMES = ("odom", "map")  # REP-105
BASE_FRAMES = ("base_link", "base_footprint")


@dataclass(frozen=True, eq=False)
class Mount:
    """A sensor's pose in a TF frame."""

    frame: str
    pose: Pose


@lru_cache(1024)
def is_own_frame(frame: str, static: bool = False) -> bool:
    """Whether the tracker publishes this frame, under any prefix."""
    if static:
        return frame.endswith(ORIGIN_FRAME)
    return re.search(r"(speaker|voice_track\d+|(face|gaze)_head\d+)$", frame) is not None


def preset_of(settings: Settings) -> Preset | None:
    name = settings.array.preset
    if name and name not in PRESETS:
        raise InputError(f"There is no array preset {name!r}. Choose from {', '.join(PRESETS)}.")
    return PRESETS.get(name)


def described_microphones(settings: Settings) -> dict[int, Array]:
    """Return each channel's place, as a preset or `array.positions` gives it. With neither there are none."""
    array = settings.array
    if array.has_positions:
        return dict(enumerate(np.reshape(array.positions, (-1, 3)), array.first_channel))
    preset = preset_of(settings)
    return preset.microphones if preset else {}


class Frames:
    def __init__(self, settings: Settings) -> None:
        self.buffer = TransformBuffer()
        self.calibration = settings.calibration
        self._settings = settings
        self._checks: dict[str, StampCheck] = defaultdict(StampCheck)  # by a moving link's child
        self._described = described_microphones(settings)
        self._fixed = ""
        self._array: tuple[MicrophoneArray, Mount] | None = None
        self._array_revision: int | None = None  # of the buffer
        self._cameras: dict[str, tuple[int, Mount]] = {}

    def add(self, message: Any, arrival: int, static: bool) -> None:
        for link in message.transforms:
            parent = frame_of(link)
            child = link.child_frame_id.lstrip("/")
            if is_own_frame(child, static):
                continue
            at = link.transform.translation
            turn = link.transform.rotation
            position = (at.x, at.y, at.z)
            xyzw = (turn.x, turn.y, turn.z, turn.w)
            if static:
                self.buffer.add_static(parent, child, position, xyzw)
            elif self._checks[child].believes(stamp := stamp_of(link, arrival), arrival):
                self.buffer.add(parent, child, stamp, position, xyzw)

    def calibrate(self, rotation: float, order: tuple[int, ...]) -> None:
        """An order of other channels, as from before the array was changed, is disregarded."""
        if self._array is None or sorted(order) == sorted(self._array[0].channels):
            self.calibration = replace(self.calibration, rotation=rotation, order=order)
            self._array_revision = None

    def array(self, stamp: int) -> tuple[MicrophoneArray, Mount] | None:
        """Return None if neither the settings nor TF describe one."""
        if self._array_revision != self.buffer.revision:
            self._array = self._find_array(stamp)
            self._array_revision = self.buffer.revision
        return self._array

    def lone_microphone(self) -> tuple[MicrophoneArray, Mount]:
        """Return the first channel as an array. It gives no direction, so any frame of the robot's serves."""
        frames = self.buffer.frames()
        likely = [self._settings.array.parent, f"{self._settings.frame_prefix}odom"]
        frame = next((frame for frame in likely if frame in frames), min(frames, default=likely[0]))
        return microphone_array((0,), np.zeros(3)), Mount(frame, Pose())

    def _find_array(self, stamp: int) -> tuple[MicrophoneArray, Mount] | None:
        if self._described:
            anchor = self._settings.array.parent
            places = self._described
            mounting = Pose.from_xyz_rpy(self._settings.array.pose)
        elif not (frames := self._microphone_frames()):
            return None
        else:
            anchor = frames[min(frames)]
            mounting = Pose()
            for frame in frames.values():
                self._require_link(anchor, frame)
            places = {k: self.buffer.lookup(anchor, frames[k], stamp).position for k in sorted(frames)}
        positions = np.array(list(places.values()))
        centre = positions.mean(axis=0)
        named = microphone_array(tuple(places), positions - centre)
        calibration = self.calibration
        order = tuple(map(int, calibration.order)) if len(calibration.order) > 1 else named.channels
        if sorted(order) != sorted(named.channels):
            raise InputError(
                f"calibration.order is {list(order)}, but the array has the channels {list(named.channels)}. "
                "Run `mpt calibrate` with this array."
            )
        turn = Pose.about(named.upward, np.radians(calibration.rotation))
        return microphone_array(order, turn.to_parent(positions - centre)), Mount(anchor, mounting @ Pose(centre))

    def _microphone_frames(self) -> dict[int, str]:
        pattern = re.compile(re.escape(self._settings.frame_prefix) + r"mic_(\d+)")
        return {int(match[1]): match[0] for match in map(pattern.fullmatch, self.buffer.frames()) if match}

    def camera(self, frame: str, stamp: int) -> Mount:
        """The optical frame of a camera whose messages name `frame`."""
        frame = self._settings.camera.frame or frame
        known = self._cameras.get(frame)
        if known is None or known[0] != self.buffer.revision:
            mount = self._find_camera(frame, stamp)
            if known is None and not mount.pose.is_near(Pose(), 0):
                log.info("The camera is taken to look along the x axis of %s, with z up.", mount.frame)
            known = self.buffer.revision, mount
            self._cameras = {frame: known}
        return known[1]

    def _find_camera(self, frame: str, stamp: int) -> Mount:
        frames = self.buffer.frames()
        parent = self._settings.array.parent
        if frame in frames:
            # An optical frame's z is its line of sight, which doesn't point at the ceiling. A body frame's does.
            upward = self.buffer.lookup(self.buffer.root(frame), frame, stamp).rotation[2]
            is_body = "optical" not in frame and abs(upward[2]) > abs(upward[1])
            return Mount(frame, OPTICAL_IN_BODY if is_body else Pose())
        if parent not in frames and (self._described or not frames):  # no URDF: any array is mounted on the camera
            return Mount(parent, OPTICAL_IN_BODY)
        raise InputError(
            f"The images' frame {frame!r} is not in TF. Publish it, or set camera.frame to the camera's frame."
        )

    def fixed_frame(self, mount: Mount) -> str:
        frame = self._settings.fixed_frame
        odom = f"{self._settings.frame_prefix}odom"
        if not frame:
            frame = odom if self.buffer.connects(odom, mount.frame) else self.buffer.root(mount.frame)
        self._require_link(frame, mount.frame)
        if frame != self._fixed:
            log.info("Tracking in the frame %s.", frame)
            self._fixed = frame
        return frame

    def has_floor(self, fixed: str, mount: Mount) -> bool:
        """Return whether z = 0 is the floor. The `odom` of a camera that finds its own way begins at that camera."""
        if self._settings.room.floor != "auto":
            return self._settings.room.floor == "known"
        if not fixed.endswith(WORLD_FRAMES):
            return fixed.endswith("base_footprint")
        downwards = reversed([*self.buffer.ancestry(mount.frame)])
        first = next((frame for frame in downwards if frame.endswith(BASE_FRAMES) or "camera" in frame), "")
        return first.endswith(BASE_FRAMES)

    def require_one_tree(self, camera: Mount, stamp: int) -> None:
        """Refuse a camera that TF doesn't relate to the array, where there is an array."""
        try:
            found = self.array(stamp)
        except InputError:
            return
        if found is not None:
            self._require_link(found[1].frame, camera.frame)

    def _require_link(self, target: str, source: str) -> None:
        if not self.buffer.connects(target, source):
            raise InputError(f"TF doesn't connect {source} to {target}. Publish the missing link, or check the names.")

    def is_known(self, mount: Mount, stamp: int) -> bool:
        return self.buffer.known_until(self.fixed_frame(mount), mount.frame) >= stamp

    def locate(self, mount: Mount, stamp: int) -> tuple[str, Pose]:
        """The fixed frame, and the sensor's pose in it."""
        fixed = self.fixed_frame(mount)
        return fixed, self.locate_in(fixed, mount, stamp)

    def locate_in(self, fixed: str, mount: Mount, stamp: int) -> Pose:
        self._require_link(fixed, mount.frame)
        is_ahead = self.buffer.known_until(fixed, mount.frame) < stamp
        if is_ahead and self.buffer.known_until(fixed, mount.frame, MOVING_HOLD, STILL_HOLD) < stamp:
            raise InputError(
                f"TF from {fixed} to {mount.frame} has stopped, or is much older than the sensor's data. "
                "Check that joint states and odometry are published, on the sensors' clock."
            )
        return compose(self.buffer.lookup(fixed, mount.frame, stamp), mount.pose)
