"""An MP4 in H.264 and AAC at a constant frame rate, from pictures that come at any."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np

from mpt_ros.cues import BLOCK, BLOCK_TIME, RATE, SECOND
from mpt_ros.errors import InputError
from mpt_ros.files import staged
from mpt_ros.geometry.pose import Array

PERIOD = BLOCK_TIME  # so that each frame has one block of sound
FPS = SECOND // PERIOD
SOUND_DELAY = FPS  # frames by which the sound is written late, as it may come after its pictures
MOST_BLOCKS = 10 * FPS  # that wait for their pictures
ENCODING = {"preset": "superfast", "crf": "23"}


class Video:
    def __init__(self, container: Any, size: tuple[int, int]) -> None:
        width, height = size
        self._container = container
        self._pictures = container.add_stream("libx264", FPS, ENCODING, width=width, height=height, pix_fmt="yuv420p")
        self._pictures.codec_context.thread_count = 1
        self._sound = container.add_stream("aac", RATE, layout="mono")
        self._due: int | None = None  # the next frame's stamp
        self._frames = 0
        self._soundless: deque[int] = deque()  # the stamps of the latest frames
        self._blocks: deque[tuple[int, Array]] = deque(maxlen=MOST_BLOCKS)  # each with its start

    def hear(self, end: int, samples: Array) -> None:
        """Take a mono block, with the stamp of its end."""
        self._blocks.append((end - BLOCK_TIME, samples))

    def write(self, stamp: int, image: Array) -> None:
        if self._due is None or abs(stamp - self._due) > SECOND:  # the start, or a jump in time
            self._write_sound(leaving=0)
            self._due = stamp
        while self._due <= stamp + PERIOD // 2:
            frame = av.VideoFrame.from_ndarray(cv2.cvtColor(image, cv2.COLOR_BGR2YUV_I420), "yuv420p")
            frame.pts = self._frames
            self._container.mux(self._pictures.encode(frame))
            self._soundless.append(self._due)
            self._frames += 1
            self._due += PERIOD
        self._write_sound(leaving=SOUND_DELAY)

    def finish(self) -> None:
        self._write_sound(leaving=0)
        self._container.mux([*self._pictures.encode(None), *self._sound.encode(None)])

    def _write_sound(self, leaving: int) -> None:
        while len(self._soundless) > leaving:
            first = (self._frames - len(self._soundless)) * BLOCK
            samples = self._block_at(self._soundless.popleft()).clip(-1, 1).astype(np.float32)
            frame = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
            frame.sample_rate = RATE
            frame.pts = first
            self._container.mux(self._sound.encode(frame))

    def _block_at(self, stamp: int) -> Array:
        """Return the next block if it is within a frame of that time, so that jitter cuts nothing, or else silence."""
        blocks = self._blocks
        while blocks and not -PERIOD <= blocks[0][0] - stamp < MOST_BLOCKS * PERIOD:
            blocks.popleft()
        return blocks.popleft()[1] if blocks and blocks[0][0] - stamp < PERIOD // 2 else np.zeros(BLOCK)


@contextmanager
def open_video(path: Path, size: tuple[int, int]) -> Iterator[Video]:
    if path.suffix.lower() != ".mp4":
        raise InputError(f"The video {path} would be an MP4. End its name with .mp4.")
    with staged(path) as draft, av.open(str(draft), "w", "mp4", {"movflags": "faststart"}) as container:
        video = Video(container, size)
        yield video
        video.finish()
