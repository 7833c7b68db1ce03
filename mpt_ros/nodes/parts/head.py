"""Commands for a head controller."""

from __future__ import annotations

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from rclpy.duration import Duration
from rclpy.parameter import Parameter
from rclpy.publisher import Publisher
from sensor_msgs.msg import CameraInfo, JointState
from std_msgs.msg import Float64MultiArray, String
from std_srvs.srv import SetBool
from tf2_msgs.msg import TFMessage
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from mpt_ros.cues import SECOND, Look, Value
from mpt_ros.errors import InputError
from mpt_ros.gaze.neck import Neck
from mpt_ros.gaze.steering import SHORTEST_MOVE, Move, Steering
from mpt_ros.geometry.pose import Pose
from mpt_ros.io.frames import Frames, Mount
from mpt_ros.io.image_messages import CAMERA_INFO_TYPE
from mpt_ros.io.names import namespace
from mpt_ros.io.stamps import frame_of
from mpt_ros.nodes.hosting.part import Context, Entities, Part
from mpt_ros.nodes.transport import qos
from mpt_ros.nodes.transport.subscriptions import DriverTopic
from mpt_ros.settings import GazeSettings

STALE = SECOND // 2  # a target or a joint state that is older moves nothing
CONTROLLERS = {"trajectory": (JointTrajectory, "joint_trajectory"), "position": (Float64MultiArray, "commands")}


class HeadOutput(Part):
    """It only listens to the robot, and only has a publisher, while it is switched on."""

    def set_up(self) -> None:
        self._head: _Head | None = None
        self._of_head = Entities(self.context.node)
        self._problem = ""
        self.entities.command(SetBool, "mpt/enable_gaze", self._switch)
        self.entities.on_close(self._halt)
        self.retune()

    def _switch(self, request: SetBool.Request) -> str:
        (result,) = self.context.node.set_parameters([Parameter("gaze.enabled", value=request.data)])
        if not result.successful:
            raise InputError(result.reason)
        return "The head follows the talker." if request.data else "The head is left alone."

    def retune(self) -> None:
        gaze = self.context.settings.gaze
        if gaze.enabled and self._head is not None and self._head.retune(gaze):
            return
        self._let_go()
        if gaze.enabled:
            self._head = _Head(self.context, self._of_head)

    def _halt(self) -> None:
        if self._head is not None:
            self._head.halt()
        self._let_go()

    def _let_go(self) -> None:
        self._of_head.close()
        self._head = None
        self._problem = ""

    def refresh(self) -> None:
        if self._head is not None:
            self._head.find_camera()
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

    def __init__(self, context: Context, entities: Entities) -> None:
        self._now = context.now
        self._prefix = context.settings.frame_prefix
        self._gaze = gaze = context.settings.gaze
        self._camera_frame = context.settings.camera.frame
        self._moving_until = 0
        self._frames = Frames(context.settings)
        self._description = ""
        self._readings: dict[str, _Reading] = {}
        self._steering: Steering | None = None

        kind, name = CONTROLLERS[gaze.controller]
        self._commands: Publisher = entities.publisher(kind, gaze.topic or f"head_controller/{name}", 1)
        self._subscriptions = [
            entities.subscription(String, "robot_description", self._describe, qos.LATCHED),
            entities.subscription(JointState, "joint_states", self._note_joints, qos.matching(False, 10), wakes=False),
            entities.subscription(TFMessage, "/tf", self._note_tf, qos.TF, wakes=False),
            entities.subscription(TFMessage, "/tf_static", self._note_static_tf, qos.TF_STATIC),
        ]
        self._camera_info: DriverTopic | None = None  # until it has named the camera's frame
        if not self._camera_frame and context.settings.camera.topic != "none":
            topic = f"{namespace(context.node.resolve_topic_name(context.settings.camera.topic))}/camera_info"
            self._camera_info = DriverTopic(context.node, [topic], [CAMERA_INFO_TYPE], 1, self._note_camera, False)
            entities.on_close(self._camera_info.destroy)

    def retune(self, gaze: GazeSettings) -> bool:
        """Return whether it can go on with those settings, which it can't with another controller."""
        if (gaze.controller, gaze.topic) != (self._gaze.controller, self._gaze.topic):
            return False
        if gaze != self._gaze:
            self._gaze = gaze
            self._steering = None
        return True

    def halt(self) -> None:
        """Replace a trajectory that is under way by one that stays where the head is."""
        self.listen()
        if self._steering is not None and self._now() < self._moving_until:
            neck = self._steering.neck
            angles = np.array([self._readings[name].position for name in neck.names])
            self._commands.publish(_trajectory(neck, Move(angles, SHORTEST_MOVE)))

    def find_camera(self) -> None:
        if self._camera_info is None:
            return
        with suppress(InputError):  # the nodes that read the camera report that
            self._camera_info.refresh()
        self._camera_info.drain()
        if self._camera_frame:
            self._camera_info.destroy()
            self._camera_info = None

    def _note_camera(self, message: CameraInfo) -> None:
        self._camera_frame = frame_of(message)
        self._steering = None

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
        if self._gaze.controller == "position":
            if (setpoint := steering.setpoint(joints, now / SECOND)) is not None:
                self._commands.publish(Float64MultiArray(data=setpoint.tolist()))
        elif move is not None:
            self._moving_until = now + round(move.seconds * SECOND)
            self._commands.publish(_trajectory(steering.neck, move))

    def _new_steering(self) -> Steering:
        if not self._description:
            raise InputError("No robot_description has come. Start robot_state_publisher.")
        neck = Neck(self._description, self._gaze, self._camera_frame.removeprefix(self._prefix))
        return Steering(neck, math.radians(self._gaze.dead_band))

    def _joints(self, neck: Neck, now: int) -> dict[str, float]:
        fresh = {name for name, reading in self._readings.items() if abs(now - reading.arrival) <= STALE}
        if missing := [name for name in neck.names if name not in fresh]:
            raise InputError(f"joint_states doesn't report {', '.join(missing)}. Start the head's driver.")
        return {name: reading.position for name, reading in self._readings.items()}

    def _base(self, neck: Neck, look: Look) -> Pose:
        """Return the pose of the neck's base in the fixed frame."""
        buffer = self._frames.buffer
        prefix = self._prefix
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
