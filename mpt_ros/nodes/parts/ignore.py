"""The service that disregards a source, such as a television."""

from __future__ import annotations

from mpt_ros import srv  # type: ignore[attr-defined]
from mpt_ros.nodes.hosting.part import Part
from mpt_ros.tracking.stage import Tracker


class IgnoreService(Part):
    def set_up(self) -> None:
        self.entities.command(srv.Ignore, "mpt/ignore", self._ignore)

    def _ignore(self, request: srv.Ignore.Request) -> str:
        tracker = self.context.graph.stage(Tracker)
        if request.release:
            tracker.release(request.track)
            return "Released."
        tracker.ignore(request.track)
        return f"Track {request.track} is ignored, and so is any that begins at its place."
