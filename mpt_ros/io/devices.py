"""This computer's camera and microphone, as the messages that their drivers would send. It needs no ROS."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from threading import Event, Thread

import numpy as np

from mpt_ros.cues import SECOND
from mpt_ros.errors import InputError
from mpt_ros.io.media import image_entries
from mpt_ros.io.messages import Entry, header, message
from mpt_ros.io.sound_card import SoundCard
from mpt_ros.io.webcam import DEFAULT, capture, find_webcam
from mpt_ros.settings import Settings

MOST_CHUNKS = 50  # of audio that may wait, which is 2 s
MOST_IMAGES = 2  # so that under overload the oldest is dropped
POLL = 0.1  # s
SILENCE = 5 * SECOND  # from a device, after which it is taken to have gone


class Devices:
    """A sensor whose topic is `none` is left alone."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._chunks: deque[Entry] = deque(maxlen=MOST_CHUNKS)
        self._infos: deque[Entry] = deque()
        self._images: deque[Entry] = deque(maxlen=MOST_IMAGES)
        self._heard_at: dict[str, int] = {}  # by device
        self._ready = Event()
        self._stop = Event()
        self._ended = Event()  # the camera has
        self._failure: InputError | None = None
        self._teardown = ExitStack()

    def open_camera(self) -> None:
        if self._settings.camera.topic != "none":
            path = find_webcam(self._settings.camera.device or DEFAULT)
            thread = Thread(target=self._watch, args=(path,), daemon=True)
            self._heard_at["camera"] = time.monotonic_ns()
            thread.start()
            self._teardown.callback(thread.join, 1.0)

    def open_microphone(self) -> None:
        if self._settings.audio.topic == "none":
            return
        card = SoundCard(self._settings, self._hear)
        self._teardown.callback(card.close)
        self._heard_at["microphone"] = time.monotonic_ns()
        card.open()
        if stated := card.format:
            info = message("audio_common_msgs/AudioInfo", stated.channels, stated.rate, stated.sample, 0, stated.coding)
            self._infos.append(Entry("audio_info", time.monotonic_ns(), info))

    def close(self) -> None:
        self._stop.set()
        self._teardown.close()

    def entries(self) -> Iterator[Entry]:
        """Yield the messages as they come, until a video that stands in for the camera is over."""
        while not self._ended.is_set():
            self._ready.wait(POLL)
            self._ready.clear()
            for queue in (self._infos, self._chunks, self._images):
                yield from [queue.popleft() for _ in range(len(queue))]
            for device, heard_at in self._heard_at.items():
                if time.monotonic_ns() - heard_at > SILENCE and not self._ended.is_set():
                    raise InputError(f"The {device} sends nothing. Plug it in again, and start again.")
        if self._failure is not None:
            raise self._failure

    def _hear(self, data: bytes, age: int) -> None:
        now = self._heard_at["microphone"] = time.monotonic_ns()
        audio = message("audio_common_msgs/AudioData", np.frombuffer(data, np.uint8))
        self._chunks.append(
            Entry("audio", now, message("audio_common_msgs/AudioDataStamped", header(now - age), audio))
        )
        self._ready.set()

    def _watch(self, path: Path) -> None:
        frames = ((time.monotonic_ns() - age, frame, screen) for frame, screen, age in capture(path))
        try:
            for entry in image_entries(frames, self._settings):
                if self._stop.is_set():
                    break
                self._heard_at["camera"] = time.monotonic_ns()
                (self._images if entry.topic == "image" else self._infos).append(entry)
                self._ready.set()
        except InputError as error:
            self._failure = error
        finally:
            self._ended.set()
