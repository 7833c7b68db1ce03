"""A TF buffer that needs no ROS, so that bags and live topics share it."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import matmul

import numpy as np

from mpt_ros.geometry.pose import Array, Pose

HISTORY = 10_000_000_000  # ns, as in tf2
MOMENT = 1_000_000_000  # ns
MAX_SAMPLES = 4000  # for each link
SLOW = 0.01  # m/s, or half-radians a second
FARTHEST = 1e8  # m
FOREVER = 2**63 - 1


@dataclass
class _Link:
    """A frame's poses in its parent, as x, y, z and a quaternion."""

    parent: str
    static: Pose | None = None
    stamps: list[int] = field(default_factory=list)
    samples: list[Array] = field(default_factory=list)

    def insert(self, stamp: int, sample: Array) -> None:
        if self.stamps and stamp < self.stamps[-1] - HISTORY:
            self.stamps, self.samples = [], []
        index = bisect_left(self.stamps, stamp)
        if self.stamps[index : index + 1] != [stamp]:
            self.stamps.insert(index, stamp)
            self.samples.insert(index, sample)
        stale = max(bisect_left(self.stamps, self.stamps[-1] - HISTORY), len(self.stamps) - MAX_SAMPLES)
        del self.stamps[:stale], self.samples[:stale]

    @property
    def is_moving(self) -> bool:
        recent = self.samples[-2:]
        return float(np.abs(recent[-1] - recent[0]).max()) * 1e9 > SLOW * (self.stamps[-1] - self.stamps[-len(recent)])

    def at(self, stamp: int) -> Pose:
        if self.static is not None:
            return self.static
        after = bisect_left(self.stamps, stamp)
        if after in (0, len(self.stamps)):
            sample = self.samples[max(after - 1, 0)]
            return Pose.from_quaternion(sample[:3], sample[3:])
        start, end = self.samples[after - 1], self.samples[after]
        share = (stamp - self.stamps[after - 1]) / (self.stamps[after] - self.stamps[after - 1])
        return Pose.from_quaternion(start[:3] + share * (end[:3] - start[:3]), _slerp(start[3:], end[3:], share))


def _slerp(start: Array, end: Array, share: float) -> Array:
    """Unnormalised."""
    cosine = float(start @ end)
    arc = max(math.acos(min(abs(cosine), 1.0)), 1e-6)
    return math.sin((1 - share) * arc) * start + math.copysign(math.sin(share * arc), cosine) * end


class TransformBuffer:
    """The recent history of a TF tree. Between samples it interpolates, and beyond them it holds."""

    def __init__(self) -> None:
        self._links: dict[str, _Link] = {}
        self.revision = 0  # changes with the tree's shape and with its static links

    def add(self, parent: str, child: str, stamp: int, position: Sequence[float], xyzw: Sequence[float]) -> None:
        """Record a moving link. One that isn't a finite rigid transform, or closes a loop, is ignored."""
        sample = self._valid(parent, child, position, xyzw)
        if sample is None:
            return
        link = self._links.get(child)
        if link is None or link.parent != parent or link.static is not None:
            link = self._links[child] = _Link(parent)
            self.revision += 1
        link.insert(stamp, sample)

    def add_static(self, parent: str, child: str, position: Sequence[float], xyzw: Sequence[float]) -> None:
        sample = self._valid(parent, child, position, xyzw)
        if sample is not None:
            self._links[child] = _Link(parent, Pose.from_quaternion(sample[:3], sample[3:]))
            self.revision += 1

    def _valid(self, parent: str, child: str, position: Sequence[float], xyzw: Sequence[float]) -> Array | None:
        norm = math.hypot(*xyzw)
        if not (math.hypot(*position) < FARTHEST and abs(norm - 1) < 0.1) or child in self.ancestry(parent):
            return None
        return np.array([*position, *(value / norm for value in xyzw)], float)

    def forget_after(self, stamp: int) -> None:
        """Drop the motion that is stamped later, once time has jumped back. Each link keeps one sample.

        A link that was still is taken to have been so a moment ago, until its new samples come.
        """
        for link in self._links.values():
            was_still = link.static is None and not link.is_moving
            keep = max(bisect_left(link.stamps, stamp), 1)
            del link.stamps[keep:], link.samples[keep:]
            if link.stamps and link.stamps[0] > stamp:
                link.stamps[0] = stamp - MOMENT if was_still else 0

    def frames(self) -> set[str]:
        return {*self._links, *(link.parent for link in self._links.values())}

    def ancestry(self, frame: str) -> Iterator[str]:
        """The frame, and those above it up to the root."""
        yield frame
        while frame in self._links:
            frame = self._links[frame].parent
            yield frame

    def root(self, frame: str) -> str:
        return [*self.ancestry(frame)][-1]

    def connects(self, target: str, source: str) -> bool:
        return self.root(target) == self.root(source)

    def _branches(self, target: str, source: str) -> tuple[list[_Link], list[_Link]]:
        """The links from each frame up to their common ancestor."""
        above_target, above_source = [*self.ancestry(target)], [*self.ancestry(source)]
        if above_target[-1] != above_source[-1]:
            raise LookupError(f"TF doesn't connect {source} to {target}")
        return (
            [self._links[frame] for frame in above_target if frame not in above_source],
            [self._links[frame] for frame in above_source if frame not in above_target],
        )

    def known_until(self, target: str, source: str, moving: int = 0, still: int = 0) -> int:
        """The newest time for which every link between the frames is known.

        A link is trusted for so long after its last sample, by whether it was `moving` or `still` then.
        """
        links = [link for branch in self._branches(target, source) for link in branch]
        return min(
            (
                link.stamps[-1] + (moving if moving and link.is_moving else still)
                for link in links
                if link.static is None
            ),
            default=FOREVER,
        )

    def lookup(self, target: str, source: str, stamp: int) -> Pose:
        """The pose of `source` in `target` at that time."""
        up, down = ([link.at(stamp) for link in reversed(branch)] for branch in self._branches(target, source))
        poses = [reduce(matmul, up).inverse(), *down] if up else down
        return reduce(matmul, poses) if poses else Pose()
