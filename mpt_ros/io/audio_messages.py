"""Each audio driver's messages as samples, with the time of the first."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mpt_ros.cues import SECOND
from mpt_ros.errors import InputError
from mpt_ros.geometry.pose import Array
from mpt_ros.io.stamps import stamp_of

# The best first: a driver that offers a stamped topic also offers an unstamped one.
AUDIO_TYPES = (
    "audio_common_msgs/msg/AudioDataStamped",
    "audio_common_msgs/msg/AudioStamped",
    "audio_utils_msgs/msg/AudioFrame",
    "audio_utils/msg/AudioFrame",
    "naoqi_bridge_msgs/msg/AudioBuffer",
    "audio_common_msgs/msg/AudioData",
)
INFO_TYPE = "audio_common_msgs/msg/AudioInfo"
MIN_RATE = 8000  # Hz
MAX_RATE = 192_000  # Hz
MAX_CHANNELS = 64
PORTAUDIO_FORMATS = {
    1: ("float32_data", "F32LE"),
    2: ("int32_data", "S32LE"),
    8: ("int16_data", "S16LE"),
    16: ("int8_data", "S8"),
    32: ("uint8_data", "U8"),
}
AUDIO_UTILS_FORMATS = {"float": "F32LE", "double": "F64LE", "signed_padded_24": "S24_32LE"} | {
    f"{sign}_{bits}": f"{sign[0].upper()}{bits}LE" for sign in ("signed", "unsigned") for bits in (8, 16, 24, 32)
}
NUMPY_KINDS = {"S": "i", "U": "u", "F": "f"}
GSTREAMER_FORMAT = re.compile(r"(?P<kind>[SU](?=8|16|24|32)|F(?=32|64))(?P<bits>\d\d?)(?P<pad>_32)?(?P<order>[LB]E)?")


@dataclass(frozen=True)
class Format:
    rate: int
    channels: int
    sample: str  # as GStreamer names it
    coding: str = "wave"

    @classmethod
    def from_info(cls, info: Any) -> Format:
        return cls(int(info.sample_rate), int(info.channels), info.sample_format or "S16LE", info.coding_format)


@dataclass(frozen=True, eq=False)
class Chunk:
    start: int
    samples: Array  # (frames, channels), float32 within ±1
    format: Format
    is_stamped: bool = True  # by its driver, and not by its arrival

    @property
    def duration(self) -> int:
        return len(self.samples) * SECOND // self.format.rate


@dataclass(frozen=True)
class Joined:
    """The messages of one moment from a driver that has a mono topic for each channel, by their channels."""

    messages: Mapping[int, Any]


def decode(message: Any, arrival: int, announced: Format | None) -> Chunk:
    """Read any of AUDIO_TYPES, or a `Joined`. `announced` serves the types that don't carry their format."""
    if isinstance(message, Joined):
        return _join(message, arrival, announced)
    stamp_ends = not hasattr(message, "header")
    if hasattr(message, "channel_count"):
        sample = AUDIO_UTILS_FORMATS.get(message.format, message.format)
        stated = Format(int(message.sampling_frequency), int(message.channel_count), sample)
        data = message.data
        stamp_ends = True
    elif hasattr(message, "channel_map"):
        stated = Format(int(message.frequency), len(message.channel_map), "S16LE")
        data = message.data
        stamp_ends = True
    elif hasattr(getattr(message, "audio", None), "info"):
        info = message.audio.info
        member, sample = PORTAUDIO_FORMATS.get(info.format, ("uint8_data", f"PortAudio's {info.format}"))
        stated = Format(int(info.rate), int(info.channels), sample)
        data = getattr(message.audio.audio_data, member)
    elif announced is None:
        raise InputError(
            "The audio's format is unknown, as no audio_info has come. "
            "Publish it, or set array.preset, or audio.rate and audio.channels."
        )
    else:
        stated = announced
        data = getattr(message, "audio", message).data
    samples = _samples(np.frombuffer(data, np.uint8), stated)
    duration = len(samples) * SECOND // stated.rate
    start = stamp_of(message, arrival) - duration if stamp_ends else stamp_of(message, arrival - duration)
    return Chunk(start, samples, stated, is_stamped=stamp_of(message, 0) != 0)


def _join(joined: Joined, arrival: int, announced: Format | None) -> Chunk:
    """A channel that has no topic is silent."""
    mono = replace(announced, channels=1) if announced else None
    chunks = {channel: decode(message, arrival, mono) for channel, message in joined.messages.items()}
    first = chunks[min(chunks)]
    if any(chunk.samples.shape != (len(first.samples), 1) for chunk in chunks.values()):
        raise InputError("The channels' topics aren't mono chunks of one length. Publish every channel on one topic.")
    samples = np.zeros((len(first.samples), max(chunks) + 1), np.float32)
    for channel, chunk in chunks.items():
        samples[:, channel] = chunk.samples[:, 0]
    return replace(first, samples=samples, format=replace(first.format, channels=samples.shape[1]))


def _samples(data: Array, stated: Format) -> Array:
    if stated.coding.lower() not in ("", "wave", "wav", "pcm"):
        raise InputError(
            f"The audio is {stated.coding.upper()}, which loses the phase that locates a voice. "
            "Start audio_capture with format:=wave and channels:=N."
        )
    if not (MIN_RATE <= stated.rate <= MAX_RATE and 1 <= stated.channels <= MAX_CHANNELS):
        raise InputError(
            f"The audio has {stated.channels} channels at {stated.rate} Hz. "
            f"Capture at most {MAX_CHANNELS} channels, at {MIN_RATE} to {MAX_RATE} Hz."
        )
    match = GSTREAMER_FORMAT.fullmatch(stated.sample.upper())
    if match is None or int(match["bits"]) % 8 or (match["pad"] and match["bits"] != "24"):
        raise InputError(f"The sample format {stated.sample!r} is unknown. Use S16LE, S24LE, S32LE or F32LE.")
    width = int(match["bits"]) // 8
    stored = 4 if match["pad"] else width
    if len(data) % (stored * stated.channels):
        raise InputError(
            f"An audio message has {len(data)} bytes, which isn't whole frames of {stated.channels} channels of "
            f"{stated.sample}. Make the driver's format match audio_info or array.preset."
        )
    order = ">" if match["order"] == "BE" else "<"
    if width == 3:  # which NumPy has no type for
        widened = np.zeros((len(data) // stored, 4), np.uint8)
        widened[:, 1:] = data.reshape(-1, stored)[:, :: -1 if order == ">" else 1][:, :width]
        data = widened
        width = 4
        order = "<"
    values = data.view(f"{order}{NUMPY_KINDS[match['kind']]}{width}")
    if match["kind"] == "F":
        values = np.nan_to_num(values, nan=0, posinf=0, neginf=0).clip(-1e6, 1e6)
    else:
        values = values.astype(np.float32) * np.float32(2.0 ** (1 - 8 * width))
    if match["kind"] == "U":
        values -= 1
    return values.astype(np.float32, copy=False).reshape(-1, stated.channels)
