"""The array's rotation, its channel order and the audio's offset, from one person who walks and talks in view.

The right values are those that make the sound most coherent at the mouth that the camera sees.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from mpt_ros.errors import InputError
from mpt_ros.geometry.microphones import MicrophoneArray
from mpt_ros.geometry.pose import Array, angle_between, unit
from mpt_ros.tools.calibration_evidence import LONGEST_OFFSET, Evidence

LEAST_SWEEP = np.radians(20)  # that the person must cover around the array
LEAST_COHERENCE = 0.06
COMPACT_STEP = 5.0  # degrees between the rotations that are first tried on a compact array
WIDE_STEP = 2.0  # and on a wide one
FINE_STEP = 0.5  # degrees
NEARLY_AS_GOOD = 0.97  # an order that does so well against the best is taken, if it is more usual
OFFSET_STEP = 0.01  # s
RIVAL_OFFSET = 0.2  # s from the best
LEAST_CONTRAST = 0.003  # the share of the coherence that such an offset must lose


@dataclass(frozen=True)
class Calibration:
    rotation: float  # degrees
    order: tuple[int, ...]
    offset: float | None  # s; None if the recording can't tell


class _Layout(NamedTuple):
    coherence: float
    rotation: float  # degrees
    places: Array  # where each channel is


def calibrate(evidence: Evidence) -> Calibration:
    array = evidence.array
    mouths = evidence.mouths(0.0)
    _require_sweep(array, mouths)
    step = COMPACT_STEP if array.is_compact else WIDE_STEP
    layout = _plainest_layout({angle: evidence.agreements(mouths, angle) for angle in np.arange(-180, 180, step)})

    offsets = np.arange(-LONGEST_OFFSET, LONGEST_OFFSET + OFFSET_STEP / 2, OFFSET_STEP)
    angles = layout.rotation + np.arange(-step, step + FINE_STEP / 2, FINE_STEP)
    grid = np.array(
        [[evidence.coherence(at, angle, layout.places) for angle in angles] for at in map(evidence.mouths, offsets)]
    )
    if grid.max() < LEAST_COHERENCE:
        raise InputError(
            "No rotation or channel order makes the voice come from the face. "
            "Check the array's geometry and the camera's frame, and that the person in view is the one who talks."
        )
    best = int(grid.max(axis=1).argmax())
    rivals = grid[np.abs(offsets - offsets[best]) >= RIVAL_OFFSET].max()
    is_decided = 0 < best < len(offsets) - 1 and 1 - rivals / grid.max() > LEAST_CONTRAST
    rotation = angles[grid[best if is_decided else len(offsets) // 2].argmax()]
    return Calibration(
        rotation=float((rotation + 180) % 360 - 180),
        order=tuple(array.channels[channel] for channel in np.argsort(layout.places)),
        offset=float(offsets[best]) if is_decided else None,
    )


def _require_sweep(array: MicrophoneArray, mouths: Array) -> None:
    directions = unit(mouths - np.outer(mouths @ array.upward, array.upward))
    if 2 * np.percentile(angle_between(directions, directions.mean(axis=0)), 90) < LEAST_SWEEP:
        raise InputError(
            "The person hardly moves around the array, so a rotation can't be told from another channel order. "
            "Record them walking to and fro across the whole view."
        )


def _plainest_layout(agreements: dict[float, Array]) -> _Layout:
    """Prefer the channels as named, then mirrored, then in any order, each at its best rotation."""
    named = np.arange(len(next(iter(agreements.values()))))
    kinds = [
        [_Layout(_total(table, named), angle, named) for angle, table in agreements.items()],
        [_Layout(_total(table, named[::-1]), angle, named[::-1]) for angle, table in agreements.items()],
        [_reordered(table, angle) for angle, table in agreements.items()],
    ]
    layouts = [max(kind, key=lambda layout: layout.coherence) for kind in kinds]
    best = max(layout.coherence for layout in layouts)
    return next(layout for layout in layouts if layout.coherence >= NEARLY_AS_GOOD * best)


def _total(agreements: Array, places: Array) -> float:
    channels = np.arange(len(places))
    return float(agreements[channels[:, None], channels, places[:, None], places].sum())


def _reordered(agreements: Array, angle: float) -> _Layout:
    """Return the order that swapping pairs of channels leads to."""
    named = np.arange(len(agreements))
    best = _Layout(_total(agreements, named), angle, named)
    while True:
        start = best
        for first, second in combinations(named, 2):
            swapped = best.places.copy()
            swapped[[first, second]] = swapped[[second, first]]
            if (total := _total(agreements, swapped)) > best.coherence:
                best = _Layout(total, angle, swapped)
        if best is start:
            return best
