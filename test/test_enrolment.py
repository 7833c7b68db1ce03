"""Whose speech goes into a voiceprint: from files, and in conversation on a running robot."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np
import pytest
import soundfile
from scipy.signal import correlate

from mpt_ros.cues import RATE, SECOND, People
from mpt_ros.errors import InputError
from mpt_ros.identity.enrolment import LEAST_SPEECH, enrol
from mpt_ros.identity.gallery import Gallery
from mpt_ros.identity.registrar import Registrar, State
from mpt_ros.identity.stage import SpeakerId
from mpt_ros.identity.store import Store
from mpt_ros.io.audio_files import read_voice
from mpt_ros.io.bags import open_bag
from mpt_ros.io.messages import Entry, message
from mpt_ros.io.recording import read_recording
from mpt_ros.pipeline.graph import Graph
from mpt_ros.settings import Settings, VoiceSettings
from mpt_ros.settings.loading import from_values
from mpt_ros.simulation.scene import Actor, Scene
from mpt_ros.simulation.simulator import EPOCH
from mpt_ros.simulation.voices import enrolment_speech, scene_speech

from helpers.commands import refusal, succeeds
from helpers.interfaces import ROOT
from helpers.scenes import AUDIO, BLIND, of_type, record, seconds, talker
from helpers.speech import likeness


def sensed(scene, change=lambda recording: recording):
    with TemporaryDirectory() as folder, open_bag(change(record(scene)).write(Path(folder) / "bag")) as bag:
        return list(read_recording(bag, Settings()))


class Robot:
    """The graph on a recording, with the registrar polled as its node does."""

    def __init__(self, inputs, folder):
        self.store = Store(folder)
        self.graph = Graph(from_values({"voices.folder": folder}))
        self.worker = ThreadPoolExecutor(1)
        self.registrar = Registrar(lambda: self.graph.stage(SpeakerId), self.store, self.worker)
        self.inputs = list(inputs)
        self.steps = []
        self.reports = []

    def run(self, until=np.inf):
        while self.inputs and seconds(self.inputs[0].stamp) < until:
            self.steps += of_type(self.graph.push(self.inputs.pop(0)), People)
            self.reports += self.registrar.poll(is_live=True)
            self.worker.submit(int).result()
        return self.steps[-1]

    def names_of(self, *voices):
        gallery = Gallery(self.store.load()[0], VoiceSettings())
        return [gallery.identify(enrolment_speech(voice)[: 6 * RATE]).name for voice in voices]


@pytest.fixture
def folder(voices, tmp_path):
    return shutil.copytree(voices, tmp_path / "voices")


def contents(folder):
    return {path: path.read_bytes() for path in folder.iterdir()}


def test_a_given_name_applies_at_once_is_stored_after_4_s_and_improves(tmp_path):
    robot = Robot(sensed(Scene(16, [talker(-1, 1.8, voice="cori")], BLIND)), tmp_path)
    robot.registrar.name_person(robot.run(until=2).speaker.person_id, "Ana", force=False)
    assert robot.run(until=2.3).speaker.name == "Ana" and not robot.store.load()[0]
    robot.run(until=7.5)
    (first,) = robot.store.load()[0]
    robot.registrar.name_person(1, "Ana", force=False)
    robot.run()
    assert 4 <= first.seconds < 7 and first.seconds + 2 < robot.store.load()[0][0].seconds < 16
    assert [report.state for report in robot.reports].count(State.DONE) == 1
    assert robot.names_of("cori", "john", "ljspeech") == ["Ana", "", ""]


def test_a_print_that_is_forgotten_while_it_improves_stays_forgotten(tmp_path):
    robot = Robot(sensed(Scene(13, [talker(-1, 1.8, voice="cori")], BLIND)), tmp_path)
    robot.registrar.name_person(robot.run(until=2).speaker.person_id, "Ana", force=False)
    robot.run(until=7.5)
    robot.store.forget("Ana")
    robot.run()
    assert not contents(tmp_path)


HER = talker(2, 0.3, turns=[(0.2, 3), (8.5, 14)], voice="cori")
INTRUSIONS = {
    "a television behind her": Scene(14, [HER, talker(3.2, 0.48, 1.6, turns=[(3.3, 8)], voice="john")], BLIND),
    "a television after a word of hers": Scene(
        8, [replace(HER, turns=[(0.2, 1.3)]), talker(3.2, 0.48, 1.6, turns=[(2, 8)], voice="john")], BLIND
    ),
    "someone in the same clothes steps in": Scene(
        13,
        [
            Actor([(2.5, 2, 0.3, 1.5), (3.5, 2, 2.5, 1.5)], [(0.2, 2.5)], "cori"),
            Actor([(5, 2, -2.2, 1.5), (6.5, 2, 0.3, 1.5)], [(7, 13)], "john"),
        ],
    ),
    "someone else steps in": Scene(
        11,
        [
            Actor([(3, 2, 0.3, 1.5), (5, 2, 2.5, 1.5)], [(0.2, 3)], "cori"),
            Actor([(3, 2, -2.2, 1.5), (5, 2, 0.3, 1.5)], [(5, 11)], "john", look=1),
        ],
    ),
}


@pytest.mark.parametrize("intrusion", INTRUSIONS)
def test_another_voice_is_never_stored_under_her_name(intrusion, tmp_path):
    inputs = sensed(INTRUSIONS[intrusion])
    for begin in (lambda it: it.enrol_speaker("Ana", 4, force=False), lambda it: it.name_person(1, "Ana", force=False)):
        robot = Robot(inputs, tmp_path)
        robot.run(until=1.9)
        begin(robot.registrar)
        last = robot.run()
        assert not contents(tmp_path) and not any(person.name for person in last.people if person.seen)
        assert robot.reports[-1].state == State.FAILED or robot.reports[-1].progress < 1


def test_a_television_that_starts_long_after_she_was_named_is_not_stored(tmp_path, monkeypatch):
    monkeypatch.setattr("mpt_ros.identity.stage.LATELY", SECOND)
    scene = Scene(11, [replace(HER, turns=[(0.2, 3)]), talker(3.2, 0.48, 1.6, turns=[(4.5, 11)], voice="john")], BLIND)
    robot = Robot(sensed(scene), tmp_path)
    robot.registrar.name_person(robot.run(until=3).speaker.person_id, "Ana", force=True)
    robot.run()
    assert not contents(tmp_path) and robot.reports[-1].state == State.FAILED


def test_correcting_a_name_that_was_given_by_mistake_leaves_its_owners_print(folder):
    robot, before = Robot(sensed(Scene(1, [talker(2, 0, turns=())])), folder), contents(folder)
    robot.registrar.name_person(robot.run().people[0].person_id, "right", force=False)
    with pytest.raises(InputError, match="cancel_enrolment"):
        robot.registrar.rename("right", "Ana")
    with pytest.raises(InputError, match="nobody"):
        robot.store.forget("right", "nobody")
    assert contents(folder) == before


def test_two_similar_real_voices_are_not_enrolled_as_one(shared, tmp_path):
    readings = [
        soundfile.read(shared / f"data/voices/enrol/reader{k}.flac", 12 * RATE, dtype="float32")[0] for k in (19, 32)
    ]
    with pytest.raises(InputError, match="more than one voice"):
        enrol(Store(tmp_path), "both", readings)


def test_someone_who_is_enrolled_gets_no_second_name_and_a_name_no_second_voice(folder):
    people = [talker(1.5, 0.6, turns=[(0.2, 3)]), talker(-0.3, -1.5, turns=[(3.5, 7)], voice="cori")]
    robot, before = Robot(sensed(Scene(7, people, BLIND)), folder), contents(folder)
    robot.run(until=3)
    with pytest.raises(InputError, match="That is left"):
        robot.registrar.enrol_speaker("Bob", 8, force=False)
    stranger = robot.run().speaker.person_id
    with pytest.raises(InputError, match="right is enrolled with a voice that this doesn't match"):
        robot.registrar.name_person(stranger, "right", force=False)
    assert contents(folder) == before
    robot.registrar.name_person(stranger, "right", force=True)


def test_enrolment_is_refused_once_the_audio_has_stopped(tmp_path):
    robot = Robot(sensed(Scene(4, [talker(2, 0)]), lambda recording: recording.without(AUDIO, start=2.5)), tmp_path)
    assert robot.run().speaker
    with pytest.raises(InputError, match="no audio is arriving"):
        robot.registrar.enrol_speaker("Ana", 8, force=False)


def test_the_command_refuses_a_second_name_a_second_voice_and_a_mixture_unless_forced(folder, tmp_path):
    john, cori = (scene_speech(voice)[: 10 * RATE] / 20 for voice in ("john", "cori"))
    for name, samples in (("john", john), ("cori", cori), ("both", np.concatenate([cori, john]))):
        soundfile.write(tmp_path / f"{name}.wav", samples, RATE)
    before = contents(folder)
    assert "voice of right" in refusal("enroll", "Bob", tmp_path / "john.wav", "--voices", folder)
    assert "forget right first" in refusal("enroll", "right", tmp_path / "cori.wav", "--voices", folder)
    assert "more than one voice" in refusal("enroll", "Cori", tmp_path / "both.wav", "--voices", folder)
    assert contents(folder) == before
    succeeds("enroll", "Bob", tmp_path / "john.wav", "--voices", folder, "--force")
    assert len(contents(folder)) == len(before) + 1


def test_a_recording_is_not_taken_for_the_name_that_was_left_out(tmp_path, dialogue_bag):
    files = [tmp_path / "first.wav", tmp_path / "second.wav"]
    for file in files:
        soundfile.write(file, scene_speech("john")[: 8 * RATE] / 20, RATE)
    for first in (files[0], dialogue_bag):
        said = refusal("enroll", first, files[1], "--voices", tmp_path / "voices")
        assert "not a name" in said and "name before the recordings" in said
    assert not (tmp_path / "voices").exists()


def test_the_refusal_and_the_docs_ask_for_the_same_amount_of_speech(tmp_path):
    with pytest.raises(InputError, match=f"Give {LEAST_SPEECH:g} s or more"):
        enrol(Store(tmp_path), "john", [scene_speech("john")[: 3 * RATE]])
    assert f"{LEAST_SPEECH:g} s of speech" in (ROOT / "docs/voices.md").read_text()
    assert enrol(Store(tmp_path), "john", [scene_speech("john")[: 6 * RATE]]).seconds < 6


@pytest.mark.parametrize("settings", [{}, {"array.preset": "respeaker_usb_v2"}], ids=["no preset", "preset"])
def test_the_robots_prompt_on_a_respeakers_playback_channel_is_left_out(settings, tmp_path):
    recording = record(Scene(12, [talker(1.5, 0.6, turns=[(4.5, 12)])], replace(BLIND, turns=[(0.2, 4)])))
    heard = read_voice(recording.write(tmp_path / "bag"), from_values(settings))
    assert 7 < len(heard) / RATE < 8.2
    assert likeness(heard[-7 * RATE :], recording.said[0][5 * RATE : 12 * RATE]) > 0.7


def test_a_muted_span_is_left_out(tmp_path):
    recording = record(Scene(6, [talker(1.5, 0.6)], BLIND))
    flags = [Entry("/mpt/robot_speaking", EPOCH + t * SECOND, message("std_msgs/Bool", t == 1)) for t in (1, 3)]
    bag = recording.plus(flags).write(tmp_path / "bag")
    assert len(read_voice(bag, Settings())) / RATE == pytest.approx(4, abs=0.1)


def test_a_hissing_channel_is_not_chosen_though_it_is_the_loudest(tmp_path):
    speech = scene_speech("john")[: 6 * RATE] / 50
    noises = np.random.default_rng(0).normal(0, [0.2, 0.01, 0.001], (len(speech), 3))
    soundfile.write(tmp_path / "three.wav", speech[:, None] + noises, RATE)
    heard = read_voice(tmp_path / "three.wav", Settings())
    assert np.corrcoef(heard, speech[: len(heard)])[0, 1] > 0.99


def test_a_video_is_read_and_one_with_no_sound_is_refused(tmp_path):
    speech = scene_speech("john")[: 6 * RATE] / 20
    for name in ("talkie", "silent"):
        with av.open(tmp_path / f"{name}.mp4", "w") as media:
            video = media.add_stream("mpeg4", 5, width=64, height=48)
            if name == "talkie":
                audio = media.add_stream("aac", 44100, layout="stereo")
                frame = av.AudioFrame.from_ndarray(speech[None].astype(np.float32), "flt", "mono")
                frame.sample_rate = RATE
                media.mux([*audio.encode(frame), *audio.encode(None)])
            media.mux([*video.encode(av.VideoFrame(64, 48, "yuv420p")), *video.encode(None)])
    heard = read_voice(tmp_path / "talkie.mp4", Settings(), start=1, end=5)
    first = correlate(speech, heard, "valid").argmax()  # the codec adds a short delay
    assert (first / RATE, len(heard) / RATE) == pytest.approx((1, 4), abs=0.05)
    assert np.corrcoef(heard, speech[first : first + len(heard)])[0, 1] > 0.95
    with pytest.raises(InputError, match="has no sound"):
        read_voice(tmp_path / "silent.mp4", Settings())
