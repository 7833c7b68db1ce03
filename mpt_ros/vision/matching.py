"""Two small steps that following a head needs in more than one place."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from mpt_ros.geometry.pose import Array


def nearest_pairs[First, Second](
    firsts: Sequence[First], seconds: Sequence[Second], distance: Callable[[First, Second], float]
) -> dict[First, Second]:
    """Pair them one to one, the nearest first, up to a distance of 1."""
    candidates = [(distance(first, second), first, second) for first in firsts for second in seconds]
    pairs: dict[First, Second] = {}
    for apart, first, second in sorted(candidates, key=lambda candidate: candidate[0]):
        if apart <= 1 and first not in pairs and second not in pairs.values():
            pairs[first] = second
    return pairs


def summit_of(response: Array, above: float, offsets: Array) -> Array:
    """Return the x and y of the centroid of what exceeds a level in a square map, whose samples lie at `offsets`."""
    summit = np.maximum(response - above, 0)
    return np.array([summit.sum(axis=0) @ offsets, summit.sum(axis=1) @ offsets]) / summit.sum()
