"""The array's rotation, its channel order and the sensors' offsets, from one person who walks and talks in view.

The right values are those that make the sound most coherent at the mouth that the camera sees. As the user vouches
that the face is the talker's, this needs no lips, and it is finer than the correction while running.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np

from mpt_ros.calibration.history import History
from mpt_ros.calibration.layouts import ANY_SWAP, Layouts, Order, completed, swaps, usual_orders
from mpt_ros.calibration.timing_check import TimingCheck
from mpt_ros.cues import BLOCK, RATE, AcousticCues, Value, VisualCues
from mpt_ros.errors import InputError
from mpt_ros.geometry.microphones import MicrophoneArray
from mpt_ros.geometry.pose import Array, angle_between, unit

FEWEST_BLOCKS = 75  # of speech in view
MOST_BLOCKS = 400  # the clearest of which are used
MOST_GATHERED = 5 * MOST_BLOCKS
LEAST_SWEEP = np.radians(20)  # that the person must cover around the array
LEAST_COHERENCE = 0.06
SAME_DIRECTION = 0.04  # rad, within which blocks are summed while the order is searched for
COARSE_STEP = 4.0  # degrees between the rotations that are first tried
FINE_STEP = 0.5  # degrees
NEARLY_AS_GOOD = 0.97  # an order that does so well against the best is taken, if it is more usual
OFFSETS = np.linspace(-0.5, 0.5, 51)  # s, of the audio against the camera
RIVAL_OFFSET = 0.2  # s from the best
LEAST_CONTRAST = 0.003  # the share of the coherence that such an offset must lose


class Calibration(NamedTuple):
    rotation: float  # degrees
    order: Order
    audio_offset: float | None  # s against the camera's stamps; None if the recording can't tell
    camera_offset: float  # s against TF's, which only a camera that turns can tell


class _Trial(NamedTuple):
    coherence: float
    order: Order
    rotation: float


def calibrate(values: Iterable[Value]) -> Calibration:
    history, heard, camera_delay = _gather(values)
    array = heard.array
    tables, mouths = _clearest_in_view(history)
    unshifted = mouths[:, len(OFFSETS) // 2]
    _require_sweep(array, unshifted)
    coarse = _plainest_layout(array, _by_direction(tables, unshifted))

    turns = coarse.rotation + np.arange(-COARSE_STEP, COARSE_STEP + FINE_STEP / 2, FINE_STEP)
    layouts = Layouts(array, [coarse.order], turns)
    grid = sum(layouts.coherence(table, path[:, None, None])[:, 0] for table, path in zip(tables, mouths, strict=True))
    grid = np.asarray(grid)  # (offsets, turns)
    if grid.max() < LEAST_COHERENCE:
        raise InputError(
            "No rotation or channel order makes the voice come from the face. "
            "Check the array's geometry and the camera's frame, and that the person in view is the one who talks."
        )
    best = int(grid.max(axis=1).argmax())
    rivals = grid[np.abs(OFFSETS - OFFSETS[best]) >= RIVAL_OFFSET].max()
    is_decided = 0 < best < len(OFFSETS) - 1 and 1 - rivals / grid.max() > LEAST_CONTRAST
    rotation = turns[grid[best if is_decided else len(OFFSETS) // 2].argmax()]
    return Calibration(
        rotation=float((rotation + 180) % 360 - 180),
        order=completed(coarse.order, heard.order),
        audio_offset=float(OFFSETS[best]) if is_decided else None,
        camera_offset=_camera_offset(history, camera_delay),
    )


def _gather(values: Iterable[Value]) -> tuple[History, AcousticCues, float]:
    """Return also the first block's cues, and the camera's delay."""
    history = History()
    first = None
    camera_delay = 0.0
    for value in values:
        if isinstance(value, AcousticCues):
            if not value.array.is_directional:
                raise InputError("One microphone has no rotation or order to find. Calibrate an array.")
            first = first or value
            if value.array is not first.array or len(history.voiced) == MOST_GATHERED:
                break
            history.hear(value)
        elif isinstance(value, VisualCues):
            history.see(value)
            camera_delay = value.delay
    if first is None:
        raise InputError("The recording has no audio. Record the array and the camera together.")
    return history, first, camera_delay


def _clearest_in_view(history: History) -> tuple[Array, Array]:
    """Return the blocks' tables, weighted to sum to a mean, and the mouth at each offset as (blocks, offsets, 3)."""
    blocks = list(history.voiced)
    times = np.array([block.time for block in blocks]).reshape(-1, 1) + OFFSETS
    faces = np.zeros(times.shape, int)
    mouths = np.zeros((*times.shape, 3))
    for path in history.paths.values():
        places = path.around(history.array, times)
        faces += np.isfinite(places[..., 0])
        mouths += np.nan_to_num(places)
    in_view = np.flatnonzero((faces == 1).all(axis=1))
    if len(in_view) < FEWEST_BLOCKS:
        raise InputError(
            f"Only {len(in_view) * BLOCK / RATE:.1f} s of speech comes while exactly one face is in view, which can't "
            "decide anything. Record one person who talks for 30 s while walking to and fro before the camera."
        )
    clearest = sorted(in_view, key=lambda index: -blocks[index].peak.bins)[:MOST_BLOCKS]
    peaks = [blocks[index].peak for index in clearest]
    total = sum(peak.bins for peak in peaks)
    return np.array([peak.table * peak.bins / total for peak in peaks]), mouths[clearest]


def _require_sweep(array: MicrophoneArray, mouths: Array) -> None:
    directions = unit(mouths - np.outer(mouths @ array.upward, array.upward))
    if 2 * np.percentile(angle_between(directions, directions.mean(axis=0)), 90) < LEAST_SWEEP:
        raise InputError(
            "The person hardly moves around the array, so a rotation can't be told from another channel order. "
            "Record them walking to and fro across the whole view."
        )


def _by_direction(tables: Array, mouths: Array) -> list[tuple[Array, Array]]:
    """Return the summed table and the mean mouth of each direction."""
    cells = np.unique(np.rint(unit(mouths) / SAME_DIRECTION), axis=0, return_inverse=True)[1].ravel()
    return [(tables[cells == cell].sum(axis=0), mouths[cells == cell].mean(axis=0)) for cell in np.unique(cells)]


def _plainest_layout(array: MicrophoneArray, sounds: list[tuple[Array, Array]]) -> _Trial:
    """Prefer the channels as named, then mirrored, then in any order, each at its best rotation."""

    def best_of(orders: list[Order]) -> _Trial:
        layouts = Layouts(array, orders, np.arange(-180, 180, COARSE_STEP))
        coherence = np.sum([layouts.coherence(table, mouth) for table, mouth in sounds], axis=0)
        row, column = divmod(int(coherence.argmax()), coherence.shape[1])
        return _Trial(float(coherence.max()), orders[row], float(layouts.turns[column]))

    @cache
    def climb_from(order: Order) -> _Trial:
        """Swap two channels at a time, for as long as that helps."""
        step = best_of([order, *swaps(order)])
        return step if step.order == order else climb_from(step.order)

    # One climb can end on an order that is only partly right, so a small array has many.
    usual = usual_orders(array)
    starts = usual if len(array.channels) <= ANY_SWAP else [best_of(usual).order]
    best = max(map(climb_from, starts), key=lambda trial: trial.coherence)
    plain = [best_of([array.channels]), best_of([array.channels[::-1]])]
    return next((trial for trial in plain if trial.coherence >= NEARLY_AS_GOOD * best.coherence), best)


def _camera_offset(history: History, delay: float) -> float:
    check = TimingCheck()
    for start in np.arange(history.camera.times[0], history.camera.newest):
        check.take_images(history, start, start + 1)
    better = check.verdict(delay, None).better
    return better.camera if better else 0.0
