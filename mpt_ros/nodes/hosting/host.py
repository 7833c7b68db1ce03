"""The node that hosts any of the stages, with their parts."""

from __future__ import annotations

import gc
from collections.abc import Mapping, Sequence
from contextlib import ExitStack

from mpt_ros.cues import SECOND, Stamped, Value
from mpt_ros.nodes.hosting.idleness import Idleness
from mpt_ros.nodes.hosting.managed import ManagedNode
from mpt_ros.nodes.hosting.part import Context, Part
from mpt_ros.pipeline.graph import Graph
from mpt_ros.pipeline.stages import StageSpec
from mpt_ros.settings import Settings

REFRESH_PERIOD = 0.5  # s
EARLY_REFRESH_PERIOD = 0.1  # s, so that a restarted node soon finds its topics
EARLY_REFRESHES = 20


class Host(ManagedNode):
    def __init__(self, name: str, specs: Sequence[StageSpec], parts: Sequence[type[Part]]) -> None:
        super().__init__(name, [spec.name for spec in specs])
        self._specs = specs
        self._kinds = parts
        self._graph: Graph | None = None
        self._parts: list[Part] = []  # while it is active
        self._idleness = Idleness({port for spec in specs for port in spec.outputs})

    @property
    def graph(self) -> Graph:
        """It lasts as long as the node does, so that no id is used twice."""
        if self._graph is None:
            self._graph = Graph(self.settings, self._specs, self._is_wanted)
        return self._graph

    def configure(self) -> None:
        self.graph.clear()

    def activate(self, undo: ExitStack) -> None:
        undo.callback(gc.collect)  # so that no voice or picture lingers in a cycle of references
        undo.callback(self.graph.clear)
        undo.callback(self._parts.clear)
        context = Context(self, self.graph, self._push)
        for part in [kind(context) for kind in self._kinds]:
            undo.callback(part.entities.close)
            part.set_up()
            self._parts.append(part)
        self._refreshes = 0
        self._refresher = self.create_timer(EARLY_REFRESH_PERIOD, self._refresh, clock=self.wall_clock)
        undo.callback(self.destroy_timer, self._refresher)
        self.get_logger().info(f"Running {', '.join(spec.name for spec in self._specs)}.")

    def retune(self, settings: Settings) -> None:
        if self._graph is not None:
            self._graph.retune(settings)
        for part in self._parts:
            part.retune()

    def problems(self) -> Mapping[str, str]:
        return {subject: text for part in self._parts for subject, text in part.problems().items()}

    def notes(self) -> Mapping[str, str]:
        return {subject: text for part in self._parts for subject, text in part.notes().items()}

    def finish_round(self) -> None:
        for part in self._parts:
            part.finish_round()

    def nap(self) -> float:
        """A simulated clock may run faster than ours, and the queues would then overflow."""
        seconds = self._idleness.nap
        return seconds if seconds and not self.get_clock().ros_time_is_active else 0.0

    def _is_wanted(self, port: type[Value]) -> bool:
        return any(part.needs(port) for part in self._parts)

    def _push(self, value: Value) -> None:
        self._show(value)
        for made in self.graph.push(value):
            self._show(made)
            self._idleness.take(made)
            if isinstance(made, Stamped):
                self.diagnostics.note_output(made.stamp)

    def _show(self, value: Value) -> None:
        for part in self._parts:
            part.take(value)

    def _refresh(self) -> None:
        self._refreshes += 1
        if self._refreshes == EARLY_REFRESHES:
            self._refresher.timer_period_ns = round(REFRESH_PERIOD * SECOND)
        for part in self._parts:
            part.refresh()
