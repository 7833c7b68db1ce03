"""A TF buffer that needs no ROS, so that bags and live topics share it."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from operator import add, mul

from mpt_ros.geometry.pose import Pose

HISTORY = 10_000_000_000  # ns, as in tf2
MOMENT = 1_000_000_000  # ns
MAX_SAMPLES = 4000  # for each link
SLOW = 0.01  # m/s, or half-radians a second
FARTHEST = 1e8  # m
FOREVER = 2**63 - 1

Sample = tuple[float, ...]  # x, y, z and a quaternion


@dataclass
class _Link:
    """A frame's poses in its parent."""

    parent: str
    static: Pose | None = None
    stamps: list[int] = field(default_factory=list)
    samples: list[Sample] = field(default_factory=list)
    _latest: tuple[Sample, Pose] | None = None  # that was asked for

    def insert(self, stamp: int, sample: Sample) -> None:
        if self.stamps and stamp < self.stamps[-1] - HISTORY:
            self.stamps = []
            self.samples = []
        index = bisect_left(self.stamps, stamp)
        if self.stamps[index : index + 1] != [stamp]:
            self.stamps.insert(index, stamp)
            self.samples.insert(index, sample)
        stale = max(bisect_left(self.stamps, self.stamps[-1] - HISTORY), len(self.stamps) - MAX_SAMPLES)
        del self.stamps[:stale], self.samples[:stale]

    @property
    def is_moving(self) -> bool:
        recent = self.samples[-2:]
        change = max(abs(last - first) for first, last in zip(recent[0], recent[-1], strict=True))
        return change * 1e9 > SLOW * (self.stamps[-1] - self.stamps[-len(recent)])

    def at(self, stamp: int) -> Pose:
        """Return the very same object for as long as the link stays still."""
        if self.static is not None:
            return self.static
        sample = self._sample_at(stamp)
        if self._latest is None or self._latest[0] != sample:
            self._latest = sample, Pose.from_quaternion(sample[:3], sample[3:])
        return self._latest[1]

    def _sample_at(self, stamp: int) -> Sample:
        after = bisect_left(self.stamps, stamp)
        if after in (0, len(self.stamps)):
            return self.samples[max(after - 1, 0)]
        start, end = self.samples[after - 1], self.samples[after]
        share = (stamp - self.stamps[after - 1]) / (self.stamps[after] - self.stamps[after - 1])
        return start if start == end else _between(start, end, share)


def _between(start: Sample, end: Sample, share: float) -> Sample:
    """The position is interpolated along a line, and the quaternion along an arc, but isn't normalised."""
    cosine = sum(map(mul, start[3:], end[3:]))
    arc = max(math.acos(min(abs(cosine), 1.0)), 1e-6)
    of_start = (1 - share,) * 3 + (math.sin((1 - share) * arc),) * 4
    of_end = (share,) * 3 + (math.copysign(math.sin(share * arc), cosine),) * 4
    return tuple(map(add, map(mul, of_start, start), map(mul, of_end, end)))


@lru_cache(64)
def compose(*poses: Pose) -> Pose:
    """Return a chain's pose. Poses are known by identity, so the part of a chain that hasn't moved costs nothing."""
    if len(poses) <= 1:
        return poses[0] if poses else Pose()
    return compose(*poses[:-1]) @ poses[-1]


class TransformBuffer:
    """The recent history of a TF tree. Between samples it interpolates, and beyond them it holds."""

    def __init__(self) -> None:
        self._links: dict[str, _Link] = {}
        self.revision = 0  # changes with the tree's shape and with its static links
        self._routes: dict[tuple[str, str], tuple[list[_Link], list[_Link]] | None] = {}  # in this revision

    def _revise(self) -> None:
        self.revision += 1
        self._routes = {}

    def add(self, parent: str, child: str, stamp: int, position: Sequence[float], xyzw: Sequence[float]) -> None:
        """Record a moving link. One that isn't a finite rigid transform, or closes a loop, is ignored."""
        sample = self._valid(parent, child, position, xyzw)
        if sample is None:
            return
        link = self._links.get(child)
        if link is None or link.parent != parent or link.static is not None:
            link = self._links[child] = _Link(parent)
            self._revise()
        link.insert(stamp, sample)

    def add_static(self, parent: str, child: str, position: Sequence[float], xyzw: Sequence[float]) -> None:
        sample = self._valid(parent, child, position, xyzw)
        if sample is not None:
            self._links[child] = _Link(parent, Pose.from_quaternion(sample[:3], sample[3:]))
            self._revise()

    def _valid(self, parent: str, child: str, position: Sequence[float], xyzw: Sequence[float]) -> Sample | None:
        norm = math.hypot(*xyzw)
        if not (math.hypot(*position) < FARTHEST and abs(norm - 1) < 0.1) or child in self.ancestry(parent):
            return None
        return (*map(float, position), *(float(value) / norm for value in xyzw))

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
        return self._route(target, source) is not None

    def _branches(self, target: str, source: str) -> tuple[list[_Link], list[_Link]]:
        route = self._route(target, source)
        if route is None:
            raise LookupError(f"TF doesn't connect {source} to {target}")
        return route

    def _route(self, target: str, source: str) -> tuple[list[_Link], list[_Link]] | None:
        """Return the links from each frame up to their common ancestor, if they have one."""
        if (target, source) not in self._routes:
            self._routes[target, source] = self._find_route(target, source)
        return self._routes[target, source]

    def _find_route(self, target: str, source: str) -> tuple[list[_Link], list[_Link]] | None:
        above_target = [*self.ancestry(target)]
        above_source = [*self.ancestry(source)]
        if above_target[-1] != above_source[-1]:
            return None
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
        return compose(compose(*up).inverse(), *down) if up else compose(*down)
