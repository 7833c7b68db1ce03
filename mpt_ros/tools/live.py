"""The whole graph on this computer's own sensors, in a window."""

from __future__ import annotations

import logging
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from mpt_ros.cues import People
from mpt_ros.drawing.overlay import SIZE, Overlay
from mpt_ros.drawing.window import Window
from mpt_ros.errors import InputError
from mpt_ros.io.devices import Devices
from mpt_ros.io.media import ASSUMED_VIEW
from mpt_ros.io.recording import Feed
from mpt_ros.io.sensors import Sensors
from mpt_ros.pipeline.graph import Graph
from mpt_ros.settings import Settings
from mpt_ros.tools.corrections import Corrections

log = logging.getLogger(__name__)
TITLE = "mpt live: press Q to stop"


def show_live(settings: Settings) -> Iterator[People]:
    """Yield the people at each step, until the window is closed. Nothing is written."""
    graph = Graph(settings)
    overlay = Overlay()
    with ExitStack() as stack:
        devices = stack.enter_context(closing(Devices(settings)))
        faults: list[str] = []  # all of them, so that one attempt tells all that is missing
        with _noting(faults):
            window = stack.enter_context(closing(Window(TITLE, SIZE)))
        with _noting(faults):
            devices.open_camera()
        with _noting(faults):
            devices.open_microphone()
        if faults:
            raise InputError(" ".join(faults))
        if settings.camera.topic != "none" and not settings.camera.field_of_view:
            log.warning("%s", ASSUMED_VIEW)
        feed = Feed(Sensors(settings), devices.entries(), time.monotonic_ns())
        for value in Corrections(settings).watching(feed.obeying(graph.run(feed))):
            image = overlay.take(value)
            if isinstance(value, People):
                yield value
            if image is not None and not window.show(image):
                return


@contextmanager
def _noting(faults: list[str]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        faults.append(str(error))
