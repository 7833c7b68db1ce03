"""The ways in which an array may differ from its description, and how coherent a sound is under each.

A layout is an order, which names the channel in each of the array's places, and a turn about its upward axis.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations, permutations

import numpy as np
from scipy.sparse import csr_array

from mpt_ros.geometry.microphones import COMPACT, MicrophoneArray
from mpt_ros.geometry.pose import Array, Pose, lengths

Order = tuple[int, ...]
ANY_ORDER = 4  # microphones, up to which every order is tried
ANY_SWAP = 8  # and up to which every swap of two channels is


def swaps(order: Order) -> list[Order]:
    """Return every order in which two of these channels have changed places."""
    return [
        tuple(second if each == first else first if each == second else each for each in order)
        for first, second in combinations(order, 2)
    ]


def mirrors(named: Order) -> list[Order]:
    """Return the orders of a ring that is upside down: without a microphone at its centre, and with the first there."""
    return [named[::-1], (named[0], *named[:0:-1])]


def shifts(order: Order) -> list[Order]:
    """Return the orders of a sound card that may begin at any channel."""
    return [order[start:] + order[:start] for start in range(len(order))]


def completed(some: Order, whole: Order) -> Order:
    """Return an order of only some channels, with the others where `whole` has them."""
    rest = iter(some)
    return tuple(next(rest) if channel in some else channel for channel in whole)


def usual_orders(array: MicrophoneArray) -> list[Order]:
    """Return the order in use, and then those that wiring, mounting and drivers are known to give."""
    named = tuple(sorted(array.channels))
    orders = [array.channels, named, *mirrors(named), *shifts(named), *shifts(named[::-1])]
    if len(named) <= ANY_SWAP:
        orders += swaps(named)
    if len(named) <= ANY_ORDER:
        orders += permutations(named)
    return list(dict.fromkeys(orders))


class Layouts:
    """Each of `orders` at each of `turns`, which are degrees beyond the array's present rotation.

    Only the short pairs of places count, where there are any, as the long ones need a mouth's exact range.
    """

    def __init__(self, array: MicrophoneArray, orders: Sequence[Order], turns: Array) -> None:
        self.orders = list(orders)
        self.turns = turns
        self._array = array
        self._places = np.array(
            [Pose.about(array.upward, angle).to_parent(array.positions) for angle in np.radians(turns)]
        )
        is_short = array.spacings <= max(COMPACT, np.sort(array.spacings)[len(array.channels) // 2 - 1])
        self._first = array.first[is_short]
        self._second = array.second[is_short]

        # Where each order finds the correlation of each of those pairs at each lag in a table.
        pair_of = np.zeros((len(array.channels),) * 2, int)
        pair_of[array.first, array.second] = pair_of[array.second, array.first] = np.arange(len(array.first))
        self._rows = np.array([[array.channels.index(channel) for channel in order] for order in orders])
        pairs = pair_of[self._rows[:, self._first], self._rows[:, self._second]]
        signs = np.sign(self._rows[:, self._second] - self._rows[:, self._first])
        self._reach = int(array.reach[is_short].max())
        lags = np.arange(-self._reach, self._reach + 1)[:, None, None]
        reaches = array.reach[pairs]
        cells = array.zero_lags[pairs] + signs * np.clip(lags, -reaches, reaches)  # (lags, orders, pairs)
        self._cells = cells.transpose(2, 0, 1).reshape(-1, len(orders))  # (pairs × lags, orders)

    def coherence(self, table: Array, mouth: Array) -> Array:
        """Return a table's mean over the pairs at a point in the array's frame, as (orders, turns).

        Points that are given as (n, 1, 1, 3) give (n, orders, turns). A point and a turn choose one lag of each pair,
        whatever the order. So a sparse matrix of those choices sums all the orders' correlations at once.
        """
        paths = lengths(self._places - mouth) / self._array.lag_step
        differences = paths[..., self._first] - paths[..., self._second]
        pair_count = len(self._first)
        zero_lags = (2 * self._reach + 1) * np.arange(pair_count) + self._reach
        lags = np.clip(differences.round().astype(int), -self._reach, self._reach)
        chosen = (zero_lags + lags).ravel()
        row_starts = np.arange(0, len(chosen) + 1, pair_count)
        shape = (len(row_starts) - 1, len(self._cells))
        choices = csr_array((np.ones(len(chosen), table.dtype), chosen, row_starts), shape)
        sums = choices @ table[self._cells]
        return sums.reshape(*differences.shape[:-1], -1).swapaxes(-1, -2) / pair_count

    def distances(self, order: int, turn: int) -> Array:
        """Return how far each layout puts the channels from where that one does, as (orders, turns).

        It is the root mean square over the array's radius, which for a small turn is its angle in radians.
        """
        by_channel = self._places[:, np.argsort(self._rows, axis=1)].swapaxes(0, 1)
        squares = ((by_channel - by_channel[order, turn]) ** 2).sum(axis=(2, 3))
        return np.sqrt(squares / (self._array.positions**2).sum())
