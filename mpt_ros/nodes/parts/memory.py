"""The service that forgets everyone who has gone."""

from __future__ import annotations

from std_srvs.srv import Trigger

from mpt_ros.nodes.hosting.part import Part
from mpt_ros.tracking.stage import Tracker


class MemoryService(Part):
    def set_up(self) -> None:
        self.entities.command(Trigger, "mpt/forget_people", self._forget)

    def _forget(self, _: Trigger.Request) -> str:
        self.context.graph.stage(Tracker).forget_people()
        return "Those who have gone are forgotten. Enrolled voices stay."
