"""Video and audio files, and this computer's own devices."""

import os
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
import pytest
import soundfile
from scipy.signal import correlate

from mpt_ros.cues import RATE, SECOND, Picture, Sound
from mpt_ros.errors import InputError
from mpt_ros.io import webcam
from mpt_ros.io.recording import read_file
from mpt_ros.settings import Settings
from mpt_ros.settings.loading import from_values, load
from mpt_ros.simulation.scene import Robot, Scene, circle
from mpt_ros.tools.track import track

from helpers.commands import refusal, rows, running, succeeds
from helpers.drivers import picture_of, samples_of
from helpers.media import Car, sound_in, write_film
from helpers.ros import probe
from helpers.scenes import BLIND, IMAGE, record, talker

NO_MEMORY = {"people.memory": 0}
CHANGE = 4.1  # s into the span below, at which the second talker takes over
SETTLED = [(1.0, CHANGE), (CHANGE + 1.2, 7.8)]


@pytest.fixture(scope="module")
def car(shared):
    return Car(shared, 6, 14)


def share_right(car, times, columns):
    """Of the settled speech, whose talker is the face nearest to the column."""
    times = np.array(times)
    is_scored = np.any([(start < times) & (times < end) for start, end in SETTLED], axis=0)
    faces = np.abs(np.subtract.outer(columns, car.COLUMNS)).argmin(axis=1)
    assert is_scored.sum() > 80
    return np.mean(faces[is_scored] == car.talkers[(25 * times[is_scored]).astype(int)])


def talkers_of(car, path, column=lambda x: x):
    steps = [step for step in track(path, from_values(NO_MEMORY)) if step.speaker and step.speaker.box]
    columns = [column(step.speaker.box[0] + step.speaker.box[2] / 2) for step in steps]
    return share_right(car, [step.stamp / SECOND for step in steps], columns)


def test_a_real_video_needs_no_option_and_the_overlay_keeps_its_sound(car, tmp_path):
    film = write_film(tmp_path / "car.mp4", car.images, car.samples)
    (tmp_path / "car.tracks.csv").write_text("mine")
    result = succeeds("track", film, "--video", "overlay.mp4", cwd=tmp_path)
    assert "65° across" in result.stderr and (tmp_path / "car.tracks.csv").read_text() == "mine"
    floor = [row for row in rows(tmp_path / "car.tracks-2.csv") if row["has_floor"] == "1"]
    assert share_right(car, [float(row["t"]) for row in floor], [float(row["u"]) for row in floor]) > 0.9

    with av.open(tmp_path / "overlay.mp4") as overlay:
        assert [stream.codec_context.name for stream in overlay.streams] == ["h264", "aac"]
    heard, second = sound_in(tmp_path / "overlay.mp4"), car.samples[5 * RATE : 6 * RATE]
    first = correlate(heard, second, "valid").argmax()
    assert first / RATE == pytest.approx(5, abs=0.08) and np.corrcoef(heard[first : first + RATE], second)[0, 1] > 0.9


def test_a_portrait_phone_video_gives_the_same_talkers(car, tmp_path):
    """A phone stores its pictures on their side, with a note to turn them."""
    upright = [np.pad(image[:, 40:600], ((200, 200), (0, 0), (0, 0)), "edge") for image in car.images]
    film = write_film(tmp_path / "phone.mov", [np.rot90(image) for image in upright], car.samples, rotation=-90)
    assert talkers_of(car, film, column=lambda x: x + 40) > 0.9


def test_a_variable_frame_rate_and_stereo_give_the_same_talkers(car, tmp_path):
    kept = [index for index in range(len(car.images)) if index > 100 or index % 2 == 0]
    stereo = np.column_stack([np.zeros_like(car.samples), car.samples])
    film = write_film(tmp_path / "variable.mkv", [car.images[index] for index in kept], stereo, np.array(kept) / 25)
    assert talkers_of(car, film) > 0.9


def test_in_poor_light_the_talkers_are_the_same(car, tmp_path):
    rng = np.random.default_rng(0)
    grain = rng.normal(0, 2, (8, *car.images[0].shape)).astype(np.float32)
    dim = [(0.25 * image + grain[index % 8]).clip(0).astype(np.uint8) for index, image in enumerate(car.images)]
    assert talkers_of(car, write_film(tmp_path / "dim.mp4", dim, car.samples)) > 0.85


@pytest.mark.parametrize(
    ("microphones", "settings"),
    [
        (BLIND.microphones, {"array.preset": "respeaker_usb_v2"}),
        (circle(3, 0.04, (0, 0, 0.08)), {"array.positions": "[[0.04, 0, 0], [-0.02, 0.0346, 0], [-0.02, -0.0346, 0]]"}),
    ],
    ids=["preset", "positions"],
)
def test_a_multichannel_file_takes_a_preset_or_positions(microphones, settings, tmp_path):
    recording = record(Scene(2, [talker(-1, 1.8)], replace(BLIND, microphones=microphones)))
    soundfile.write(tmp_path / "array.flac", samples_of(recording), RATE)
    x, y, _ = list(track(tmp_path / "array.flac", from_values(settings | NO_MEMORY)))[-1].speaker.position
    assert np.degrees(np.arctan2(y, x)) == pytest.approx(119, abs=8)
    with pytest.raises(InputError, match=r"array\.positions"):
        list(track(tmp_path / "array.flac"))


def test_two_microphones_beside_a_camera_tell_who_speaks(tmp_path):
    pair = {0: np.array([0, 0.05, 0]), 1: np.array([0, -0.05, 0])}
    people = [talker(2.6, 0.9, turns=()), talker(2.6, -0.9, look=1)]  # too far for their lips to be read
    recording = record(Scene(2, people, Robot(microphones=pair)))
    images = [picture_of(entry) for entry in recording.entries if entry.topic == IMAGE]
    film = write_film(tmp_path / "pair.mkv", images, samples_of(recording), codec="pcm_s16le")
    settings = {"array.positions": "0 0.05 0  0 -0.05 0", "camera.field_of_view": 70}
    last = list(track(film, from_values(settings | NO_MEMORY)))[-1]
    assert len(last.people) == 2 and last.speaker.position[1] == pytest.approx(-0.9, abs=0.3)


def test_positions_mean_the_same_however_they_are_typed_and_pairs_are_refused(tmp_path):
    (tmp_path / "rows.yaml").write_text("array:\n  positions:\n  - [0, 0.05, 0]\n  - [0, -0.05, 0]\n")
    for text in ("0,0.05,0; 0,-0.05,0", "[0, 0.05, 0, 0, -0.05, 0]", "(0 0.05 0) (0 -0.05 0)"):
        assert load(assignments=[f"array.positions={text}"]) == load([tmp_path / "rows.yaml"])
    for text in ("[[0, 0.05], [0, -0.05], [0.05, 0]]", "0 0.05 0 0"):
        with pytest.raises(InputError, match=r"array\.positions"):
            from_values({"array.positions": text})


def test_a_file_that_tells_no_place_is_refused_and_one_that_is_cut_short_is_read_as_far_as_it_goes(tmp_path):
    soundfile.write(tmp_path / "mono.wav", np.zeros(RATE), RATE)
    assert "no pictures" in refusal("track", tmp_path / "mono.wav", cwd=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["mono.wav"]
    noise = np.random.default_rng(0).integers(256, size=(50, 64, 64, 3), dtype=np.uint8)
    whole = write_film(tmp_path / "whole.mkv", list(noise)).read_bytes()
    (tmp_path / "cut.mkv").write_bytes(whole[: len(whole) // 2])
    assert 20 < sum(isinstance(value, Picture) for value in read_file(tmp_path / "cut.mkv", Settings())) < 30


def test_a_title_in_an_old_encoding_does_not_keep_a_file_from_being_read(tmp_path):
    with soundfile.SoundFile(tmp_path / "tagged.wav", "w", RATE, 6) as file:
        file.title = "Cafe"
        file.write(np.full((RATE, 6), 0.1))
    tagged = (tmp_path / "tagged.wav").read_bytes()
    assert tagged.count(b"Cafe") == 1
    (tmp_path / "tagged.wav").write_bytes(tagged.replace(b"Cafe", "Café".encode("latin-1")))
    *_, last = read_file(tmp_path / "tagged.wav", from_values({"array.preset": "respeaker_usb_v2"}))
    assert last.stamp / SECOND == pytest.approx(1, abs=0.05)


def test_time_goes_on_through_two_files_that_were_joined(tmp_path):
    part = write_film(tmp_path / "part.ts", [np.zeros((64, 64, 3), np.uint8)] * 50, np.full(2 * RATE, 0.1)).read_bytes()
    (tmp_path / "joined.ts").write_bytes(2 * part)
    values = list(read_file(tmp_path / "joined.ts", Settings()))
    for kind in (Picture, Sound):
        stamps = np.array([value.stamp for value in values if isinstance(value, kind)]) / SECOND
        assert (np.diff(stamps) > 0).all() and stamps[-1] == pytest.approx(4, abs=0.3)


def test_a_webcam_is_found_by_its_name_and_those_that_there_are_are_listed(tmp_path, monkeypatch):
    for number, (name, index) in enumerate([("Lid Camera", 0), ("Lid Camera", 1), ("HD Pro Webcam", 0)]):
        (tmp_path / f"video{number}").mkdir()
        (tmp_path / f"video{number}/name").write_text(f"{name}\n")
        (tmp_path / f"video{number}/index").write_text(f"{index}\n")
    monkeypatch.setattr(webcam, "DEVICES", tmp_path)
    assert [str(webcam.find_webcam(name)) for name in ("default", "hd pro")] == ["/dev/video0", "/dev/video2"]
    with pytest.raises(InputError, match=r"are: Lid Camera \(/dev/video0\), HD Pro Webcam \(/dev/video2\)\. "):
        webcam.find_webcam("kinect")


@pytest.fixture
def laptop(tmp_path):
    """A video that stands in for a webcam, and the variables of a computer whose default microphone is a file."""
    recording = record(Scene(3, [talker(1.2, 0.2, 1.3)], Robot(microphones=circle(1, 0))))
    images = [picture_of(entry) for entry in recording.entries if entry.topic == IMAGE]
    (samples_of(recording) * 32768).astype("<i2").tofile(tmp_path / "sound.raw")
    (tmp_path / ".asoundrc").write_text(
        f'pcm.!default {{ type file; slave.pcm "null"; file "/dev/null"; infile "{tmp_path}/sound.raw" }}'
    )
    cache = os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache")
    return write_film(tmp_path / "webcam.mp4", images), os.environ | {"HOME": str(tmp_path), "XDG_CACHE_HOME": cache}


def test_mpt_live_shows_a_window_until_its_camera_ends(laptop):
    film, environment = laptop
    result = succeeds(
        "live", "--camera", film, "--set", "audio.topic=none", env=environment | {"SDL_VIDEODRIVER": "dummy"}
    )
    assert "65° across" in result.stderr and "Tracked 1 " in result.stdout


def test_mpt_live_says_all_that_is_missing(laptop):
    _, environment = laptop
    environment = {key: value for key, value in environment.items() if "DISPLAY" not in key and "SDL" not in key}
    line = refusal("live", "--camera", "no such", "--microphone", "no such", env=environment | {"XDG_RUNTIME_DIR": "/"})
    assert "no display" in line and "the cameras are: " in line and "the inputs are: " in line and "default" in line


def test_the_nodes_start_their_own_camera_and_need_no_tf(laptop):
    film, _ = laptop
    with running("run", f"camera:={film}", "audio_topic:=none", "field_of_view:=70"), probe() as ros:
        steps = ros.collect_people()
        ros.until(lambda: steps and steps[-1].people and steps[-1].people[0].facing is not None)
    (person,) = steps[-1].people
    assert steps[-1].frame == "camera_link" and person.position == pytest.approx([1.2, 0.2, 0.1], abs=0.3)
    assert person.facing > 0.5 and person.orientation[0, 0] < -0.9
