"""What is in a simulated scene. Metres and seconds; `odom` has z up and z = 0 on the floor."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from mpt_ros.geometry.camera import Camera
from mpt_ros.geometry.pose import OPTICAL_IN_BODY, Array, Pose
from mpt_ros.geometry.presets import PRESETS

Spans = Sequence[tuple[float, float]]
Path = Sequence[tuple[float, float, float, float]]  # t and three coordinates, joined by straight lines
Motion = Callable[[float], Sequence[float]]  # the head's joint angles at a time
ALWAYS = ((0.0, np.inf),)


def during(spans: Spans, t: float, ramp: float = 1e-6) -> float:
    """1 within a span and 0 outside, changing over `ramp` seconds just inside its ends."""
    return max((float(np.clip(min(t - start, end - t) / ramp, 0, 1)) for start, end in spans), default=0.0)


def along(path: Path, t: float) -> Array:
    times, *coordinates = np.transpose(path)
    return np.array([np.interp(t, times, values) for values in coordinates])


def still(x: float, y: float, z: float) -> Path:
    return [(0.0, x, y, z)]


def circle(count: int, radius: float, centre: Sequence[float] = (0, 0, 0), first: int = 0) -> dict[int, Array]:
    """Microphones on a level circle, by channel."""
    angles = 2 * np.pi * np.arange(count) / count
    return {first + k: np.add(centre, [radius * np.cos(a), radius * np.sin(a), 0]) for k, a in enumerate(angles)}


@dataclass(frozen=True)
class Actor:
    """`path` is the mouth's. `voice` is one of `voices.VOICES`, and `look` picks a portrait and clothes.

    `words` has what is said in each turn, as far as that lasts. Without any, the turns are from a script.
    """

    path: Path
    turns: Spans = ()
    voice: str = "ljspeech"
    name: str = ""
    look: int = 0
    turned_away: Spans = ()
    words: Sequence[str] = ()


@dataclass(frozen=True)
class Noise:
    """`kind` is `fan`, `motor` (pulsing tones), `servo` (a gliding whine) or `hiss`.

    `level` is in dB against a talker at the same place. With `on_head`, that place is in the head's frame.
    """

    at: tuple[float, float, float]
    level: float = -15.0
    kind: str = "fan"
    spans: Spans = ALWAYS
    on_head: bool = False


@dataclass(frozen=True)
class Panel:
    """An upright rectangle between two points of the floor plan. It hides people, and lets sound through."""

    start: tuple[float, float]
    end: tuple[float, float]
    heights: tuple[float, float] = (0.0, 2.1)
    portrait: int | None = None  # makes it a poster


@dataclass(frozen=True)
class Joint:
    name: str
    axis: tuple[float, float, float]
    limit: float  # rad, each way
    speed: float = 2.0  # rad/s


PAN = Joint("head_pan", (0, 0, 1), 3.1)
TILT = Joint("head_tilt", (0, 1, 0), 0.7)


@dataclass(frozen=True)
class Robot:
    """A base with a head. `path` is the base's x, y and yaw."""

    path: Path = ((0.0, 0.0, 0.0, 0.0),)
    head_height: float = 1.2
    joints: Sequence[Joint] = (PAN, TILT)
    joint_steps: int = 1  # 40 ms steps between reports of the joints
    joint_delay: float = 0.002  # until such a report arrives
    frame_prefix: str = ""
    microphones: dict[int, Array] = field(
        default_factory=lambda: {
            k: at + np.array([0, 0, 0.08]) for k, at in PRESETS["respeaker_usb_v2"].microphones.items()
        }
    )
    array_on_body: bool = False  # the microphones are then in base_link, and otherwise in the head's frame
    camera: Camera | None = field(default_factory=lambda: Camera.from_field_of_view(480, 360, np.radians(70)))
    turns: Spans = ()  # in which it talks. With any, the channel after the microphones' carries what it plays.
    voice: str = "cori"
    words: Sequence[str] = ()  # as an actor's
    loudspeaker: tuple[float, float, float] = (0.15, 0.0, 0.0)  # in the head's frame

    @property
    def channels(self) -> int:
        return max(self.microphones, default=-1) + 1 + bool(self.turns)

    def on_head(self, place: Sequence[float], t: float, angles: Sequence[float]) -> Array:
        """Return a point of the head's frame in odom."""
        return (self.base(t) @ self.neck(angles)).to_parent(np.array(place))

    def base(self, t: float) -> Pose:
        x, y, yaw = along(self.path, t)
        return Pose.from_xyz_rpy([x, y, 0, 0, 0, yaw])

    def neck(self, angles: Sequence[float]) -> Pose:
        """The head in base_link."""
        pose = Pose(np.array([0, 0, self.head_height]))
        for joint, angle in zip(self.joints, angles, strict=True):
            pose = pose @ Pose.about(np.array(joint.axis), angle)
        return pose

    def optical(self, t: float, angles: Sequence[float]) -> Pose:
        return self.base(t) @ self.neck(angles) @ OPTICAL_IN_BODY

    def microphones_at(self, t: float, angles: Sequence[float]) -> Array:
        carrier = self.base(t) if self.array_on_body else self.base(t) @ self.neck(angles)
        return carrier.to_parent(np.reshape(list(self.microphones.values()), (-1, 3)))


@dataclass(frozen=True)
class Scene:
    seconds: float
    actors: Sequence[Actor]
    robot: Robot = field(default_factory=Robot)
    low: tuple[float, float, float] = (-3.0, -3.0, 0.0)  # the room's corners
    high: tuple[float, float, float] = (4.2, 3.3, 2.8)
    rt60: float = 0.3
    noises: Sequence[Noise] = ()
    panels: Sequence[Panel] = ()
    dark: Spans = ()
    blurred: Spans = ()
    seed: int = 0


def facing_ahead(_: float) -> tuple[float, float]:
    return 0.0, 0.0


def sweep(degrees: float, period: float = 5.0) -> Motion:
    """A head that pans to and fro across that angle."""
    return lambda t: (float(np.radians(degrees / 2) * np.sin(2 * np.pi * t / period)), 0.0)
