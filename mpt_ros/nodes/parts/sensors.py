"""The drivers' topics, for the stages of a node that take sound or pictures."""

from __future__ import annotations

from collections.abc import Mapping

from mpt_ros.cues import AcousticCues, Correction, Picture, Sound, Value
from mpt_ros.nodes.hosting.part import Part
from mpt_ros.nodes.transport.codecs import CODECS
from mpt_ros.nodes.transport.inputs import Inputs


class SensorTopics(Part):
    def set_up(self) -> None:
        graph = self.context.graph
        self._inputs = Inputs(
            self.context.node,
            self.context.settings,
            hears=Sound in graph.inputs,
            sees=Picture in graph.inputs,
            maps=AcousticCues in graph.outputs,
            deliver=self.context.push,
        )
        self.entities.on_close(self._inputs.destroy)
        if Correction not in graph.outputs:
            codec = CODECS[Correction]
            self.entities.subscription(
                codec.kind, codec.topic, lambda sent: self.take(codec.decode(sent)), codec.profile
            )

    def take(self, value: Value) -> None:
        if isinstance(value, Correction):
            self._inputs.correct(value)

    def refresh(self) -> None:
        self._inputs.refresh()

    def problems(self) -> Mapping[str, str]:
        return self._inputs.problems()
