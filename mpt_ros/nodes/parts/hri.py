"""ROS4HRI (REP-155): a voice for each track that has spoken, a face for each that shows one, and their matches."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from geometry_msgs.msg import TransformStamped
from hri_msgs.msg import IdsList, IdsMatch, NormalizedRegionOfInterest2D
from rclpy.node import Node
from rclpy.publisher import Publisher
from std_msgs.msg import Bool
from tf2_msgs.msg import TFMessage

from mpt_ros.cues import SECOND, Box, People, Person, Value, VisualCues
from mpt_ros.geometry.pose import OPTICAL_IN_BODY, Pose
from mpt_ros.nodes.hosting.part import Part
from mpt_ros.nodes.transport import qos
from mpt_ros.nodes.transport.fields import header, transform_to

CONFIDENCE = 0.9  # of a match, and of a face's box
REPEAT_PERIOD = SECOND  # of the matches, for a person manager that starts later
SELLION = Pose(np.array([0, 0, 0.07]))  # the bridge of the nose, where a face's frame is, from the mouth

Match = tuple[str, int, str, int]  # two ids, each with its type


def voice_id(track: int) -> str:
    return f"track{track}"


def face_id(track: int) -> str:
    return f"head{track}"


def person_id(name: str) -> str:
    """Return ASCII that starts with a letter, and is the same for a name on every run."""
    return "p" + hashlib.sha256(name.encode()).hexdigest()[:8]


class TopicOfEach:
    """A topic for each id, for as long as it is tracked."""

    def __init__(self, node: Node, kind: type, pattern: str) -> None:
        self.publishers: dict[str, Publisher] = {}
        self._node = node
        self._kind = kind
        self._pattern = pattern

    def publish(self, messages: Mapping[str, Any]) -> None:
        for gone in self.publishers.keys() - messages.keys():
            self._node.destroy_publisher(self.publishers.pop(gone))
        for each, message in messages.items():
            if each not in self.publishers:
                self.publishers[each] = self._node.create_publisher(self._kind, self._pattern.format(each), 1)
            self.publishers[each].publish(message)


class HriOutput(Part):
    def set_up(self) -> None:
        node = self.context.node
        self._voices = self.entities.publisher(IdsList, "humans/voices/tracked", qos.CUES)
        self._faces = self.entities.publisher(IdsList, "humans/faces/tracked", qos.CUES)
        self._matches = self.entities.publisher(IdsMatch, "humans/candidate_matches", qos.CUES)
        self._tf = self.entities.publisher(TFMessage, "/tf", qos.TF)
        self._is_speaking = TopicOfEach(node, Bool, "humans/voices/{}/is_speaking")
        self._regions = TopicOfEach(node, NormalizedRegionOfInterest2D, "humans/faces/{}/roi")
        self._image_size = (1, 1)
        self._matched: set[Match] = set()
        self._matched_at = 0
        self.entities.on_close(lambda: self._is_speaking.publish({}))
        self.entities.on_close(lambda: self._regions.publish({}))

    def take(self, value: Value) -> None:
        if isinstance(value, VisualCues):
            self._image_size = value.source_size
        elif isinstance(value, People):
            self._publish(value)

    def _publish(self, people: People) -> None:
        spoken = self._is_speaking.publishers
        voices = {voice_id(each.id): each for each in people.people if each.is_speaking or voice_id(each.id) in spoken}
        faces = {face_id(each.id): each for each in people.people if each.orientation is not None}
        self._is_speaking.publish({voice: Bool(data=each.is_speaking) for voice, each in voices.items()})
        self._regions.publish({face: self._region(people, each.box) for face, each in faces.items() if each.box})
        self._voices.publish(IdsList(header=header(people), ids=list(voices)))
        self._faces.publish(IdsList(header=header(people), ids=list(faces)))
        if links := list(self._links(people, voices, faces)):
            self._tf.publish(TFMessage(transforms=links))
        self._publish_matches(set(_matches(voices, faces)), people.stamp)

    def _region(self, people: People, box: Box) -> NormalizedRegionOfInterest2D:
        corners = np.cumsum(np.reshape(box, (2, 2)), axis=0) / self._image_size
        xmin, ymin, xmax, ymax = corners.clip(0, 1).ravel().tolist()
        return NormalizedRegionOfInterest2D(
            header=header(people), xmin=xmin, ymin=ymin, xmax=xmax, ymax=ymax, c=CONFIDENCE
        )

    def _links(
        self, people: People, voices: Mapping[str, Person], faces: Mapping[str, Person]
    ) -> Iterator[TransformStamped]:
        """The gaze is the head's own direction, as an optical frame."""
        prefix = self.context.settings.frame_prefix
        for voice, person in voices.items():
            yield transform_to(people, f"{prefix}voice_{voice}", person.position)
        for face, person in faces.items():
            if person.orientation is not None:
                head = Pose(person.position, person.orientation) @ SELLION
                yield transform_to(people, f"{prefix}face_{face}", head.position, head.rotation)
                yield transform_to(people, f"{prefix}gaze_{face}", head.position, (head @ OPTICAL_IN_BODY).rotation)

    def _publish_matches(self, matched: set[Match], stamp: int) -> None:
        if matched == self._matched and abs(stamp - self._matched_at) <= REPEAT_PERIOD:
            return
        for match in sorted(self._matched - matched):
            self._publish_match(match, 0.0)  # which withdraws it
        for match in sorted(matched):
            self._publish_match(match, CONFIDENCE)
        self._matched = matched
        self._matched_at = stamp

    def _publish_match(self, match: Match, confidence: float) -> None:
        id1, id1_type, id2, id2_type = match
        self._matches.publish(IdsMatch(id1=id1, id1_type=id1_type, id2=id2, id2_type=id2_type, confidence=confidence))


def _matches(voices: Mapping[str, Person], faces: Mapping[str, Person]) -> Iterator[Match]:
    for kind, features in ((IdsMatch.VOICE, voices), (IdsMatch.FACE, faces)):
        yield from ((key, kind, person_id(each.name), IdsMatch.PERSON) for key, each in features.items() if each.name)
    for face, person in faces.items():
        if voice_id(person.id) in voices:
            yield face, IdsMatch.FACE, voice_id(person.id), IdsMatch.VOICE
