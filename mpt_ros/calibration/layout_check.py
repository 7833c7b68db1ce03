"""Whether voices come from the faces under the layout in use, or clearly under another.

The evidence of `places` is enough for doubt, and for going back to the settings. To leave them takes that of
`foresight` too, since voices from elsewhere may line up with the faces by chance.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from mpt_ros.calibration.foresight import BearingOrigins, Foresight, bearing_likelihood
from mpt_ros.calibration.history import History
from mpt_ros.calibration.layouts import Layouts, Order, mirrors, shifts, usual_orders
from mpt_ros.calibration.places import Places
from mpt_ros.calibration.segments import Segment, segments
from mpt_ros.calibration.wiring_check import WiringCheck, needs_wiring_check
from mpt_ros.geometry.microphones import MicrophoneArray
from mpt_ros.geometry.pose import Array


@dataclass(frozen=True)
class LayoutModel:
    turn_step: float = 2.5  # degrees between the layouts
    least_fit: float = 0.8  # of the best order's coherence, below which an order doesn't explain a sound
    as_good: float = 0.01  # the share of the best turn's coherence by which another may fall short of it
    alike: float = 0.3  # the distance between layouts that count as one, which is about 17° of turn

    prior_doubt: float = 0.03  # that a layout which nothing has tested is wrong
    turned: float = 0.4  # the shares of that doubt: the channels as named, at any rotation
    shifted: float = 0.35  # beginning at another channel, at the rotation in use
    rewired: float = 0.05  # in any other order, at that rotation
    mirrored: float = 0.18  # upside down, at any rotation
    otherwise: float = 0.02
    mistaken: float = 0.05  # that a correction was wrong, and the configured layout right
    unrelated: float = -2.0  # the log probability that the voices are simply not those of the faces in view

    # What a layout needs to replace the one in use.
    place_weight: float = 0.5  # of the places' log Bayes factor beside foresight's, which counts the same sounds
    margin: float = 4.0  # the log Bayes factor beyond that which outweighs its prior
    lipless_margin: float = 1.5  # so much more if it puts no voice on moving lips, as people are often just silent
    turn_margin: float = 2.5  # if it is turned, as some turn fits almost any two voices
    most_trust: float = 6.0  # and if the one in use once had that support
    companion: float = 0.75  # the distance, about 45°, within which the voice may be that of someone walking beside
    clear_choice: float = 0.9  # the probability of it and those like it
    clear_return: float = 0.6  # likewise for the settings' layout, which needs no margin


LAYOUT = LayoutModel()


class Layout(NamedTuple):
    order: Order
    turn: float  # degrees beyond the present rotation


class Verdict(NamedTuple):
    doubt: float  # the probability that the layout in use is wrong
    better: Layout | None  # once that is clear


class LayoutCheck:
    def __init__(self, array: MicrophoneArray, configured: Layout | None) -> None:
        """`configured`, if given, leads back to the settings' layout, which takes less evidence than leaving it did."""
        configured = configured or Layout(array.channels, 0.0)
        orders = list(dict.fromkeys([*usual_orders(array), configured.order]))
        self._layouts = Layouts(array, orders, np.arange(0, 360, LAYOUT.turn_step))
        turn = round(configured.turn / LAYOUT.turn_step) % len(self._layouts.turns)
        self._configured = (orders.index(configured.order), turn)
        from_present = self._layouts.distances(0, 0)
        self._is_present = from_present < LAYOUT.alike
        self._is_near = from_present < LAYOUT.companion
        self._is_way_back = self._is_like(*self._configured) & ~self._is_present
        self._log_prior = np.log(self._prior(tuple(sorted(array.channels))))
        self._wiring = WiringCheck(array) if needs_wiring_check(array) else None
        shape = (len(orders), len(self._layouts.turns))
        self._places = Places(array.upward, shape)
        self._origins = BearingOrigins(array)
        self._foresight = Foresight(shape)
        self._trust = 0.0  # the greatest support that the layout in use has had

    def _is_like(self, order: int, turn: int) -> Array:
        return self._layouts.distances(order, turn) < LAYOUT.alike

    def _prior(self, named: Order) -> Array:
        """The first order at the first turn is the layout in use."""
        kinds = np.zeros((5, *self._is_present.shape))
        for row, order in enumerate(self._layouts.orders):
            kinds[0, row] = order == named
            kinds[1, row, 0] = order in shifts(named)
            kinds[2, row, 0] = 1
            kinds[3, row] = order in mirrors(named)
            kinds[4, row] = 1
        shares = np.array([LAYOUT.turned, LAYOUT.shifted, LAYOUT.rewired, LAYOUT.mirrored, LAYOUT.otherwise])
        prior = np.einsum("k,kot->ot", LAYOUT.prior_doubt * shares / kinds.sum(axis=(1, 2)), kinds)
        prior[self._configured] = LAYOUT.mistaken
        prior[0, 0] = 1 - LAYOUT.prior_doubt
        return prior

    def take(self, history: History, start: float, end: float) -> None:
        """Weigh the segments between those times."""
        for segment in segments(history, start, end):
            if segment.table is None:
                self._places.take_silence(segment)
            else:
                self._take_sound(segment, segment.table)
        self._places.forget_old(end)

    def _take_sound(self, segment: Segment, table: Array) -> None:
        if self._wiring:
            self._wiring.take(table)
        if not segment.faces:
            return
        origins = self._origins.during(segment)
        misses, fits = self._misses(table, [*origins, *(face.mouth for face in segment.faces)])
        likelihoods = bearing_likelihood(misses, fits)
        faces = slice(len(origins), None)
        self._foresight.take(segment, likelihoods[: len(origins)], likelihoods[faces])
        self._places.take_sound(segment, misses[faces], fits[faces])

    def _misses(self, table: Array, points: list[Array]) -> tuple[Array, Array]:
        """Return the degrees from each point to the sound as (points, orders, turns), and whether each order fits."""
        coherence = self._layouts.coherence(table, np.array(points)[:, None, None])
        best = coherence.max(axis=2, keepdims=True)
        fits = best >= LAYOUT.least_fit * best.max(axis=1, keepdims=True)
        is_best = coherence >= best - LAYOUT.as_good * np.abs(best)  # a line of microphones has two such turns
        return _from_nearest(is_best) * LAYOUT.turn_step, fits

    def verdict(self) -> Verdict:
        support = self._places.support
        present = float(support[0, 0])
        self._trust = min(max(self._trust, present), LAYOUT.most_trust)
        scores = self._log_prior + support
        scores[0, 0] = np.logaddexp(float(scores[0, 0]), self._trust + LAYOUT.unrelated)
        posterior = softmax(scores)
        proofs = self._log_prior + LAYOUT.place_weight * support + self._foresight.gain
        doubt = max(
            float(posterior[~self._is_present].sum()),
            self._doubt_by_foresight(proofs),
            self._wiring.doubt if self._wiring else 0.0,
        )
        if present >= 0:
            return Verdict(doubt, None)
        is_return_likely = posterior[self._is_way_back].sum() > LAYOUT.clear_return
        if is_return_likely and scores[self._is_way_back].max() > self._trust:
            return Verdict(doubt, self._layout(*self._configured))
        return Verdict(doubt, self._proven(proofs))

    def _doubt_by_foresight(self, scores: Array) -> float:
        """It notices an array that is knocked, while the places still remember that it was right."""
        order, turn = _argmax(np.where(self._is_present, -np.inf, scores))
        if not (self._places.has_voice_moved(order, turn) and self._places.have_lips_moved(order, turn)):
            return 0.0
        to_beat = max(scores[self._is_present].max(), 0.0) + self._margin(order, turn)
        return float(expit(scores[order, turn] - to_beat))

    def _proven(self, scores: Array) -> Layout | None:
        """Return the layout, if any, that is more than a coincidence of faces with voices from elsewhere."""
        order, turn = _argmax(scores)
        is_proven = (
            not self._is_present[order, turn]
            and scores[order, turn] > self._margin(order, turn)
            and softmax(scores)[self._is_like(order, turn)].sum() > LAYOUT.clear_choice
            and self._places.has_voice_moved(order, turn)
            and (not self._is_near[order, turn] or self._places.do_lips_keep_time(order, turn))
        )
        return self._layout(order, turn) if is_proven else None

    def _margin(self, order: int, turn: int) -> float:
        margin = LAYOUT.margin + self._trust
        if not self._places.have_lips_moved(order, turn):
            margin += LAYOUT.lipless_margin
        if turn:
            margin += LAYOUT.turn_margin
        return margin

    def _layout(self, order: int, turn: int) -> Layout:
        return Layout(self._layouts.orders[order], float(self._layouts.turns[turn]))


def _argmax(values: Array) -> tuple[int, int]:
    return divmod(int(values.argmax()), values.shape[1])


def _from_nearest(is_marked: Array) -> Array:
    """Return each index's signed steps from the nearest marked one, around the ring that the last axis makes."""
    since_last = _since_marked(is_marked)
    until_next = _since_marked(is_marked[..., ::-1])[..., ::-1]
    return np.where(since_last <= until_next, since_last, -until_next)


def _since_marked(is_marked: Array) -> Array:
    """The ring is gone round twice, so that the second lap always has a mark behind it."""
    count = is_marked.shape[-1]
    indices = np.arange(2 * count)
    last_marked = np.maximum.accumulate(np.where(np.tile(is_marked, 2), indices, 0), axis=-1)
    return (indices - last_marked)[..., count:]
