"""Capturing from a sound card, through PortAudio."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from mpt_ros.cues import SECOND
from mpt_ros.errors import InputError
from mpt_ros.io.audio_messages import Format
from mpt_ros.io.frames import described_microphones, preset_of
from mpt_ros.settings import Settings

CHUNK = 0.04  # s of audio in a callback
OLDEST = 1.0  # s: a greater age of a chunk is a host API's mistake
SAMPLE_TYPES = {"S16LE": "int16", "S24LE": "int24", "S32LE": "int32", "F32LE": "float32"}
DEFAULT = "default"
SOUND_SERVERS = ("pulse", "pipewire", "sysdefault")  # which claim dozens of channels that are all the same


class SoundCard:
    """`deliver` gets each chunk's bytes and its first sample's age in nanoseconds, on PortAudio's thread."""

    def __init__(self, settings: Settings, deliver: Callable[[bytes, int], None]) -> None:
        try:
            import sounddevice
        except OSError as error:
            raise InputError("PortAudio is not installed. Run: sudo apt install libportaudio2") from error
        audio = settings.audio
        preset = preset_of(settings)
        self.format: Format | None = None  # while it is open
        self._portaudio = sounddevice
        self._deliver = deliver
        self._device = audio.device or DEFAULT
        self._rate = audio.rate or (preset.rate if preset else 0)
        self._channels = audio.channels or (preset.channels if preset else 0)
        self._needed = max(described_microphones(settings), default=0) + 1  # channels
        self._sample = audio.format.upper() or (preset.sample_format if preset else "S16LE")
        if self._sample not in SAMPLE_TYPES:
            raise InputError(f"audio.format is {audio.format}. Capture one of {', '.join(SAMPLE_TYPES)}.")
        self._stream: Any = None

    def open(self) -> None:
        """Open it, or open it again after it was unplugged."""
        portaudio = self._portaudio
        self.close()
        portaudio._terminate()  # PortAudio only lists the cards when it starts
        portaudio._initialize()
        card = self._find()
        rate = self._rate or round(card["default_samplerate"])
        is_server = self._device == DEFAULT or card["name"] in SOUND_SERVERS
        channels = self._channels or (self._needed if is_server else card["max_input_channels"])
        try:
            self._stream = portaudio.RawInputStream(
                rate, round(CHUNK * rate), card["index"], channels, SAMPLE_TYPES[self._sample], callback=self._capture
            )
            self.format = Format(round(self._stream.samplerate), channels, self._sample)
            self._stream.start()
        except portaudio.PortAudioError as error:
            self.close()
            raise InputError(
                f"{card['name']} won't give {channels} channels at {rate} Hz ({error.args[0]}). "
                "Close what else uses it, and check its firmware, array.preset and audio.channels."
            ) from error

    def _find(self) -> Any:
        cards = [card for card in self._portaudio.query_devices() if card["max_input_channels"]]
        if self._device == DEFAULT:
            found = [card for card in cards if card["index"] == self._portaudio.default.device[0]]
            missing = "There is no default microphone"
        else:
            found = [card for card in cards if self._device.lower() in card["name"].lower()]
            missing = f"No input is named like {self._device!r}"
        if not found:
            names = ", ".join(card["name"] for card in cards) or "none"
            raise InputError(f"{missing}; the inputs are: {names}. Plug it in, or set audio.device.")
        return found[0]

    def _capture(self, data: Any, _frames: int, times: Any, _status: Any) -> None:
        age = times.currentTime - times.inputBufferAdcTime
        age = age if CHUNK / 2 < age < OLDEST else CHUNK  # some host APIs leave these times at zero
        self._deliver(bytes(data), round(age * SECOND))

    def close(self) -> None:
        if self._stream is not None:
            self._stream.close()
        self._stream = None
        self.format = None
