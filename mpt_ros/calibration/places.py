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
from mpt_ros.geometry.pose import Array, angle_between, lengths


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
    least_support: float = 1.0  # the log Bayes factor of a place that bears witness
    voice_moved: float = 0.12  # rad between the sounds at two such places, which one loudspeaker can't give
    nearest_loudspeaker: float = 1.0  # m: one that is so near seems to move as the robot drives past it


PLACE = PlaceModel()
KEPT = 1 - 1 / PLACE.memory  # of the earlier segments, at each new one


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
        self._segments[lips] += PLACE.independence
        self.origin = self.origin + (origin - self.origin) * PLACE.independence / self._segments.sum()
        self.hits *= KEPT
        self.hits[lips] += PLACE.independence * hits
        self.sounds = KEPT * self.sounds + hits * np.exp(1j * azimuths)
        self._support = None

    @property
    def support(self) -> Array:
        """The log Bayes factor of each layout's being true."""
        if self._support is None:
            by_lips = zip(self.hits, self._segments, PLACE.true_rates, strict=True)
            if_true = sum(_log_evidence(hits, segments, rate) for hits, segments, rate in by_lips if segments)
            hits = self.hits.sum(axis=0)
            segments = self._segments.sum()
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
        hits = fits * np.exp(-((misses / PLACE.hit_width) ** 2) / 2)
        claims = hits**PLACE.exclusion
        shares = hits * claims / (claims.sum(axis=0) + 1e-30)
        for face, share, miss in zip(segment.faces, shares, misses, strict=True):
            self._add(segment, face.mouth, face.lips, share, miss)

    def take_silence(self, segment: Segment) -> None:
        """It only tells of a face whose lips are still, as people also chew and smile."""
        zeros = np.zeros(self._shape)
        for face in segment.faces:
            if face.lips is Lips.STILL:
                self._add(segment, face.mouth, face.lips, zeros, zeros)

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
        self._places.append(_Place(origin + ray, origin, self._shape))
        return self._places[-1]

    def forget_old(self, now: float) -> None:
        recent = [place for place in self._places if now - place.seen_at < PLACE.place_lasts]
        self._places = sorted(recent, key=lambda place: place.seen_at)[-PLACE.most_places :]

    def have_lips_moved(self, order: int, turn: int) -> bool:
        """Return whether a layout has put the voice on lips that were seen to move."""
        hits = sum(float(place.hits[Lips.MOVING, order, turn]) for place in self._places)
        return hits / PLACE.independence >= PLACE.fewest_lip_hits

    def has_voice_moved(self, order: int, turn: int) -> bool:
        """A television's faces may speak from a loudspeaker that is elsewhere, but that one stays where it is."""
        witnesses = [place for place in self._places if place.support[order, turn] > PLACE.least_support]
        sounds = np.array([place.sounds[order, turn] for place in witnesses])
        origins = np.array([place.origin for place in witnesses]).reshape(-1, 3)
        moved = np.abs(np.angle(np.outer(sounds, sounds.conj())))
        parallax = lengths(origins[:, None] - origins) / PLACE.nearest_loudspeaker
        return bool((moved > PLACE.voice_moved + parallax).any())
