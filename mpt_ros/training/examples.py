"""Labelled maps from the cues of a recording."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from mpt_ros.attention.fusion import Listener, stacked
from mpt_ros.cues import Step, Tracklet, Value
from mpt_ros.geometry.pose import Array
from mpt_ros.pipeline.graph import Graph
from mpt_ros.pipeline.stages import StageSpec, select
from mpt_ros.settings import Settings, at_every_image
from mpt_ros.stage import Ids
from mpt_ros.training.labels import LABELS, SPAN

STRIDE = 2  # neighbouring images are too alike for both to be worth keeping
LONGEST = 500  # steps of a tracklet that are labelled at once


@dataclass(frozen=True, eq=False)
class Examples:
    maps: Array  # (examples, maps, side, side), in 255ths
    labels: Array  # (examples, maps)


class _Collector:
    """Takes the attention stage's place, and keeps what it would have seen."""

    def __init__(self, settings: Settings, labels: str, finished: list[Examples]) -> None:
        self._listener = Listener(settings.stgcf)
        self._label = LABELS[labels]
        self._finished = finished
        self._open: dict[int, list[tuple[Array, Tracklet, Array]]] = defaultdict(list)

    def process(self, value: Value) -> Iterable[Value]:
        if isinstance(value, Step):
            self._keep(value)
        return ()

    def _keep(self, step: Step) -> None:
        acoustic = self._listener.maps(step)
        sight = step.sight
        if sight is not None:
            for tracklet in sight.tracklets:
                maps = stacked(acoustic, tracklet, sight.view.camera)
                self._open[tracklet.id].append((maps, tracklet, acoustic.max(axis=(1, 2))))
            self.close(keep={t.id for t in sight.tracklets if len(self._open[t.id]) < LONGEST or not t.face})

    def close(self, keep: set[int]) -> None:
        for key in sorted(self._open.keys() - keep):
            stacks, tracklets, loudest = zip(*self._open.pop(key), strict=True)
            if len(stacks) > 2 * SPAN:
                maps = np.stack(stacks)
                labels = self._label(maps, np.array([tracklet.face > 0 for tracklet in tracklets]), np.stack(loudest))
                self._finished.append(Examples((maps[::STRIDE] * 255 + 0.5).astype(np.uint8), labels[::STRIDE]))


def collect(values: Iterable[Value], settings: Settings, labels: str) -> list[Examples]:
    """One entry for each tracklet, or each part of a long one. `values` are a recording's inputs, or its cues."""
    finished: list[Examples] = []
    collectors: list[_Collector] = []

    def build(settings: Settings, _: Ids) -> _Collector:
        collectors.append(_Collector(settings, labels, finished))
        return collectors[-1]

    stages = [*select("stgcf", "visual"), StageSpec("collector", build, stepped=select("attention")[0].stepped)]
    for _ in Graph(at_every_image(settings), stages).run(values):
        pass
    for collector in collectors:
        collector.close(keep=set())
    return finished
