"""Commands for a head controller."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import NamedTuple

from rclpy.duration import Duration
from rclpy.publisher import Publisher
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray, String
from std_srvs.srv import SetBool
from tf2_msgs.msg import TFMessage
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from mpt_ros.cues import SECOND, Look, Value
from mpt_ros.errors import InputError
from mpt_ros.gaze.neck import Neck
from mpt_ros.gaze.steering import Move, Steering
from mpt_ros.geometry.pose import Pose
from mpt_ros.io.frames import Frames, Mount
from mpt_ros.nodes.hosting.part import Context, Entities, Part
from mpt_ros.nodes.transport import qos

STALE = SECOND // 2  # a target or a joint state that is older moves nothing
CONTROLLERS = {"trajectory": (JointTrajectory, "joint_trajectory"), "position": (Float64MultiArray, "commands")}


class HeadOutput(Part):
    """It only listens to the robot, and only has a publisher, while it is switched on."""

    def set_up(self) -> None:
        self._head: _Head | None = None
        self._problem = ""
        self.entities.command(SetBool, "mpt/enable_gaze", lambda request: self._switch(request.data))
        self.entities.on_close(lambda: self._switch(False))
        self._switch(self.context.settings.gaze.enabled)

    def _switch(self, on: bool) -> str:
        if on:
            self._head = self._head or _Head(self.context)
            return "The head follows the talker."
        if self._head is not None:
            self._head.entities.close()
        self._head = None
        self._problem = ""
        return "The head is left alone."

    def refresh(self) -> None:
        if self._head is not None:
            self._head.listen()

    def take(self, value: Value) -> None:
        if not isinstance(value, Look) or self._head is None:
            return
        try:
            self._head.turn(value)
            self._problem = ""
        except InputError as error:
            self._problem = f"The head isn't moved. {error}"

    def problems(self) -> Mapping[str, str]:
        return {"gaze": self._problem} if self._problem else {}


class _Reading(NamedTuple):
    arrival: int
    position: float


class _Head:
    """The robot's description, joints and TF, and its controller."""

    def __init__(self, context: Context) -> None:
        self.entities = entities = Entities(context.node)
        self._now = context.now
        self._settings = context.settings
        self._frames = Frames(context.settings)
        self._description = ""
        self._readings: dict[str, _Reading] = {}
        self._steering: Steering | None = None

        gaze = context.settings.gaze
        kind, name = CONTROLLERS[gaze.controller]
        self._commands: Publisher = entities.publisher(kind, gaze.topic or f"head_controller/{name}", 1)
        self._subscriptions = [
            entities.subscription(String, "robot_description", self._describe, qos.LATCHED),
            entities.subscription(JointState, "joint_states", self._note_joints, qos.matching(False, 10), wakes=False),
            entities.subscription(TFMessage, "/tf", self._note_tf, qos.TF, wakes=False),
            entities.subscription(TFMessage, "/tf_static", self._note_static_tf, qos.TF_STATIC),
        ]

    def _describe(self, message: String) -> None:
        self._description = message.data
        self._steering = None

    def _note_joints(self, message: JointState) -> None:
        now = self._now()
        for name, position in zip(message.name, message.position, strict=False):
            if math.isfinite(position):
                self._readings[name] = _Reading(now, position)

    def _note_tf(self, message: TFMessage) -> None:
        self._frames.add(message, self._now(), static=False)

    def _note_static_tf(self, message: TFMessage) -> None:
        self._frames.add(message, 0, static=True)

    def listen(self) -> None:
        for subscription in self._subscriptions:
            subscription.drain()

    def turn(self, look: Look) -> None:
        self.listen()
        now = self._now()
        if abs(now - look.stamp) > STALE:
            raise InputError(
                "The tracks are over 0.5 s from the node's clock. Check the load, the clocks and use_sim_time."
            )
        steering = self._steering = self._steering or self._new_steering()
        joints = self._joints(steering.neck, now)
        target = self._base(steering.neck, look).to_child(look.point)
        move = steering.toward(target, joints, now / SECOND)
        if self._settings.gaze.controller == "position":
            if (setpoint := steering.setpoint(joints, now / SECOND)) is not None:
                self._commands.publish(Float64MultiArray(data=setpoint.tolist()))
        elif move is not None:
            self._commands.publish(_trajectory(steering.neck, move))

    def _new_steering(self) -> Steering:
        if not self._description:
            raise InputError("No robot_description has come. Start robot_state_publisher.")
        gaze = self._settings.gaze
        return Steering(Neck(self._description, gaze), math.radians(gaze.dead_band))

    def _joints(self, neck: Neck, now: int) -> dict[str, float]:
        fresh = {name for name, reading in self._readings.items() if abs(now - reading.arrival) <= STALE}
        if missing := [name for name in neck.names if name not in fresh]:
            raise InputError(f"joint_states doesn't report {', '.join(missing)}. Start the head's driver.")
        return {name: reading.position for name, reading in self._readings.items()}

    def _base(self, neck: Neck, look: Look) -> Pose:
        """Return the pose of the neck's base in the fixed frame."""
        buffer = self._frames.buffer
        prefix = self._settings.frame_prefix
        for frame in buffer.ancestry(look.frame):
            if frame in neck.moved_links or frame.removeprefix(prefix) in neck.moved_links:
                raise InputError(
                    f"The fixed frame {look.frame} turns with the head. Set fixed_frame to odom or the base's frame."
                )
        base = prefix + neck.base if prefix + neck.base in buffer.frames() else neck.base
        return self._frames.locate_in(look.frame, Mount(base, Pose()), look.stamp)


def _trajectory(neck: Neck, move: Move) -> JointTrajectory:
    """A zero stamp means now, and with no velocities the move ends at rest."""
    duration = Duration(seconds=move.seconds).to_msg()
    point = JointTrajectoryPoint(positions=move.angles.tolist(), time_from_start=duration)
    return JointTrajectory(joint_names=neck.names, points=[point])
