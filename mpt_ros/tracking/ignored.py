"""Sources that the user has asked to disregard, such as a television."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from mpt_ros.errors import InputError
from mpt_ros.geometry.pose import Array
from mpt_ros.tracking.models import ExistenceModel
from mpt_ros.tracking.polar import Polar
from mpt_ros.tracking.track import Track

MOST_SOURCES = 32


@dataclass(eq=False)
class _Source:
    position: Array
    covariance: Array
    followed: int | None  # the track, if the camera had seen it, and so can follow it away from there
    tracks: set[int]  # that one, and each that has begun at its place since


class IgnoredSources:
    """A track ends in a long pause, so a source is its place: a track that begins there is ignored while it stays.

    Someone who walks past it, on a track from elsewhere, is not.
    """

    def __init__(self, model: ExistenceModel) -> None:
        self._model = model
        self._sources: dict[int, _Source] = {}  # by the track that the user named
        self._newest = 0  # the highest track that has been met

    def add(self, track: Track) -> None:
        if len(self._sources) >= MOST_SOURCES:
            raise InputError(f"{MOST_SOURCES} sources are ignored already, which is the limit. Release one.")
        followed = track.id if track.was_seen else None
        self._sources[track.id] = _Source(track.position, track.covariance(), followed, {track.id})

    def release(self, track: int) -> None:
        """Take the track that was named, or the one that the source has now."""
        named = [first for first, source in self._sources.items() if track == first or track in source.tracks]
        if not named:
            ignored = ", ".join(map(str, self._sources)) or "none"
            raise InputError(f"Track {track} isn't ignored. Release one that is ({ignored}), or 0 for all.")
        for first in named:
            del self._sources[first]

    def release_all(self) -> None:
        self._sources = {}

    def among(self, tracks: Sequence[Track]) -> set[int]:
        """Take the confirmed tracks of each step. Return the ids of those that are ignored."""
        ignored = set()
        for source in self._sources.values():
            there = {track.id for track in tracks if self._is_at(track, source)}
            source.tracks &= {track.id for track in tracks}
            source.tracks |= {track for track in there if track > self._newest}
            ignored |= {track for track in source.tracks if track in there or track == source.followed}
        self._newest = max([self._newest, *(track.id for track in tracks)])
        return ignored

    def _is_at(self, track: Track, source: _Source) -> bool:
        """Compare them as the sensors do now, as the doubt about a range becomes one of bearing when those move."""
        here = track.polar(track.sensor)
        there = Polar(source.position - track.sensor, source.covariance)
        turn = math.remainder(here.azimuth - there.azimuth, math.tau)
        if turn**2 > self._model.same_azimuth**2 + self._model.same_place * there.azimuth_variance:
            return False
        return here.range_residual(there.distance, math.sqrt(there.range_variance)).squared < self._model.same_place
