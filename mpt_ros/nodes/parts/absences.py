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

    def problems(self) -> Mapping[str, str]:
        return {"models": " ".join(self._notices)} if self._notices else {}
