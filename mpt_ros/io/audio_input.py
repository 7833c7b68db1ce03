"""A driver's audio as blocks, and each block as a Sound."""

from __future__ import annotations

import logging
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from mpt_ros.cues import SECOND, SOUND_AGE, Sound
from mpt_ros.errors import InputError
from mpt_ros.geometry.camera import View
from mpt_ros.geometry.microphones import MicrophoneArray, microphone_array
from mpt_ros.geometry.pose import Array
from mpt_ros.geometry.presets import PRESETS
from mpt_ros.io import audio_messages
from mpt_ros.io.audio_messages import Format
from mpt_ros.io.audio_stream import AudioStream
from mpt_ros.io.channel_health import ChannelHealth
from mpt_ros.io.frames import Frames, Mount, preset_of
from mpt_ros.io.muting import Muting
from mpt_ros.io.playback import Playback
from mpt_ros.io.problems import Problems
from mpt_ros.settings import Settings

log = logging.getLogger(__name__)
WRONG_PACE = 1.15  # times too many or too few samples
STEADY_PACE = 0.05  # the difference between two paces, below which they aren't due to a gap


class Block(NamedTuple):
    samples: Array  # (channels, BLOCK), of every channel
    delay: int  # from its chunk's end to that one's arrival
    is_muted: bool


class AudioInput:
    """`view` gives the camera's in a fixed frame at a time, if it is known."""

    def __init__(
        self, settings: Settings, frames: Frames, problems: Problems, view: Callable[[str, int], View | None]
    ) -> None:
        self.offset = settings.audio.offset  # s
        self.muting = Muting()
        self._settings = settings
        self._frames = frames
        self._problems = problems
        self._view = view
        self._announced: Format | None = None
        self._assumed = assumed_format(settings)
        self._stream: AudioStream | None = None
        self._health = ChannelHealth(())
        self._playback = Playback(settings)
        self._has_warned_of_stereo = False

    def announce(self, info: Any) -> None:
        self._announced = Format.from_info(info)

    def blocks(self, message: Any, arrival: int) -> list[tuple[int, Block]]:
        """Return the blocks that a message completes, each with the stamp of its end."""
        chunk = audio_messages.decode(message, arrival, self._announced or self._assumed)
        if not len(chunk.samples):
            return []
        if self._stream is None or self._stream.format != chunk.format:
            self._check_preset(chunk.format)
            self._stream = AudioStream(chunk)
        blocks = list(self._stream.push(chunk, arrival))
        self._check_pace(self._stream)
        is_muted = self.muting.is_muted(arrival)
        self._problems.note("muting", self.muting.problem(arrival))
        offset = round(self.offset * SECOND)
        delay = arrival - chunk.start - chunk.duration - offset
        return [(end + offset, Block(samples, delay, is_muted)) for end, samples in blocks]

    def _check_preset(self, stated: Format) -> None:
        """Fewer channels than the board has may be the driver's choice, but more are another board's."""
        self._problems.note("preset", "")
        preset = preset_of(self._settings)
        if preset is None or stated.channels in (preset.channels, self._settings.audio.channels):
            return
        fitting = " or ".join(name for name, other in PRESETS.items() if other.channels == stated.channels)
        remedy = f"Choose the board's own preset, such as {fitting}" if fitting else "Give array.positions"
        message = (
            f"array.preset is {self._settings.array.preset}, which has {preset.channels} channels, but the audio has "
            f"{stated.channels}. {remedy}. If the preset is right, set audio.channels to {stated.channels}."
        )
        if stated.channels > preset.channels:
            raise InputError(message)
        if stated.channels > max(preset.microphones):
            self._problems.note("preset", message)

    def _check_pace(self, stream: AudioStream) -> None:
        """Too few samples may only be a gap, and what did come is then of use."""
        self._problems.note("pace", "")
        if 1 / WRONG_PACE < stream.pace < WRONG_PACE:
            return
        message = (
            f"The audio has {stream.pace:.2f} times the samples that {stream.format.channels} channels of "
            f"{stream.format.sample} at {stream.format.rate} Hz would have. "
            "Make audio_info or array.preset give the true rate, channels and format."
        )
        is_guess = self._announced is None and stream.format == self._assumed
        is_steady = abs(stream.pace - stream.earlier_pace) < STEADY_PACE
        if stream.pace > WRONG_PACE**2 or (is_steady and (is_guess or stream.pace > 1)):
            raise InputError(message)
        self._problems.note("pace", message)

    def sound(self, stamp: int, block: Block, may_wait: bool) -> Sound | None:
        """Return None if it is to wait for TF."""
        array, mount = self._array(stamp, len(block.samples))
        if may_wait and not self._frames.is_known(mount, stamp - SOUND_AGE):
            return None
        frame, pose = self._frames.locate(mount, stamp - SOUND_AGE)
        order = array.channels
        array, alive = self._usable(array, block.samples)
        samples, echo = self._playback.remove(block.samples[list(array.channels)], block.samples, array.channels)
        return Sound(
            stamp=stamp,
            frame=frame,
            samples=samples,
            alive=alive & (not block.is_muted),
            array=array,
            pose=pose,
            view=self._view(frame, stamp - SOUND_AGE),
            echo=echo,
            is_muted=block.is_muted,
            rotation=self._frames.calibration.rotation,
            order=order,
            has_floor=self._frames.has_floor(frame, mount),
            offset=self.offset,
            delay=block.delay / SECOND,
        )

    @property
    def _is_blind(self) -> bool:
        return self._settings.camera.topic == "none"

    def _array(self, stamp: int, channels: int) -> tuple[MicrophoneArray, Mount]:
        """Mono or stereo whose geometry nothing gives is one microphone, which is of use beside a camera."""
        described = self._frames.array(stamp)
        array, mount = described or self._frames.lone_microphone()
        if described is None and channels > (1 if self._is_blind else 2):
            raise InputError(
                f"TF has no frame {self._settings.frame_prefix}mic_k, so the array's shape is unknown. "
                "Publish one for each audio channel k, or set array.preset or array.positions."
            )
        if self._is_blind and not array.is_directional:
            raise InputError("One microphone can't tell where a voice is. Add a camera, or more microphones.")
        if max(array.channels) >= channels:
            raise InputError(
                f"The audio has {channels} {'channels' if channels > 1 else 'channel'}, but the array has "
                f"mic_{min(array.channels)} to mic_{max(array.channels)}. Start audio_capture with format:=wave and "
                "all the device's channels (channels:=6 for a USB ReSpeaker, with its 6-channel firmware)."
            )
        if described is None and channels > 1 and not self._has_warned_of_stereo:
            self._has_warned_of_stereo = True
            log.warning("Nothing says where the two microphones are, so only the first is used. See array.positions.")
        return array, mount

    def _usable(self, array: MicrophoneArray, block: Array) -> tuple[MicrophoneArray, Array]:
        """Return the array without its copies, as it is unknown whose signal they carry, and which of it is alive."""
        if self._health.channels != array.channels:
            self._health = ChannelHealth(array.channels)
        health = self._health
        health.update(block[list(array.channels)])
        faults = dict(health.faults())
        for kind, message in faults.items():
            self._problems.note(f"{kind} channels", message)
        alive = ~(health.dead | health.hissing)
        if not health.copied.any():
            return array, alive
        kept = np.flatnonzero(~health.copied)
        if len(kept) < 2 and self._is_blind:
            raise InputError(faults["identical"])
        if len(kept) < 2:
            kept = np.flatnonzero(health.copied)[:1]
        return microphone_array(tuple(array.channels[index] for index in kept), array.positions[kept]), alive[kept]


def assumed_format(settings: Settings) -> Format | None:
    audio = settings.audio
    preset = preset_of(settings)
    if preset is not None:
        return Format(
            audio.rate or preset.rate, audio.channels or preset.channels, audio.format or preset.sample_format
        )
    return Format(audio.rate, audio.channels, audio.format or "S16LE") if audio.rate and audio.channels else None
