"""The input layer: drivers' messages in, Sound and Picture out, each with its pose from TF."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Iterable
from typing import Any

from mpt_ros.cues import MILLISECOND, SECOND, Correction, Sensed
from mpt_ros.io.audio_input import AudioInput
from mpt_ros.io.camera_input import CameraInput
from mpt_ros.io.frames import Frames
from mpt_ros.io.problems import Problems
from mpt_ros.io.stamps import JUMP, stamp_of
from mpt_ros.settings import Settings

TF_PATIENCE = 200 * MILLISECOND  # how long data waits for the TF sample that follows it
MAX_WAITING = 64
CLOCKS_APART = 1.5  # s
STRIKES = 10  # messages in a row, as one sensor shows a jump in time a moment before the other


class Sensors:
    """Takes messages in arrival order. Nothing raises: what can't be used is described in `problems`."""

    def __init__(self, settings: Settings, image_topic: str = "") -> None:
        self.problems = Problems()
        self.delivered: Counter[str] = Counter()
        self.frames = Frames(settings)
        self.camera = CameraInput(settings, self.frames, self.problems, image_topic)
        self.audio = AudioInput(settings, self.frames, self.problems, self.camera.view)
        self._makers: dict[str, Callable[[int, Any, bool], Sensed | None]] = {
            "audio": self.audio.sound,
            "camera": self.camera.picture,
        }
        self._waiting: dict[str, deque[tuple[int, Any]]] = {name: deque(maxlen=MAX_WAITING) for name in self._makers}
        self._newest = dict.fromkeys(self._makers, -1)
        self._delays: dict[str, int] = {}  # from each sensor's stamp to its arrival
        self._strikes = 0

    def receive(self, role: str, message: Any, arrival: int) -> list[Sensed]:
        """Return what a message makes ready."""
        ready: list[Sensed] = []
        match role:
            case "tf" | "tf_static":
                self.frames.add(message, arrival, static=role == "tf_static")
            case "audio":
                with self.problems.noting("audio"):
                    blocks = self.audio.blocks(message, arrival)
                    ready = self._enqueue("audio", blocks)
                    if blocks:
                        self._compare_clocks("audio", blocks[-1][1].delay)
            case "audio_info":
                self.audio.announce(message)
            case "robot_speaking":
                self.audio.muting.take(bool(message.data), arrival)
            case "image":
                ready = self._enqueue("camera", self.camera.exposures(message, arrival))
            case "camera_info":
                self.camera.announce(message)
                if arrival:  # a simulated clock is 0 until it has begun
                    self._compare_clocks("camera", arrival - stamp_of(message, arrival))
            case "depth":
                self.camera.take_depth(message, arrival)
            case "detections":
                self.camera.detections.take(message, arrival)
        return ready + self._release(TF_PATIENCE)

    def flush(self) -> list[Sensed]:
        """At the end of a recording, return what still waits for TF."""
        return self._release(0)

    def correct(self, correction: Correction) -> None:
        self.frames.calibrate(correction.rotation, correction.order)
        self.audio.offset = correction.audio_offset
        self.camera.offset = correction.camera_offset

    def _compare_clocks(self, sensor: str, delay: int) -> None:
        self._delays[sensor] = delay
        apart = (self._delays.get("camera", delay) - self._delays.get("audio", delay)) / SECOND
        self._strikes = self._strikes + 1 if abs(apart) > CLOCKS_APART else 0
        self.problems.pop("clocks", None)
        if self._strikes > STRIKES:
            self.problems["clocks"] = (
                f"The audio's stamps run {abs(apart):.1f} s {'ahead of' if apart > 0 else 'behind'} the camera's, "
                "so the two can't be fused. Put both drivers on one clock, with chrony or use_sim_time."
            )

    def _enqueue(self, sensor: str, items: Iterable[tuple[int, Any]]) -> list[Sensed]:
        ready = []
        for stamp, data in items:
            if stamp < self._newest[sensor] - JUMP:
                self.frames.buffer.forget_after(stamp)
                self._waiting[sensor].clear()
            elif stamp <= self._newest[sensor]:
                continue
            self._newest[sensor] = stamp
            self._waiting[sensor].append((stamp, data))
            ready += self._release(TF_PATIENCE)  # a long chunk holds more blocks than may wait
        return ready

    def _release(self, patience: int) -> list[Sensed]:
        ready = []
        for sensor, waiting in self._waiting.items():
            while waiting:
                stamp, data = waiting[0]
                with self.problems.noting(sensor):
                    value = self._makers[sensor](stamp, data, self._newest[sensor] - stamp < patience)
                    if value is None:
                        break
                    ready.append(value)
                    self.delivered[sensor] += 1
                    self.problems.pop(sensor, None)
                waiting.popleft()
        return ready
