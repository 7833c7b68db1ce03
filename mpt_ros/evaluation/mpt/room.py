"""The paper's setting in the simulator: AV16.3's room, its two table arrays and its three corner cameras."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy.ndimage import gaussian_filter1d

from mpt_ros.evaluation.av163 import MICROPHONES, SIZE, TABLE
from mpt_ros.geometry.camera import Camera, View
from mpt_ros.geometry.pose import Array, lengths
from mpt_ros.settings import RoomSettings
from mpt_ros.simulation.scene import Actor, Noise, Path, Robot, Scene, Spans
from mpt_ros.simulation.voices import VOICES

TRAINING = (1, 2, 3)  # the sequences' numbers, which seed them
TEST = (8, 11, 12)
ROOM = RoomSettings(heights=(float(TABLE[2]), 2.4), x=(-1.8, 1.8), y=(-6.0, 2.2))  # a mouth is never under the table
RT60 = 0.35  # s, at which these sources, which have no directivity, are as coherent as the talker of the real seq11
FAN = Noise((-1.2, -4.5, 0.4), level=-21.0)  # which gives about the signal-to-noise ratio of the real seq11
LENS = Camera(*SIZE, fx=380.0, fy=415.0, cx=179.5, cy=143.5)  # about the mean of the three, without their distortion


@dataclass(frozen=True)
class Corner:
    """A camera's place, as the corpus's calibration has it."""

    position: tuple[float, float, float]  # m
    yaw: float  # degrees
    pitch: float  # degrees, downwards

    def angles(self, _: float = 0.0) -> tuple[float, float]:
        """Return its pan and tilt at any time."""
        return 0.0, float(np.radians(self.pitch))

    def rig(self) -> Robot:
        """Return it as a robot that stands still, and whose base carries the table's microphones."""
        x, y, height = self.position
        robot = Robot(((0.0, x, y, np.radians(self.yaw)),), height, array_on_body=True, camera=LENS)
        return replace(robot, microphones=dict(enumerate(robot.base(0).to_child(np.array(MICROPHONES)))))


CAMERAS = {
    1: Corner((-1.56, 2.02, 2.19), yaw=-26, pitch=17),
    2: Corner((-1.53, -2.26, 1.93), yaw=42, pitch=15),
    3: Corner((-0.27, -3.05, 2.06), yaw=63, pitch=19),
}


@dataclass(frozen=True)
class Behaviour:
    """One person who wanders beside the table, at times fast, stoops, turns, and speaks on and off.

    Each pair is a range.
    """

    seconds: float = 20.0
    lowest: tuple[float, float, float] = (0.4, -1.3, 1.15)  # m, of the mouth
    highest: tuple[float, float, float] = (1.5, 1.5, 1.65)
    margin: float = 35.0  # px that the mouth keeps from every image's edge
    speed: tuple[float, float] = (0.3, 1.3)  # m/s
    rest: tuple[float, float] = (0.0, 1.0)  # s at each place
    rounding: float = 0.15  # s, of the path's corners
    turn: tuple[float, float] = (1.5, 4.0)  # s
    silence: tuple[float, float] = (0.2, 0.9)  # s
    facing: tuple[float, float] = (3.0, 7.0)  # s for which a camera sees the face
    turned_away: tuple[float, float] = (0.8, 1.6)  # s for which it then doesn't


BEHAVIOUR = Behaviour()
PATH_STEP = 0.04  # s


def scene_of(sequence: int, camera: int) -> Scene:
    """Each camera of a sequence sees the same walk, and the arrays hear the same words."""
    rng = np.random.default_rng(sequence)
    path = _wander(rng)
    turns = _spans(rng, BEHAVIOUR.turn, BEHAVIOUR.silence)
    facing = _spans(np.random.default_rng([sequence, camera]), BEHAVIOUR.facing, BEHAVIOUR.turned_away)
    turned_away = [(end, start) for (_, end), (start, _) in pairwise(facing)]
    talker = Actor(path, turns, VOICES[sequence % len(VOICES)], look=sequence, turned_away=turned_away)
    low = ROOM.x[0], ROOM.y[0], 0.0
    high = ROOM.x[1], ROOM.y[1], ROOM.heights[1]
    return Scene(BEHAVIOUR.seconds, [talker], CAMERAS[camera].rig(), low, high, RT60, [FAN], seed=sequence)


def _wander(rng: np.random.Generator) -> Path:
    times = [0.0]
    places = [_place_in_view(rng)]
    while times[-1] < BEHAVIOUR.seconds:
        goal = _place_in_view(rng)
        leaves = times[-1] + rng.uniform(*BEHAVIOUR.rest)
        arrives = leaves + float(lengths(goal - places[-1])) / rng.uniform(*BEHAVIOUR.speed)
        times += [leaves, arrives]
        places += [places[-1], goal]
    steps = np.arange(0, times[-1], PATH_STEP)
    straight = [np.interp(steps, times, axis) for axis in np.transpose(places)]
    return list(zip(steps, *gaussian_filter1d(straight, BEHAVIOUR.rounding / PATH_STEP), strict=True))


def _place_in_view(rng: np.random.Generator) -> Array:
    views = [View(LENS, corner.rig().optical(0, corner.angles())) for corner in CAMERAS.values()]
    while True:
        place = rng.uniform(BEHAVIOUR.lowest, BEHAVIOUR.highest)
        pixels = np.array([view.project(place[None])[0] for view in views])
        if np.minimum(pixels, LENS.size - pixels).min() > BEHAVIOUR.margin:
            return place


def _spans(rng: np.random.Generator, durations: tuple[float, float], gaps: tuple[float, float]) -> Spans:
    spans = []
    start = 0.0
    while start < BEHAVIOUR.seconds:
        end = start + rng.uniform(*durations)
        spans.append((start, end))
        start = end + rng.uniform(*gaps)
    return spans
