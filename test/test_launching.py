"""What the launch files describe, and how parameter files reach the nodes."""

import argparse
import ast
from pathlib import Path

import pytest

from mpt_ros.cli.options import add_settings, settings_of
from mpt_ros.errors import InputError
from mpt_ros.nodes.bringup.extras import REPLAYED, play_arguments, record_arguments, robot_nodes
from mpt_ros.nodes.bringup.plan import plan, tracker_arguments
from mpt_ros.settings.sections import matches

ROOT = Path(__file__).parents[1]
FLEET = """
/**:
  ros__parameters: {use_sim_time: true, robot_base_frame: base_link, seed: 1}
/robot1/**:
  ros__parameters: {gaze: {enabled: true}, seed: 2}
/robot2:
  tracker:
    ros__parameters: {seed: 3}
controller_server:
  ros__parameters: {controller_frequency: 20.0, seed: 9, FollowPath: {plugin: dwb}}
local_costmap:
  local_costmap:
    ros__parameters: {width: 3, width: 4}
"""


@pytest.fixture
def fleet(tmp_path):
    (tmp_path / "fleet.yaml").write_text(FLEET)
    return str(tmp_path / "fleet.yaml")


def parameters(configurations):
    """Each node's, by its absolute name."""
    nodes = plan(tracker_arguments({"composed": "false"} | configurations))
    return {
        f"{node.namespace}/{node.name}": dict(word.split(":=") for word in node.ros_arguments[1::2]) for node in nodes
    }


@pytest.mark.parametrize(
    ("pattern", "covered", "other"),
    [
        ("/**", "/a/b/tracker", None),
        ("/*", "/tracker", "/a/tracker"),
        ("/**/tracker", "/tracker", "/a/gaze"),
        ("/*/tracker", "/a/tracker", "/tracker"),
        ("/a/**", "/a/b/tracker", "/ab/tracker"),
        ("/tracker", "/tracker", "/a/tracker"),
    ],
)
def test_wildcards_cover_what_they_do_in_ros(pattern, covered, other):
    assert matches(pattern, covered) and not (other and matches(pattern, other))


def test_sections_apply_by_namespace_and_node_and_the_rest_is_left_to_nav2(fleet):
    first = parameters({"params_file": fleet, "namespace": "robot1", "map": "house.yaml"})
    second = parameters({"params_file": fleet, "ros_namespace": "/robot2"})
    assert first["/robot1/gaze"] == {"seed": "2", "gaze.enabled": "true", "use_sim_time": "true"}
    assert second["/robot2/gaze"] == {"seed": "1", "use_sim_time": "true"}
    assert second["/robot2/tracker"]["seed"] == "3"
    assert parameters({"params_file": fleet, "namespace": "robot2", "composed": "true"})["/robot2/mpt"]["seed"] == "3"


@pytest.mark.parametrize("text", ["/**: {ros__parameters: {gaze.enable: true}}", "gaze: {ros__parameters: {on: 1}}"])
def test_a_slip_in_a_shared_file_is_still_refused(text, tmp_path):
    (tmp_path / "shared.yaml").write_text(text)
    with pytest.raises(InputError, match="There is no setting"):
        plan({"params_file": str(tmp_path / "shared.yaml")})


def test_other_packages_parameters_that_resemble_ours_are_left_to_them(tmp_path):
    (tmp_path / "shared.yaml").write_text(
        "/**: {ros__parameters: {speed: 1, camera_frame: a, audio_topic: b, camera.frame_id: c, max_people: 3}}\n"
        "camera: {ros__parameters: {video_device: /dev/video0}}"
    )
    assert parameters({"params_file": str(tmp_path / "shared.yaml")})["/gaze"].keys() == {"max_people", "use_sim_time"}


def test_a_command_asks_which_robot_of_a_file_is_meant(fleet):
    parser = argparse.ArgumentParser()
    add_settings(parser)
    assert settings_of(parser.parse_args(["--config", fleet, "--namespace", "robot2"])).seed == 3
    with pytest.raises(InputError, match=r"/robot1, /robot2\. Choose one with --namespace"):
        settings_of(parser.parse_args(["--config", fleet]))


def test_namespaced_tf_reaches_every_node():
    given = {"namespace": "a", "namespaced_tf": "true", "rviz": "true", "camera": "default", "frame_prefix": "a/"}
    given["urdf"] = str(ROOT / "urdf/pan_tilt_head.urdf.xacro")
    assert all((each["/tf"], each["/tf_static"]) == ("tf", "tf_static") for each in parameters(given).values())
    publisher, rviz = robot_nodes(given, Path("mpt.rviz"))
    assert dict(publisher.remappings) == dict(rviz.remappings) == {"/tf": "tf", "/tf_static": "tf_static"}
    assert publisher.namespace == "/a" and "<robot" in publisher.parameters["robot_description"]
    assert rviz.arguments[-2:] == ["-f", "a/mpt_origin"]


def test_a_replay_opens_no_device_and_moves_no_head(fleet):
    given = {"params_file": fleet, "namespace": "robot1", "microphone": "default", "camera": "default"}
    given |= {"audio.device": "default", "bag": "b", "rate": "2", "loop": "True"}
    replayed = parameters(given | REPLAYED)
    assert not {"/robot1/microphone", "/robot1/camera"} & set(replayed)
    assert "gaze.enabled" not in replayed["/robot1/gaze"]
    assert {"--rate=2", "--loop"} < set(play_arguments(given))


def test_the_recorder_gets_the_trackers_arguments():
    given = {"bag": "out", "audio_topic": "/ears", "image_topic": "", "map": "house.yaml"}
    assert record_arguments(given) == ["record", "audio_topic:=/ears", "--bag=out"]


def test_the_package_depends_on_all_that_the_launch_files_use():
    manifest = (ROOT / "package.xml").read_text()
    trees = [ast.parse(path.read_text()) for path in ROOT.glob("launch/*.py")]
    used = {node.module.split(".")[0] for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)}
    started = robot_nodes({"rviz": "true", "urdf": str(ROOT / "urdf/pan_tilt_head.urdf.xacro")}, Path())
    for package in used - {"pathlib", "mpt_ros"} | {node.package for node in started}:
        assert f"<exec_depend>{package}</exec_depend>" in manifest
