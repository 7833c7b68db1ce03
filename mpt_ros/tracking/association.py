"""Which measurement is whose: the marginals of joint integrated probabilistic data association (JIPDA)."""

from __future__ import annotations

import heapq
from collections import defaultdict

import numpy as np

from mpt_ros.geometry.pose import Array

NEGLIGIBLE = 1e-4  # a pair's weight against leaving both alone
MOST_NODES = 256  # in a layer of the net, which only a crowd that has been out of sight exceeds
NOTHING = -1  # in place of a measurement's index


def associate(detections: Array, misses: Array, unexplained: Array) -> Array:
    """Return the probability that each measurement is each track's, as (tracks, measurements).

    A joint event pairs tracks with measurements, one to one. Its weight is the product of `detections` for each
    pair, `misses` for each track that is left over, and `unexplained` for each such measurement. The sum over all
    events is exact, by efficient hypothesis management (Maskell et al., 2004): a net with a layer for each track, whose
    nodes are the sets of measurements, as bits, that are taken and that later tracks could still want.
    """
    ratios = (detections / misses[:, None] / unexplained).tolist()
    options = [{k: ratio for k, ratio in enumerate(row) if ratio > NEGLIGIBLE} for row in ratios]
    wanted = [0]  # by the tracks after each one
    for later in reversed(options[1:]):
        wanted.insert(0, wanted[0] | sum(1 << k for k in later))

    forward = [{0: 1.0}]
    for own, still_wanted in zip(options, wanted, strict=True):
        layer: dict[int, float] = defaultdict(float)
        for taken, weight in forward[-1].items():
            for _, ratio, child in _branches(taken, own, still_wanted):
                layer[child] += weight * ratio
        forward.append(_strongest(layer))

    claims = np.zeros((len(options), len(unexplained) + 1))  # the last column is for NOTHING
    backward = {0: 1.0}
    for track in reversed(range(len(options))):
        layer = defaultdict(float)
        for taken, weight in forward[track].items():
            for k, ratio, child in _branches(taken, options[track], wanted[track]):
                onward = ratio * backward.get(child, 0.0)
                layer[taken] += onward
                claims[track, k] += weight * onward
        backward = _strongest(layer)
    return claims[:, :-1] / claims.sum(axis=1, keepdims=True)


def _branches(taken: int, options: dict[int, float], wanted: int) -> list[tuple[int, float, int]]:
    """Return each choice that a track has at a node: the measurement, its weight and the next node."""
    free = [(k, ratio, (taken | 1 << k) & wanted) for k, ratio in options.items() if not taken >> k & 1]
    return [(NOTHING, 1.0, taken & wanted), *free]


def _strongest(layer: dict[int, float]) -> dict[int, float]:
    """Return a layer's heaviest nodes, scaled so that their weights can't overflow."""
    nodes = heapq.nlargest(MOST_NODES, layer, key=layer.__getitem__) if len(layer) > MOST_NODES else layer
    greatest = max(layer.values())
    return {node: layer[node] / greatest for node in nodes}
