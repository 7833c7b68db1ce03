"""The real processes, over DDS."""

import signal
from itertools import cycle

import numpy as np
import psutil
import pytest
from audio_common_msgs.msg import AudioDataStamped
from geometry_msgs.msg import PoseWithCovarianceStamped
from rcl_interfaces.srv import DescribeParameters, GetParameters
from sensor_msgs.msg import Image
from std_msgs.msg import String
from std_srvs.srv import SetBool, Trigger
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from mpt_ros import msg, srv
from mpt_ros.cues import SECOND
from mpt_ros.geometry.pose import angle_between
from mpt_ros.io.messages import to_cdr
from mpt_ros.io.stamps import stamp_of
from mpt_ros.nodes.transport import qos
from mpt_ros.nodes.transport.fields import rotation_of, time_of, vector_of
from mpt_ros.nodes.transport.subscriptions import Subscription
from mpt_ros.pipeline.stages import STAGES
from mpt_ros.settings.loading import from_values
from mpt_ros.simulation.scene import Actor, Robot, Scene
from mpt_ros.tools.track import track

from helpers.commands import mpt, refusal, running
from helpers.drivers import with_audio
from helpers.ros import probe
from helpers.scenes import AUDIO, BLIND, IMAGE, record, seconds, talker

IMAGES = ["stgcf", "visual_response", "fusion", "overlay"]


@pytest.mark.parametrize(("composed", "stop"), [("false", signal.SIGINT), ("true", signal.SIGTERM)])
def test_live_poses_agree_with_mpt_track(dialogue, dialogue_bag, voices, composed, stop):
    settings = {"voices.folder": voices, "tracker.particles": 4000}  # as the two runs draw different random numbers
    offline = {step.stamp: step.speaker for step in track(dialogue_bag, from_values(settings)) if step.speaker}
    arguments = [f"{name}:={value}" for name, value in settings.items()]
    with running("run", f"composed:={composed}", "use_sim_time:=true", *arguments, stop=stop), probe() as ros:
        poses, links = ros.collect(PoseWithCovarianceStamped, "/mpt/speaker/pose"), ros.collect(TFMessage, "/tf")
        people, names = ros.collect(msg.People, "/mpt/people"), ros.collect(String, "/mpt/speaker/name", qos.LATCHED)
        ros.await_nodes(*(["mpt"] if composed == "true" else STAGES))
        events = ros.collect(msg.Event, "/mpt/events")
        ros.feeder(dialogue, listeners=2 if composed == "true" else 3).feed()
    live = {stamp_of(pose, 0): pose.pose.pose.position for pose in poses}
    apart = [np.linalg.norm([p.x, p.y, p.z] - offline[stamp].position) for stamp, p in live.items() if stamp in offline]
    assert len(apart) > 0.9 * len(offline) and np.median(apart) < 0.05
    assert poses[-1].header.frame_id == "odom" and np.linalg.eigvalsh(poses[-1].pose.covariance.reshape(6, 6)).min() > 0
    towards_robot = -vector_of(poses[-1].pose.pose.position)[:2]
    assert angle_between(rotation_of(poses[-1].pose.pose.orientation)[:2, 0], towards_robot) < 0.4
    assert poses[-1].pose.covariance[-1] < 0.1 and all(person.facing > 0.5 for person in people[-1].people)
    assert any(link.child_frame_id == "speaker" for each in links for link in each.transforms)
    assert {(person.name, person.has_floor) for person in people[-1].people} == {("left", False), ("right", True)}
    assert names[-1].data == offline[max(offline)].name == "right"
    right = next(person for person in people[-1].people if person.has_floor)
    left, top, width, height = right.box
    u, v = dialogue.truths[-1].pixel
    assert left < u < left + width and top + height / 2 < v < top + height
    assert all(0 <= stamp_of(people[-1], 0) - time_of(at) < 0.5 * SECOND for at in (right.last_seen, right.last_heard))
    told = {person: [event.kind for event in events if event.person_id == person] for person in (1, 2)}
    assert told[right.person_id][:2] == [msg.Event.ARRIVED, msg.Event.BEGAN_SPEAKING]
    assert told[3 - right.person_id][-1] == msg.Event.STOPPED_SPEAKING
    assert [event.name for event in events if event.kind == msg.Event.NAMED] == ["left", "right"]


def test_pictures_and_markers_are_published_for_whoever_watches(dialogue):
    with running("run", "use_sim_time:=true"), probe() as ros:
        images = {name: ros.collect(Image, f"/mpt/{name}/image") for name in IMAGES}
        markers, fusions = ros.collect(MarkerArray, "/mpt/markers"), ros.collect(msg.Fusion, "/mpt/fusion")
        ros.await_nodes("mpt")
        feeder = ros.feeder(dialogue)
        assert feeder.feed(until=lambda: all(len(heard) > 40 for heard in images.values()) and len(markers) > 20)
    assert all(max(np.asarray(image.data).std() for image in heard) > 5 for heard in images.values())
    assert {marker.ns for each in markers for marker in each.markers} >= {"names", "covariances", "trails", "particles"}
    assert {(len(each.acoustic), len(each.visual)) for fusion in fusions for each in fusion.attention} == {(5, 2)}


def test_a_backlog_is_tracked_whole_but_only_its_last_step_is_drawn(dialogue):
    """Drawing it all would leave a node that is short of time with none for the camera."""
    bursts = with_audio(dialogue.without(IMAGE), chunk=8000)  # half a second at once
    with running("run", "use_sim_time:=true"), probe() as ros:
        images = [ros.collect(Image, f"/mpt/{name}/image") for name in ("stgcf", "overlay")]
        ros.await_nodes("mpt")
        feeder = ros.feeder(bursts, listeners=1, lead=0.2)
        feeder.feed(end=3.1)
        ros.until(lambda: seconds(feeder.steps[-1].stamp) > 2.8)
        ros.until(lambda: all(heard and stamp_of(heard[-1], 0) >= feeder.steps[-1].stamp for heard in images))
    assert len(feeder.steps) > 65 and all(len(heard) <= 6 for heard in images)


def test_a_topic_that_keeps_coming_leaves_the_others_their_turn():
    with probe() as ros:
        heard = []
        outlet = ros.node.create_publisher(String, "/chatter", qos.AUDIO)

        def answer(message):
            heard.append(message.data)
            outlet.publish(String(data="later"))

        subscription = Subscription(ros.node, String, "/chatter", answer, qos.AUDIO)
        ros.until(outlet.get_subscription_count)
        for word in ("first", "second"):
            outlet.publish(String(data=word))
        assert outlet.wait_for_all_acked()
        subscription.drain()
    assert heard == ["first", "second"]


def test_parameters_are_declared_and_missing_topics_are_reported():
    with running("node", "stgcf", "--ros-args", "-p", "tracker.memory:=2"), probe() as ros:
        reports = ros.await_nodes("stgcf")
        assert ros.call(GetParameters, "/stgcf/get_parameters", names=["tracker.memory"]).values[0].double_value == 2
        (described,) = ros.call(DescribeParameters, "/stgcf/describe_parameters", names=["stgcf.maps"]).descriptors
        assert "m2" in described.description and "from 1 to 16" in described.additional_constraints
        ros.until(lambda: "/audio/audio_stamped" in reports[-1].status[0].message)
    assert "Did you mean seed" in refusal("node", "tracker", "--ros-args", "-p", "sed:=1")
    assert "Did you mean max_people" in refusal("node", "tracker", "--ros-args", "-p", "max_peple:=1")


def test_the_log_names_the_next_problem_when_a_late_driver_starts_without_its_format(dialogue, tmp_path):
    chunks = (entry.message for entry in cycle(dialogue.entries) if entry.topic == AUDIO)
    log = tmp_path / "log"
    with log.open("w") as file, running("node", "stgcf", stderr=file), probe() as ros:
        reports = ros.await_nodes("stgcf")
        ros.until(lambda: "Nothing arrives" in reports[-1].status[0].message)
        audio = ros.node.create_publisher(AudioDataStamped, AUDIO, qos.AUDIO)
        ros.node.create_timer(0.04, lambda: audio.publish(to_cdr(next(chunks))))
        ros.until(lambda: sum("audio_info" in report.status[0].message for report in reports) > 1)
    assert log.read_text().count("audio_info") == 1


def test_the_service_starts_a_track_from_a_box():
    recording = record(Scene(2, [Actor([(0, 2, 0.3, 1.5)], turned_away=[(-1, 99)])], Robot(microphones={})))
    u, v = recording.truths[0].pixel.tolist()
    box = {"x": u - 13, "y": v - 21, "width": 26.0, "height": 28.0}
    with running("run"), probe() as ros:
        poses = ros.collect(PoseWithCovarianceStamped, "/mpt/speaker/pose")
        assert "No image" in ros.call(srv.StartTracklet, "/mpt/start_tracklet", **box).message
        feeder = ros.feeder(recording, listeners=1)
        feeder.feed(end=0.5)
        assert not poses and ros.call(srv.StartTracklet, "/mpt/start_tracklet", **box).success
        assert feeder.feed(until=lambda: len(poses) > 10)
    at = poses[-1].pose.pose.position
    assert np.linalg.norm([at.x, at.y, at.z] - recording.truths[0].position) < 0.5


def test_whoever_has_the_floor_is_enrolled_named_and_forgotten(tmp_path):
    recording, folder = record(Scene(19, [talker(-1, 1.8)], BLIND)), tmp_path / "voices"
    with running("run", f"voices:={folder}", "voices.enrolment:=8"), probe() as ros:
        reports = ros.collect(msg.Enrolment, "/mpt/enrolment", qos.LATCHED)
        ros.await_nodes("mpt")
        assert "Nobody has the floor" in ros.call(srv.Voice, "/mpt/enroll", name="李雷").message
        feeder = ros.feeder(recording, listeners=1)
        assert feeder.feed(until=lambda: feeder.speaker)
        assert ros.call(srv.Voice, "/mpt/enroll", name="other").success
        assert ros.call(Trigger, "/mpt/cancel_enrolment").success
        assert ros.call(srv.Voice, "/mpt/enroll", name="李雷").success and not folder.exists()
        feeder.feed(end=5)
        ros.until(lambda: any(0 < report.progress < 1 for report in reports))
        feeder.feed(end=13)
        ros.until(lambda: msg.Enrolment.DONE in [report.state for report in reports])
        (done,) = (report for report in reports if report.state == msg.Enrolment.DONE)
        last = [report for report in reports if report.state != msg.Enrolment.CLEARED][-1]
        assert (last.state, last.person_id) == (msg.Enrolment.DONE, feeder.speaker.person_id)
        assert ros.call(srv.ListVoices, "/mpt/list_voices").names == ["李雷"]
        assert feeder.feed(until=lambda: feeder.speaker.name == "李雷")
        assert "That is 李雷" in ros.call(srv.Voice, "/mpt/enroll", name="other").message
        assert ros.call(srv.Voice, "/mpt/enroll", name="other", force=True).success
        assert ros.call(Trigger, "/mpt/cancel_enrolment").success
        assert ros.call(srv.Voice, "/mpt/forget_voice", name="李雷").success
        assert feeder.feed(until=lambda: not feeder.speaker.name)
        ros.until(lambda: not reports[-1].name)
    assert not list(folder.iterdir()) and feeder.speaker.person_id == done.person_id


def test_a_name_is_given_in_conversation_corrected_and_unlatched_when_the_sensors_stop(tmp_path):
    recording = record(Scene(10, [talker(-1, 1.8)], BLIND))
    nodes = ["stgcf", "attention", "tracker", "speaker_id"]
    with running("run", f"nodes:={','.join(nodes)}", "use_sim_time:=true", f"voices:={tmp_path}"), probe() as ros:
        reports = ros.collect(msg.Enrolment, "/mpt/enrolment", qos.LATCHED)
        names = ros.collect(String, "/mpt/speaker/name", qos.LATCHED)
        ros.await_nodes(*nodes, "speech")
        feeder = ros.feeder(recording, listeners=2)
        feeder.feed(end=2)
        assert "on no track" in ros.call(srv.NamePerson, "/mpt/name_person", person_id=9, name="Anna").message
        assert ros.call(srv.NamePerson, "/mpt/name_person", person_id=1, name="Anna").success
        assert feeder.feed(until=lambda: feeder.speaker.name == "Anna", end=3.5) and not list(tmp_path.iterdir())
        assert ros.call(srv.RenameVoice, "/mpt/rename_voice", name="Anna", new_name="Ana").success
        feeder.feed()
        ros.until(lambda: ros.call(srv.ListVoices, "/mpt/list_voices").names == ["Ana"])
        assert (feeder.speaker.name, feeder.speaker.person_id) == ("Ana", 1) and feeder.speaker.name_probability > 0.99
        ros.until(lambda: "Ana" in [name.data for name in names] and not names[-1].data and not reports[-1].name)
        assert "sensors are silent" in ros.call(srv.Voice, "/mpt/enroll", name="Ana").message
        assert ros.call(Trigger, "/mpt/forget_people").success


def stays_still(ros, heard):
    count = len(heard)
    ros.spin(1.5)
    return len(heard) == count


def test_every_node_is_restarted_when_it_is_killed_and_a_looped_bag_can_be_paused(dialogue, dialogue_bag):
    with running("run", "composed:=false", "use_sim_time:=true") as supervisor, probe() as ros:
        people = ros.collect_people()
        ros.await_nodes(*STAGES)
        with running("play", dialogue_bag, "--loop"):
            for victims in (["stgcf", "attention", "gaze"], ["visual", "speech", "speaker_id"], ["tracker"]):
                for child in psutil.Process(supervisor.pid).children():
                    if set(victims) & set(child.cmdline()):
                        child.kill()
                ros.spin(0.3)
                ros.await_nodes(*victims)
                people.clear()
                ros.until(lambda: people and people[-1].speaker and [p.seen for p in people[-1].people] == [True, True])
            overlays = ros.collect(Image, "/mpt/overlay/image", 1)
            ros.until(lambda: overlays)
            assert ros.call(SetBool, "/mpt_play/pause", data=True).success
            ros.until(lambda: stays_still(ros, people))
            assert len(psutil.Process(supervisor.pid).children()) == len(STAGES)
            assert ros.call(SetBool, "/mpt_play/pause", data=False).success
            ros.until(lambda: not stays_still(ros, people))


def test_the_doctor_finds_the_live_topics_under_another_name(dialogue_bag):
    with running("play", dialogue_bag, "--loop", "--wait", 0), probe() as ros:
        ros.until(lambda: ros.node.count_publishers("/clock"))
        result = mpt(
            "doctor", "--seconds", 5, "--set", "camera.topic=eye/image", "--ros-args", "-p", "use_sim_time:=true"
        )
    faults = [line for line in result.stdout.splitlines() if line.startswith("FAULT")]
    assert result.returncode == 1 and "4 microphones" in result.stdout and len(faults) == 2
    assert "Nothing arrives on /eye/image" in faults[0] and "/camera/image_raw/compressed" in faults[1]
