"""A video or an audio file, as the messages that drivers would have sent. Time counts from the file's start."""

from __future__ import annotations

import heapq
import logging
import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from mpt_ros.cues import SECOND
from mpt_ros.errors import InputError
from mpt_ros.geometry.camera import Camera
from mpt_ros.geometry.pose import Array
from mpt_ros.io.frames import described_microphones
from mpt_ros.io.image_messages import Undrawn
from mpt_ros.io.messages import Entry, audio_frame, camera_info, header
from mpt_ros.settings import CameraSettings, Settings

log = logging.getLogger(__name__)
NO_OTHER_FILES = {"protocol_whitelist": "none"}  # a playlist would have FFmpeg open whatever it names
NOT_RECORDINGS = ("tty", "image2", "_pipe")  # FFmpeg would play text, or one picture, as a film
USUAL_VIEW = 65.0  # degrees across the longer side of a webcam's or a phone's image
USUAL_RATE = 25  # images a second, where a stream has no times
RESTART = 1.0  # s back, at which a stream's times have begun again, as in files that were joined
LONGEST_CHUNK = 0.04  # s of audio, so that none comes long after its pictures
ASSUMED_VIEW = f"The camera is taken to see {USUAL_VIEW:g}° across, as is usual. Set camera.field_of_view if you know."


@contextmanager
def open_media(path: Path) -> Iterator[Any]:
    if not path.exists():
        raise InputError(f"{path} doesn't exist. Name a bag, or a video or audio file.")
    unreadable = f"{path} is not a readable bag, video or audio file"
    if path.is_file() and not path.stat().st_size:
        raise InputError(f"{unreadable}: it is empty. Record or copy it again.")
    try:
        with path.open("rb") as file, av.open(file, "r", options=NO_OTHER_FILES) as media:
            if media.format.name.endswith(NOT_RECORDINGS):
                raise InputError(f"{unreadable}. Name one.")
            yield media
    except av.FFmpegError as error:
        raise InputError(f"{unreadable} ({error.strerror}). Check that it is whole, and plays.") from error


def film_of(media: Any) -> Any:
    """Return the first video stream that isn't an album's cover, or None."""
    films = (stream for stream in media.streams.video if not stream.disposition & av.stream.Disposition.attached_pic)
    return next(films, None)


def decoded(media: Any, stream: Any) -> Iterator[Any]:
    """Yield a stream's frames. A damaged packet is skipped, and a damaged file ends."""
    is_damaged = False
    try:
        for packet in media.demux(stream):
            try:
                yield from packet.decode()
            except av.InvalidDataError:
                is_damaged = True
    except av.InvalidDataError:
        is_damaged = True
    if is_damaged:
        log.warning("Parts of the %s in %s are damaged, and were skipped.", stream.type, media.name)


def stamped_frames(media: Any, stream: Any) -> Iterator[tuple[int, Any]]:
    """Yield each frame with its time from the file's start. A frame with none, or after a restart, follows the last."""
    offset = -(media.start_time or 0) / av.time_base  # s, like all here
    expected = 0.0
    for frame in decoded(media, stream):
        if frame.time is not None and frame.time + offset < expected - RESTART:
            offset = expected - frame.time
        time = expected if frame.time is None else frame.time + offset
        is_sound = stream.type == "audio"
        expected = time + (frame.samples / frame.sample_rate if is_sound else 1 / (stream.guessed_rate or USUAL_RATE))
        yield round(time * SECOND), frame


class Screen:
    """Shows a stream's frames as a player does: with square pixels, and turned as the phone was held."""

    def __init__(self, stream: Any) -> None:
        self._pixel_aspect = stream.sample_aspect_ratio or 1
        self._reformatter = VideoReformatter()

    def size(self, frame: Any) -> tuple[int, int]:
        width = round(frame.width * self._pixel_aspect)
        return (frame.height, width) if _quarter_turns(frame) % 2 else (width, frame.height)

    def draw(self, frame: Any, width: int, height: int) -> Array:
        """Return it as BGR of that size."""
        turns = _quarter_turns(frame)
        if turns % 2:
            width, height = height, width
        image = self._reformatter.reformat(frame, width, height, "bgr24").to_ndarray()
        return np.ascontiguousarray(np.rot90(image, turns))


def _quarter_turns(frame: Any) -> int:
    return round(frame.rotation / 90)


def assumed_camera(width: int, height: int, settings: CameraSettings) -> Camera:
    usual = 2 * math.atan(math.tan(math.radians(USUAL_VIEW) / 2) * width / max(width, height))
    return Camera.from_field_of_view(width, height, math.radians(settings.field_of_view) or usual)


def image_entries(frames: Iterable[tuple[int, Any, Screen]], settings: Settings) -> Iterator[Entry]:
    """Return stamped frames as messages, with a calibration whenever their size changes."""
    link = settings.camera.frame or settings.array.parent
    size = None
    for stamp, frame, screen in frames:
        if screen.size(frame) != size:
            size = screen.size(frame)
            yield Entry("camera_info", stamp, camera_info(stamp, link, assumed_camera(*size, settings.camera)))
        yield Entry("image", stamp, Undrawn(header(stamp, link), *screen.size(frame), partial(screen.draw, frame)))


class Media:
    def __init__(self, path: Path, settings: Settings) -> None:
        self._path = path
        self._settings = settings
        self._microphones = described_microphones(settings)
        with open_media(path) as media:
            self.duration = (media.duration or 0) * SECOND // av.time_base
            self.has_video = film_of(media) is not None and settings.camera.topic != "none"
            self._has_audio = bool(media.streams.audio) and settings.audio.topic != "none"
            self._check(media.streams.audio[0].codec_context.channels if self._has_audio else 0)

    def _check(self, channels: int) -> None:
        path = self._path
        geometry = "set array.preset or array.positions"
        if not (self.has_video or channels):
            raise InputError(f"{path} has neither pictures nor sound to track. Name another file.")
        if channels and self._microphones and max(self._microphones) >= channels:
            raise InputError(
                f"The array's last microphone is channel {max(self._microphones)}, counting from 0, but {path} has "
                f"only {channels}. Correct array.preset or array.positions."
            )
        if not (self.has_video or self._microphones):
            remedy = (
                f"Give a video, or if its channels are an array's, {geometry}." if channels > 1 else "Give a video."
            )
            raise InputError(f"Nothing tells where the voices in {path} are, as it has no pictures. {remedy}")
        if channels > 2 and not self._microphones:
            log.warning("The %d channels are mixed into one. If they are an array's, %s.", channels, geometry)
        if self.has_video and not self._settings.camera.field_of_view:
            log.warning("%s", ASSUMED_VIEW)

    def entries(self) -> Iterator[Entry]:
        """The streams are read apart and merged by time, as a file may hold them far out of step."""
        images = image_entries(self._images(), self._settings) if self.has_video else ()
        return heapq.merge(images, self._audio() if self._has_audio else (), key=lambda entry: entry.arrival)

    def _images(self) -> Iterator[tuple[int, Any, Screen]]:
        with open_media(self._path) as media:
            stream = film_of(media)
            screen = Screen(stream)
            for stamp, frame in stamped_frames(media, stream):
                yield max(stamp, 0), frame, screen

    def _audio(self) -> Iterator[Entry]:
        with open_media(self._path) as media:
            resamplers: dict[object, av.AudioResampler] = {}  # by format, which may change on the way
            for end, frame in stamped_frames(media, media.streams.audio[0]):
                key = frame.format.name, frame.layout.name, frame.sample_rate
                resampler = resamplers[key] = resamplers.get(key) or av.AudioResampler("flt")
                for packed in resampler.resample(frame):
                    samples = packed.to_ndarray().reshape(packed.samples, -1)
                    samples = samples if self._microphones else samples.mean(axis=1, keepdims=True)
                    for chunk in np.array_split(samples, math.ceil(len(samples) / (LONGEST_CHUNK * frame.sample_rate))):
                        end += len(chunk) * SECOND // frame.sample_rate
                        yield Entry("audio", end, audio_frame(end, frame.sample_rate, chunk))
