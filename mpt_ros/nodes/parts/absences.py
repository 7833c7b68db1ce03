"""Saying which optional models a node's stages do without."""

from __future__ import annotations

from collections.abc import Mapping

from mpt_ros.cues import VisualCues, VoiceScores
from mpt_ros.models import catalogue
from mpt_ros.models.absence import absences
from mpt_ros.nodes.hosting.part import Part

MODELS_OF_PORT = {VisualCues: (catalogue.LANDMARKS, catalogue.BODIES), VoiceScores: (catalogue.VOICE,)}


class Absences(Part):
    def set_up(self) -> None:
        outputs = self.context.graph.outputs
        self._notices = absences(
            model for port, models in MODELS_OF_PORT.items() if port in outputs for model in models
        )
        self._stand_ins = absences([catalogue.FACES]) if VisualCues in outputs else []
        for notice in self._stand_ins:
            self.context.node.get_logger().info(notice)

    def notes(self) -> Mapping[str, str]:
        """A model that has a stand-in is no fault."""
        return {"stand-ins": " ".join(self._stand_ins)} if self._stand_ins else {}

    def problems(self) -> Mapping[str, str]:
        return {"models": " ".join(self._notices)} if self._notices else {}
