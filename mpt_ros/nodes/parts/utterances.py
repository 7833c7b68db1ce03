"""Each finished stretch of speech, for a recogniser."""

from __future__ import annotations

from geometry_msgs.msg import Point
from std_msgs.msg import Header

from mpt_ros import msg  # type: ignore[attr-defined]
from mpt_ros.cues import Utterance, Value
from mpt_ros.nodes.hosting.part import Part
from mpt_ros.nodes.transport import qos
from mpt_ros.nodes.transport.fields import or_unknown, packed, time_message, xyz


class UtteranceOutput(Part):
    def set_up(self) -> None:
        self._publisher = self.entities.publisher(msg.Utterance, "mpt/utterances", qos.UTTERANCES)

    def needs(self, port: type[Value]) -> bool:
        return port is Utterance and self._publisher.get_subscription_count() > 0

    def take(self, value: Value) -> None:
        if not (isinstance(value, Utterance) and self.needs(Utterance)):
            return
        message = msg.Utterance(
            header=Header(stamp=time_message(value.end), frame_id=value.frame),
            start=time_message(value.start),
            end=time_message(value.end),
            track=value.person.id,
            person_id=value.person.person_id,
            name=value.person.name,
            position=xyz(Point, value.person.position),
            samples=packed("f", value.samples),
            facing=or_unknown(value.facing),
        )
        self._publisher.publish(message)
