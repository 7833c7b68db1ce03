"""The input layer: drivers' messages in, Sound and Picture out, each with its pose from TF."""

from __future__ import annotations

import logging
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import cv2
import numpy as np

from mpt_ros.cues import MILLISECOND, SECOND, SOUND_AGE, Picture, Sound, Stamped
from mpt_ros.errors import InputError
from mpt_ros.geometry.camera import Camera, View
from mpt_ros.geometry.microphones import MicrophoneArray
from mpt_ros.geometry.pose import Array
from mpt_ros.io import audio_messages, image_messages
from mpt_ros.io.audio_messages import Format
from mpt_ros.io.audio_stream import AudioStream, ChannelHealth
from mpt_ros.io.detections import Detections
from mpt_ros.io.frames import Frames, Mount, preset_of
from mpt_ros.io.playback import Playback
from mpt_ros.io.stamps import JUMP, frame_of, stamp_of
from mpt_ros.settings import Settings

log = logging.getLogger(__name__)
TF_PATIENCE = 200 * MILLISECOND  # how long data waits for the TF sample that follows it
IMAGE_PERIOD = SECOND // 30
MAX_WAITING = 64
DEPTH_REACH = 70 * MILLISECOND  # between an image and a depth image that goes with it
WRONG_PACE = 1.4
CLOCKS_APART = 1.5  # s


class Sensors:
    """Takes messages in arrival order. Nothing raises: what can't be used is described in `problems`."""

    def __init__(self, settings: Settings, image_topic: str = "") -> None:
        self.problems: dict[str, str] = {}  # by subject, for as long as each lasts
        self.delivered: Counter[str] = Counter()
        self.frames = Frames(settings)
        self._settings = settings
        self._rectified = "image_rect" in image_topic
        self._format = assumed_format(settings)
        self._stream: AudioStream | None = None
        self._health = ChannelHealth(0)
        self._playback = Playback(settings)
        self._detections = Detections(settings.camera.person_classes)
        self._muted = False
        self._info: Any = None
        self._calibration: tuple[Any, Camera | None] = (None, None)
        self._depths: deque[tuple[int, Any]] = deque(maxlen=8)
        self._lags: dict[str, int] = {}  # from each sensor's stamp to its arrival
        self._image_due = self._strikes = 0
        self._newest = {"audio": -1, "camera": -1}
        self._waiting: dict[str, deque[tuple[int, Any]]] = {name: deque(maxlen=MAX_WAITING) for name in self._newest}

    def receive(self, role: str, message: Any, arrival: int) -> list[Stamped]:
        """Take a message of one of the roles in `_take_…`. Return what it makes ready."""
        ready: list[Stamped] = getattr(self, f"_take_{role}")(message, arrival) or []
        return ready + self._release(TF_PATIENCE)

    def flush(self) -> list[Stamped]:
        """At the end of a recording, return what still waits for TF."""
        return self._release(0)

    def _take_tf(self, message: Any, arrival: int) -> None:
        self.frames.add(message, arrival, static=False)

    def _take_tf_static(self, message: Any, arrival: int) -> None:
        self.frames.add(message, arrival, static=True)

    def _take_audio_info(self, message: Any, _: int) -> None:
        self._format = Format.from_info(message)

    def _take_camera_info(self, message: Any, arrival: int) -> None:
        self._info = message
        self._compare_clocks("camera", arrival - stamp_of(message, arrival))

    def _take_depth(self, message: Any, arrival: int) -> None:
        self._depths.append((stamp_of(message, arrival), message))

    def _take_detections(self, message: Any, arrival: int) -> None:
        self._detections.take(message, arrival)

    def _compare_clocks(self, sensor: str, lag: int) -> None:
        self._lags[sensor] = lag
        apart = (self._lags.get("camera", lag) - self._lags.get("audio", lag)) / SECOND
        self._strikes = self._strikes + 1 if abs(apart) > CLOCKS_APART else 0
        self.problems.pop("clocks", None)
        if self._strikes > 10:  # when time jumps, one sensor shows it a moment before the other
            self.problems["clocks"] = (
                f"The audio's stamps run {abs(apart):.1f} s {'ahead of' if apart > 0 else 'behind'} the camera's, "
                "so the two can't be fused. Put both drivers on one clock, with chrony or use_sim_time."
            )

    def _take_robot_speaking(self, message: Any, _: int) -> None:
        self._muted = bool(message.data)

    def _take_audio(self, message: Any, arrival: int) -> list[Stamped]:
        ready = []
        try:
            chunk = audio_messages.decode(message, arrival, self._format)
        except InputError as error:
            self.problems["audio"] = str(error)
            return []
        if not len(chunk.samples):
            return []
        self._compare_clocks("audio", arrival - chunk.start - len(chunk.samples) * SECOND // chunk.format.rate)
        if self._stream is None or self._stream.format != chunk.format:
            self._stream = AudioStream(chunk)
        blocks = list(self._stream.push(chunk))
        if not 1 / WRONG_PACE < self._stream.pace < WRONG_PACE:
            self.problems["audio"] = (
                f"The audio has {self._stream.pace:.1f} times the samples that {chunk.format.channels} channels at "
                f"{chunk.format.rate} Hz would have. Make audio_info or array.preset give the true rate and channels."
            )
            if self._stream.pace > 1:  # too few may only be a gap, and what did come is then of use
                return []
        for end, block in blocks:
            self._enqueue("audio", end + round(self._settings.audio.offset * SECOND), block)
            ready += self._release(TF_PATIENCE)  # a long chunk holds more blocks than may wait
        return ready

    def _take_image(self, message: Any, arrival: int) -> None:
        stamp = stamp_of(message, arrival)
        if stamp < self._newest["camera"] - JUMP:
            self._image_due = 0
        if stamp >= self._image_due:  # thinned to 30 Hz on average, with room for jitter
            self._image_due = max(self._image_due + IMAGE_PERIOD, stamp + IMAGE_PERIOD * 3 // 5)
            self._enqueue("camera", stamp, message)

    def _enqueue(self, sensor: str, stamp: int, data: Any) -> None:
        if stamp < self._newest[sensor] - JUMP:
            self.frames.buffer.forget_after(stamp)
            self._waiting[sensor].clear()
        elif stamp <= self._newest[sensor]:
            return
        self._newest[sensor] = stamp
        self._waiting[sensor].append((stamp, data))

    def _release(self, patience: int) -> list[Stamped]:
        makers: dict[str, Callable[[int, Any, bool], Stamped | None]] = {"audio": self._sound, "camera": self._picture}
        ready = []
        for sensor, waiting in self._waiting.items():
            while waiting:
                stamp, data = waiting[0]
                with self._noting(sensor):
                    value = makers[sensor](stamp, data, self._newest[sensor] - stamp < patience)
                    if value is None:
                        break
                    ready.append(value)
                    self.delivered[sensor] += 1
                    self.problems.pop(sensor, None)
                waiting.popleft()
        return ready

    @contextmanager
    def _noting(self, subject: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.problems[subject] = str(error)

    def _array(self, stamp: int, channels: int) -> tuple[MicrophoneArray, Mount]:
        """Mono or stereo whose geometry nothing gives is one microphone, which is of use beside a camera."""
        described = self.frames.array(stamp)
        array, mount = described or self.frames.lone_microphone()
        is_blind = self._settings.camera.topic == "none"
        if described is None and channels > (1 if is_blind else 2):
            raise InputError(
                f"TF has no frame {self._settings.frame_prefix}mic_k, so the array's shape is unknown. "
                "Publish one for each audio channel k, or set array.preset or array.positions."
            )
        if is_blind and not array.is_directional:
            raise InputError("One microphone can't tell where a voice is. Add a camera, or more microphones.")
        if described is None and channels > 1 and not self.delivered["audio"]:
            log.warning("Nothing says where the two microphones are, so only the first is used. See array.positions.")
        return array, mount

    def _sound(self, stamp: int, block: Array, may_wait: bool) -> Sound | None:
        array, mount = self._array(stamp, len(block))
        if max(array.channels) >= len(block):
            raise InputError(
                f"The audio has {len(block)} channel{'s' * (len(block) > 1)}, but the array has "
                f"mic_{min(array.channels)} to mic_{max(array.channels)}. Start audio_capture with format:=wave and "
                "all the device's channels (channels:=6 for a USB ReSpeaker, with its 6-channel firmware)."
            )
        if may_wait and not self.frames.is_known(mount, stamp - SOUND_AGE):
            return None
        frame, pose = self.frames.locate(mount, stamp - SOUND_AGE)
        samples = block[list(array.channels)]
        alive = self._check_channels(array.channels, samples)
        samples, echo = self._playback.remove(samples, block, array.channels)
        view = self._view_for_maps(frame, stamp - SOUND_AGE)
        return Sound(stamp, frame, samples, alive & (not self._muted), array, pose, view, echo, self._muted)

    def _check_channels(self, channels: tuple[int, ...], samples: Array) -> Array:
        if len(self._health.dead) != len(channels):
            self._health = ChannelHealth(len(channels))
        health = self._health
        health.update(samples)
        for subject, faulty, remedy in (
            ("dead", health.dead, "They are left out. Check the firmware, the mixer and the wiring."),
            ("clipped", health.clipped, "Lower the capture gain."),
        ):
            self.problems.pop(f"{subject} channels", None)
            if faulty.any():
                names = ", ".join(f"mic_{channel}" for channel in np.array(channels)[faulty])
                self.problems[f"{subject} channels"] = f"These channels are {subject}: {names}. {remedy}"
        return ~health.dead

    def _view_for_maps(self, frame: str, stamp: int) -> View | None:
        if self._info is not None:
            with suppress(InputError):  # hearing goes on without a camera, whose faults `_picture` reports
                camera = self._camera(self._info.width, self._info.height, fit=False)
                fixed, pose = self.frames.locate(self.frames.camera(frame_of(self._info), stamp), stamp)
                return View(camera, pose) if fixed == frame else None
        return None

    def _picture(self, stamp: int, message: Any, may_wait: bool) -> Picture | None:
        mount: Mount = self.frames.camera(frame_of(message), stamp)
        self.frames.require_one_tree(mount, stamp)
        if may_wait and not self.frames.is_known(mount, stamp):
            return None
        frame, pose = self.frames.locate(mount, stamp)
        image = image_messages.decode(message)
        height, width = image.shape[:2]
        camera = self._camera(width, height, fit=True)
        shrink = self._settings.camera.max_size / max(width, height)
        if shrink < 1:
            camera = camera.resized(round(width * shrink), round(height * shrink))
            image = _shrunk(image, camera.width, camera.height)
        view = View(camera, pose)
        bodies = self._detections.for_picture(stamp, view, width)
        return Picture(stamp, frame, image, view, (width, height), self._depth(stamp), bodies)

    def _depth(self, stamp: int) -> Array | None:
        nearest = min(self._depths, key=lambda depth: abs(depth[0] - stamp), default=None)
        if nearest is not None and abs(nearest[0] - stamp) <= DEPTH_REACH:
            with self._noting("depth"):
                self.problems.pop("depth", None)
                return image_messages.decode_depth(nearest[1])
        return None

    def _camera(self, width: int, height: int, fit: bool) -> Camera:
        """The model of images of that size. Without `fit`, the size only serves an uncalibrated camera."""
        if self._settings.camera.field_of_view and width and height:
            return Camera.from_field_of_view(width, height, np.radians(self._settings.camera.field_of_view))
        if self._info is not None and self._calibration[0] != (key := image_messages.calibration_key(self._info)):
            self._calibration = key, image_messages.camera_from(self._info, self._rectified)
        camera = self._calibration[1]
        if camera is None:
            found = "No camera_info has come" if self._info is None else "camera_info holds no calibration"
            raise InputError(f"{found}. Publish a calibration beside the images, or set camera.field_of_view.")
        if image_messages.is_sample(camera):
            raise InputError(
                "camera_info is usb_cam's sample calibration, which is for another lens. "
                "Calibrate this camera, or set camera.field_of_view."
            )
        if not fit:
            return camera
        if abs(camera.width * height / (camera.height * width) - 1) > 0.02:
            raise InputError(
                f"camera_info is for {camera.width}×{camera.height} images, but they are {width}×{height}. "
                "Calibrate the camera in this mode, or set camera.field_of_view."
            )
        return camera.resized(width, height)


def _shrunk(image: Array, width: int, height: int) -> Array:
    """Sampling at twice the size and halving that is nearly as smooth as averaging areas, and much quicker."""
    if image.shape[1] > 1.5 * width:
        image = cv2.resize(image, (2 * width, 2 * height), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(image, (width, height), interpolation=cv2.INTER_LINEAR)


def assumed_format(settings: Settings) -> Format | None:
    audio, preset = settings.audio, preset_of(settings)
    if preset is not None:
        return Format(
            audio.rate or preset.rate, audio.channels or preset.channels, audio.format or preset.sample_format
        )
    return Format(audio.rate, audio.channels, audio.format or "S16LE") if audio.rate and audio.channels else None
