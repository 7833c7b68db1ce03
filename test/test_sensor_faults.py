"""Faults of real boards and drivers, which gave wrong bearings without a word."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mpt_ros.audio.stage import Stgcf
from mpt_ros.cues import BLOCK, BLOCK_TIME, MILLISECOND, SECOND, Picture, Sound
from mpt_ros.errors import InputError
from mpt_ros.geometry.pose import Pose
from mpt_ros.io.messages import Entry, message, transforms
from mpt_ros.io.mono_topics import Joiner
from mpt_ros.io.recording import read_file
from mpt_ros.io.sensors import Sensors
from mpt_ros.io.stamps import StampCheck
from mpt_ros.settings import Settings
from mpt_ros.settings.loading import from_values
from mpt_ros.simulation.scene import Noise, Robot, Scene
from mpt_ros.simulation.simulator import EPOCH

from helpers.drivers import as_mono_topics, restamped, unstamped, with_audio
from helpers.scenes import AUDIO, BLIND, CAMERA_INFO, IMAGE, INFO, ids, of_type, record, seconds, talker

USB = {"array.preset": "respeaker_usb_v2", "array.parent": "head", "array.pose": "0 0 0.08 0 0 0"}


@pytest.fixture(scope="module")
def monologue():
    """As the USB board sends it, with a silent playback channel."""
    recording = record(Scene(5, [talker(1.5, 1.2)], BLIND, noises=[Noise((-2.0, 2.0, 0.5))]))
    return with_audio(recording, lambda samples: np.pad(samples, ((0, 0), (0, 1))))


@pytest.fixture
def inputs(tmp_path_factory):
    def read(recording, settings=None):
        return list(read_file(recording.write(tmp_path_factory.mktemp("fault") / "bag"), from_values(settings or {})))

    return read


def bearing_error(recording, settings=None):
    return np.median(recording.errors(recording.track(settings)).bearing)


def test_stray_stamps_spoil_neither_the_audio_nor_the_poses(dialogue, inputs):
    rng = np.random.default_rng(0)

    def stray(entry):
        if entry.topic in (AUDIO, IMAGE, "/tf") and 0.5 < seconds(entry.arrival) < 7.5 and rng.random() < 0.08:
            return [restamped(entry, round(rng.choice([-1.05, -1, 1]) * SECOND))]
        return None

    clean, spoilt = inputs(dialogue), inputs(dialogue.edited(stray))
    for was, now in zip(of_type(clean, Sound), of_type(spoilt, Sound), strict=True):
        assert abs(was.stamp - now.stamp) < MILLISECOND and np.array_equal(was.samples, now.samples)
    stamps = [{picture.stamp for picture in of_type(values, Picture)} for values in (clean, spoilt)]
    assert stamps[1] <= stamps[0] and len(stamps[1]) > 0.85 * len(stamps[0])


@given(st.integers(-100, 100).filter(bool), st.booleans(), st.integers(20, 500))
def test_a_step_of_the_drivers_clock_is_believed_within_a_second(step, moves_arrival, period):
    check, believed = StampCheck(), []
    for time in range(0, 6 * SECOND, period * MILLISECOND):
        stamp = time + step * SECOND if time > 2 * SECOND else time
        sent = stamp if moves_arrival else time
        if check.believes(stamp, sent + 30 * MILLISECOND):
            believed.append(time)
    missed = set(range(0, 6 * SECOND, period * MILLISECOND)) - set(believed)
    assert all(2 * SECOND < time <= 3.1 * SECOND for time in missed) and not (moves_arrival and missed)


@pytest.mark.parametrize(
    ("chain", "has_floor"),
    [
        ("odom base_link head", True),
        ("map odom base_footprint head", True),
        ("odom zed_camera_link head", False),
        ("odom zed_camera_link base_link head", False),
        ("odom head", False),
        ("base_link head", False),
    ],
)
def test_the_floor_is_only_trusted_under_a_base(monologue, inputs, chain, has_floor):
    frames = chain.split()
    links = transforms(EPOCH, [(*link, Pose()) for link in pairwise(frames)])
    recording = monologue.without("/tf", "/tf_static")
    recording = replace(recording, entries=[Entry("/tf_static", EPOCH, links), *recording.entries])
    assert {sound.has_floor for sound in inputs(recording, USB)} == {has_floor}


def test_a_talker_keeps_their_place_in_an_odom_that_starts_at_the_camera():
    robot = Robot(head_height=0.0)
    recording = record(Scene(2, [talker(2, 0.3, 0.1)], robot)).edited(
        lambda entry: (
            [entry._replace(message=transforms(entry.arrival, [("odom", "head", Pose())]))]
            if entry.topic == "/tf"
            else None
        )
    )
    (person,) = recording.track()[-1].people
    assert np.linalg.norm(person.position - [2, 0.3, 0.1]) < 0.3


def test_another_boards_preset_is_refused_by_audio_info_or_by_the_byte_rate(monologue, inputs, caplog):
    hat = USB | {"array.preset": "respeaker_4mic_hat"}
    with pytest.raises(InputError, match=r"which has 4 channels, but the audio has 6.*respeaker_usb_v2"):
        inputs(monologue, hat)
    sounds = inputs(monologue.without(INFO), hat)
    assert "0.75 times the samples" in caplog.text and "array.preset" in caplog.text
    assert seconds(sounds[-1].stamp) < 4.2


def test_a_hissing_channel_is_named_and_left_out(monologue, caplog):
    def hiss(samples):
        samples[:, 2] = np.random.default_rng(0).normal(0, 0.15, len(samples))
        return samples

    assert bearing_error(with_audio(monologue, hiss)) < 5 and "hissing: mic_2." in caplog.text


def test_each_channel_that_clips_is_told_once(monologue, inputs, caplog):
    def overdrive(samples):
        third = len(samples) // 3
        for channel in (samples[: 2 * third, 1], samples[third:, 3]):
            channel[:] = np.clip(100 * channel, -1, 1)
        return samples

    inputs(with_audio(monologue, overdrive))
    assert re.findall(r"clipped: (.*?)\.", caplog.text) == ["mic_1", "mic_1, mic_3"]


def test_a_cameras_second_problem_is_told_too(dialogue, inputs, caplog):
    def spoil(entry):
        time = seconds(entry.arrival)
        if entry.topic == IMAGE and 2 < time < 3:
            return [entry._replace(message=replace(entry.message, data=entry.message.data[7:500]))]
        if entry.topic == CAMERA_INFO and time > 4:
            return [entry._replace(message=replace(entry.message, k=np.zeros(9), p=np.zeros(12)))]
        return None

    inputs(dialogue.edited(spoil))
    assert caplog.text.count("is damaged") == caplog.text.count("holds no calibration") == 1


def test_a_louder_channel_is_not_taken_for_a_hiss(monologue, inputs):
    assert inputs(with_audio(monologue, lambda samples: samples * [1, 0.1, 1, 0.1, 0.1, 1]))[-1].alive.all()


def test_identical_channels_are_named_and_give_no_bearing(monologue, dialogue, inputs, caplog):
    assert inputs(with_audio(monologue, lambda samples: samples[:, [0, 1, 1, 3, 4]]))[-1].array.channels == (3, 4)
    assert "identical: mic_1, mic_2." in caplog.text
    with pytest.raises(InputError, match="identical"):
        inputs(with_audio(monologue, lambda samples: samples[:, [1] * 5]))
    beside_a_camera = of_type(inputs(with_audio(dialogue, lambda samples: samples[:, [1] * 5])), Sound)
    assert not any(sound.array.is_directional for sound in beside_a_camera)


def test_an_xvf3800_that_sends_zeros_is_told_its_firmware(monologue, inputs, caplog):
    inputs(
        with_audio(monologue, lambda samples: samples * [1, 1, 0, 0, 0, 0]), USB | {"array.preset": "respeaker_xvf3800"}
    )
    assert "firmware 2.1.0" in caplog.text


def test_muting_lapses_without_a_repeat_and_says_so(monologue):
    sensors = Sensors(from_values(USB | {"camera.topic": "none"}))
    chunk = next(entry for entry in monologue.entries if entry.topic == AUDIO)

    def is_muted_at(time):
        sounds = []
        for start in range(time * SECOND, time * SECOND + 320 * MILLISECOND, 32 * MILLISECOND):
            sounds += sensors.receive("audio", restamped(chunk, start).message, chunk.arrival + start)
        return sounds[-1].is_muted

    for time in (0, 20):
        sensors.receive("robot_speaking", message("std_msgs/Bool", True), EPOCH + time * SECOND)
    assert is_muted_at(21) and is_muted_at(49) and "muting" not in sensors.problems
    assert not is_muted_at(51) and "listens again" in sensors.problems["muting"]


def test_muting_leaves_the_noise_model_as_it_was(inputs):
    """A model that began anew, in the middle of the speech, would take the voice for the room's noise."""
    sounds = inputs(record(Scene(4, [talker(1.5, 1.2, turns=[(2, 4)])], BLIND, noises=[Noise((-2.0, 2.0, 0.5))])))

    def bins(muted):
        stage = Stgcf(Settings())
        heard = [
            replace(each, alive=~each.alive, is_muted=True) if muted(seconds(each.stamp)) else each for each in sounds
        ]
        cues = [cue for sound in heard for cue in stage.process(sound)]
        return sum(cue.peaks[0].bins for cue in cues if cue.peaks and 2.6 < seconds(cue.stamp) < 3.6)

    assert bins(lambda t: 1.9 < t < 2.5) > 0.9 * bins(lambda t: False)


def test_short_unstamped_chunks_under_a_coarse_clock_are_all_kept(monologue, inputs):
    tick = SECOND // 40
    recording = with_audio(monologue, chunk=160, driver=unstamped)
    recording = recording.edited(lambda e: [e._replace(arrival=e.arrival // tick * tick)] if e.topic == AUDIO else None)
    stamps = [sound.stamp for sound in inputs(recording)]
    assert len(stamps) == 5 * 16000 // BLOCK and np.abs(np.diff(stamps) - BLOCK_TIME).max() < 5 * MILLISECOND


def test_digital_silence_after_a_dc_offset_is_not_taken_for_identical_channels(monologue, inputs):
    def gated(samples):
        samples = samples + 0.05
        samples[len(samples) // 2 :] = 0
        return samples

    assert {sound.array.channels for sound in inputs(with_audio(monologue, gated))} == {(1, 2, 3, 4)}


def test_a_mono_topic_for_each_channel_is_joined_even_if_messages_are_lost(monologue):
    split = as_mono_topics(monologue).without("/audio/channel2", end=0.1).without("/audio/channel3", start=2, end=2.04)
    assert bearing_error(split, USB) < 5


@given(st.sets(st.tuples(st.integers(0, 19), st.integers(0, 3)), max_size=12), st.sampled_from([10, 20, 64]))
def test_only_chunks_of_one_moment_are_joined(lost, period):
    lost = {(chunk + 3, channel) for chunk, channel in lost if chunk < 17}  # once the chunks' period shows
    joiner = Joiner(range(4))
    sent = [(chunk, channel) for chunk in range(20) for channel in range(4) if (chunk, channel) not in lost]
    joined = [joiner.take(channel, chunk, (period * chunk + channel) * MILLISECOND) for chunk, channel in sent]
    whole = sorted(set(range(20)) - {chunk for chunk, _ in lost})
    assert [set(each.messages.values()) for each in joined if each] == [{chunk} for chunk in whole]


def test_a_camera_alone_with_no_tf_tracks_in_its_own_frame(dialogue):
    steps = dialogue.without(AUDIO, INFO, "/tf", "/tf_static").without(IMAGE, CAMERA_INFO, start=1).track()
    assert len(ids(steps)) == 2 and all(1.5 < person.position[0] < 3 for person in steps[-1].people)
