"""A person's place on the floor, for Nav2."""

from __future__ import annotations

from geometry_msgs.msg import PoseStamped
from rclpy.duration import Duration
from std_msgs.msg import String
from std_srvs.srv import Trigger

from mpt_ros import srv  # type: ignore[attr-defined]
from mpt_ros.cues import SECOND, People, Person, Value
from mpt_ros.errors import InputError
from mpt_ros.gaze.follower import Follower
from mpt_ros.identity.voiceprint import clean_name
from mpt_ros.nodes.hosting.part import Entities, Part
from mpt_ros.nodes.transport import qos
from mpt_ros.nodes.transport.fields import header, pose_message

SILENCE = SECOND  # without people, after which the tracker is taken to be gone
LAST_WORD = Duration(seconds=0.2)  # for which the last state waits to be received


class FollowOutput(Part):
    def set_up(self) -> None:
        self._people: People | None = None
        self._heard_at = 0
        self._follower: Follower | None = None
        self._state = ""
        self._topic = ""
        self._outlet = Entities(self.context.node)
        self.entities.on_close(self._outlet.close)
        self.retune()
        self._states = self.entities.publisher(String, "mpt/follow/state", qos.LATCHED)
        self.entities.command(srv.Follow, "mpt/follow", self._follow)
        self.entities.command(Trigger, "mpt/release", self._release)
        self.entities.on_close(self._release_for_good)
        self._publish_state()

    def retune(self) -> None:
        follow = self.context.settings.follow
        if follow.topic != self._topic:
            self._topic = follow.topic
            self._outlet.close()
            self._poses = self._outlet.publisher(PoseStamped, follow.topic, qos.CUES)
        if self._follower is not None:
            self._follower.max_error = follow.max_error

    def _follow(self, request: srv.Follow.Request) -> str:
        if self._people is None:
            raise InputError("Nobody is tracked. Check the tracker with `mpt doctor`.")
        person = _chosen(request, self._people)
        if person is None:
            raise InputError("That person isn't tracked now. Have them speak, or choose one from mpt/people.")
        self._follower = Follower(person, self.context.settings.follow.max_error, by_name=bool(request.name))
        self._publish_state()
        return f"Following person {person.person_id}, on track {person.id}."

    def _release(self, _: Trigger.Request) -> str:
        self._follower = None
        self._publish_state()
        return "Released."

    def _release_for_good(self) -> None:
        """DDS may drop a message whose publisher is destroyed at once."""
        self._release(Trigger.Request())
        self._states.wait_for_all_acked(LAST_WORD)

    def take(self, value: Value) -> None:
        if not isinstance(value, People):
            return
        self._people = value
        self._heard_at = self.context.now()
        if self._follower is not None and (place := self._follower.place(value)) is not None:
            self._poses.publish(PoseStamped(header=header(value), pose=pose_message(place)))
        self._publish_state()

    def refresh(self) -> None:
        if self._people is None or abs(self.context.now() - self._heard_at) <= SILENCE:
            return
        self._people = None
        if self._follower is not None:
            self._follower.forget_ids()
        self._publish_state()

    def _publish_state(self) -> None:
        state = self._follower.state if self._follower else "released"
        if state != self._state:
            self._state = state
            self._states.publish(String(data=state))


def _chosen(request: srv.Follow.Request, people: People) -> Person | None:
    if request.name:
        name = clean_name(request.name)
        return next((person for person in people.people if person.name == name), None)
    if request.person_id:
        return next((person for person in people.people if person.person_id == request.person_id), None)
    if request.track:
        return next((person for person in people.people if person.id == request.track), None)
    return people.speaker
