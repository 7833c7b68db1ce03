"""Clean speech as it might sound across a room."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft

from mpt_ros.cues import RATE
from mpt_ros.geometry.pose import Array


@dataclass(frozen=True)
class RoomModel:
    """A statistical room response (Polack, 1993). Each pair is the range that a value is drawn from."""

    rt60: tuple[float, float] = (0.15, 0.9)  # s
    direct_to_reverberant: tuple[float, float] = (-6.0, 8.0)  # dB
    first_echo: float = 0.003  # s
    length: float = 0.5  # s
    colouring: float = 3.5  # dB, the standard deviation of the microphone's and the walls' gain
    colour_knots: int = 13  # frequencies at which that is drawn, evenly spaced in their root
    highest_knot: float = 8100.0  # Hz
    signal_to_noise: tuple[float, float] = (5.0, 28.0)  # dB
    noise_slope: tuple[float, float] = (0.0, 1.3)  # the power of the frequency that its amplitude falls with
    noise_corner: float = 150.0  # Hz, below which it is flat


ROOM = RoomModel()


def across_a_room(speech: Array, rng: np.random.Generator) -> Array:
    response = _response(rng)
    size = next_fast_len(len(speech) + len(response), real=True)
    frequencies = np.fft.rfftfreq(size, 1 / RATE)
    knots = np.linspace(0, np.sqrt(ROOM.highest_knot), ROOM.colour_knots)
    colour = _gain(np.interp(np.sqrt(frequencies), knots, rng.normal(0, ROOM.colouring, ROOM.colour_knots)))
    heard = irfft(rfft(speech, size) * rfft(response, size) * colour, size)[: len(speech)]

    white = rfft(rng.standard_normal(size))
    tilt = (frequencies + ROOM.noise_corner) ** -rng.uniform(*ROOM.noise_slope)
    noise = irfft(white * tilt, size)[: len(speech)]
    return heard + noise * heard.std() / noise.std() * _gain(-rng.uniform(*ROOM.signal_to_noise))


def _response(rng: np.random.Generator) -> Array:
    """Return a direct path of 1, followed by noise that falls by 60 dB in the reverberation time."""
    times = np.arange(round(ROOM.length * RATE)) / RATE
    response = rng.standard_normal(len(times)) * _gain(-60 * times / rng.uniform(*ROOM.rt60))
    response[times <= ROOM.first_echo] = 0
    response *= _gain(-rng.uniform(*ROOM.direct_to_reverberant)) / np.linalg.norm(response)
    response[0] = 1
    return response


def _gain(decibels: Array | float) -> Array:
    return np.power(10.0, np.divide(decibels, 20))
