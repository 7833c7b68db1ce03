"""What the tracker asks of a cue. It knows no other thing about faces or sound.

A sensor turns each step into scans. A scan is one look at the room, such as an image or a block of audio, with a
measurement for each thing that was detected. Each person gives at most one measurement in a scan.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from mpt_ros.cues import Box, Step
from mpt_ros.geometry.pose import Array, Pose

if TYPE_CHECKING:
    from mpt_ros.tracking.track import Track


class Sense(IntEnum):
    SIGHT = 0
    HEARING = 1


class Origins(NamedTuple):
    """How often a measurement like this comes from no track, in the units of its `gate`."""

    clutter: float  # from nobody
    newcomers: float  # from someone who has none yet


class Voicing(NamedTuple):
    """How much like speech a scan sounds."""

    speech: float  # probability
    clarity: float  # from 0 to 1: how well its main source stands out, so that speech would have been detected


class Proposal(NamedTuple):
    """MPT's peak reset: some of a track's particles, moved to where a measurement points."""

    chosen: Array  # their indices
    positions: Array
    mass: float  # their weight, against 1 for all the others


@dataclass(frozen=True, eq=False)
class Glimpse:
    """What a measurement in an image tells besides a place."""

    tracklet: int
    box: Box
    has_face: bool
    is_detected: bool  # by its face or its body, and not only carried by the Siamese maps
    is_picture: bool
    orientation: Array | None  # of the head
    facing: float | None  # the probability that it faces the camera
    angle: float  # rad that the face's height subtends
    size_error: float  # log
    colour: Array | None  # of the clothes
    weights: dict[Sense, float]  # the attention's exponents for this person's likelihoods
    is_pointed_out: bool  # the user has just given its box


class Measurement(Protocol):
    @property
    def origin(self) -> Array:
        """The sensor's position."""

    @property
    def measures_range(self) -> bool:
        """Whether its range is measured, rather than guessed from what is usual."""

    @property
    def is_level(self) -> bool:
        """Whether it gives a place on the floor plan alone, as microphones at head height around a room do."""

    @property
    def chance(self) -> float:
        """The density of this measurement if it is from someone who may be anywhere."""

    @property
    def glimpse(self) -> Glimpse | None: ...

    def gate(self, track: Track) -> float:
        """Return the density of this measurement if it is the track's, or 0 if it can't be."""

    def origins(self, tracks: Sequence[Track]) -> Origins: ...

    def log_likelihood(self, track: Track) -> Array:
        """Return it for each of the track's particles, less any constant."""

    def propose(self, track: Track, rng: np.random.Generator) -> Proposal | None: ...

    def sample(self, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """Return where a newcomer who gave this measurement may be: positions, and their log weights."""

    def range_error(self, position: Array) -> float:
        """Return the error in the log of the range that stays, however many such measurements there are."""

    def bearing_bias(self, track: Track) -> Array:
        """Return the covariance, in m², of the other errors that stay."""


class Scan(Protocol):
    @property
    def sense(self) -> Sense: ...

    @property
    def stamp(self) -> int:
        """The time of capture."""

    @property
    def pose(self) -> Pose:
        """The sensor's, in the fixed frame."""

    @property
    def measurements(self) -> Sequence[Measurement]: ...

    @property
    def clutter_time(self) -> float:
        """Seconds for which one false detection may go on. A track that is no older proves nothing."""

    @property
    def voicing(self) -> Voicing | None:
        """None for a scan that hears nothing."""

    def certainty(self, track: Track) -> float:
        """Return the probability that a measurement must have of being the track's, to be used for it."""

    def prob_detect(self, tracks: Sequence[Track]) -> list[float]:
        """Return the probability that each track gives a measurement, if it exists and the scan covers it."""

    def speech_ratios(self, tracks: Sequence[Track], densities: Array) -> list[float]:
        """Return how much likelier the scan is if each track speaks. `densities` has their measurements' gates."""

    def coverage(self, track: Track, tracks: Sequence[Track]) -> Array | float:
        """Return how well the scan covers a track, or each of its particles, from 0 to 1."""


class Sensor(Protocol):
    def scans(self, step: Step) -> Iterable[Scan]:
        """Return a scan for each of this sensor's cues in the step."""
