"""The simulator as a robot: it publishes what drivers would, and its head obeys a controller's topics."""

from __future__ import annotations

import time
from collections.abc import Callable
from threading import Event
from typing import Any

import numpy as np
from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Float64MultiArray, String
from trajectory_msgs.msg import JointTrajectory

from mpt_ros.cues import BLOCK_TIME, SECOND, People
from mpt_ros.errors import InputError
from mpt_ros.io.messages import Entry, to_cdr
from mpt_ros.nodes.hosting.lifetime import executor_of
from mpt_ros.nodes.transport import qos
from mpt_ros.nodes.transport.codecs import CODECS
from mpt_ros.nodes.transport.fields import time_message, time_of
from mpt_ros.nodes.transport.subscriptions import message_class
from mpt_ros.simulation.description import urdf
from mpt_ros.simulation.scene import Scene
from mpt_ros.simulation.simulator import EPOCH, Simulator

TICK = BLOCK_TIME / SECOND
START_UP = 90.0  # s for the nodes to start
SETTLE = 1.5  # s more, for the rest of their topics to match
LEAD = 2  # steps that the simulation may run ahead of the tracker
PATIENCE = 0.5  # s that it waits for it
FIRST_STEP = 10  # steps by which the tracker should have answered


class SimulatedRobot(Node):
    """Time is simulated. It runs no faster than real time, and slower where the tracker needs that."""

    def __init__(self, scene: Scene, namespace: str | None = None, epoch: int = EPOCH, **options: Any) -> None:
        super().__init__("simulated_robot", namespace=namespace, **options)
        self.simulator = Simulator(scene, epoch)
        joints = scene.robot.joints
        self.steps: list[People] = []
        self.angles = [np.zeros(len(joints))]  # at each step
        self._goal = self.angles[0]
        self._pace = np.zeros(len(joints))
        self._names = [joint.name for joint in joints]
        self._limits = np.array([joint.limit for joint in joints])
        self._speeds = np.array([joint.speed for joint in joints])
        self._outlets: dict[str, Any] = {}
        self._ticks = self.create_publisher(Clock, "/clock", 10)
        self.create_publisher(String, "robot_description", qos.LATCHED).publish(String(data=urdf(scene.robot)))
        self.create_subscription(JointTrajectory, "head_controller/joint_trajectory", self._follow_trajectory, 5)
        self.create_subscription(Float64MultiArray, "head_controller/commands", self._jump, 5)
        people = CODECS[People]
        self.create_subscription(
            people.kind, people.topic, lambda message: self.steps.append(people.decode(message)), 50
        )
        self._first = [self.simulator.static_transforms(), *self.simulator.step(*self.angles[0])]
        for entry in self._first:
            self._outlet(entry)

    def _follow_trajectory(self, message: JointTrajectory) -> None:
        point = message.points[-1]
        self._goal = np.array([point.positions[message.joint_names.index(name)] for name in self._names])
        seconds = time_of(point.time_from_start) / SECOND
        self._pace = np.abs(self._goal - self.angles[-1]) / seconds

    def _jump(self, message: Float64MultiArray) -> None:
        self._goal = np.array(message.data)
        self._pace = self._speeds

    def _outlet(self, entry: Entry) -> Any:
        if entry.topic not in self._outlets:
            name = entry.topic if entry.topic.startswith("/tf") else entry.topic.lstrip("/")
            profile = qos.TF_STATIC if name == "/tf_static" else qos.TF
            self._outlets[entry.topic] = self.create_publisher(message_class(entry.message.__msgtype__), name, profile)
        return self._outlets[entry.topic]

    def is_heard(self, listeners: int) -> bool:
        """Whether the tracker runs, and so many nodes listen to the audio and the images."""
        sensors = (outlet for topic, outlet in self._outlets.items() if topic.endswith(("_stamped", "/compressed")))
        wanted = (CODECS[People].topic, "mpt/look_at")
        running = all(self.count_publishers(self.resolve_topic_name(topic)) for topic in wanted)
        others = (outlet for topic, outlet in self._outlets.items() if topic != "/joint_states")
        is_matched = all(outlet.get_subscription_count() for outlet in others)
        return running and is_matched and sum(outlet.get_subscription_count() for outlet in sensors) >= listeners

    def advance(self) -> None:
        entries = self._first
        self._first = []
        if not entries:
            reach = np.minimum(self._pace, self._speeds) * TICK
            move = np.clip(self._goal - self.angles[-1], -reach, reach)
            self.angles.append(np.clip(self.angles[-1] + move, -self._limits, self._limits))
            entries = self.simulator.step(*self.angles[-1])
        self._ticks.publish(Clock(clock=time_message(self.simulator.stamp + BLOCK_TIME)))
        for entry in entries:
            self._outlet(entry).publish(to_cdr(entry.message))

    @property
    def is_ahead(self) -> bool:
        lead = (LEAD + self.simulator.scene.robot.joint_steps * 2 - 2) * BLOCK_TIME
        if not self.steps:
            return self.simulator.steps > FIRST_STEP
        return self.simulator.stamp - self.steps[-1].stamp > lead


def drive(robots: list[SimulatedRobot], stop: Event, listeners: int = 2, patience: float = PATIENCE) -> None:
    """Run the robots' scenes to their end, together."""
    executor = executor_of(*robots)

    def spin(seconds: float, only_while: Callable[[], bool] = lambda: True) -> None:
        deadline = time.monotonic() + seconds
        while only_while() and not stop.is_set() and (left := deadline - time.monotonic()) > 0:
            executor.spin_once(timeout_sec=min(left, 0.05))

    spin(START_UP, lambda: not all(robot.is_heard(listeners) for robot in robots))
    if not stop.is_set() and not all(robot.is_heard(listeners) for robot in robots):
        raise InputError("The tracker's nodes didn't start. Look at their messages above.")
    spin(SETTLE)
    while not stop.is_set() and not robots[0].simulator.is_over:
        began = time.monotonic()
        for robot in robots:
            robot.advance()
        spin(max(began + TICK - time.monotonic(), 0.003))
        spin(patience, lambda: any(robot.is_ahead for robot in robots))
    spin(0.3)
    executor.shutdown()
