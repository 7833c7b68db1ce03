"""Sound from a moving source to moving microphones, by pyroomacoustics' image sources."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyroomacoustics as pra
import soxr
from scipy.signal import fftconvolve, lfilter

from mpt_ros.cues import BLOCK, RATE
from mpt_ros.geometry.pose import Array, lengths
from mpt_ros.simulation.scene import Noise, Scene

EARLY_ORDER = 2  # reflections, of the echoes that move with the source
LATE_ORDER = 22  # and of the reverberant tail
OVERSAMPLING = 8
SPEED_OF_SOUND = 343.0
LEAD = RATE // 4  # samples of silence before a signal, so that every delay finds something


class Source:
    """The direct path and the first echoes follow the motion sample by sample. The diffuse tail stays put."""

    def __init__(self, scene: Scene, signal: Array, position: Array, microphones: Array) -> None:
        self._scene = scene
        self._fine = soxr.resample(np.pad(signal, (LEAD, BLOCK)).astype(np.float32), RATE, RATE * OVERSAMPLING)
        # Each image is the source mirrored along some axes and then shifted, which two sources reveal.
        early, nudged = (self._room(position + nudge, microphones, EARLY_ORDER) for nudge in (0, 0.01))
        images = early.sources[0].images.T + scene.low
        self._mirrors = np.sign(nudged.sources[0].images - early.sources[0].images).T
        self._shifts = images - self._mirrors * position
        self._damping = np.ravel(early.sources[0].damping)

        tail = _responses(self._room(position, microphones, LATE_ORDER))
        head = _responses(early)
        tail[:, : head.shape[1]] -= head
        self._tail = fftconvolve(signal[None].astype(np.float32), tail, axes=1)
        self._distances = self._measure(position, microphones)

    def _room(self, position: Array, microphones: Array, order: int) -> Any:
        size = np.subtract(self._scene.high, self._scene.low)
        absorption, needed = pra.inverse_sabine(self._scene.rt60, size)
        room = pra.ShoeBox(size, fs=RATE, materials=pra.Material(absorption), max_order=min(order, needed))
        room.add_source(position - self._scene.low)
        room.add_microphone_array((microphones - self._scene.low).T)
        room.compute_rir()
        return room

    def _measure(self, position: Array, microphones: Array) -> Array:
        return lengths(microphones[:, None] - (self._mirrors * position + self._shifts))

    def render(self, start: int, position: Array, microphones: Array) -> Array:
        """The block from sample `start`, as (microphones, BLOCK). The positions are those at its end."""
        before = self._distances
        self._distances = self._measure(position, microphones)
        heard = self._tail[:, start : start + BLOCK].copy()
        recent = self._fine[start * OVERSAMPLING : (start + LEAD + BLOCK + 1) * OVERSAMPLING]
        if recent.any():
            per_metre = RATE * OVERSAMPLING / SPEED_OF_SOUND
            first = (LEAD * OVERSAMPLING + 0.5 - before * per_metre).astype(np.float32)
            pace = (OVERSAMPLING - (self._distances - before) * per_metre / BLOCK).astype(np.float32)
            places = (first[..., None] + pace[..., None] * np.arange(BLOCK, dtype=np.float32)).astype(np.int32)
            gains = (self._damping / np.maximum(self._distances, 0.1)).astype(np.float32)
            heard += np.einsum("mi,mis->ms", gains, recent.take(places, mode="clip"))
        return heard


def _responses(room: Any) -> Array:
    """(microphones, samples), without the delay of pyroomacoustics' interpolation filter."""
    responses = np.zeros((len(room.rir), max(len(rir) for (rir,) in room.rir)), np.float32)
    for row, (rir,) in zip(responses, room.rir, strict=True):
        row[: len(rir)] = rir
    return responses[:, pra.constants.get("frac_delay_length") // 2 :]


def noise_signal(noise: Noise, count: int, rng: np.random.Generator) -> Array:
    times = np.arange(count) / RATE
    signal = rng.standard_normal(count)
    if noise.kind == "fan":
        signal = lfilter([1.0], [1.0, -0.9], signal)
    elif noise.kind == "motor":
        tones = sum(np.sin(2 * np.pi * 370 * k * times + rng.uniform(0, 7)) / k**0.5 for k in range(1, 12))
        signal = (0.5 * signal + tones) * (np.sin(2 * np.pi * 1.5 * times) > 0)
    elif noise.kind == "servo":
        phase = 2 * np.pi * np.cumsum(400 + 200 * np.sin(2 * np.pi * 0.7 * times)) / RATE
        signal = 0.5 * signal + sum(np.sin(k * phase) / k for k in range(1, 9))
    playing = np.any([(start <= times) & (times < end) for start, end in noise.spans], axis=0)
    return signal / signal.std() * 10 ** (noise.level / 20) * playing
