"""Speech as users get it: in files, on topics, and through the example's recogniser."""

import signal
import stat
import subprocess
import sys
from dataclasses import replace

import jiwer
import numpy as np
import pytest
import soundfile
from audio_common_msgs.msg import AudioData, AudioDataStamped, AudioInfo

from mpt_ros import msg, srv
from mpt_ros.cues import RATE, SECOND
from mpt_ros.io.stamps import stamp_of
from mpt_ros.nodes.transport import qos
from mpt_ros.nodes.transport.fields import time_of
from mpt_ros.simulation import simulator
from mpt_ros.simulation.scene import Robot, Scene
from mpt_ros.simulation.voices import SCRIPT, enrolment_speech

from helpers.commands import refusal, rows, running, succeeds
from helpers.drivers import restamped, samples_of
from helpers.interfaces import ROOT, environment_with
from helpers.peers import peer
from helpers.ros import probe
from helpers.scenes import BLIND, record, seconds, talker
from helpers.speech import likeness


def test_mpt_track_writes_each_talker_privately_and_only_when_asked(dialogue, dialogue_bag, voices, tmp_path):
    folder = tmp_path / "speech"
    succeeds("track", dialogue_bag, "--out", folder / "tracks.csv", "--speech", folder, "--voices", voices)
    listed = rows(folder / "utterances.csv")
    assert [(row["name"], float(row["y"]) > 0) for row in listed] == [("left", True), *[("right", False)] * 2]
    for own, said in zip((listed[:1], listed[1:]), dialogue.said, strict=True):
        audio, rate = soundfile.read(folder / f"{own[0]['track']}.wav")
        first = round(float(own[0]["offset"]) * RATE)
        last = first + round((float(own[-1]["end"]) - float(own[0]["start"])) * RATE)
        assert (rate, audio.shape) == (RATE, (8 * RATE,))
        span = first / RATE, last / RATE
        assert likeness(audio, said, *span) > likeness(samples_of(dialogue)[:, 1], said, *span)
        assert not audio[:first].any() and not audio[last + 1 :].any()
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in folder.iterdir() if path.name != "tracks.csv"}
    assert modes == {"1.wav": 0o600, "2.wav": 0o600, "utterances.csv": 0o600}

    short = dialogue.without(*{entry.topic for entry in dialogue.entries}, start=2).write(tmp_path / "short")
    succeeds("track", short, "--out", tmp_path / "tracks.csv", "--speech", folder)
    assert len(list(folder.glob("*.wav"))) == 1
    succeeds("track", short, "--out", short / "tracks.csv", cwd=short)
    assert not list(short.glob("*.wav"))


def test_speech_replaces_nobody_elses_files_and_a_refusal_leaves_nothing(dialogue_bag, tmp_path):
    (tmp_path / "1.wav").write_text("mine")
    assert "not from --speech" in refusal("track", dialogue_bag, "--out", tmp_path / "t.csv", "--speech", tmp_path)
    mute = record(Scene(1, [talker(2, 0)], Robot(microphones={}))).write(tmp_path / "bag")
    assert "no audio" in refusal("track", mute, "--out", tmp_path / "t.csv", "--speech", tmp_path / "speech")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["1.wav", "bag"]


@pytest.mark.parametrize("jump", [-3000, 3000])
def test_the_files_go_on_across_a_jump_in_time(jump, tmp_path):
    recording = record(Scene(5, [talker(-1, 1.8)], BLIND))
    jumped = recording.edited(lambda e: [restamped(e, jump * SECOND)] if seconds(e.arrival) > 2.5 else None)
    succeeds("track", jumped.write(tmp_path / "bag"), "--out", tmp_path / "t.csv", "--speech", tmp_path)
    assert likeness(sum(soundfile.read(tmp_path / f"{track}.wav")[0] for track in (1, 2)), recording.said[0]) > 0.8


@pytest.mark.parametrize("separate", [["stgcf", "attention", "tracker", "speech"], []], ids=["separate", "composed"])
def test_utterances_and_the_floors_audio_come_live_and_an_ignored_source_gives_none(separate):
    people = [talker(1.5, 0.6, turns=[(0.5, 2.5)]), talker(-0.3, -1.5, turns=[(4, 7)], voice="john")]
    recording = record(Scene(8, people, BLIND))
    with running("run", f"nodes:={','.join(separate)}", "use_sim_time:=true"), probe() as ros:
        utterances = ros.collect(msg.Utterance, "/mpt/utterances")
        plain = ros.collect(AudioData, "/mpt/speaker/audio")
        stamped = ros.collect(AudioDataStamped, "/mpt/speaker/audio_stamped")
        formats = ros.collect(AudioInfo, "/mpt/speaker/audio_info", qos.LATCHED)
        ros.await_nodes(*separate or ["mpt"])
        # This also finds the service now. To do so in mid-speech could take long enough for the audio to seem stopped.
        assert "no track 2" in ros.call(srv.Ignore, "/mpt/ignore", track=2).message
        feeder = ros.feeder(recording, listeners=2 if separate else 1)
        assert feeder.feed(until=lambda: feeder.speaker and feeder.speaker.id == 2)
        assert ros.call(srv.Ignore, "/mpt/ignore", track=2).success
        feeder.feed()
        assert [person.is_ignored for person in feeder.steps[-1].people] == [False, True]
        assert ros.call(srv.Ignore, "/mpt/ignore", track=2, release=True).success
        assert "isn't ignored" in ros.call(srv.Ignore, "/mpt/ignore", track=2, release=True).message
        ros.until(lambda: utterances and formats and len(plain) == len(stamped) > 50)
    assert len(utterances) == 1, [(each.track, each.start, each.end) for each in utterances]
    (utterance,) = utterances
    first = round(seconds(time_of(utterance.start)) * RATE)
    assert (utterance.track, utterance.person_id, utterance.header.frame_id) == (1, 1, "odom")
    assert utterance.position.y > 0 and likeness(np.asarray(utterance.samples), recording.said[0][first:]) > 0.85
    stream = np.concatenate([np.frombuffer(block.data, "<i2") for block in plain]) / 32767
    assert stream[: len(utterance.samples)] == pytest.approx(utterance.samples, abs=1e-4)
    assert stamp_of(stamped[0], 0) == time_of(utterance.start) and formats[0].sample_rate == RATE


def test_the_example_prints_who_said_what_and_publishes_it_for_ros4hri(voices, monkeypatch):
    def from_the_start(voice):
        return enrolment_speech(voice)

    monkeypatch.setattr(simulator, "scene_speech", from_the_start)
    actors = [talker(1.5, 0.6, turns=[(0.3, 7)]), talker(-0.3, -1.5, turns=[(3, 10)], voice="john")]
    recording = record(replace(Scene(11.5, actors, BLIND), rt60=0.2))
    environment = environment_with("hri_msgs")
    command = [sys.executable, ROOT / "examples/transcribe.py", "--model", "openai/whisper-tiny", "--language", "en"]
    with (
        peer("hri", environment) as said,
        running("run", "use_sim_time:=true", f"voices:={voices}", env=environment),
        subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as example,
        probe() as ros,
    ):
        try:
            ros.until(lambda: ros.node.count_subscribers("/mpt/utterances"))
            utterances = ros.collect(msg.Utterance, "/mpt/utterances")
            ros.feeder(recording, listeners=1).feed()
            ros.until(lambda: utterances and seconds(time_of(utterances[-1].end)) > 9.8)
            lines = [example.stdout.readline().strip().split(": ", 1) for _ in utterances]
            example.send_signal(signal.SIGINT)
            assert example.wait(20) == 0
        finally:
            example.kill()
    script = " ".join(words(SCRIPT.read_text()) * 2)
    for name in ("left", "right"):
        heard = words(" ".join(text for who, text in lines if who == name))
        assert len(heard) > 12 and jiwer.process_words(script, " ".join(heard)).hits > 0.7 * len(heard), lines
    assert [fact["words"] for fact in said if "words" in fact] == [text for who, text in lines if who == "left"]
    assert sum(fact.get("audio", 0) for fact in said) > 2 * 5 * RATE


def words(text):
    return jiwer.RemovePunctuation()(text.lower()).split()
