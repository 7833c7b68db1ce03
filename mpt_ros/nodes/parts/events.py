"""What changes among the people, for a dialogue system that would rather not compare each step with the last."""

from __future__ import annotations

from collections.abc import Iterable

from geometry_msgs.msg import Point

from mpt_ros import msg  # type: ignore[attr-defined]
from mpt_ros.cues import SECOND, People, Value
from mpt_ros.nodes.hosting.part import Part
from mpt_ros.nodes.transport import qos
from mpt_ros.nodes.transport.fields import header, xyz
from mpt_ros.tracking.events import Event, EventDetector

SILENCE = 3 * SECOND  # without a step, after which the sensors have stopped and everyone is lost


class EventOutput(Part):
    def set_up(self) -> None:
        self._publisher = self.entities.publisher(msg.Event, "mpt/events", qos.EVENTS)
        self._detector = EventDetector()
        self._newest: People | None = None
        self._stepped_at = 0

    def take(self, value: Value) -> None:
        if isinstance(value, People):
            self._newest = value
            self._stepped_at = self.context.now()
            self._publish(value, self._detector.changes(value))

    def refresh(self) -> None:
        if self._newest is not None and abs(self.context.now() - self._stepped_at) > SILENCE:
            nobody = People(self._newest.stamp, self._newest.frame, ())
            self._newest = None
            self._publish(nobody, self._detector.changes(nobody))

    def _publish(self, people: People, events: Iterable[Event]) -> None:
        for kind, person in events:
            message = msg.Event(
                header=header(people),
                kind=kind.value,
                person_id=person.person_id,
                track=person.id,
                name=person.name,
                position=xyz(Point, person.position),
            )
            self._publisher.publish(message)
