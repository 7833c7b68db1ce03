"""ROS4HRI (REP-155): a voice for each track that has spoken, and its match with a named person."""

from __future__ import annotations

import hashlib

from hri_msgs.msg import IdsList, IdsMatch
from rclpy.publisher import Publisher
from std_msgs.msg import Bool
from tf2_msgs.msg import TFMessage

from mpt_ros.cues import SECOND, People, Person, Value
from mpt_ros.nodes.hosting.part import Part
from mpt_ros.nodes.transport import qos
from mpt_ros.nodes.transport.fields import header, transform_to

CONFIDENCE = 0.9  # of a match
REPEAT_PERIOD = SECOND  # of the matches, for a person manager that starts later


def voice_id(track: int) -> str:
    return f"track{track}"


def person_id(name: str) -> str:
    """Return ASCII that starts with a letter, and is the same for a name on every run."""
    return "p" + hashlib.sha256(name.encode()).hexdigest()[:8]


class HriOutput(Part):
    def set_up(self) -> None:
        self._tracked = self.entities.publisher(IdsList, "humans/voices/tracked", qos.CUES)
        self._matches = self.entities.publisher(IdsMatch, "humans/candidate_matches", qos.CUES)
        self._tf = self.entities.publisher(TFMessage, "/tf", qos.TF)
        self._is_speaking: dict[str, Publisher] = {}
        self._matched: dict[str, str] = {}  # each voice's person
        self._matched_at = 0
        self.entities.on_close(lambda: self._publish_speaking({}))

    def take(self, value: Value) -> None:
        if not isinstance(value, People):
            return
        tracks = {voice_id(person.id): person for person in value.people}
        voices = {voice: each for voice, each in tracks.items() if each.is_speaking or voice in self._is_speaking}
        self._publish_speaking(voices)
        self._tracked.publish(IdsList(header=header(value), ids=list(voices)))
        if voices:
            prefix = self.context.settings.frame_prefix
            links = [transform_to(value, f"{prefix}voice_{voice}", each.position) for voice, each in voices.items()]
            self._tf.publish(TFMessage(transforms=links))
        self._publish_matches(voices, value.stamp)

    def _publish_speaking(self, voices: dict[str, Person]) -> None:
        node = self.context.node
        for voice in self._is_speaking.keys() - voices.keys():
            node.destroy_publisher(self._is_speaking.pop(voice))
        for voice, person in voices.items():
            if voice not in self._is_speaking:
                self._is_speaking[voice] = node.create_publisher(Bool, f"humans/voices/{voice}/is_speaking", 1)
            self._is_speaking[voice].publish(Bool(data=person.is_speaking))

    def _publish_matches(self, voices: dict[str, Person], stamp: int) -> None:
        matched = {voice: person_id(person.name) for voice, person in voices.items() if person.name}
        if matched == self._matched and abs(stamp - self._matched_at) <= REPEAT_PERIOD:
            return
        for voice, person in self._matched.items() - matched.items():
            self._publish_match(voice, person, 0.0)  # which withdraws it
        for voice, person in matched.items():
            self._publish_match(voice, person, CONFIDENCE)
        self._matched = matched
        self._matched_at = stamp

    def _publish_match(self, voice: str, person: str, confidence: float) -> None:
        self._matches.publish(
            IdsMatch(id1=voice, id1_type=IdsMatch.VOICE, id2=person, id2_type=IdsMatch.PERSON, confidence=confidence)
        )
