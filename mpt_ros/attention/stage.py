"""The attention stage: acoustic and visual cues in, each tracklet's weights and the fusion map out."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mpt_ros.attention.fusion import Listener, fuse, overview, peak_pixel, stacked
from mpt_ros.attention.network import Network, load_network
from mpt_ros.cues import MILLISECOND, NO_MAPS, SECOND, AttentionWeights, Fusion, Step, Value
from mpt_ros.geometry.pose import Array
from mpt_ros.settings import Settings

EARLY = 25 * MILLISECOND  # by which a renewal of the weights may come sooner after one that was late


class Attention:
    def __init__(self, settings: Settings, network: Network | None = None) -> None:
        self._network = network or load_network(settings)
        self._listener = Listener(settings.stgcf)
        self._weights: dict[int, Array] = {}
        self._due = 0
        self.retune(settings)

    def retune(self, settings: Settings) -> None:
        self._period = round(SECOND / settings.attention.rate)

    def process(self, value: Value) -> Iterator[Fusion]:
        if isinstance(value, Step):
            yield self._fuse(value)

    def _fuse(self, step: Step) -> Fusion:
        acoustic = self._listener.maps(step)
        sight = step.sight
        if sight is None:
            return Fusion(step.stamp, step.frame, (), NO_MAPS)
        maps = {tracklet.id: stacked(acoustic, tracklet, sight.view.camera) for tracklet in sight.tracklets}
        if step.stamp >= self._due:
            self._due = max(self._due + self._period, step.stamp + self._period - EARLY)
            self._weights = {}
        if unweighed := [key for key in maps if key not in self._weights]:
            self._weights |= zip(unweighed, self._network(np.stack([maps[key] for key in unweighed])), strict=True)

        attention = []
        for tracklet in sight.tracklets:
            weights = self._weights[tracklet.id]
            peak = peak_pixel(fuse(maps[tracklet.id], weights), tracklet)
            attention.append(AttentionWeights(tracklet.id, weights[:-2], weights[-2:], peak))
        return Fusion(step.stamp, step.frame, tuple(attention), overview(acoustic, sight, attention)[None])
