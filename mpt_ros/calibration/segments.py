"""The history in segments of a quarter of a second, each with its one sound and its faces."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mpt_ros.calibration.history import FacePath, History
from mpt_ros.geometry.pose import Array, Pose, angle_between


@dataclass(frozen=True)
class SegmentModel:
    length: float = 0.25  # s
    fastest_sweep: float = 0.12  # rad that a face may move around the array within a segment
    fewest_bins: float = 8.0  # in a segment that has a sound
    lip_margin: float = 0.2  # s around a segment, within which the lips are read
    still_below: float = 0.003  # face heights: the mean change from one reading of the lips to the next
    moving_above: float = 0.006


SEGMENT = SegmentModel()


class Lips(IntEnum):
    STILL = 0
    UNKNOWN = 1
    MOVING = 2


class Face(NamedTuple):
    tracklet: int
    mouth: Array  # in the array's frame
    lips: Lips


class Segment(NamedTuple):
    start: float
    end: float
    pose: Pose  # of the array, halfway through
    faces: list[Face]
    table: Array | None  # the speech's summed correlations, or None in silence


def segments(history: History, start: float, end: float) -> Iterator[Segment]:
    """Yield those between two times, except where the speech is too faint to be either a sound or silence."""
    edges = np.linspace(start, end, round((end - start) / SEGMENT.length) + 1)
    rotations, positions = history.array.at((edges[:-1] + edges[1:]) / 2)
    paths = {tracklet: path.around(history.array, edges) for tracklet, path in history.paths.items()}
    for index, (begin, finish) in enumerate(pairwise(edges)):
        peaks = [block.peak for block in history.voiced_in(begin, finish)]
        if peaks and sum(peak.bins for peak in peaks) < SEGMENT.fewest_bins:
            continue
        faces = [
            Face(tracklet, mouths[index : index + 2].mean(axis=0), lips_of(history.paths[tracklet], begin, finish))
            for tracklet, mouths in paths.items()
            if angle_between(mouths[index], mouths[index + 1]) < SEGMENT.fastest_sweep
        ]
        table = np.sum([peak.bins * peak.table for peak in peaks], axis=0) if peaks else None
        yield Segment(begin, finish, Pose(positions[index], rotations[index]), faces, table)


def lips_of(path: FacePath, start: float, end: float) -> Lips:
    changes = path.lip_changes(start - SEGMENT.lip_margin, end + SEGMENT.lip_margin)
    mean = sum(changes) / len(changes) if changes else math.nan
    if mean < SEGMENT.still_below:
        return Lips.STILL
    return Lips.MOVING if mean > SEGMENT.moving_above else Lips.UNKNOWN
