"""The real nodes turn a simulated head, over DDS."""

from contextlib import ExitStack
from dataclasses import replace
from threading import Event

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from std_srvs.srv import SetBool

from mpt_ros.evaluation.metrics import facing_errors, speaker_errors
from mpt_ros.nodes.drivers.simulated_robot import SimulatedRobot, drive
from mpt_ros.simulation.scene import PAN, TILT, Joint, Robot, Scene, sweep

from helpers.commands import running
from helpers.ros import probe
from helpers.scenes import between, record, seconds, talker

BEHIND = talker(-1.6, 1.0, 1.7, turns=[(0.5, 9)])
STALL = 20  # s without a step, after which the robot moves on, as the nodes may be waiting for more data
NODES = ("run", "use_sim_time:=true", "people.memory:=0")


def run(scene, *arguments, before=lambda ros: None):
    with running(*NODES, *arguments), probe() as ros:
        robot, reports = SimulatedRobot(scene, context=ros.node.context), []
        robot.create_subscription(DiagnosticArray, "/diagnostics", reports.append, 50)
        before(ros)
        drive([robot], Event(), patience=STALL)
        robot.destroy_node()
    return robot, " ".join(status.message for report in reports for status in report.status)


def facing(robot, start):
    return facing_errors(between(robot.simulator.truths, start), robot.simulator.cameras)


@pytest.mark.parametrize(
    ("joints", "controller"),
    [
        ((PAN, TILT), "trajectory"),
        ((PAN, replace(TILT, axis=(0, -1, 0))), "position"),
        ((Joint("neck_pitch", (0, 1, 0), 0.15), PAN, TILT), "trajectory"),
    ],
    ids=["pan-tilt", "reversed tilt", "three joints"],
)
def test_the_head_faces_a_talker_who_calls_from_behind(joints, controller):
    joints = [replace(joint, speed=50.0) for joint in joints]  # so that only gaze.speed holds the head back
    robot, _ = run(Scene(5, [BEHIND], Robot(joints=joints)), "gaze:=true", f"gaze.controller:={controller}")
    began = next(seconds(truth.stamp) for truth in robot.simulator.truths if truth.speaking)
    turning = np.arctan2(1.0, -1.6) / 1.5
    assert facing(robot, began + 1.5 + turning).max() < 10
    # Up to three positions may be commanded within one tick, so the speed is taken over ten.
    angles = np.array(robot.angles)
    assert 1.2 < np.abs(angles[10:] - angles[:-10]).max() / 0.4 < 1.5 * 13 / 10


def test_a_talker_beyond_the_pan_limit_leaves_the_head_at_rest_at_that_limit():
    def enable(ros):
        assert ros.call(SetBool, "/mpt/enable_gaze", data=True).success

    robot, _ = run(Scene(4, [BEHIND], Robot(joints=(replace(PAN, limit=1.2), TILT))), before=enable)
    pans, tilts = np.transpose(robot.angles[-25:])
    assert pans == pytest.approx(1.2, abs=0.02) and (tilts > -0.5).all() and (tilts < 0.1).all()


@pytest.mark.parametrize(
    ("arguments", "words"), [((), ""), (("gaze:=true", "fixed_frame:=head"), "turns with the head")]
)
def test_nothing_moves_by_default_or_in_a_frame_that_turns_with_the_head(arguments, words):
    robot, reports = run(Scene(3, [BEHIND]), *arguments)
    assert robot.steps[-1].speaker and not np.any(robot.angles) and words in reports


def swinging(**robot):
    return record(Scene(5, [talker(2, 1)], Robot([(0, -0.8, -0.5, 0), (5, 0.4, 0, 0.5)], **robot)), sweep(90, period=4))


@pytest.mark.parametrize("on_body", [False, True])
def test_a_still_talker_stays_put_while_the_head_swings_and_the_base_drives(on_body):
    recording = swinging(array_on_body=on_body)
    assert recording.errors(recording.track()).bearing.max() < 8


def test_so_they_do_live_with_joint_states_that_are_sparse_and_late():
    recording = swinging(joint_steps=3, joint_delay=0.05)
    with running(*NODES), probe() as ros:
        feeder = ros.feeder(recording, lead=0.23)
        feeder.feed()
    assert recording.errors(feeder.steps).bearing.max() < 8


def test_two_robots_in_two_namespaces_do_not_mix():
    places = {"a": (0.5, 2.0), "b": (0.5, -2.0)}
    with ExitStack() as stack:
        ros, robots = stack.enter_context(probe()), []
        for name, place in places.items():
            stack.enter_context(running(*NODES, f"namespace:={name}", f"frame_prefix:={name}/", "gaze:=true"))
            scene = Scene(4, [talker(*place)], Robot(frame_prefix=f"{name}/"))
            robots.append(SimulatedRobot(scene, name, context=ros.node.context))
        drive(robots, Event(), patience=STALL)
    for name, robot in zip(places, robots, strict=True):
        assert {step.frame for step in robot.steps} == {f"{name}/odom"} and facing(robot, 3.2).max() < 10
        assert speaker_errors(robot.simulator.truths, robot.steps).bearing.max() < 10
