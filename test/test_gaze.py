from pathlib import Path

import numpy as np
import pytest
import xacro
from urdf_parser_py.urdf import Robot as Urdf

from mpt_ros.cues import SECOND, People, Person
from mpt_ros.errors import InputError
from mpt_ros.gaze.follower import Follower
from mpt_ros.gaze.neck import Neck
from mpt_ros.gaze.stage import Gaze
from mpt_ros.gaze.steering import Steering
from mpt_ros.geometry.pose import angle_between
from mpt_ros.geometry.presets import PRESETS
from mpt_ros.settings import GazeSettings, Settings
from mpt_ros.simulation.description import urdf
from mpt_ros.simulation.scene import Robot

URDF = Path(__file__).parents[1] / "urdf"
STILL = {"head_pan": 0.0, "head_tilt": 0.0}


def person(track, floor=True, seen=True, name="", sigma=0.1, who=None):
    position = np.array([2.0, track, 1.5])
    return Person(track, who or track, name, position, np.zeros(3), sigma**2 * np.eye(3), 0.0, floor, seen)


def people(t, *present):
    return People(round(t * SECOND), "odom", present)


def steering():
    return Steering(Neck(urdf(Robot()), GazeSettings()), np.radians(5))


@pytest.mark.parametrize("name", PRESETS)
def test_each_xacro_macro_has_its_presets_geometry(name, tmp_path):
    (tmp_path / "robot.xacro").write_text(
        f'<robot name="r" xmlns:xacro="http://www.ros.org/wiki/xacro"><xacro:include filename="{URDF}/arrays.xacro"/>'
        f'<link name="base"/><xacro:{name} parent="base" prefix="a/"><origin xyz="0 0 1"/></xacro:{name}></robot>'
    )
    joints = Urdf.from_xml_string(xacro.process_file(str(tmp_path / "robot.xacro")).toxml()).joints
    found = {joint.child: joint.origin.xyz for joint in joints if "mic_" in joint.child}
    assert found == {f"a/mic_{k}": place.tolist() for k, place in PRESETS[name].microphones.items()}


def test_the_example_head_looks_at_a_point():
    neck = Neck(xacro.process_file(str(URDF / "pan_tilt_head.urdf.xacro")).toxml(), GazeSettings())
    pan, tilt = neck.solve(np.array([0.0, 3.0, 2.08]), np.zeros(2), {})
    assert neck.base == "base_footprint" and (pan, tilt) == pytest.approx((np.pi / 2, -np.arctan(1 / 3)), abs=0.02)


TWO_CAMERAS = """<robot name="nao"><link name="torso"/><link name="Head"/>
<link name="CameraBottom_optical_frame"/><link name="CameraTop_optical_frame"/><link name="Neck"/>
<joint name="HeadYaw" type="revolute"><parent link="torso"/><child link="Neck"/><axis xyz="0 0 1"/>
  <limit lower="-2" upper="2" effort="1" velocity="8"/></joint>
<joint name="HeadPitch" type="revolute"><parent link="Neck"/><child link="Head"/><axis xyz="0 1 0"/>
  <limit lower="-1" upper="1" effort="1" velocity="8"/></joint>
<joint name="bottom" type="fixed"><parent link="Head"/><child link="CameraBottom_optical_frame"/>
  <origin rpy="-2.2637 0 -1.5708"/></joint>
<joint name="top" type="fixed"><parent link="Head"/><child link="CameraTop_optical_frame"/>
  <origin rpy="-1.5917 0 -1.5708"/></joint></robot>"""


@pytest.mark.parametrize(
    ("tracked", "degrees_down"), [("CameraTop_optical_frame", 1.2), ("CameraBottom_optical_frame", 39.7), ("", 1.2)]
)
def test_of_two_cameras_the_tracked_one_is_aimed_or_else_the_level_one(tracked, degrees_down):
    _, pitch = Neck(TWO_CAMERAS, GazeSettings(), tracked).solve(np.array([3.0, 0, 0]), np.zeros(2), {})
    assert np.degrees(pitch) == pytest.approx(-degrees_down, abs=1)


def test_a_description_without_a_neck_is_refused():
    for description, settings, words in (
        ("<robot", GazeSettings(), "not a URDF"),
        (urdf(Robot()), GazeSettings(link="nose"), "no link 'nose'"),
        (urdf(Robot()), GazeSettings(joints="elbow"), "head_pan, head_tilt"),
    ):
        with pytest.raises(InputError, match=words):
            Neck(description, settings)


def test_the_head_keeps_to_its_speed_and_ignores_small_changes():
    head, target = steering(), np.array([0.0, 2.0, 1.2])
    assert head.toward(np.array([2.0, 0.1, 1.25]), STILL, 0.0) is None
    move = head.toward(target, STILL, 0.04)
    assert move.angles == pytest.approx([np.pi / 2, 0], abs=0.01) and move.seconds == pytest.approx(np.pi / 3, abs=0.01)
    assert head.toward(target + 0.05, STILL, 0.08) is None
    pans = [setpoint[0] for t in np.arange(0.08, 1.3, 0.04) if (setpoint := head.setpoint(STILL, t)) is not None]
    assert np.diff(pans).max() <= 1.5 * 0.04 + 1e-9 and pans[-1] == pytest.approx(np.pi / 2, abs=0.02)


def test_the_short_way_round_is_not_taken_through_a_limit():
    neck, target = steering().neck, np.array([-2.0, -0.7, 1.2])
    eye, direction = neck.aim(neck.solve(target, np.array([2.9, 0.0]), {}), {})
    assert angle_between(direction, target - eye) < 0.02


def test_a_brief_interjection_does_not_turn_the_head_and_a_guess_is_not_looked_at():
    gaze, first, second = Gaze(Settings()), person(1), person(2)
    assert gaze.choose(people(0, first)) is None and gaze.choose(people(0.4, first)).point[1] == 1
    assert [gaze.choose(people(t, person(1, False), second)).point[1] for t in (1.0, 1.2, 1.4)] == [1, 1, 2]
    assert gaze.choose(people(2, person(2, seen=False))) is None


def test_following_keeps_to_one_person_and_waits_for_a_range():
    follower = Follower(person(2), 0.6)
    assert follower.place(people(0, person(1), person(2, False))).position.tolist() == [2, 2, 0]
    assert follower.place(people(1, person(2, sigma=0.9))) is None and follower.state == "uncertain"
    assert follower.place(people(2, person(1))) is None and follower.state == "lost"
    assert follower.place(people(3, person(1), person(7, who=2))).position[1] == 7


def test_following_stops_when_the_track_turns_out_to_be_someone_else():
    follower = Follower(person(1, name="Zoë"), 0.6)
    assert follower.place(people(0, person(1, who=5))) is None and follower.state == "lost"


def test_following_goes_on_when_someone_nameless_is_recognised():
    follower = Follower(person(4), 0.6)
    assert follower.place(people(0, person(4, who=1, name="Zoë"))).position[1] == 4
    assert follower.place(people(1, person(5), person(7, who=1, name="Zoë"))).position[1] == 7


def test_after_a_restart_of_the_tracker_only_a_name_is_followed():
    nameless, named = Follower(person(1), 0.6), Follower(person(1, name="Zoë"), 0.6)
    nameless.forget_ids()
    named.forget_ids()
    restarted = people(0, person(1), person(7, name="Zoë"))
    assert nameless.place(restarted) is None and named.place(restarted).position[1] == 7
