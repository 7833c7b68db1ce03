"""Whether voices come from the faces under the layout in use, or clearly under another.

Time is cut into segments. In each, a face is *hit* under a layout if that puts the sound on it. Under the true layout
a face is hit while its lips move, and seldom otherwise. Under a false one it is hit by chance, or steadily by some
other source, such as a television, whatever its lips do. The Bayes factor of those two accounts is worked out for
each place at which a face has been, and is limited there, so that no one coincidence can decide.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import betaln, softmax

from mpt_ros.calibration.history import FacePath, History
from mpt_ros.calibration.layouts import Layouts, Order, mirrors, shifts, usual_orders
from mpt_ros.calibration.wiring_check import WiringCheck, needs_wiring_check
from mpt_ros.geometry.microphones import MicrophoneArray
from mpt_ros.geometry.pose import Array, angle_between, lengths


class Lips(IntEnum):
    STILL = 0
    UNKNOWN = 1
    MOVING = 2


@dataclass(frozen=True)
class LayoutModel:
    segment: float = 0.25  # s
    turn_step: float = 5.0  # degrees between the layouts
    fastest_sweep: float = 0.12  # rad that a face may move around the array within a segment
    fewest_bins: float = 8.0  # in a segment that has a sound
    lip_margin: float = 0.2  # s around a segment, within which the lips are read
    still_below: float = 0.003  # face heights: the mean change from one reading of the lips to the next
    moving_above: float = 0.006
    hit_width: float = 9.0  # degrees between the sound and a face, as a standard deviation
    least_fit: float = 0.8  # of the best order's coherence, below which an order doesn't explain a sound
    exclusion: float = 4.0  # the power of the hits by which neighbours share a sound

    same_place: float = 0.14  # rad, as seen from the array
    most_places: int = 24
    place_lasts: float = 120.0  # s after a face was last there
    memory: float = 160.0  # segments of each place
    independence: float = 0.5  # what a segment counts for, as it resembles the one before
    # The Beta distributions of the rate of hits: under the true layout by `Lips`, and under a false one.
    true_rates: tuple[tuple[float, float], ...] = ((0.7, 5.0), (0.5, 1.0), (2.5, 1.2))
    chance_rate: tuple[float, float] = (0.3, 25.0)
    source_rate: tuple[float, float] = (1.0, 1.0)
    source_chance: float = 0.08  # that a false layout puts another source at a place
    most_for: float = 5.0  # the log Bayes factor of one place
    most_against: float = 2.5

    prior_doubt: float = 0.03  # that a layout which nothing has tested is wrong
    turned: float = 0.4  # the shares of that doubt: the channels as named, at any rotation
    shifted: float = 0.35  # beginning at another channel, at the rotation in use
    rewired: float = 0.05  # in any other order, at that rotation
    mirrored: float = 0.18  # upside down, at any rotation
    otherwise: float = 0.02
    mistaken: float = 0.05  # that a correction was wrong, and the configured layout right
    alike: float = 0.3  # the distance between layouts that count as one, which is about 17° of turn
    unrelated: float = -2.0  # the log probability that the voices are simply not those of the faces in view
    # What a layout needs to replace the one in use, beyond a Bayes factor that outweighs its own prior.
    most_trust: float = 6.0  # so much more, if the one in use once had that support
    turn_margin: float = 3.5  # and so much more if it is turned, as some turn fits almost any two voices
    clear_choice: float = 0.6  # the probability of it and those like it
    least_explained: float = 0.6  # the share of the sounds that it puts on faces
    fewest_explained: float = 10.0  # and their number
    least_support: float = 1.0  # the log Bayes factor of a place that bears witness
    voice_moved: float = 0.12  # rad between the sounds at two such places, which one loudspeaker can't give
    nearest_loudspeaker: float = 1.0  # m: one that is so near seems to move as the robot drives past it
    refinement: float = 0.08  # the log-likelihood for each hit, by which one of those alike is chosen


LAYOUT = LayoutModel()
KEPT = 1 - 1 / LAYOUT.memory  # of the earlier segments, at each new one


class Layout(NamedTuple):
    order: Order
    turn: float  # degrees beyond the present rotation


class Verdict(NamedTuple):
    doubt: float  # the probability that the layout in use is wrong
    better: Layout | None  # once that is clear


class _Place:
    """The segments in which a face was at one place. Each array ends in (orders, turns)."""

    def __init__(self, position: Array, origin: Array, shape: tuple[int, int]) -> None:
        self.position = position  # in the fixed frame
        self.origin = origin  # where the array was on average
        self.seen_at = 0.0
        self.hits = np.zeros((len(Lips), *shape), np.float32)
        self.sounds = np.zeros(shape, np.complex64)  # the hits' summed directions in the fixed frame
        self._segments = np.zeros(len(Lips))
        self._support: Array | None = None

    def add(self, time: float, lips: Lips, hits: Array, azimuths: Array, origin: Array) -> None:
        self.seen_at = time
        self._segments *= KEPT
        self._segments[lips] += LAYOUT.independence
        self.origin = self.origin + (origin - self.origin) * LAYOUT.independence / self._segments.sum()
        self.hits *= KEPT
        self.hits[lips] += LAYOUT.independence * hits
        self.sounds = KEPT * self.sounds + hits * np.exp(1j * azimuths)
        self._support = None

    @property
    def support(self) -> Array:
        """The log Bayes factor of each layout's being true."""
        if self._support is None:
            by_lips = zip(self.hits, self._segments, LAYOUT.true_rates, strict=True)
            if_true = sum(_log_evidence(hits, segments, rate) for hits, segments, rate in by_lips if segments)
            hits = self.hits.sum(axis=0)
            segments = self._segments.sum()
            if_false = np.logaddexp(
                math.log(1 - LAYOUT.source_chance) + _log_evidence(hits, segments, LAYOUT.chance_rate),
                math.log(LAYOUT.source_chance) + _log_evidence(hits, segments, LAYOUT.source_rate),
            )
            self._support = np.clip(if_true - if_false, -LAYOUT.most_against, LAYOUT.most_for)
        return self._support


def _log_evidence(hits: Array, segments: float, rate: tuple[float, float]) -> Array:
    """Return the log probability of a run with so many hits, if their rate has that Beta distribution."""
    return betaln(rate[0] + hits, rate[1] + segments - hits) - betaln(*rate)


class LayoutCheck:
    def __init__(self, array: MicrophoneArray, configured: Layout | None) -> None:
        """`configured`, if given, leads back to the settings' layout, which takes less evidence than leaving it did."""
        configured = configured or Layout(array.channels, 0.0)
        self._upward = array.upward
        orders = list(dict.fromkeys([*usual_orders(array), configured.order]))
        self._layouts = Layouts(array, orders, np.arange(0, 360, LAYOUT.turn_step))
        turn = round(configured.turn / LAYOUT.turn_step) % len(self._layouts.turns)
        self._configured = (orders.index(configured.order), turn)
        self._is_present = self._layouts.distances(0, 0) < LAYOUT.alike
        self._log_prior = np.log(self._prior(tuple(sorted(array.channels))))
        self._wiring = WiringCheck(array) if needs_wiring_check(array) else None
        self._places: list[_Place] = []
        self._trust = 0.0  # the greatest support that the layout in use has had
        self._sounds = 0.0  # segments that had one
        self._explained = np.zeros(self._is_present.shape)  # how many of those each layout puts on a face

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
        edges = np.linspace(start, end, round((end - start) / LAYOUT.segment) + 1)
        rotations, origins = history.array.at(edges)
        paths = [(path, path.around(history.array, edges)) for path in history.paths.values()]
        for index, (begin, finish) in enumerate(pairwise(edges)):
            faces = [
                (mouths[index : index + 2].mean(axis=0), _lips(path, begin, finish))
                for path, mouths in paths
                if angle_between(mouths[index], mouths[index + 1]) < LAYOUT.fastest_sweep
            ]
            blocks = history.voiced_in(begin, finish)
            table = sum(block.peak.bins * block.peak.table for block in blocks)
            has_sound = sum(block.peak.bins for block in blocks) >= LAYOUT.fewest_bins
            if has_sound and self._wiring:
                self._wiring.take(np.asarray(table))
            if faces and (has_sound or not blocks):
                self._weigh(finish, np.asarray(table) if has_sound else None, faces, rotations[index], origins[index])
        recent = [place for place in self._places if end - place.seen_at < LAYOUT.place_lasts]
        self._places = sorted(recent, key=lambda place: place.seen_at)[-LAYOUT.most_places :]

    def _weigh(
        self, time: float, table: Array | None, faces: list[tuple[Array, Lips]], rotation: Array, origin: Array
    ) -> None:
        """Silence only tells of a face whose lips are still, as people also chew and smile."""
        if table is None:
            faces = [(mouth, lips) for mouth, lips in faces if lips is Lips.STILL]
            misses = hits = np.zeros((len(faces), *self._is_present.shape))
        else:
            misses, hits = self._hits(table, [mouth for mouth, _ in faces])
            self._sounds = KEPT * self._sounds + 1
            self._explained = KEPT * self._explained + hits.sum(axis=0)
        handedness = np.sign(rotation[2] @ self._upward)
        for (mouth, lips), miss, hit in zip(faces, misses, hits, strict=True):
            ray = rotation @ mouth
            azimuths = math.atan2(ray[1], ray[0]) + handedness * np.radians(miss)
            self._place_at(origin, ray).add(time, lips, hit, azimuths, origin)

    def _hits(self, table: Array, mouths: list[Array]) -> tuple[Array, Array]:
        """Return the degrees from each face to the sound, and how much that is a hit, as (faces, orders, turns)."""
        turns = self._layouts.turns
        coherence = np.array([self._layouts.coherence(table, mouth) for mouth in mouths])
        best = coherence.max(axis=2, keepdims=True)
        fits = best >= LAYOUT.least_fit * best.max(axis=1, keepdims=True)
        offsets = (turns[:, None] - turns + 180) % 360 - 180  # [turn, the turn that would put the sound on the face]
        is_best = coherence >= best - 0.01 * np.abs(best)  # a line of microphones has two such turns
        nearest = np.where(is_best[:, :, None], np.abs(offsets), np.inf).argmin(axis=3)
        misses = offsets[np.arange(len(turns)), nearest]
        hits = fits * np.exp(-((misses / LAYOUT.hit_width) ** 2) / 2)
        claims = hits**LAYOUT.exclusion
        return misses, hits * claims / (claims.sum(axis=0) + 1e-30)

    def _place_at(self, origin: Array, ray: Array) -> _Place:
        angles = [float(angle_between((place.position - origin)[:2], ray[:2])) for place in self._places]
        if min(angles, default=math.inf) < LAYOUT.same_place:
            return self._places[int(np.argmin(angles))]
        self._places.append(_Place(origin + ray, origin, self._is_present.shape))
        return self._places[-1]

    def verdict(self) -> Verdict:
        support = sum((place.support for place in self._places), np.zeros(self._is_present.shape))
        present = float(support[0, 0])
        self._trust = min(max(self._trust, present), LAYOUT.most_trust)
        scores = self._log_prior + support
        scores[0, 0] = np.logaddexp(scores[0, 0], self._trust + LAYOUT.unrelated)
        posterior = softmax(scores)
        doubt = max(float(posterior[~self._is_present].sum()), self._wiring.doubt if self._wiring else 0.0)
        if present >= 0 or scores[~self._is_present].max() <= self._trust:
            return Verdict(doubt, None)

        is_alike = (self._layouts.distances(*_argmax(posterior)) < LAYOUT.alike) & ~self._is_present
        order, turn = _argmax(np.where(is_alike, scores + LAYOUT.refinement * self._explained, -np.inf))
        if posterior[is_alike].sum() <= LAYOUT.clear_choice:
            return Verdict(doubt, None)
        if is_alike[self._configured]:
            order, turn = self._configured
        elif not self._is_proven(order, turn, float(scores[is_alike].max())):
            return Verdict(doubt, None)
        return Verdict(doubt, Layout(self._layouts.orders[order], float(self._layouts.turns[turn])))

    def _is_proven(self, order: int, turn: int, score: float) -> bool:
        """Return whether a layout is more than a coincidence of faces with voices from elsewhere."""
        margin = LAYOUT.turn_margin if turn else 0.0
        return (
            score > self._trust + margin
            and self._explained[order, turn] > max(LAYOUT.least_explained * self._sounds, LAYOUT.fewest_explained)
            and self._has_voice_moved(order, turn)
        )

    def _has_voice_moved(self, order: int, turn: int) -> bool:
        """A television's faces may speak from a loudspeaker that is elsewhere, but that one stays where it is."""
        witnesses = [place for place in self._places if place.support[order, turn] > LAYOUT.least_support]
        sounds = np.array([place.sounds[order, turn] for place in witnesses])
        origins = np.array([place.origin for place in witnesses]).reshape(-1, 3)
        moved = np.abs(np.angle(np.outer(sounds, sounds.conj())))
        parallax = lengths(origins[:, None] - origins) / LAYOUT.nearest_loudspeaker
        return bool((moved > LAYOUT.voice_moved + parallax).any())


def _lips(path: FacePath, start: float, end: float) -> Lips:
    changes = path.lip_changes(start - LAYOUT.lip_margin, end + LAYOUT.lip_margin)
    mean = sum(changes) / len(changes) if changes else math.nan
    if mean < LAYOUT.still_below:
        return Lips.STILL
    return Lips.MOVING if mean > LAYOUT.moving_above else Lips.UNKNOWN


def _argmax(values: Array) -> tuple[int, int]:
    return divmod(int(values.argmax()), values.shape[1])
