"""Every setting, declared once. ROS parameters, `--set`, validation and the reference come from here."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mpt_ros.errors import InputError
from mpt_ros.settings.schema import setting

UNBOUNDED = 1e7  # m
EVERY_IMAGE = 30.0  # Hz, to which images are thinned


@dataclass(frozen=True)
class AudioSettings:
    topic: str = setting("audio/audio_stamped", "The audio. In a bag it is found by type. `none` turns it off.")
    device: str = setting(
        "", "Part of a sound card's name, or `default`. It starts the `microphone` node, unless `none`."
    )
    offset: float = setting(0.0, "Added to the audio's stamps, to match the camera's.", "s", (-2, 2))
    rate: int = setting(0, "The sample rate until `audio_info` comes. 0 takes the preset's.", "Hz", (0, 192000))
    channels: int = setting(0, "The channel count until `audio_info` comes. 0 takes the preset's.", "", (0, 64))
    format: str = setting("", "The sample format until `audio_info` comes, such as `S16LE`.")
    playback_channel: int = setting(
        -1, "The channel that carries what the robot plays, to cancel its echo. -1 takes the preset's.", "", (-1, 63)
    )


@dataclass(frozen=True)
class ArraySettings:
    preset: str = setting("", "A known array, for a robot whose TF has no `mic_k` frames.")
    positions: tuple[float, ...] = setting(
        (0.0,), "Or each microphone's x, y and z, in the channels' order. One value: none.", "m", (-10, 10), (1, 96)
    )
    first_channel: int = setting(0, "The channel of the first of those.", "", (0, 63))
    parent: str = setting("camera_link", "The frame that such an array is mounted on.")
    pose: tuple[float, ...] = setting(
        (0.0,) * 6, "Its x, y, z, roll, pitch and yaw in that frame.", "m, rad", (-10, 10), (6, 6)
    )

    def __post_init__(self) -> None:
        if self.has_positions and len(self.positions) % 3:
            raise InputError(f"array.positions has {len(self.positions)} numbers. Give x, y and z for each microphone.")
        if self.has_positions and self.preset:
            raise InputError("array.preset and array.positions both describe the array. Keep one.")

    @property
    def has_positions(self) -> bool:
        return self.positions != (0.0,)


@dataclass(frozen=True)
class CameraSettings:
    topic: str = setting(
        "camera/image_raw", "The images, raw or `/compressed`. In a bag they are found by type. `none` turns them off."
    )
    device: str = setting(
        "", "A webcam's path or part of its name, or `default`. It starts the `camera` node, unless `none`."
    )
    detections_topic: str = setting("", "A `vision_msgs/Detection2DArray` of those images, to find bodies by.")
    person_classes: str = setting("person,0", "The `class_id` of a person there. Separate several by commas.")
    depth_topic: str = setting("", "Depth images aligned to those. Empty looks for a RealSense's, and `none` for none.")
    offset: float = setting(0.0, "Added to the images' stamps, to match TF's.", "s", (-2, 2))
    frame: str = setting("", "The camera's TF frame, where the images' `frame_id` is wrong.")
    field_of_view: float = setting(0.0, "Horizontal, for an uncalibrated camera. 0 uses CameraInfo.", "°", (0, 150))
    max_size: int = setting(640, "Larger images are shrunk until their longer side is this.", "px", (160, 1920))


@dataclass(frozen=True)
class RoomSettings:
    floor: str = setting(
        "auto",
        "Whether z = 0 of the fixed frame is the floor. `auto`: if it is `base_footprint`, or an `odom` or `map` "
        "that carries `base_link` or `base_footprint`.",
        choices=("auto", "known", "unknown"),
    )
    heights: tuple[float, ...] = setting(
        (0.5, 2.1), "The lowest and highest mouth, where the floor is known.", "m", (-100, 100), (2, 2)
    )
    x: tuple[float, ...] = setting(
        (-UNBOUNDED, UNBOUNDED), "The room's extent in the fixed frame.", "m", (-UNBOUNDED, UNBOUNDED), (2, 2)
    )
    y: tuple[float, ...] = setting(
        (-UNBOUNDED, UNBOUNDED), "The room's extent in the fixed frame.", "m", (-UNBOUNDED, UNBOUNDED), (2, 2)
    )

    def __post_init__(self) -> None:
        for name in ("heights", "x", "y"):
            _require_rising(f"room.{name}", getattr(self, name))

    def admits(self, points: NDArray[Any], has_floor: bool) -> NDArray[np.bool_]:
        """Return which of the (..., 3) points in the fixed frame could be a mouth."""
        limits = [self.x, self.y, self.heights] if has_floor else [self.x, self.y]
        within = [
            (points[..., axis] >= low) & (points[..., axis] <= high)
            for axis, (low, high) in enumerate(limits)
            if low > -UNBOUNDED or high < UNBOUNDED
        ]
        return reduce(np.logical_and, within) if within else np.ones(points.shape[:-1], bool)


@dataclass(frozen=True)
class StgcfSettings:
    columns: int = setting(20, "Sampling points across the image (the paper's w).", "", (4, 80))
    rows: int = setting(16, "Sampling points down the image (the paper's h).", "", (4, 64))
    depths: tuple[float, ...] = setting(
        (1.0, 1.5, 2.1, 2.8, 3.6, 4.6), "The planes that the points are projected to.", "m", (0.1, 20), (1, 16)
    )
    history: int = setting(15, "Earlier frames that a map may come from (the paper's m1).", "", (0, 100))
    maps: int = setting(5, "Frames kept as maps (the paper's m2).", "", (1, 16))
    band: tuple[float, ...] = setting((300.0, 7500.0), "The frequencies used.", "Hz", (50, 8000), (2, 2))
    speed_of_sound: float = setting(343.0, "343 at 20 °C, and 0.6 more for each degree.", "m/s", (300, 380))

    def __post_init__(self) -> None:
        if self.band[1] - self.band[0] < 500:
            raise InputError(f"stgcf.band is {list(self.band)}. Give the lower edge first, 500 Hz or more below.")
        if self.maps > self.history + 1:
            raise InputError(f"stgcf.maps is {self.maps}. Keep it to stgcf.history + 1, or raise that.")


@dataclass(frozen=True)
class VisualSettings:
    search_rate: float = setting(
        5.0, "How often what has changed in the image is searched for faces.", "Hz", (0.2, 30), tuned_in="visual"
    )
    steady_rate: float = setting(
        8.5, "How often faces that hardly move are looked at. 30 takes every image.", "Hz", (5, 30), tuned_in="visual"
    )
    face_threshold: float = setting(
        0.7, "The detector's score at which a face starts a tracklet.", "", (0.3, 1), tuned_in="visual"
    )
    landmarks: bool = setting(True, "Read each face's lips, and which way it is turned.")
    body_rate: float = setting(
        1.0, "How often bodies are searched for, while anything stirs. 0 is never.", "Hz", (0, 10)
    )
    backbone: str = setting("", "An ONNX file of your own Siamese features. Empty takes MobileNetV3-small.")


@dataclass(frozen=True)
class AttentionSettings:
    weights: str = setting("default", "`default`, `equal`, or a file that `mpt train` wrote.")
    rate: float = setting(10.0, "How often each tracklet's weights are renewed.", "Hz", (1, 30), tuned_in="attention")


@dataclass(frozen=True)
class TrackerSettings:
    particles: int = setting(500, "Particles for each person.", "", (100, 5000))
    reset_share: float = setting(0.1, "The share of them that is reset to the person's peak.", "", (0, 0.5))
    memory: float = setting(
        8.0, "How long a person who is neither seen nor heard is kept.", "s", (0.5, 60), tuned_in="tracker"
    )


@dataclass(frozen=True)
class PeopleSettings:
    memory: float = setting(
        1800.0,
        "How long the voice and look of someone who has gone are kept, in memory. 0 keeps none.",
        "s",
        (0, 86400),
    )


@dataclass(frozen=True)
class VoiceSettings:
    folder: str = setting("", "Where the voiceprints are kept. Empty: nobody is named or enrolled.")
    method: str = setting(
        "default", "`paper` scores with D'Arca et al.'s GMM, which names every voice.", choices=("default", "paper")
    )
    caution: float = setting(
        0.0,
        "Added to the log odds that a name needs. Higher gives fewer wrong names.",
        "",
        (-5, 10),
        tuned_in="speaker_id",
    )
    enrolment: float = setting(
        12.0, "How much of a person's speech `mpt/enroll` waits for.", "s", (8, 120), tuned_in="speaker_id"
    )


@dataclass(frozen=True)
class GazeSettings:
    enabled: bool = setting(False, "Move the head. The service `mpt/enable_gaze` switches it too.", tuned_in="gaze")
    controller: str = setting(
        "trajectory",
        "What the head takes: a JointTrajectory, or an array of positions.",
        choices=("trajectory", "position"),
        tuned_in="gaze",
    )
    topic: str = setting(
        "",
        "The controller's. Empty: `head_controller/joint_trajectory` or `head_controller/commands`.",
        tuned_in="gaze",
    )
    link: str = setting(
        "",
        "The URDF link to aim: an optical frame's z, or another's x. Empty takes the tracked camera's.",
        tuned_in="gaze",
    )
    joints: str = setting(
        "", "The joints in the controller's order, separated by commas. Empty takes the link's neck.", tuned_in="gaze"
    )
    speed: float = setting(
        1.5, "The fastest that a joint is turned, if the URDF allows it.", "rad/s", (0.05, 10), tuned_in="gaze"
    )
    dead_band: float = setting(
        5.0, "The head stays still for a target this near to its aim.", "°", (0, 45), tuned_in="gaze"
    )
    dwell: float = setting(
        0.3, "How long a new talker must hold the floor before the head turns to them.", "s", (0, 10), tuned_in="gaze"
    )


@dataclass(frozen=True)
class FollowSettings:
    topic: str = setting(
        "mpt/follow/pose", "Where the followed person's place on the floor is published.", tuned_in="gaze"
    )
    max_error: float = setting(
        0.6, "It is only published while its standard deviation is below this.", "m", (0.05, 3), tuned_in="gaze"
    )


@dataclass(frozen=True)
class CalibrationSettings:
    format: int = setting(1, "The version of a file that `mpt calibrate` wrote.", "", (1, 1))
    automatic: bool = setting(
        True,
        "Correct the array's layout and the sensors' offsets, once they are clearly wrong.",
        tuned_in="calibration",
    )
    rotation: float = setting(0.0, "Turns the array about its own upward axis, anticlockwise.", "°", (-360, 360))
    order: tuple[float, ...] = setting(
        (0.0,), "The channel that each `mic_k` is really on, in order of k. One value: as named.", "", (0, 63), (1, 32)
    )


@dataclass(frozen=True)
class Settings:
    fixed_frame: str = setting("", "The frame to track in. Empty takes `odom`, or the tree's root until then.")
    frame_prefix: str = setting("", "Put before `mic_k`, `odom` and `speaker`, for one of several robots.")
    max_people: int = setting(12, "The most people tracked at once.", "", (1, 32))
    autostart: bool = setting(True, "The nodes activate themselves. With `false` they wait for a lifecycle manager.")
    seed: int = setting(0, "Seeds the particle filters.", "", (0, 2**31 - 1))
    audio: AudioSettings = field(default_factory=AudioSettings)
    array: ArraySettings = field(default_factory=ArraySettings)
    camera: CameraSettings = field(default_factory=CameraSettings)
    room: RoomSettings = field(default_factory=RoomSettings)
    stgcf: StgcfSettings = field(default_factory=StgcfSettings)
    visual: VisualSettings = field(default_factory=VisualSettings)
    attention: AttentionSettings = field(default_factory=AttentionSettings)
    tracker: TrackerSettings = field(default_factory=TrackerSettings)
    people: PeopleSettings = field(default_factory=PeopleSettings)
    voices: VoiceSettings = field(default_factory=VoiceSettings)
    gaze: GazeSettings = field(default_factory=GazeSettings)
    follow: FollowSettings = field(default_factory=FollowSettings)
    calibration: CalibrationSettings = field(default_factory=CalibrationSettings)


def at_every_image(settings: Settings) -> Settings:
    """Return them so that no image with a face in it is passed over."""
    return replace(settings, visual=replace(settings.visual, steady_rate=EVERY_IMAGE))


def _require_rising(name: str, values: tuple[float, ...]) -> None:
    if values[0] >= values[1]:
        raise InputError(f"{name} is {list(values)}. Give the lower limit first.")
