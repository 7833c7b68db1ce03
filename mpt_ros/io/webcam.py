"""Capturing from a webcam, through Video4Linux. A video file can stand in for one."""

from __future__ import annotations

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import av

from mpt_ros.cues import SECOND
from mpt_ros.errors import InputError
from mpt_ros.io.media import Screen, decoded, film_of, open_media, stamped_frames

DEVICES = Path("/sys/class/video4linux")
# The driver takes the nearest mode that the camera has. `abs` puts the frames' times on the computer's calendar.
CAPTURE = {"video_size": "640x480", "framerate": "30", "timestamps": "abs"}
OLDEST = 1.0  # s: a greater age of a frame is a driver's mistake
DEFAULT = "default"


def webcams() -> dict[Path, str]:
    """Return each one's name by its path. A camera's further nodes, which carry metadata, are left out."""
    nodes = sorted(DEVICES.glob("video*"), key=lambda node: (len(node.name), node.name))
    firsts = (node for node in nodes if (node / "index").read_text().strip() == "0")
    return {Path("/dev", node.name): (node / "name").read_text().strip() for node in firsts}


def find_webcam(device: str) -> Path:
    """Take a path, a number, part of a name, or `default` for the first."""
    path = Path(f"/dev/video{device}" if device.isdigit() else device).expanduser()
    if device != DEFAULT and (path.is_char_device() or path.is_file()):
        return path
    if path.suffix and not device.startswith("/dev/") and "/" in device:
        raise InputError(f"{path} doesn't exist. Set camera.device to a webcam or a video.")
    present = webcams()
    found = [path for path, name in present.items() if device == DEFAULT or device.lower() in name.lower()]
    if not found:
        missing = "There is no camera" if device == DEFAULT else f"No camera is named like {device!r}"
        listed = ", ".join(f"{name} ({path})" for path, name in present.items()) or "none"
        raise InputError(f"{missing}; the cameras are: {listed}. Plug it in, or set camera.device.")
    return found[0]


def capture(path: Path) -> Iterator[tuple[Any, Screen, int]]:
    """Yield each frame as it comes, with what draws it, and its age in nanoseconds."""
    yield from _played(path) if path.is_file() else _captured(path)


def _captured(path: Path) -> Iterator[tuple[Any, Screen, int]]:
    try:
        with av.open(str(path), "r", "v4l2", CAPTURE) as camera:
            stream = camera.streams.video[0]
            screen = Screen(stream)
            for frame in decoded(camera, stream):
                age = time.time() - (frame.time or 0)
                copy = av.VideoFrame.from_ndarray(frame.to_ndarray(format="bgr24"), "bgr24")  # of the driver's buffer
                yield copy, screen, round(age * SECOND) if 0 < age < OLDEST else 0
    except av.FFmpegError as error:
        raise InputError(
            f"The camera {path} gives no images ({error.strerror}). "
            "Close what else uses it, and check that it is plugged in and that you are in the group video."
        ) from error


def _played(path: Path) -> Iterator[tuple[Any, Screen, int]]:
    with open_media(path) as media:
        stream = film_of(media)
        if stream is None:
            raise InputError(f"{path} has no pictures. Set camera.device to a webcam or a video.")
        screen = Screen(stream)
        began = time.monotonic_ns()
        for stamp, frame in stamped_frames(media, stream):
            time.sleep(max(began + stamp - time.monotonic_ns(), 0) / SECOND)
            yield frame, screen, 0
