"""Faults cost accuracy for their duration, and no more."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mpt_ros.cues import MILLISECOND, SECOND, People
from mpt_ros.geometry.pose import Pose
from mpt_ros.io.messages import Entry, message, transforms
from mpt_ros.io.sensors import Sensors
from mpt_ros.pipeline.graph import Graph
from mpt_ros.settings import Settings
from mpt_ros.simulation.scene import Noise, Scene, sweep
from mpt_ros.simulation.simulator import EPOCH

from helpers.drivers import restamped, with_audio, with_images
from helpers.scenes import AUDIO, BLIND, CAMERA_INFO, IMAGE, INFO, between, ids, of_type, record, seconds, talker

START, END = 1.5, 2.7  # of each fault
ROLES = {
    AUDIO: "audio",
    INFO: "audio_info",
    IMAGE: "image",
    CAMERA_INFO: "camera_info",
    "/tf": "tf",
    "/tf_static": "tf_static",
}
SENSORS = (AUDIO, IMAGE, CAMERA_INFO, "/tf")


@pytest.fixture(scope="module")
def clean():
    return record(Scene(5.6, [talker(2, 0.5), talker(2.2, -0.6, turns=(), look=1)]), sweep(30, period=4))


def during(recording, topics, edit):
    return recording.edited(lambda e: edit(e) if e.topic in topics and START <= seconds(e.arrival) < END else None)


def sometimes(edit, chance=0.3):
    rng = np.random.default_rng(0)
    return lambda entry: edit(entry, rng) if rng.random() < chance else None


def channel(value):
    def change(samples):
        span = slice(round(START * 16000), round(END * 16000))
        samples[span, 1] = value(samples[span, 1])
        return samples

    return lambda recording: with_audio(recording, change, sample_format="F32LE")


def new_audio_format(recording):
    other = with_audio(recording, rate=48000, sample_format="S32LE").entries
    info = next(entry for entry in other if entry.topic == INFO)._replace(arrival=EPOCH + round(END * SECOND))
    later = [info, *(entry for entry in other if entry.topic == AUDIO and entry.arrival > info.arrival)]
    return recording.without(AUDIO, INFO, start=END).plus(later)


FAULTS = {
    "lost": lambda r: during(r, SENSORS, sometimes(lambda e, _: [])),
    "repeated": lambda r: during(r, SENSORS, lambda e: [e, e, e._replace(arrival=e.arrival + 90 * MILLISECOND)]),
    "reordered": lambda r: during(
        r, SENSORS, sometimes(lambda e, rng: [e._replace(arrival=e.arrival + int(rng.uniform(0, 0.3) * SECOND))])
    ),
    "audio stops": lambda r: during(r, [AUDIO], lambda e: []),
    "camera stops": lambda r: during(r, [IMAGE, CAMERA_INFO], lambda e: []),
    "all stops": lambda r: during(r, SENSORS, lambda e: []),
    "tf stops": lambda r: during(r, ["/tf"], lambda e: []),
    "tf is late": lambda r: during(r, ["/tf"], lambda e: [e._replace(arrival=e.arrival + 400 * MILLISECOND)]),
    "corrupt images": lambda r: during(
        r, [IMAGE], lambda e: [e._replace(message=replace(e.message, data=e.message.data[5:900]))]
    ),
    "dead channel": channel(lambda samples: 0),
    "clipped channel": channel(lambda samples: np.sign(samples)),
    "nan channel": channel(lambda samples: np.nan),
    "new audio format": new_audio_format,
    "new image size": lambda r: with_images(r, lambda image: cv2.resize(image, (640, 480)), start=END),
}


def assert_sound(steps):
    for person in (person for step in steps for person in step.people):
        assert np.isfinite([*person.position, *person.velocity, person.speaking]).all()
        assert np.linalg.eigvalsh(person.covariance).min() > 0 and 0 <= person.speaking <= 1


@pytest.mark.parametrize("fault", FAULTS)
def test_tracking_is_back_within_two_seconds(clean, fault):
    steps = FAULTS[fault](clean).track()
    assert_sound(steps)
    assert (np.diff([step.stamp for step in steps]) > 0).all()
    assert clean.errors(steps, END + 1).bearing.max() < 4 and len(steps[-1].people) == 2


def test_nothing_is_published_for_a_time_that_no_sensor_covered(clean):
    assert not between(FAULTS["all stops"](clean).track(), START, END - 0.05)


@pytest.mark.parametrize("jump", [-3, -3000, 3000])
def test_a_jump_in_time_starts_afresh_with_new_ids(clean, jump):
    steps = clean.edited(lambda e: [restamped(e, jump * SECOND)] if seconds(e.arrival) > END else None).track()
    after = [replace(step, stamp=step.stamp - jump * SECOND) for step in steps[-50:]]
    assert clean.errors(after, END + 1).bearing.max() < 4 and ids(after) and not ids(after) & ids(steps[:50])


def test_the_fixed_frame_becomes_odom_when_that_appears(clean):
    def late_odometry(entry):
        if entry.topic == "/tf" and seconds(entry.arrival) < START:
            return [entry._replace(message=replace(entry.message, transforms=entry.message.transforms[1:]))]
        if entry.topic == "/tf_static":
            return [entry, entry._replace(message=transforms(EPOCH, [("map", "odom", Pose(np.ones(3)))]))]
        return None

    steps = clean.edited(late_odometry).track()
    assert (steps[0].frame, steps[-1].frame) == ("base_link", "odom") and clean.errors(steps, END).bearing.max() < 4


def test_a_dead_channel_is_named_and_the_rest_go_on(caplog):
    recording = record(Scene(3.5, [talker(-1, 1.8)], BLIND))
    dead = with_audio(recording, lambda samples: samples * [1, 0, 1, 1, 1])
    assert np.median(recording.errors(dead.track()).bearing) < 4 and "dead: mic_1" in caplog.text


def test_hum_on_every_channel_starts_no_track():
    recording = record(Scene(4, [talker(2, 0, turns=())], BLIND))
    times = np.arange(64000)[:, None] / 16000
    hum = sum(np.sin(2 * np.pi * 50 * k * times) / k for k in range(1, 40)) * 0.05 * (times > 1)
    assert not ids(with_audio(recording, lambda samples: samples + hum).track())


@pytest.mark.parametrize(("kind", "spans"), [("motor", [(0.5, 9)]), ("hiss", [(0.5, 2), (3.6, 4.6), (5.4, 6.2)])])
def test_a_machine_that_is_louder_than_a_talker_is_not_taken_for_one(kind, spans):
    """The hiss comes in bursts, since it drowns the voice in every band."""
    scene = Scene(7, [talker(-1, 1.2, turns=[(2.5, 7)])], BLIND, noises=[Noise((1.8, -1, 1.0), 3, kind, spans)])
    steps = record(scene).track()
    assert all(person.position[0] < 0 for step in steps for person in step.people)
    assert len(ids(steps)) == 1 and steps[-1].speaker


def test_the_robots_own_voice_is_disregarded():
    recording = record(
        Scene(5, [talker(0.25, 0, 1.1, turns=[(0.5, 2)]), talker(-1, 1.8, turns=[(3, 5)], voice="john")], BLIND)
    )
    flags = [
        Entry("/mpt/robot_speaking", EPOCH + round(t * SECOND), message("std_msgs/Bool", t < 1)) for t in (0.45, 2.2)
    ]
    assert len(ids(recording.track())) == 2
    steps = recording.plus(flags).track()
    assert len(ids(steps)) == 1 and steps[-1].speaker.position[0] < 0


def test_sensors_on_different_clocks_are_reported(clean, caplog):
    clean.edited(lambda e: [restamped(e, 40 * SECOND)] if e.topic in (AUDIO, "/tf") else None).track()
    assert "40.0 s ahead of the camera's" in caplog.text


@settings(max_examples=15)
@given(
    st.lists(
        st.tuples(
            st.integers(0, 180),
            st.sampled_from(["drop", "repeat", "swap", "restamp", "spoil"]),
            st.integers(-3000, 3000),
        ),
        max_size=60,
    )
)
def test_no_order_of_messages_or_mix_of_faults_breaks_the_pipeline(clean, faults):
    entries = [entry for entry in clean.entries if entry.topic in ROLES][:200]
    for index, fault, amount in faults:
        index, other = index % len(entries), (index + amount) % len(entries)
        entry = entries[index]
        if fault == "drop":
            del entries[index]
        elif fault == "repeat":
            entries.insert(other, entry)
        elif fault == "swap":
            entries[index], entries[other] = entries[other], entry
        elif fault == "restamp":
            entries[index] = restamped(entry, amount * abs(amount) * MILLISECOND // 100)
        elif entry.topic == AUDIO:
            noise = np.random.default_rng(abs(amount)).integers(256, size=abs(amount), dtype=np.uint8)
            entries[index] = entry._replace(
                message=replace(entry.message, audio=replace(entry.message.audio, data=noise))
            )
    recovery = [entry for entry in clean.entries if entry.topic in ROLES]
    entries += [restamped(entry, 200 * SECOND) for entry in recovery[:160]]
    sensors = Sensors(Settings())
    values = (value for entry in entries for value in sensors.receive(ROLES[entry.topic], entry.message, entry.arrival))
    steps = of_type(Graph(Settings()).run(values), People)
    assert_sound(steps)
    assert seconds(steps[-1].stamp) > 201 and steps[-1].speaker.position[1] > 0
