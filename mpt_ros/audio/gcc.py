"""The generalised cross-correlation with phase transform (GCC-PHAT; Knapp and Carter, 1976)."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mpt_ros.audio.spectra import Spectra, diffuse_coherence
from mpt_ros.geometry.microphones import MicrophoneArray
from mpt_ros.geometry.pose import Array

DIFFUSE_SHARE = 0.6  # of a diffuse field's coherence is taken off, or echoes seem to come from overhead
PRIOR_BINS = 10.0  # of no coherence are added to a frame's, as one with so few is mostly chance
LAG_BUCKET = 96  # pairs whose reaches round down to the same multiple share one matrix product


class LagTransform:
    """Takes cross-spectra C(f) to correlations R(d) = Σ Re(C(f) exp(2πi f d / c)), at differences of path d.

    Those are `step` metres apart, which may be a fraction of a sample, from -`reach` steps to `reach`.
    """

    def __init__(self, frequencies: Array, step: float, reach: int, speed_of_sound: float) -> None:
        phases = 2 * np.pi * np.outer(frequencies, np.arange(reach + 1) * step) / speed_of_sound
        self._cosines = np.cos(phases).astype(np.float32)
        self._sines = np.sin(phases).astype(np.float32)

    def __call__(self, real: Array, imaginary: Array) -> Array:
        """Take the parts of (n, bins) cross-spectra. Return (n, 2 reach + 1) correlations."""
        even = real @ self._cosines
        odd = imaginary @ self._sines
        return np.concatenate([(even + odd)[:, :0:-1], even - odd], axis=1)


@dataclass(frozen=True, eq=False)
class _PairGroup:
    """Pairs of about one length."""

    pairs: Array
    transform: LagTransform
    diffuse: Array  # (pairs, bins), the coherence that is taken off
    possible: Array  # which of the transform's values, pair after pair, are lags that the pair can have
    places: Array  # where those go in the table


class Correlator:
    """Correlates every pair of microphones, at only the lags that the array's table has."""

    def __init__(
        self, array: MicrophoneArray, frequencies: Array, speed_of_sound: float, diffuse_share: float = DIFFUSE_SHARE
    ) -> None:
        self._array = array
        diffuse = (diffuse_share * diffuse_coherence(array, frequencies, speed_of_sound)).astype(np.float32)
        buckets = array.reach // LAG_BUCKET
        self._groups = []
        for bucket in np.unique(buckets):
            pairs = np.flatnonzero(buckets == bucket)
            reach = int(array.reach[pairs].max())
            lags = np.arange(-reach, reach + 1)
            is_possible = np.abs(lags) <= array.reach[pairs, None]
            group = _PairGroup(
                pairs=pairs,
                transform=LagTransform(frequencies, array.lag_step, reach, speed_of_sound),
                diffuse=diffuse[pairs],
                possible=np.flatnonzero(is_possible),
                places=(array.zero_lags[pairs, None] + lags)[is_possible],
            )
            self._groups.append(group)

    def correlate(self, spectra: Spectra) -> Array:
        """Return each frame's table, as (frames, table_size). A lone source far above the noise peaks near 1."""
        array = self._array
        frames, bins = spectra.weights.shape
        is_live = spectra.alive[array.first] & spectra.alive[array.second]
        totals = (spectra.weights.sum(axis=1, keepdims=True) + PRIOR_BINS) * is_live.mean()
        shares = (spectra.weights / totals)[:, None].astype(np.float32)
        tables = np.empty((frames, array.table_size), np.float32)
        for group in self._groups:
            cross = spectra.cross(array.first[group.pairs], array.second[group.pairs])
            real = (cross.real - group.diffuse * is_live[group.pairs, None]) * shares
            imaginary = cross.imag * shares
            correlations = group.transform(real.reshape(-1, bins), imaginary.reshape(-1, bins))
            tables[:, group.places] = correlations.reshape(frames, -1).take(group.possible, axis=1)
        return tables
