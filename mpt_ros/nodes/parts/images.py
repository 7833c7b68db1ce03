"""The maps and the overlay as images, drawn only while someone subscribes, and after the tracking's own work."""

from __future__ import annotations

from collections import defaultdict
from functools import partial
from typing import Any

from sensor_msgs.msg import Image

from mpt_ros.cues import AcousticCues, Fusion, People, Stamped, Value, VisualCues
from mpt_ros.drawing.maps import Mapped, has_map, heat_image
from mpt_ros.drawing.overlay import Overlay
from mpt_ros.geometry.pose import Array
from mpt_ros.nodes.hosting.part import Entities, Part
from mpt_ros.nodes.transport import qos
from mpt_ros.nodes.transport.codecs import CODECS, Codec
from mpt_ros.nodes.transport.fields import header, packed

MAP_PORTS = (AcousticCues, VisualCues, Fusion)
MAP_SIZE = (180, 144)  # px
BACKLOG = 4  # values of one port at once, as when the node has fallen behind or the audio comes in long chunks


def _worth_drawing[SomeValue: Stamped](values: list[SomeValue]) -> list[SomeValue]:
    """A node that drew every step of a backlog would have no time left for the camera's images."""
    return values if len(values) < BACKLOG else values[-1:]


def _image(value: Stamped, bgr: Array) -> Image:
    height, width = bgr.shape[:2]
    return Image(
        header=header(value),
        height=height,
        width=width,
        encoding="bgr8",
        step=3 * width,
        data=packed("B", bgr),
    )


class MapImages(Part):
    def set_up(self) -> None:
        self._publishers = {
            port: self.entities.publisher(Image, f"{CODECS[port].topic}/image", qos.IMAGES)
            for port in MAP_PORTS
            if port in self.context.graph.outputs
        }
        self._undrawn: dict[type[Mapped], list[Mapped]] = defaultdict(list)

    def take(self, value: Value) -> None:
        if not isinstance(value, MAP_PORTS):
            return
        publisher = self._publishers.get(type(value))
        if publisher is not None and publisher.get_subscription_count() and has_map(value):
            self._undrawn[type(value)].append(value)

    def finish_round(self) -> None:
        for port, values in self._undrawn.items():
            for value in _worth_drawing(values):
                self._publishers[port].publish(_image(value, heat_image(value, MAP_SIZE)))
        self._undrawn.clear()


class OverlayImage(Part):
    """It lives where the pictures are, and listens to the other nodes only while it is watched."""

    def set_up(self) -> None:
        self._publisher = self.entities.publisher(Image, "mpt/overlay/image", qos.IMAGES)
        self._overlay: Overlay | None = None
        self._undrawn: list[People] = []
        self._while_watched = Entities(self.context.node)
        self.entities.on_close(self._while_watched.close)

    def refresh(self) -> None:
        if not self._publisher.get_subscription_count():
            self._while_watched.close()
            self._overlay = None
        elif self._overlay is None:
            self._overlay = Overlay()
            for port in {*MAP_PORTS, People} - self.context.graph.outputs:
                codec = CODECS[port]
                self._while_watched.subscription(codec.kind, codec.topic, partial(self._receive, codec), qos.CUES)

    def _receive(self, codec: Codec, message: Any) -> None:
        self.take(codec.decode(message))

    def take(self, value: Value) -> None:
        if self._overlay is None:
            return
        self._overlay.note(value)
        if isinstance(value, People):
            self._undrawn.append(value)

    def finish_round(self) -> None:
        if self._overlay is not None:
            for people in _worth_drawing(self._undrawn):
                self._publisher.publish(_image(people, self._overlay.draw(people)))
        self._undrawn.clear()
