"""Microphone arrays, and the layout of their pairs' correlations."""

from __future__ import annotations

import math
from functools import cached_property, lru_cache

import numpy as np
import scipy  # which loads `spatial` on first use, and so spares light commands half a second

from mpt_ros.errors import InputError
from mpt_ros.geometry.pose import Array, lengths, unit

MAX_MICROPHONES = 32
MAX_APERTURE = 6.0  # m
MIN_SPACING = 0.002  # m
COMPACT = 0.35  # m: an array narrower than this gives a bearing, and no range
COARSEST_LAG = 0.0054  # m of path: a quarter of a sample at 16 kHz
FEWEST_LAGS = 48  # on each side of zero, for the longest pair


class MicrophoneArray:
    """Microphones about their centroid, with every pair of them.

    The pairs' correlations lie end to end in one table. A lag is a difference of path, in steps of `lag_step` metres,
    and each pair has `reach` of them on each side of its place in `zero_lags`. Those are the lags that its length
    allows, but as many for each compact pair as for the longest of them, since the channels may be in another order.
    """

    def __init__(self, channels: tuple[int, ...], positions: Array) -> None:
        self.channels = channels
        self.positions = positions.astype(np.float32)
        self.first, self.second = np.triu_indices(len(channels), 1)
        self.spacings = lengths(positions[self.first] - positions[self.second])
        self._check()
        self.is_directional = len(channels) > 1
        self.aperture = float(self.spacings.max(initial=0.0))
        self.is_compact = self.aperture < COMPACT
        self.lag_step = min(COARSEST_LAG, max(self.aperture, MIN_SPACING) / FEWEST_LAGS)
        longest_compact = self.spacings[self.spacings < COMPACT].max(initial=0.0)
        self.reach = np.ceil(np.maximum(self.spacings, longest_compact) / self.lag_step).astype(np.int32) + 1
        ends = np.cumsum(2 * self.reach + 1)
        self.table_size = int(ends.max(initial=0))
        self.zero_lags = ends - self.reach - 1
        self._rounding_offsets = (self.zero_lags + 0.5).astype(np.float32)  # half more, so that truncation rounds
        each = np.eye(len(channels), dtype=np.float32)
        self._lags_of_paths = (each[self.first] - each[self.second]) / np.float32(self.lag_step)  # (pairs, microphones)
        _, extents, axes = np.linalg.svd(positions - positions.mean(axis=0))
        self.axes = axes  # rows, from the widest spread to the narrowest
        self.dimensions = int((extents > 0.05 * extents[0]).sum())  # 1 for a line, 2 for a plane

    @cached_property
    def upward(self) -> Array:
        """A flat array's normal, on the side of its frame's nearest axis. Otherwise that frame's z."""
        normal = self.axes[2] if self.dimensions == 2 else np.array([0.0, 0.0, 1.0])
        nearest_axis = np.abs(normal).argmax()
        return normal if normal[nearest_axis] > 0 else -normal

    @cached_property
    def level(self) -> Array:
        """Some direction at right angles to that."""
        return unit(np.cross(self.upward, np.eye(3)[np.abs(self.upward).argmin()]))

    def _check(self) -> None:
        count = len(self.channels)
        if count > MAX_MICROPHONES:
            raise InputError(f"TF has {count} mic_k frames. Publish at most {MAX_MICROPHONES}.")
        if count == 1:
            return
        closest = int(self.spacings.argmin())
        farthest = int(self.spacings.argmax())
        if self.spacings[closest] < MIN_SPACING:
            raise InputError(f"{self._pair(closest)} are at the same place. Give each its own position.")
        if self.spacings[farthest] > MAX_APERTURE:
            raise InputError(
                f"{self._pair(farthest)} are {self.spacings[farthest]:.3g} m apart, and the limit is "
                f"{MAX_APERTURE:g} m. Give positions in metres, not millimetres."
            )

    def _pair(self, index: int) -> str:
        return f"mic_{self.channels[self.first[index]]} and mic_{self.channels[self.second[index]]}"

    def lag_indices(self, points: Array, pairs: Array | slice = slice(None)) -> Array:
        """Where sound from (n, 3) points in the array's frame peaks in the table, as (pairs, n)."""
        paths = scipy.spatial.distance.cdist(self.positions, points)
        lags = self._lags_of_paths[pairs] @ paths.astype(np.float32)
        lags += self._rounding_offsets[pairs, None]
        return lags.astype(np.int32)

    def alignment(self, source: Array, wavenumbers: Array) -> Array:
        """Return the (microphones, bins) factors exp(i k d) that undo the paths d from a point in the array's frame."""
        paths = lengths(self.positions - source)
        phases = np.outer(paths - paths.mean(), wavenumbers).astype(np.float32)
        factors = np.empty(phases.shape, np.complex64)
        factors.real = np.cos(phases)
        factors.imag = np.sin(phases)
        return factors

    def path_difference(self, table: Array, pair: int) -> float:
        """Return how much farther from a pair's first microphone than its second their correlation puts a source."""
        zero = self.zero_lags[pair]
        reach = math.ceil(self.spacings[pair] / self.lag_step) + 1
        return float(table[zero - reach : zero + reach + 1].argmax() - reach) * self.lag_step

    def coherence(self, table: Array, points: Array) -> Array:
        """The global coherence field at points in the array's frame (MPT eq. 1)."""
        return table.take(self.lag_indices(points), mode="clip").sum(axis=0) / len(self.first)


def microphone_array(channels: tuple[int, ...], positions: Array) -> MicrophoneArray:
    """The array of that geometry, to 10 µm. Equal geometries give the same object."""
    return _interned(channels, tuple(np.round(np.ravel(positions).astype(float), 5).tolist()))


@lru_cache(maxsize=8)
def _interned(channels: tuple[int, ...], coordinates: tuple[float, ...]) -> MicrophoneArray:
    return MicrophoneArray(channels, np.reshape(coordinates, (-1, 3)))
