import signal
import subprocess
import time

import cv2
import numpy as np
import pytest

from mpt_ros.io.messages import message
from mpt_ros.io.tracks_csv import COLUMNS
from mpt_ros.simulation.scene import Scene

from helpers.commands import MPT, refusal, rows, succeeds
from helpers.scenes import AUDIO, BLIND, IMAGE, INFO, record, seconds, talker


@pytest.fixture(scope="module")
def tracks(dialogue_bag, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tracks")
    succeeds("track", dialogue_bag, "--out", folder / "tracks.csv", "--video", folder / "overlay.mp4")
    return folder / "tracks.csv"


def test_the_rows_put_the_talker_at_their_pixel(dialogue, tracks):
    table = rows(tracks)
    assert tuple(table[0]) == COLUMNS
    truth = dialogue.truths[-51]
    (row,) = (row for row in table if row["t"].replace(".", "") == str(truth.stamp) and row["has_floor"] == "1")
    assert truth.person == 1 and [float(row["u"]), float(row["v"])] == pytest.approx(truth.pixel, abs=3)


def test_a_silent_floor_holder_is_written_as_silent(tmp_path):
    recording = record(Scene(3.5, [talker(2, 0.5, turns=[(0.2, 2)])], BLIND))
    succeeds("track", recording.write(tmp_path / "bag"), "--out", tmp_path / "tracks.csv")
    last = rows(tmp_path / "tracks.csv")[-1]
    assert (last["has_floor"], last["person"]) == ("1", "1") and float(last["speaking"]) < 0.1


def test_the_video_is_as_long_as_the_bag(tracks):
    video = cv2.VideoCapture(str(tracks.with_name("overlay.mp4")))
    assert video.get(cv2.CAP_PROP_FRAME_COUNT) == pytest.approx(200, abs=2)
    assert video.set(cv2.CAP_PROP_POS_FRAMES, 100) and video.read()[1].std() > 20


def test_every_run_gives_identical_rows(dialogue_bag, tracks, tmp_path):
    succeeds("track", dialogue_bag, "--out", tmp_path / "again.csv")
    assert (tmp_path / "again.csv").read_bytes() == tracks.read_bytes()


def test_a_step_uses_nothing_that_was_captured_after_it(dialogue):
    whole, cut = dialogue.track(), dialogue.without(AUDIO, IMAGE, start=5.035).track()
    before = [(a, b) for a, b in zip(whole, cut, strict=False) if 1 < seconds(a.stamp) <= 5.0]
    assert len(before) == 100 and all(np.array_equal(a.speaker.position, b.speaker.position) for a, b in before)


def as_mp3(entry):
    if entry.topic == INFO:
        return [entry._replace(message=message("audio_common_msgs/AudioInfo", 1, 16000, "S16LE", 128, "mp3"))]
    return None


def without_microphones(entry):
    if entry.topic == "/tf_static":
        return [entry._replace(message=message("tf2_msgs/TFMessage", entry.message.transforms[-1:]))]
    return None


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda recording: recording.without(AUDIO, IMAGE), "no audio or image topic"),
        (lambda recording: recording.edited(without_microphones), "no frame mic_k"),
        (lambda recording: recording.edited(as_mp3), "format:=wave"),
    ],
)
def test_a_bag_that_cannot_be_tracked_is_refused_and_earlier_output_is_kept(dialogue, spoil, words, tmp_path):
    bag, out = spoil(dialogue.without(AUDIO, IMAGE, start=1)).write(tmp_path / "bag"), tmp_path / "tracks.csv"
    out.write_text("earlier")
    assert words in refusal("track", bag, "--out", out, "--video", tmp_path / "overlay.mp4")
    assert out.read_text() == "earlier" and {path.name for path in tmp_path.iterdir()} == {"bag", "tracks.csv"}


@pytest.mark.parametrize("name", ["notes.txt", "notes.mcap", "notes.db3", "notes.bag"])
def test_a_file_that_is_no_bag_is_refused(name, tmp_path):
    (tmp_path / name).write_text("not a bag\n" * 50)
    assert "not a readable bag" in refusal("track", tmp_path / name, "--out", tmp_path / "tracks.csv")


def test_mistakes_on_the_command_line_are_refused(dialogue_bag, tmp_path):
    track = ["track", dialogue_bag, "--out"]
    assert "Did you mean seed" in refusal(*track, tmp_path / "a.csv", "--set", "sed=1")
    assert "four numbers" in refusal(*track, tmp_path / "a.csv", "--init-box", "1,2")
    assert "Can't write" in refusal(*track, tmp_path / "absent/a.csv")
    assert "overwrite a recording" in refusal(*track, dialogue_bag / "bag.mcap")
    assert not list(tmp_path.iterdir())


def test_an_interrupted_run_leaves_nothing(dialogue_bag, tmp_path):
    process = subprocess.Popen([*MPT, "track", dialogue_bag, "--out", tmp_path / "tracks.csv"])
    while process.poll() is None and not list(tmp_path.glob("*/tracks.csv")):
        time.sleep(0.01)
    process.send_signal(signal.SIGTERM)
    assert process.wait() in (130, -signal.SIGINT) and not list(tmp_path.iterdir())
