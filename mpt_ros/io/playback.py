"""The channel that carries what the robot plays."""

from __future__ import annotations

from mpt_ros.audio.echo import EchoCanceller
from mpt_ros.errors import InputError
from mpt_ros.geometry.pose import Array
from mpt_ros.io.frames import preset_of
from mpt_ros.settings import Settings


def playback_channel(settings: Settings) -> int | None:
    if settings.audio.playback_channel >= 0:
        return settings.audio.playback_channel
    preset = preset_of(settings)
    return preset.playback_channel if preset else None


class Playback:
    def __init__(self, settings: Settings) -> None:
        self._is_given = settings.audio.playback_channel >= 0
        self._channel = playback_channel(settings)
        self._microphones: tuple[int, ...] = ()
        self._canceller: EchoCanceller | None = None

    def remove(self, samples: Array, block: Array, microphones: tuple[int, ...]) -> tuple[Array, Array | None]:
        """Return the microphones' samples less the robot's voice, and `Sound.echo`. `block` has every channel."""
        channel = self._channel
        if channel is None or (channel >= len(block) and not self._is_given):  # a driver may leave a preset's out
            return samples, None
        if channel >= len(block):
            raise InputError(
                f"audio.playback_channel is {channel}, but the audio has only the channels 0 to {len(block) - 1}. "
                "Capture them all, or correct it."
            )
        if channel in microphones:
            raise InputError(
                f"audio.playback_channel is {channel}, which is the microphone mic_{channel}. "
                "Name the channel that carries what the robot plays, counting from 0."
            )
        if self._canceller is None or microphones != self._microphones:
            self._microphones = microphones
            self._canceller = EchoCanceller(len(microphones))
        return self._canceller.cancel(samples, block[channel])
