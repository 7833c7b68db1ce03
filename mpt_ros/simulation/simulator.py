"""A scene as a robot's drivers would publish it, 40 ms at a time, with the truth beside it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from scipy.ndimage import binary_closing

from mpt_ros.cues import BLOCK, BLOCK_TIME, MILLISECOND, RATE, SECOND
from mpt_ros.geometry.camera import View
from mpt_ros.geometry.pose import OPTICAL_IN_BODY, Array, Pose
from mpt_ros.io.messages import Entry, camera_info, header, message, transforms, write_bag
from mpt_ros.io.truth import Truth, truth_of, write_truth
from mpt_ros.simulation.acoustics import Source, noise_signal
from mpt_ros.simulation.optics import Renderer
from mpt_ros.simulation.scene import Actor, Motion, Robot, Scene, along, facing_ahead, still
from mpt_ros.simulation.scene import Path as Waypoints
from mpt_ros.simulation.voices import scene_speech, spoken

EPOCH = 1_800_000_000 * SECOND
OPTICAL = "camera_optical_frame"
GAIN = 0.03  # of full scale: a talker's RMS at 1 m
SELF_NOISE = 1e-4  # and each microphone's own
AUDIO_DELAY = 5 * MILLISECOND  # from capture to receipt
IMAGE_DELAY = 30 * MILLISECOND
FADE = RATE // 100
WIDE_OPEN = 1.8  # times a talker's RMS, at which the mouth is
LEAST_POWER = 0.01  # of a talker's mean, in a block of speech
ROBOT_LOUDNESS = 0.4  # against a talker's

Place = Callable[[float, Sequence[float]], Array]  # of a source, at a time and the head's angles


class Simulator:
    def __init__(self, scene: Scene, epoch: int = EPOCH) -> None:
        self.scene = scene
        self.epoch = epoch
        self.steps = 0
        self.truths: list[Truth] = []
        self.cameras: dict[int, Pose] = {}  # the optical frame at each stamp
        self._underway: list[Entry] = []
        self._rng = rng = np.random.default_rng(scene.seed)
        self._renderer = Renderer(scene, rng)
        count = (round(scene.seconds * RATE) // BLOCK + 1) * BLOCK
        robot = scene.robot
        self.said = [_speech(actor, count, rng) for actor in scene.actors]  # at each mouth
        self._speaking = [_speaking(signal) for signal in self.said]
        self._openings = [_openings(signal) for signal in self.said]
        talkers = ((actor, signal) for actor, signal in zip(scene.actors, self.said, strict=True) if actor.turns)
        sounds = [(_in_room(actor.path), signal) for actor, signal in talkers]
        for noise in scene.noises:
            place = partial(robot.on_head, noise.at) if noise.on_head else _in_room(still(*noise.at))
            sounds.append((place, noise_signal(noise, count, rng)))
        if robot.turns:
            self.played = _speech(robot, count, rng)
            sounds.append((partial(robot.on_head, robot.loudspeaker), ROBOT_LOUDNESS * self.played))
        ahead = [0.0] * len(robot.joints)
        microphones = robot.microphones_at(0, ahead)
        self._sources = [
            (place, Source(scene, signal, place(0, ahead), microphones)) for place, signal in sounds if len(microphones)
        ]

    @property
    def time(self) -> float:
        return self.steps * BLOCK / RATE

    @property
    def stamp(self) -> int:
        return self.epoch + self.steps * BLOCK_TIME

    @property
    def is_over(self) -> bool:
        return self.time >= self.scene.seconds - 1e-9

    def _transforms(self, stamp: int, links: Iterable[tuple[str, str, Pose]]) -> Any:
        prefix = self.scene.robot.frame_prefix
        return transforms(stamp, [(prefix + parent, prefix + child, pose) for parent, child, pose in links])

    def static_transforms(self) -> Entry:
        robot = self.scene.robot
        links = [
            ("base_link" if robot.array_on_body else "head", f"mic_{k}", Pose(at))
            for k, at in robot.microphones.items()
        ]
        return Entry(
            "/tf_static", self.epoch, self._transforms(self.epoch, [*links, ("head", OPTICAL, OPTICAL_IN_BODY)])
        )

    def step(self, *angles: float) -> list[Entry]:
        """Move the head's joints there over the next 40 ms. Return what arrives before the step after that."""
        robot = self.scene.robot
        start = self.steps * BLOCK
        began = self.stamp
        self.steps += 1
        microphones = robot.microphones_at(self.time, angles)
        self.cameras[self.stamp] = robot.optical(self.time, angles)
        view = View(robot.camera, self.cameras[self.stamp]) if robot.camera else None
        entries = [*self._underway, *self._joints(angles)]
        entries += self._audio(start, began, microphones, angles) if len(microphones) else ()
        entries += self._image(view) if view else ()
        self._note_truth(view, microphones.mean(axis=0) if len(microphones) else robot.base(self.time).position)
        entries.sort(key=lambda entry: entry.arrival)
        self._underway = [entry for entry in entries if entry.arrival >= self.stamp + BLOCK_TIME]
        return entries[: len(entries) - len(self._underway)]

    def _joints(self, angles: Sequence[float]) -> Iterator[Entry]:
        robot = self.scene.robot
        stamp = self.stamp
        nothing = np.zeros(0)
        if (self.steps - 1) % robot.joint_steps == 0:
            arrival = stamp + round(robot.joint_delay * SECOND)
            names = [joint.name for joint in robot.joints]
            links = [("odom", "base_link", robot.base(self.time)), ("base_link", "head", robot.neck(angles))]
            yield Entry("/tf", arrival, self._transforms(stamp, links))
            states = message("sensor_msgs/JointState", header(stamp), names, np.array(angles, float), nothing, nothing)
            yield Entry("/joint_states", arrival, states)

    def _image(self, view: View) -> Iterator[Entry]:
        frame = self.scene.robot.frame_prefix + OPTICAL
        arrival = self.stamp + IMAGE_DELAY
        seen = self._renderer.render(self.time, view, [each[self.steps - 1] for each in self._openings])
        jpeg = cv2.imencode(".jpg", seen, [cv2.IMWRITE_JPEG_QUALITY, 90])[1].ravel()
        image = message("sensor_msgs/CompressedImage", header(self.stamp, frame), "bgr8; jpeg compressed bgr8", jpeg)
        yield Entry("/camera/camera_info", arrival, camera_info(self.stamp, frame, view.camera))
        yield Entry("/camera/image_raw/compressed", arrival, image)

    def _audio(self, start: int, began: int, microphones: Array, angles: Sequence[float]) -> Iterator[Entry]:
        robot = self.scene.robot
        arrival = self.stamp + AUDIO_DELAY
        heard = SELF_NOISE * self._rng.standard_normal((len(microphones), BLOCK))
        for place, source in self._sources:
            heard += GAIN * source.render(start, place(self.time, angles), microphones)
        frames = np.zeros((BLOCK, robot.channels), "<i2")
        frames[:, list(robot.microphones)] = np.round(heard.T.clip(-1, 1) * 32767)
        if robot.turns:
            frames[:, -1] = np.round(GAIN * self.played[start : start + BLOCK] * 32767)
        if start % RATE == 0:
            yield Entry(
                "/audio/audio_info",
                arrival,
                message("audio_common_msgs/AudioInfo", robot.channels, RATE, "S16LE", 0, "wave"),
            )
        data = message("audio_common_msgs/AudioData", frames.view(np.uint8).ravel())
        yield Entry("/audio/audio_stamped", arrival, message("audio_common_msgs/AudioDataStamped", header(began), data))

    def _note_truth(self, view: View | None, array: Array) -> None:
        for index, actor in enumerate(self.scene.actors):
            mouth = along(actor.path, self.time)
            speaking = bool(self._speaking[index][self.steps - 1])
            self.truths.append(truth_of(self.stamp, index, actor.name, speaking, mouth, view, array))

    def run(self, head: Motion = facing_ahead) -> Iterator[Entry]:
        yield self.static_transforms()
        while not self.is_over:
            yield from self.step(*head(self.time + BLOCK / RATE))


def _in_room(path: Waypoints) -> Place:
    return lambda t, _: along(path, t)


def _speech(actor: Actor | Robot, count: int, rng: np.random.Generator) -> Array:
    signal = np.zeros(count, np.float32)
    script = scene_speech(actor.voice) if actor.turns and not actor.words else signal
    place = int(rng.integers(len(script)))
    for index, (start, end) in enumerate(actor.turns):
        turn = signal[round(start * RATE) : round(end * RATE)]
        indices = np.arange(len(turn))
        if actor.words:
            said = spoken(actor.voice, actor.words[index])[: len(turn)]
            turn[: len(said)] = said
        else:
            turn[:] = script.take(place + indices, mode="wrap")
        turn *= np.minimum(1, np.minimum(indices, indices[::-1]) / FADE)
        place += len(turn)
    return signal


def _speaking(signal: Array) -> Array:
    """For each block. Pauses under 0.3 s count as speech."""
    loud = (signal.reshape(-1, BLOCK) ** 2).mean(axis=1) > LEAST_POWER
    return binary_closing(loud, np.ones(7)) | loud


def _openings(signal: Array) -> Array:
    """Return the mouth's opening at each block, from 0 to 1. It follows the loudness."""
    return np.minimum(signal.reshape(-1, BLOCK).std(axis=1) / WIDE_OPEN, 1)


def write_scene(folder: Path, scene: Scene, head: Motion = facing_ahead) -> None:
    """Write `folder`/bag and `folder`/truth.csv."""
    folder.mkdir(parents=True, exist_ok=True)
    simulator = Simulator(scene)
    write_bag(folder / "bag", simulator.run(head))
    write_truth(folder / "truth.csv", simulator.truths)
