"""Whether the channels are in an order that the layout check doesn't try, as a hand-wired array's may be.

Under the true order, swapping two channels makes no sound fit a direction clearly better. That needs no face. Shifts
and mirror images are no rivals: on a ring they only sample other directions.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from mpt_ros.calibration.layouts import ANY_ORDER, ANY_SWAP, Layouts, swaps
from mpt_ros.geometry.microphones import MicrophoneArray
from mpt_ros.geometry.pose import Array


@dataclass(frozen=True)
class WiringModel:
    turn_step: float = 10.0  # degrees between the directions that are tried
    elevations: tuple[float, ...] = (-80, -60, -40, -20, 0, 20, 40, 60, 80)  # degrees
    distance: float = 2.0  # m
    least_fit: float = 0.8  # of the best order's coherence, below which a sound is a misfit
    misfits_if_right: float = 0.3  # the share of the sounds: more than a very reverberant room gives
    misfits_if_wrong: float = 0.7
    prior_doubt: float = 1e-4
    most_evidence: float = 15.0  # the log Bayes factor, so that the doubt can pass again


WIRING = WiringModel()
FOR_A_MISFIT = math.log(WIRING.misfits_if_wrong / WIRING.misfits_if_right)
FOR_A_FIT = math.log((1 - WIRING.misfits_if_wrong) / (1 - WIRING.misfits_if_right))


def needs_wiring_check(array: MicrophoneArray) -> bool:
    """With fewer microphones every order is tried, and with more no swap is. A wide array would need the range."""
    return array.is_compact and ANY_ORDER < len(array.channels) <= ANY_SWAP


class WiringCheck:
    def __init__(self, array: MicrophoneArray) -> None:
        orders = [array.channels, *swaps(array.channels)]
        self._layouts = Layouts(array, orders, np.arange(0, 360, WIRING.turn_step))
        elevations = np.radians(WIRING.elevations)[:, None, None, None]
        self._points = WIRING.distance * (np.cos(elevations) * array.level + np.sin(elevations) * array.upward)
        self._evidence = 0.0

    @property
    def doubt(self) -> float:
        return float(expit(logit(WIRING.prior_doubt) + self._evidence))

    def take(self, table: Array) -> None:
        """Weigh one segment's correlations. The first order is the one in use."""
        by_order = self._layouts.coherence(table, self._points).max(axis=(0, 2))
        step = FOR_A_MISFIT if by_order[0] < WIRING.least_fit * by_order.max() else FOR_A_FIT
        self._evidence = min(max(self._evidence + step, 0.0), WIRING.most_evidence)
