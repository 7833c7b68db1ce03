"""A sound card as stamped PCM, for a robot that has no audio driver."""

from __future__ import annotations

import array
import time
from collections import deque
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from mpt_ros.cues import SECOND
from mpt_ros.errors import InputError
from mpt_ros.io.frames import preset_of
from mpt_ros.io.names import namespace
from mpt_ros.nodes.hosting.diagnostics import Diagnostics
from mpt_ros.nodes.hosting.parameters import declare_settings
from mpt_ros.nodes.transport import qos
from mpt_ros.nodes.transport.fields import time_message
from mpt_ros.nodes.transport.subscriptions import message_class

CHUNK = 0.04  # s of audio in a message
STALLED = 1.0  # s without audio, after which the device is opened again
SAMPLE_TYPES = {"S16LE": "int16", "S24LE": "int24", "S32LE": "int32", "F32LE": "float32"}


class Microphone(Node):
    def __init__(self) -> None:
        super().__init__("microphone", automatically_declare_parameters_from_overrides=True)
        try:
            import sounddevice
        except OSError as error:
            raise InputError("PortAudio is not installed. Run: sudo apt install libportaudio2") from error
        settings = declare_settings(self)
        audio, preset = settings.audio, preset_of(settings)
        self._portaudio, self._device = sounddevice, audio.device
        self._rate, self._channels = (
            audio.rate or (preset.rate if preset else 0),
            audio.channels or (preset.channels if preset else 0),
        )
        self._format = audio.format.upper() or (preset.sample_format if preset else "S16LE")
        if self._format not in SAMPLE_TYPES:
            raise InputError(f"audio.format is {audio.format}. Capture one of {', '.join(SAMPLE_TYPES)}.")
        self._data, self._info = (
            message_class(f"audio_common_msgs/msg/{name}") for name in ("AudioDataStamped", "AudioInfo")
        )
        self._chunks = self.create_publisher(self._data, audio.topic, qos.AUDIO)
        self._infos = self.create_publisher(
            self._info, f"{namespace(self.resolve_topic_name(audio.topic))}/audio_info", qos.LATCHED
        )
        self._captured: deque[tuple[int, bytes]] = deque(maxlen=50)
        self._ready = self.create_guard_condition(self._publish)
        self._diagnostics, self._stream, self._heard = Diagnostics(self), None, 0.0
        self.create_timer(STALLED, self._tend, clock=Clock(clock_type=ClockType.STEADY_TIME))
        self._tend()

    def _tend(self) -> None:
        """Open the card, or open it again after it was unplugged."""
        problems = {}
        try:
            if self._stream is None or time.monotonic() - self._heard > STALLED:
                self._open()
            self._announce(self._stream)
        except InputError as error:
            problems["device"] = str(error)
        self._diagnostics.report(problems)

    def _open(self) -> None:
        portaudio = self._portaudio
        self._close()
        portaudio._terminate()  # PortAudio only lists the cards when it starts
        portaudio._initialize()
        cards = [card for card in portaudio.query_devices() if card["max_input_channels"]]
        card = next((card for card in cards if self._device.lower() in card["name"].lower()), None)
        if card is None:
            names = ", ".join(card["name"] for card in cards) or "none"
            raise InputError(
                f"No input is named like {self._device!r}; there are: {names}. Plug it in, or set audio.device."
            )
        rate, channels = self._rate or card["default_samplerate"], self._channels or card["max_input_channels"]
        try:
            stream = portaudio.RawInputStream(
                rate, round(CHUNK * rate), card["index"], channels, SAMPLE_TYPES[self._format], callback=self._capture
            )
            self._stream, self._heard = stream, time.monotonic()
            stream.start()
        except portaudio.PortAudioError as error:
            raise InputError(
                f"{card['name']} won't give {channels} channels at {rate:g} Hz ({error.args[0]}). "
                "Close what else uses it, and check its firmware, array.preset and audio.channels."
            ) from error

    def _announce(self, stream: Any) -> None:
        info = self._info(
            channels=stream.channels,
            sample_rate=round(stream.samplerate),
            sample_format=self._format,
            coding_format="wave",
        )
        self._infos.publish(info)

    def _capture(self, data: Any, _frames: int, times: Any, _status: Any) -> None:
        """On PortAudio's thread. The stamp is the first sample's."""
        age = times.currentTime - times.inputBufferAdcTime
        age = age if CHUNK / 2 < age < STALLED else CHUNK  # some host APIs leave these times at zero
        self._captured.append((self.get_clock().now().nanoseconds - round(age * SECOND), bytes(data)))
        self._heard = time.monotonic()
        self._ready.trigger()

    def _publish(self) -> None:
        while self._captured:
            stamp, data = self._captured.popleft()
            message = self._data()
            message.header.stamp, message.audio.data = time_message(stamp), array.array("B", data)
            self._chunks.publish(message)
            self._diagnostics.note_output(stamp)

    def _close(self) -> None:
        if self._stream is not None:
            self._stream.close()
        self._stream = None

    def destroy_node(self) -> None:
        self._close()
        super().destroy_node()
