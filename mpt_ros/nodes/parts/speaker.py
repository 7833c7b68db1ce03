"""Whoever has the floor, in standard messages."""

from __future__ import annotations

import numpy as np
from geometry_msgs.msg import Point, PoseWithCovarianceStamped, TransformStamped, Vector3
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage

from mpt_ros.cues import ORIENTATION_ERROR, People, Person, Value
from mpt_ros.nodes.hosting.part import Part
from mpt_ros.nodes.hosting.pulse import Pulse
from mpt_ros.nodes.transport import qos
from mpt_ros.nodes.transport.fields import header, quaternion, xyz

ANY_ORIENTATION = np.pi**2 / 3  # rad², the variance of an angle that is unknown


class SpeakerOutput(Part):
    def set_up(self) -> None:
        self._poses = self.entities.publisher(PoseWithCovarianceStamped, "mpt/speaker/pose", qos.CUES)
        self._names = self.entities.publisher(String, "mpt/speaker/name", qos.LATCHED)
        self._tf = self.entities.publisher(TFMessage, "/tf", qos.TF)
        self._pulse = Pulse()
        self._name = ""
        # These are filled in anew at each step, which is several times as quick as building them.
        self._pose = PoseWithCovarianceStamped()
        self._link = TransformStamped(child_frame_id=f"{self.context.settings.frame_prefix}speaker")
        self._names.publish(String())
        self.entities.on_close(lambda: self._publish_name(""))

    def take(self, value: Value) -> None:
        if not isinstance(value, People):
            return
        speaker = value.speaker
        self._pulse.beat()
        self._publish_name(speaker.name if speaker else "")
        if speaker is not None:
            self._publish_place(value, speaker)

    def refresh(self) -> None:
        if not self._pulse.is_live:
            self._publish_name("")

    def _publish_name(self, name: str) -> None:
        if name != self._name:
            self._name = name
            self._names.publish(String(data=name))

    def _publish_place(self, people: People, speaker: Person) -> None:
        covariance = np.eye(6) * (ANY_ORIENTATION if speaker.orientation is None else ORIENTATION_ERROR**2)
        covariance[:3, :3] = speaker.covariance
        pose = self._pose
        pose.header = header(people)
        pose.pose.pose.position = xyz(Point, speaker.position)
        pose.pose.pose.orientation = quaternion(speaker.orientation)
        pose.pose.covariance = covariance.ravel()
        self._poses.publish(pose)

        self._link.header = pose.header
        self._link.transform.translation = xyz(Vector3, speaker.position)
        self._tf.publish(TFMessage(transforms=[self._link]))
