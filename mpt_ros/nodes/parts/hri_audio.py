"""ROS4HRI (REP-155): each voice's own audio."""

from __future__ import annotations

from collections.abc import Collection

from audio_common_msgs.msg import AudioData
from rclpy.publisher import Publisher

from mpt_ros.cues import People, Speech, Value
from mpt_ros.nodes.hosting.part import Part
from mpt_ros.nodes.parts.hri import voice_id
from mpt_ros.nodes.transport import pcm, qos


class HriAudio(Part):
    """A track has its topic before it speaks, so that a listener need only subscribe."""

    def set_up(self) -> None:
        self._outlets: dict[int, Publisher] = {}
        self.entities.on_close(lambda: self._offer(()))

    def needs(self, port: type[Value]) -> bool:
        return port is Speech and any(outlet.get_subscription_count() for outlet in self._outlets.values())

    def take(self, value: Value) -> None:
        if isinstance(value, People):
            self._offer([person.id for person in value.people])
        elif isinstance(value, Speech) and (outlet := self._outlets.get(value.track)):
            outlet.publish(pcm.data_message(value))

    def _offer(self, tracks: Collection[int]) -> None:
        node = self.context.node
        for track in self._outlets.keys() - set(tracks):
            node.destroy_publisher(self._outlets.pop(track))
        for track in set(tracks) - self._outlets.keys():
            topic = f"humans/voices/{voice_id(track)}/audio"
            self._outlets[track] = node.create_publisher(AudioData, topic, qos.SPEECH)
