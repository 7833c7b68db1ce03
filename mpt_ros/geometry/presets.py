"""Common microphone arrays. The geometries are those of ODAS's configurations and the vendors' notes."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mpt_ros.geometry.pose import Array


@dataclass(frozen=True)
class Preset:
    """An array's stream, and the (x, y) of its microphones in metres, from `first_channel` on."""

    rate: int
    channels: int
    sample_format: str
    first_channel: int
    layout: tuple[tuple[float, float], ...]
    playback_channel: int | None = None  # which carries what is played through the array's own output

    @property
    def microphones(self) -> dict[int, Array]:
        return {self.first_channel + k: np.array([x, y, 0.0]) for k, (x, y) in enumerate(self.layout)}


_A = 0.020091  # m, the lesser coordinate of each of the MATRIX Creator's microphones
_B = 0.048504  # m, and the greater
# fmt: off
PRESETS = {
    "respeaker_usb_v2": Preset(16000, 6, "S16LE", 1, ((-0.032, 0), (0, -0.032), (0.032, 0), (0, 0.032)), 5),
    "respeaker_xvf3800": Preset(
        16000, 6, "S16LE", 2, ((0.033, -0.033), (0.033, 0.033), (-0.033, 0.033), (-0.033, -0.033))),
    "respeaker_4mic_hat": Preset(16000, 4, "S32LE", 0, ((-0.0405, 0), (0, 0.0405), (0.0405, 0), (0, -0.0405))),
    "respeaker_6mic_hat": Preset(16000, 8, "S32LE", 0, (
        (-0.0232, 0.0401), (-0.0463, 0), (-0.0232, -0.0401), (0.0232, -0.0401), (0.0463, 0), (0.0232, 0.0401)), 6),
    "minidsp_uma8": Preset(48000, 8, "S32LE", 0, (
        (0, 0), (0, 0.043), (0.037, 0.021), (0.037, -0.021), (0, -0.043), (-0.037, -0.021), (-0.037, 0.021))),
    "matrix_creator": Preset(48000, 8, "S16LE", 0, (
        (_A, -_B), (-_A, -_B), (-_B, -_A), (-_B, _A), (-_A, _B), (_A, _B), (_B, _A), (_B, -_A))),
    "ps_eye": Preset(16000, 4, "S16LE", 0, ((0, -0.03), (0, 0.01), (0, -0.01), (0, 0.03))),
}
# fmt: on
