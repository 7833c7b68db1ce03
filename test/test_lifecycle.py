"""The lifecycle, parameters that change, and finding the drivers, over DDS."""

import os
import subprocess
import sys
from threading import Event

import numpy as np
import psutil
import pytest
from audio_common_msgs.msg import AudioData, AudioDataStamped, AudioInfo
from diagnostic_msgs.msg import DiagnosticArray
from lifecycle_msgs.msg import State, Transition
from lifecycle_msgs.srv import ChangeState, GetState
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.parameter import Parameter
from sensor_msgs.msg import CompressedImage
from std_msgs.msg import Bool, String
from std_srvs.srv import SetBool
from tf2_msgs.msg import TFMessage

from mpt_ros import msg, srv
from mpt_ros.io.messages import to_cdr
from mpt_ros.nodes.hosting import lifetime
from mpt_ros.nodes.hosting.choices import state_folder
from mpt_ros.nodes.tools.topics import input_topics
from mpt_ros.nodes.transport import qos
from mpt_ros.settings.loading import from_values

from helpers.commands import MPT, mpt, refusal, running, succeeds
from helpers.drivers import as_mono_topics
from helpers.interfaces import environment_with
from helpers.media import write_film
from helpers.ros import probe
from helpers.scenes import AUDIO, IMAGE, INFO, ids, seconds

COMPOSED = ("run", "people.memory:=0")
COMMANDS = "/head_controller/joint_trajectory"


def change(ros, transition, node="/mpt"):
    return ros.call(ChangeState, f"{node}/change_state", transition=Transition(id=transition)).success


def state(ros, node="/mpt"):
    return ros.call(GetState, f"{node}/get_state").current_state.id


def set_parameter(ros, name, value, node="/mpt"):
    parameters = [Parameter(name, value=value).to_parameter_msg()]
    return ros.call(SetParameters, f"{node}/set_parameters", parameters=parameters).results[0]


def subscribed(ros, node="mpt"):
    return {name for name, _ in ros.node.get_subscriber_names_and_types_by_node(node, "/")}


def test_settings_change_without_losing_tracks_and_deactivating_is_a_pause(dialogue):
    with running(*COMPOSED, "use_sim_time:=true", "gaze:=true"), probe() as ros:
        states = ros.collect(String, "/mpt/follow/state", qos.LATCHED)
        origins = ros.collect(TFMessage, "/tf_static", qos.TF_STATIC)
        feeder = ros.feeder(dialogue)
        feeder.feed(end=1.5)
        assert ros.call(srv.Follow, "/mpt/follow").success
        assert feeder.feed(until=lambda: states and states[-1].data == "following")
        assert ("odom", "mpt_origin") in {(t.header.frame_id, t.child_frame_id) for m in origins for t in m.transforms}

        for name, value in {"follow.max_error": 0.05, "tracker.memory": 3, "visual.face_threshold": 0.8}.items():
            assert set_parameter(ros, name, value).successful
        assert "from 0.05 to 10 rad/s" in set_parameter(ros, "gaze.speed", 99.0).reason
        assert "topic's name" in set_parameter(ros, "follow.topic", "no such").reason
        assert "another type" in set_parameter(ros, "follow.topic", "mpt/people").reason
        assert "another type" in set_parameter(ros, "gaze.topic", "joint_states").reason
        assert "read-only" in set_parameter(ros, "tracker.particles", 200).reason
        feeder.feed(end=2.5)
        assert states[-1].data == "uncertain" and ids(feeder.steps[-1:]) == {1, 2}

        assert not change(ros, Transition.TRANSITION_ACTIVATE) and change(ros, Transition.TRANSITION_DEACTIVATE)
        ros.until(lambda: subscribed(ros) <= {"/clock"} and not ros.node.count_publishers(COMMANDS))
        ros.until(lambda: states[-1].data == "released")

        assert change(ros, Transition.TRANSITION_ACTIVATE)
        resumed = ros.feeder(dialogue.without(AUDIO, IMAGE, "/tf", end=4), start=4)
        resumed.feed(end=5)
        assert min(ids(resumed.steps)) == 3


def test_a_node_that_is_started_again_keeps_still_and_stays_paused(tmp_path):
    def restart(ros, supervisor):
        reports = ros.await_nodes("gaze")
        (node,) = psutil.Process(supervisor.pid).children()
        node.kill()
        ros.spin(0.5)
        reports.clear()
        ros.until(lambda: reports)

    with running("run", "composed:=false", "nodes:=gaze", "gaze:=true") as supervisor, probe() as ros:
        ros.until(lambda: ros.node.count_publishers(COMMANDS))
        assert "only used by the node tracker" in set_parameter(ros, "tracker.memory", 3.0, "/gaze").reason
        assert ros.call(SetBool, "/mpt/enable_gaze", data=False).success
        assert "Paused: /gaze" in succeeds("pause").stdout
        restart(ros, supervisor)
        with probe() as fresh:
            assert state(fresh, "/gaze") == State.PRIMARY_STATE_INACTIVE
            assert change(fresh, Transition.TRANSITION_ACTIVATE, "/gaze")
            assert not fresh.call(GetParameters, "/gaze/get_parameters", names=["gaze.enabled"]).values[0].bool_value
            assert not fresh.node.count_publishers(COMMANDS)


def test_a_pause_reaches_a_node_that_is_just_starting_but_not_a_later_launch():
    arguments = ("run", "composed:=false", "nodes:=gaze")
    with running(*arguments) as supervisor, probe() as ros:
        ros.until(psutil.Process(supervisor.pid).children, step=0.001)
        (node,) = psutil.Process(supervisor.pid).children()
        node.suspend()
        assert "None of our nodes" in refusal("pause")
        node.resume()
        ros.await_nodes("gaze")
        assert state(ros, "/gaze") == State.PRIMARY_STATE_INACTIVE
    with running(*arguments), probe() as ros:
        ros.await_nodes("gaze")
        assert state(ros, "/gaze") == State.PRIMARY_STATE_ACTIVE


def test_a_node_under_another_parent_stays_paused_if_it_dies_but_not_if_it_is_stopped():
    with subprocess.Popen([*MPT, "node", "gaze"]) as dying, probe() as ros:
        try:
            ros.await_nodes("gaze")
            assert change(ros, Transition.TRANSITION_DEACTIVATE, "/gaze")
        finally:
            dying.kill()
    for expected in (State.PRIMARY_STATE_INACTIVE, State.PRIMARY_STATE_ACTIVE):
        with running("node", "gaze"), probe() as ros:
            ros.await_nodes("gaze")
            assert state(ros, "/gaze") == expected


def test_a_checkout_in_the_working_folder_does_not_replace_the_nodes(tmp_path):
    (tmp_path / "mpt_ros").mkdir()
    (tmp_path / "mpt_ros/__init__.py").write_text("raise SystemExit(2)")
    with running("run", "composed:=false", "nodes:=gaze", cwd=tmp_path) as supervisor, probe() as ros:
        reports = ros.collect(DiagnosticArray, "/diagnostics")
        ros.until(lambda: reports or supervisor.poll() is not None)
        assert reports


def test_requests_that_come_together_are_all_answered():
    with running("node", "gaze"), probe() as ros:
        ros.await_nodes("gaze")
        state(ros, "/gaze")
        client = ros.node.create_client(GetState, "/gaze/get_state")
        ros.until(client.service_is_ready)
        ros.spin(0.5)
        answers = []
        for _ in range(40):
            answers.append(client.call_async(GetState.Request()))
            ros.spin(0.03, step=0.005)
        ros.until(lambda: all(answer.done() for answer in answers), limit=20)


def test_a_pause_is_finished_though_it_is_interrupted_and_a_resume_ends_it_quietly():
    with running("node", "gaze"), probe() as ros:
        ros.await_nodes("gaze")
        with subprocess.Popen([*MPT, "pause"]) as pause:
            ros.until(lambda: "mpt_pause" in ros.node.get_node_names())
            pause.terminate()
        assert state(ros, "/gaze") == State.PRIMARY_STATE_INACTIVE
        result = succeeds("pause", "--resume")
        assert (result.stdout, result.stderr) == ("Active: /gaze\n", "")
        assert state(ros, "/gaze") == State.PRIMARY_STATE_ACTIVE


@pytest.mark.parametrize("words", [("pause",), ("node", "gaze")])
def test_a_use_sim_time_that_is_no_truth_value_is_refused(words):
    result = mpt(*words, "--ros-args", "-p", "use_sim_time:=1")
    assert result.returncode == 2 and "neither true nor false" in result.stderr.splitlines()[-1]


def test_a_node_is_not_started_again_on_a_middleware_that_is_not_there():
    result = mpt("run", "nodes:=gaze", env=os.environ | {"RMW_IMPLEMENTATION": "rmw_absent"})
    assert result.returncode == 2 and "rmw_absent" in result.stderr


def test_a_bad_name_is_refused():
    assert "starting with a letter" in refusal("pause", "--namespace", "robot-1")
    assert "a topic's name" in refusal("record", "--list", "audio_topic:=a-b")


LISTEN_FOR_A_BOND = """
import rclpy
from bond.msg import Status
rclpy.init()
node, heard = rclpy.create_node("manager"), []
node.create_subscription(Status, "bond", heard.append, 10)
while len(heard) < 3:
    rclpy.spin_once(node)
print(heard[-1].id, heard[-1].active, heard[0].instance_id == heard[-1].instance_id)
"""


def test_under_a_manager_it_waits_and_then_keeps_a_bond():
    environment = environment_with("bond")
    with running("node", "gaze", "--ros-args", "-p", "autostart:=false", env=environment), probe() as ros:
        assert state(ros, "/gaze") == State.PRIMARY_STATE_UNCONFIGURED
        assert change(ros, Transition.TRANSITION_CONFIGURE, "/gaze") and not subscribed(ros, "gaze")
        assert change(ros, Transition.TRANSITION_ACTIVATE, "/gaze")
        command = [sys.executable, "-c", LISTEN_FOR_A_BOND]
        assert subprocess.check_output(command, env=environment, text=True, timeout=60).split() == [
            "gaze",
            "True",
            "True",
        ]
        for transition in ("DEACTIVATE", "CLEANUP", "UNCONFIGURED_SHUTDOWN"):
            assert change(ros, getattr(Transition, f"TRANSITION_{transition}"), "/gaze")


def test_a_paused_webcam_is_released(tmp_path):
    film = write_film(tmp_path / "camera.mp4", [np.zeros((48, 64, 3), np.uint8)] * 500)
    with running("camera", "--ros-args", "-p", f"camera.device:={film}") as process, probe() as ros:

        def is_open():
            return str(film) in [file.path for file in psutil.Process(process.pid).open_files()]

        ros.until(is_open)
        assert change(ros, Transition.TRANSITION_DEACTIVATE, "/camera") and not is_open()
        assert change(ros, Transition.TRANSITION_ACTIVATE, "/camera")
        ros.until(is_open)


def test_a_bare_audio_capture_node_is_found_recorded_and_not_left_muted(dialogue):
    """It publishes in no namespace, with an audio_info that is latched long before anyone listens."""
    info, links = (next(each for each in dialogue.entries if each.topic == topic) for topic in (INFO, "/tf_static"))
    chunks = (entry.message for entry in dialogue.entries * 20 if entry.topic == AUDIO)
    with probe() as ros:
        ros.node.create_publisher(AudioInfo, "/audio_info", qos.LATCHED).publish(to_cdr(info.message))
        ros.node.create_publisher(TFMessage, "/tf_static", qos.LATCHED).publish(to_cdr(links.message))
        ros.node.create_publisher(CompressedImage, IMAGE, 2)
        audio = ros.node.create_publisher(AudioDataStamped, "/audio_stamped", 50)
        speaking = ros.node.create_publisher(Bool, "/mpt/robot_speaking", qos.LATCHED)
        speaking.publish(Bool(data=True))
        cues = ros.collect(msg.Stgcf, "/mpt/stgcf")

        def play_until(condition):
            while not condition():
                audio.publish(to_cdr(next(chunks)))
                ros.spin(0.04)

        with running("node", "stgcf"):
            reports = ros.await_nodes("stgcf")
            topics = set(succeeds("record", "--list").stdout.split())
            play_until(lambda: cues and cues[-1].muted)
            ros.node.destroy_publisher(speaking)
            play_until(lambda: not cues[-1].muted and "publisher had gone" in reports[-1].status[0].message)
    assert {"/audio_stamped", "/audio_info", IMAGE, "/camera/camera_info", "/tf", "/tf_static"} <= topics
    assert not {AUDIO, "/camera/image_raw"} & topics


def test_a_driver_that_is_missed_at_the_first_look_is_recorded_on_its_own_topic():
    class StartsTheDriverLate(Event):
        def wait(self, timeout):
            waits.append(timeout)
            if len(waits) == 2:
                ros.node.create_publisher(AudioDataStamped, "/audio_stamped", 50)
            return super().wait(timeout)

    waits = []
    with probe() as ros, lifetime.ros():
        topics = input_topics(from_values({"camera.topic": "none"}), StartsTheDriverLate())
    assert "/audio_stamped" in topics and AUDIO not in topics


@pytest.mark.parametrize("words", [("pause", "--resume"), ("record", "--list"), ("doctor", "--seconds", "60")])
def test_a_command_that_is_interrupted_while_it_looks_for_nodes_does_nothing(words):
    with probe() as ros, subprocess.Popen([*MPT, *words], stdout=subprocess.PIPE, text=True) as process:
        ros.until(lambda: f"mpt_{words[0]}" in ros.node.get_node_names())
        process.terminate()
        assert (process.stdout.read(), process.wait()) == ("", 130)
    assert not list(state_folder().glob("running/*"))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("run", "nodes:=gaze", "--ros-args", "--bogus"), "--bogus"),
        (("node", "gaze", "--ros-args", "--params-file", "absent.yaml"), "absent.yaml"),
        (("pause", "--ros-args", "-p", "use_sim_time=true"), "use_sim_time=true"),
    ],
)
def test_mistyped_ros_arguments_are_refused_and_not_tried_again(words, cause):
    result = mpt(*words)
    assert result.returncode == 2 and "Traceback" not in result.stderr
    assert cause in result.stderr.splitlines()[-1] and result.stderr.count("NAME:=VALUE") == 1


def test_mono_topics_are_joined_live(dialogue):
    entries = [entry for entry in as_mono_topics(dialogue).entries if entry.topic.startswith("/audio")]
    preset = ["-p", "array.preset:=respeaker_usb_v2", "-p", "camera.topic:=none"]
    with running("node", "stgcf", "--ros-args", *preset), probe() as ros:
        outlets = {topic: ros.node.create_publisher(AudioData, topic, 50) for topic in {each.topic for each in entries}}
        cues = ros.collect(msg.Stgcf, "/mpt/stgcf")
        ros.until(lambda: all(outlets[topic].get_subscription_count() for topic in outlets if topic != "/audio"))
        for entry in entries:
            if entry.topic == "/audio":
                ros.spin(0.038)
            if seconds(entry.arrival) < 3:
                outlets[entry.topic].publish(to_cdr(entry.message))
            else:
                break
    bearings = sorted(cue.peak.y / cue.peak.x for cue in cues if cue.peak_coherence > 0.2)
    assert abs(bearings[len(bearings) // 2] - 0.8 / 2) < 0.15
