"""Whether the faces are hit by the sounds under each layout, place by place.

A face is *hit* under a layout if that puts a segment's sound on it. Under the true layout a face is hit while its lips
move, and seldom otherwise. Under a false one it is hit by chance, or steadily by some other source, such as a
television, whatever its lips do. The Bayes factor of those two accounts is worked out for each place at which a face
has been, and is limited there, so that no one coincidence can decide.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import betaln

from mpt_ros.calibration.segments import Lips, Segment
from mpt_ros.geometry.pose import Array, angle_between


@dataclass(frozen=True)
class PlaceModel:
    hit_width: float = 9.0  # degrees between the sound and a face, as a standard deviation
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

    fewest_lip_hits: float = 3.0  # segments in which moving lips are hit, for them to bear witness
    fewest_rests: float = 6.0  # and in which still lips are missed, for them to keep time with the voice
    most_still_hits: float = 0.25  # the share of still lips that may be hit all the same
    least_support: float = 1.0  # the log Bayes factor of a place that bears witness
    voice_moved: float = 0.12  # rad between the sounds at two such places, which one loudspeaker can't give
    nearest_loudspeaker: float = 1.0  # m: one that is so near seems to move as the robot drives past it


PLACE = PlaceModel()
PLACE_DECAY = 1 - 1 / PLACE.memory  # what is kept of the earlier segments at each new one


class _Place:
    """The segments in which a face was at one place. Each array ends in (orders, turns)."""

    def __init__(self, position: Array, shape: tuple[int, int]) -> None:
        self.position = position  # in the fixed frame
        self.seen_at = 0.0
        self.hits = np.zeros((len(Lips), *shape), np.float32)
        self.sounds = np.zeros(shape, np.complex64)  # the hits' summed directions in the fixed frame
        self.origins = np.zeros(shape, complex)  # where the array was at each, as x + iy, summed as `hits` are
        self.segments = np.zeros(len(Lips))
        self._support: Array | None = None

    def add(self, time: float, lips: Lips, hits: Array, azimuths: Array, origin: Array) -> None:
        self.seen_at = time
        self.segments *= PLACE_DECAY
        self.segments[lips] += PLACE.independence
        self.hits *= PLACE_DECAY
        self.hits[lips] += PLACE.independence * hits
        self.sounds = PLACE_DECAY * self.sounds + hits * np.exp(1j * azimuths)
        self.origins = PLACE_DECAY * self.origins + PLACE.independence * hits * complex(*origin[:2])
        self._support = None

    @property
    def support(self) -> Array:
        """The log Bayes factor of each layout's being true."""
        if self._support is None:
            by_lips = zip(self.hits, self.segments, PLACE.true_rates, strict=True)
            if_true = sum(_log_evidence(hits, segments, rate) for hits, segments, rate in by_lips if segments)
            hits = self.hits.sum(axis=0)
            segments = self.segments.sum()
            if_false = np.logaddexp(
                math.log(1 - PLACE.source_chance) + _log_evidence(hits, segments, PLACE.chance_rate),
                math.log(PLACE.source_chance) + _log_evidence(hits, segments, PLACE.source_rate),
            )
            self._support = np.clip(if_true - if_false, -PLACE.most_against, PLACE.most_for)
        return self._support


def _log_evidence(hits: Array, segments: float, rate: tuple[float, float]) -> Array:
    """Return the log probability of a run with so many hits, if their rate has that Beta distribution."""
    return betaln(rate[0] + hits, rate[1] + segments - hits) - betaln(*rate)


class Places:
    def __init__(self, upward: Array, shape: tuple[int, int]) -> None:
        """`upward` is the array's axis, and the shape is (orders, turns)."""
        self._upward = upward
        self._shape = shape
        self._places: list[_Place] = []

    @property
    def support(self) -> Array:
        """The log Bayes factor of each layout's being true."""
        return sum((place.support for place in self._places), np.zeros(self._shape))

    def take_sound(self, segment: Segment, misses: Array, fits: Array) -> None:
        """Take a sound's degrees from each face as (faces, orders, turns), and whether each order fits it there."""
        hits = np.where(fits, np.exp(-((misses / PLACE.hit_width) ** 2) / 2), 0)
        claims = hits**PLACE.exclusion
        shares = hits * claims / (claims.sum(axis=0) + 1e-30)
        for face, share, miss in zip(segment.faces, shares, misses, strict=True):
            self._add(segment, face.mouth, face.lips, share, miss)

    def take_silence(self, segment: Segment) -> None:
        """It only tells of a face whose lips are still, as people also chew and smile."""
        zero = np.zeros((1, 1))  # which broadcasts over the orders and turns
        for face in segment.faces:
            if face.lips is Lips.STILL:
                self._add(segment, face.mouth, face.lips, hits=zero, misses=zero)

    def _add(self, segment: Segment, mouth: Array, lips: Lips, hits: Array, misses: Array) -> None:
        origin = segment.pose.position
        ray = segment.pose.rotation @ mouth
        handedness = np.sign(segment.pose.rotation[2] @ self._upward)
        azimuths = math.atan2(ray[1], ray[0]) + handedness * np.radians(misses)
        self._place_at(origin, ray).add(segment.end, lips, hits, azimuths, origin)

    def _place_at(self, origin: Array, ray: Array) -> _Place:
        angles = [float(angle_between((place.position - origin)[:2], ray[:2])) for place in self._places]
        if min(angles, default=math.inf) < PLACE.same_place:
            return self._places[int(np.argmin(angles))]
        self._places.append(_Place(origin + ray, self._shape))
        return self._places[-1]

    def forget_old(self, now: float) -> None:
        recent = [place for place in self._places if now - place.seen_at < PLACE.place_lasts]
        self._places = sorted(recent, key=lambda place: place.seen_at)[-PLACE.most_places :]

    def have_lips_moved(self, order: int, turn: int) -> bool:
        """Return whether a layout has put the voice on lips that were seen to move."""
        hits = sum(float(place.hits[Lips.MOVING, order, turn]) for place in self._places)
        return hits / PLACE.independence >= PLACE.fewest_lip_hits

    def do_lips_keep_time(self, order: int, turn: int) -> bool:
        """Return whether it has also kept the voice off lips that were still."""
        still = sum(place.segments[Lips.STILL] for place in self._places) / PLACE.independence
        hits = sum(float(place.hits[Lips.STILL, order, turn]) for place in self._places) / PLACE.independence
        is_spared = still - hits >= PLACE.fewest_rests and hits <= PLACE.most_still_hits * still
        return is_spared and self.have_lips_moved(order, turn)

    def has_voice_moved(self, order: int, turn: int) -> bool:
        """A television's faces may speak from a loudspeaker that is elsewhere, but that one stays where it is."""
        witnesses = [
            place
            for place in self._places
            if place.support[order, turn] > PLACE.least_support
            and place.hits[:, order, turn].sum() > PLACE.independence
        ]
        sounds = np.array([place.sounds[order, turn] for place in witnesses])
        origins = np.array([place.origins[order, turn] / place.hits[:, order, turn].sum() for place in witnesses])
        moved = np.abs(np.angle(np.outer(sounds, sounds.conj())))
        parallax = np.abs(origins[:, None] - origins) / PLACE.nearest_loudspeaker
        return bool((moved > PLACE.voice_moved + parallax).any())
