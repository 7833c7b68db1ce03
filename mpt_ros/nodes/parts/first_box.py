"""Starting a tracklet from a box that the user gives."""

from __future__ import annotations

from mpt_ros import srv  # type: ignore[attr-defined]
from mpt_ros.cues import FirstBox, Picture, Value
from mpt_ros.errors import InputError
from mpt_ros.nodes.hosting.part import Part


class FirstBoxService(Part):
    def set_up(self) -> None:
        self._image_size: tuple[int, int] | None = None
        self.entities.command(srv.StartTracklet, "mpt/start_tracklet", self._start)

    def take(self, value: Value) -> None:
        if isinstance(value, Picture):
            self._image_size = value.source_size

    def _start(self, request: srv.StartTracklet.Request) -> str:
        if self._image_size is None:
            raise InputError("No image has come yet. Call again once the camera runs.")
        box = FirstBox((request.x, request.y, request.width, request.height))
        box.check(self._image_size)
        self.context.push(box)
        return "The next image starts it."
