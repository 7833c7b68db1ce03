"""Other projects' real message types, over DDS."""

import os
import subprocess
import sys
import time
from itertools import cycle

import numpy as np
import pytest
from audio_common_msgs.msg import AudioDataStamped, AudioInfo
from geometry_msgs.msg import PoseStamped
from rclpy.qos import qos_profile_sensor_data
from rosbags.rosbag2 import StoragePlugin, Writer
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage

from mpt_ros.cues import BLOCK_TIME, SECOND
from mpt_ros.io.definitions import typestore
from mpt_ros.io.messages import to_cdr
from mpt_ros.io.stamps import stamp_of
from mpt_ros.nodes.transport import qos
from mpt_ros.nodes.transport.fields import rotation_of
from mpt_ros.simulation.scene import Robot, Scene
from mpt_ros.tools.track import track

from helpers.commands import running
from helpers.drivers import picture_of, raw
from helpers.interfaces import ROOT, environment_with
from helpers.peers import peer
from helpers.ros import probe
from helpers.scenes import AUDIO, BLIND, CAMERA_INFO, IMAGE, record, seconds, talker

COMPOSED = ("run", "use_sim_time:=true")


def test_ros4hri_voices_faces_and_matches_are_published(dialogue, voices):
    environment = environment_with("hri_msgs")
    with peer("hri", environment) as said, running(*COMPOSED, f"voices:={voices}", env=environment), probe() as ros:
        links = ros.collect(TFMessage, "/tf")
        ros.until(lambda: ros.node.count_subscribers("/humans/candidate_matches"))
        ros.feeder(dialogue).feed()
    assert [fact["tracked"] for fact in said if "tracked" in fact][-1] == ["track1", "track2"]
    assert {fact["speaking"] for fact in said if "speaking" in fact} == {True, False}
    assert {tuple(fact["match"]) for fact in said if "match" in fact} == {
        ("track1", 4, "p360f8403", 1),
        ("track2", 4, "p27042f4e", 1),
        ("head1", 2, "p360f8403", 1),
        ("head2", 2, "p27042f4e", 1),
        ("head1", 2, "track1", 4),
        ("head2", 2, "track2", 4),
    }
    assert [fact["faces"] for fact in said if "faces" in fact][-1] == ["head1", "head2"]
    xmin, ymin, xmax, ymax = [fact["roi"] for fact in said if "roi" in fact][-1]
    u, v = dialogue.truths[-2].pixel / Robot().camera.size
    assert xmin < u < xmax < xmin + 0.1 and ymin < v < ymax < ymin + 0.15
    turns = {link.child_frame_id: rotation_of(link.transform.rotation) for each in links for link in each.transforms}
    assert "voice_track2" in turns and turns["face_head1"][0, 0] < -0.8
    assert turns["gaze_head1"][:, 2] == pytest.approx(turns["face_head1"][:, 0])


def test_the_example_starts_a_nav2_goal_and_cancels_it_when_the_person_is_lost():
    environment = environment_with("nav2_msgs")
    recording = record(Scene(9, [talker(2, 0.4, turns=[(0.2, 6)])], dark=[(6, 99)]))
    with (
        peer("nav2", environment) as said,
        running(*COMPOSED, "follow.topic:=goal_update", "tracker.memory:=2"),
        probe() as ros,
    ):
        updates = ros.collect(PoseStamped, "/goal_update")
        states = ros.collect(String, "/mpt/follow/state", qos.LATCHED)
        feeder = ros.feeder(recording)
        assert feeder.feed(until=lambda: feeder.speaker) and not updates
        script = ROOT / "examples/follow_person.py"
        example = subprocess.Popen([sys.executable, script, "follow_point.xml"], env=environment)
        try:
            ros.until(lambda: states and states[-1].data != "released")
            ros.until(lambda: ros.node.count_subscribers("/goal_update") == 2)
            feeder.feed()
            ros.until(lambda: example.poll() is not None and states[-1].data == "released")
        finally:
            example.kill()
    assert example.returncode == 0 and said[1]["cancelled"]
    x, y, z = said[0]["goal"]  # a face's size gives the range to 13%, so allow twice that
    assert x == pytest.approx(2, rel=0.26) and y / x == pytest.approx(0.2, abs=0.05) and z == pytest.approx(0, abs=0.01)
    assert {"following", "lost"} <= {state.data for state in states} and all(stamp_of(update, 0) for update in updates)


LAP = 70  # steps


def is_a_whole_lap(steps):
    """Whether the last steps are every one of a 3 s bag's, but for its start."""
    stamps = [step.stamp for step in steps[-LAP:]]
    return len(stamps) == LAP and set(np.diff(stamps)) == {BLOCK_TIME} and seconds(stamps[-1]) > 2.9


def test_the_other_audio_common_msgs_gives_the_same_talker_live_and_from_a_bag(tmp_path):
    recording, store = record(Scene(3, [talker(-1, 1.8)], BLIND)), typestore(mgonzs13=True)

    def kind(name, *fields):
        return store.types[f"audio_common_msgs/msg/{name}"](*fields)

    with Writer(tmp_path / "bag", version=8, storage_plugin=StoragePlugin.MCAP) as writer:
        audio = writer.add_connection("/audio", "audio_common_msgs/msg/AudioStamped", typestore=store)
        tf = {
            topic: writer.add_connection(topic, "tf2_msgs/msg/TFMessage", typestore=store)
            for topic in ("/tf", "/tf_static")
        }
        for topic, arrival, content in recording.entries:
            if topic in tf:
                writer.write(tf[topic], arrival, to_cdr(content))
            elif topic == AUDIO:
                floats = (content.audio.data.view("<i2") / 32768).astype(np.float32)
                data = kind("AudioData", floats, *(np.zeros(0, dtype) for dtype in ("i4", "i2", "i1", "u1")))
                stamped = kind("AudioStamped", content.header, kind("Audio", data, kind("AudioInfo", 1, 5, 16000, 640)))
                writer.write(audio, arrival, store.serialize_cdr(stamped, audio.msgtype))
    environment = environment_with("audio_common_msgs")
    with running(*COMPOSED, env=environment), probe() as ros:
        people = ros.collect_people()
        with running("play", tmp_path / "bag", "--loop", env=environment):
            ros.until(lambda: is_a_whole_lap(people))
    for steps in (people[-LAP:], list(track(tmp_path / "bag"))):
        assert recording.errors(steps).bearing.max() < 8


def test_a_best_effort_camera_is_heard():
    recording = record(Scene(1, [talker(2, 0.4, turns=())], Robot(microphones={})))
    kinds = {IMAGE: (Image, "/camera/image_raw"), CAMERA_INFO: (CameraInfo, CAMERA_INFO)}
    with running("run", "audio_topic:=none"), probe() as ros:
        people = ros.collect_people()
        outlets = {topic: ros.node.create_publisher(*kinds[topic], qos_profile_sensor_data) for topic in kinds}
        outlets |= {
            topic: ros.node.create_publisher(TFMessage, topic, qos.TF_STATIC) for topic in ("/tf", "/tf_static")
        }
        ros.until(lambda: all(outlet.get_subscription_count() for outlet in outlets.values()))
        entries = cycle(entry for entry in recording.entries if entry.topic in outlets)

        def sees_someone():
            entry = next(entries)
            content = (
                raw(entry.message.header, picture_of(entry)[::2, ::2], "bgr8")
                if entry.topic == IMAGE
                else entry.message
            )
            outlets[entry.topic].publish(to_cdr(content))
            ros.spin(0.02)
            return people and people[-1].people

        ros.until(sees_someone)
    assert people[-1].people[0].position == pytest.approx([2, 0.4, 1.5], abs=0.4)


def test_the_microphone_node_waits_for_its_card_and_publishes_its_samples(tmp_path):
    """PortAudio reads a card that ALSA's file plugin plays from a file."""
    samples = np.tile(np.array([[100, -200, 300, -400]], "<i2"), (16000 * 60, 1))
    samples.tofile(tmp_path / "sound.raw")
    environment = os.environ | {"HOME": str(tmp_path)}
    parameters = ["-p", "audio.device:=my_arr", "-p", "audio.channels:=4", "-p", "audio.rate:=16000"]
    with running("microphone", "--ros-args", *parameters, env=environment), probe() as ros:
        chunks, delays = [], []

        def receive(chunk):
            chunks.append(chunk)
            delays.append((time.time_ns() - stamp_of(chunk, 0)) / SECOND)

        ros.node.create_subscription(AudioDataStamped, AUDIO, receive, 5)
        infos = ros.collect(AudioInfo, "/audio/audio_info")
        assert "No input is named like 'my_arr'" in ros.await_nodes("microphone")[0].status[0].message
        plugged = time.time_ns()
        (tmp_path / ".asoundrc").write_text(
            f'pcm.my_array {{ type file; slave.pcm "null"; file "/dev/null"; infile "{tmp_path}/sound.raw" }}'
        )
        ros.until(
            lambda: (
                infos
                and any(
                    np.frombuffer(chunk.audio.data, "<i2")[:4].tolist() == [100, -200, 300, -400]
                    for chunk in chunks[-5:]
                )
            )
        )
        ros.until(lambda: min(delays) < 0.1)
    assert (infos[0].channels, infos[0].sample_rate, infos[0].sample_format) == (4, 16000, "S16LE")
    assert len(chunks[0].audio.data) == 640 * 8
    # A stamp is the first sample's, so it is a chunk's length old, at least, when it arrives.
    assert 0.02 < min(delays) < 0.1 and stamp_of(chunks[0], 0) > plugged - BLOCK_TIME
