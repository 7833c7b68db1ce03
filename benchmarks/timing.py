"""Measuring CPU time."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable
from dataclasses import replace

from mpt_ros.cues import Value
from mpt_ros.pipeline.graph import Graph
from mpt_ros.pipeline.stages import STAGES, StageSpec
from mpt_ros.settings import Settings
from mpt_ros.stage import Stage


def cost(job: Callable[[], object], repeats: int = 3) -> float:
    """The least CPU seconds of several runs."""
    times = []
    for _ in range(repeats):
        began = time.process_time()
        job()
        times.append(time.process_time() - began)
    return min(times)


class _Timed:
    def __init__(self, stage: Stage, name: str, costs: dict[str, float]) -> None:
        self._stage = stage
        self._name = name
        self._costs = costs

    def process(self, value: Value) -> list[Value]:
        began = time.process_time()
        made = list(self._stage.process(value))
        self._costs[self._name] += time.process_time() - began
        return made


def stage_costs(inputs: Iterable[Value], settings: Settings) -> tuple[dict[str, float], list[Value]]:
    """Each stage's CPU seconds, without its start, and everything that was made."""
    costs = dict.fromkeys(STAGES, 0.0)

    def timed(spec: StageSpec) -> StageSpec:
        return replace(spec, build=lambda settings, ids: _Timed(spec.build(settings, ids), spec.name, costs))

    return costs, list(Graph(settings, map(timed, STAGES.values())).run(inputs))
