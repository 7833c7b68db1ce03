"""A wrong layout or wrong stamps are found against the faces, and a right calibration is left alone."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mpt_ros.calibration.layouts import Layouts, usual_orders
from mpt_ros.calibration.reports import suspicions
from mpt_ros.calibration.stage import Calibrator
from mpt_ros.cues import SECOND, Correction, Doubt, People
from mpt_ros.geometry.microphones import microphone_array
from mpt_ros.geometry.pose import Pose, lengths
from mpt_ros.geometry.presets import PRESETS
from mpt_ros.settings.loading import from_values, load
from mpt_ros.simulation.scene import ALWAYS, Actor, Robot, Scene, circle

from helpers.commands import mpt, running, succeeds
from helpers.drivers import restamped, with_audio
from helpers.ros import probe
from helpers.scenes import AUDIO, CAMERA_INFO, CLOSED_LIPS, IMAGE, between, of_type, record, seconds, talker

FIRST = talker(1.2, 0.35, 1.35, turns=[(0.2, 2.6), (5.6, 8)], look=CLOSED_LIPS)
SECOND_TALKER = talker(1.2, -0.35, 1.35, turns=[(2.9, 5.4), (8.2, 10)], voice="john", look=CLOSED_LIPS)
PACING = Actor([(t, 1.8, 0.8 * np.sin(1.2 * t), 1.4) for t in np.arange(0, 10.1, 0.1)], [(0.2, 10)])
LIGHT = {"visual.body_rate": 0, "attention.weights": "equal"}
LIPLESS = LIGHT | {"visual.landmarks": False}


def turning(t):
    """Turns of 20° at 70°/s, with rests of uneven lengths."""
    return [
        np.interp(t, [1.4, 1.7, 2.9, 3.2, 5, 5.3, 6.1, 6.4], [0.17, -0.17, -0.17, 0.17, 0.17, -0.17, -0.17, 0.17]),
        0,
    ]


@pytest.fixture(scope="module")
def conversation():
    return record(Scene(10, [FIRST, SECOND_TALKER]), turning)


@pytest.fixture(scope="module")
def rotated(conversation):
    return with_audio(conversation, lambda samples: samples[:, [0, 2, 3, 4, 1]])


def shifted(recording, topics, stamps=0.0, arrivals=0.0):
    def edit(entry):
        if entry.topic not in topics:
            return None
        return [restamped(entry, round(stamps * SECOND))._replace(arrival=entry.arrival + round(arrivals * SECOND))]

    return recording.edited(edit)


def test_rotated_channels_are_doubted_then_corrected(rotated):
    values = rotated.values(LIGHT)
    (correction,) = of_type(values, Correction)
    assert correction == Correction(0.0, (4, 1, 2, 3), 0.0, 0.0)
    before, after = values[: values.index(correction)], of_type(values[values.index(correction) :], People)
    assert np.median(rotated.errors(after, start=seconds(after[0].stamp)).bearing) < 3

    doubt = max(of_type(before[:-2], Doubt), key=lambda doubt: doubt.layout)
    doubted = of_type(before[before.index(doubt) :], People)[0]
    heard = [person for person in doubted.people if not person.seen]
    assert doubt.layout > 0.1 and heard
    for person in heard:
        assert (
            np.linalg.eigvalsh(person.covariance[:2, :2]).min() > 0.9 * doubt.layout * lengths(person.position[:2]) ** 2
        )


def test_a_walker_whose_lips_cannot_be_read_corrects_shifted_channels():
    recording = with_audio(record(Scene(10, [PACING])), lambda samples: samples[:, [0, 3, 4, 1, 2]])
    assert of_type(recording.values(LIPLESS), Correction) == [Correction(0.0, (3, 4, 1, 2), 0.0, 0.0)]


def test_a_mirrored_array_is_not_taken_for_a_shifted_one():
    """Straight ahead the two agree, and only the sides tell them apart."""
    near = [replace(FIRST, path=[(0, 1.2, 0.15, 1.35)]), replace(SECOND_TALKER, path=[(0, 1.2, -0.15, 1.35)])]
    recording = record(Scene(10, near), turning)
    values = with_audio(recording, lambda samples: samples[:, [0, 3, 2, 1, 4]]).values(LIGHT)
    (correction,) = of_type(values, Correction)
    after = of_type(values[values.index(correction) :], People)
    assert np.median(recording.errors(after, start=seconds(after[0].stamp)).bearing) < 3


def test_a_sound_on_a_head_that_follows_a_silent_walker_corrects_nothing():
    """It keeps a right angle from the face wherever that goes, as a shift of the channels would put their own voice."""
    following = record(Scene(10, [replace(PACING, turns=())]), lambda t: (np.arctan2(0.8 * np.sin(1.2 * t), 1.8), 0))
    beside = record(Scene(10, [replace(PACING, path=[(0, 0, 1.5, 1.4)])]))
    values = following.dubbed(beside).values(LIPLESS)
    assert max(doubt.layout for doubt in of_type(values, Doubt)) > 0.7 and not of_type(values, Correction)


def test_six_channels_in_no_usual_order_are_reported_and_not_miscorrected():
    recording = record(Scene(10, [FIRST, SECOND_TALKER], Robot(microphones=circle(6, 0.046))))
    assert not any(suspicions(doubt) for doubt in of_type(recording.values(LIGHT), Doubt))
    values = with_audio(recording, lambda samples: samples[:, [2, 0, 4, 3, 1, 5]]).values(LIGHT)
    assert "mpt calibrate" in suspicions(of_type(values, Doubt)[-1])["layout"]
    assert not of_type(values, Correction)


def test_a_wide_ring_that_is_wired_right_is_not_doubted():
    values = record(Scene(10, [FIRST, SECOND_TALKER], Robot(microphones=circle(8, 0.17)))).values(LIGHT)
    assert max(doubt.layout for doubt in of_type(values, Doubt)) < 0.1


def test_one_talker_who_stays_in_one_place_undoes_a_correction_that_was_wrong():
    recording = record(Scene(10, [replace(FIRST, turns=[(0.2, 2.6), (3.4, 6), (6.6, 10)])]))
    shifted_channels = with_audio(recording, lambda samples: samples[:, [0, 2, 3, 4, 1]]).values(LIGHT)
    assert not of_type(shifted_channels, Correction), "one place isn't enough to leave the settings"

    misled = recording.values(LIGHT | {"calibration.order": [4, 1, 2, 3], "calibration.automatic": False})
    calibrator = Calibrator(from_values({}))
    undoing, *_ = of_type([each for value in misled for each in calibrator.process(value)], Correction)
    assert undoing == Correction(0.0, (1, 2, 3, 4), 0.0, 0.0)


def test_mpt_track_reports_a_correction_and_offers_it_as_a_file(rotated, tmp_path):
    bag = rotated.write(tmp_path / "bag")
    assert "order [4, 1, 2, 3]" in succeeds("track", bag, "--out", tmp_path / "rows.csv").stderr
    assert load([tmp_path / "rows.calibration.yaml"]).calibration.order == (4, 1, 2, 3)
    examined = mpt("doctor", bag, "--seconds", 10)
    assert examined.returncode == 1 and "order [4, 1, 2, 3]" in examined.stdout


def test_separate_nodes_are_corrected_while_they_run(rotated):
    nodes = ["stgcf", "visual", "attention", "tracker"]
    with running("run", f"nodes:={','.join(nodes)}", "use_sim_time:=true", "visual.body_rate:=0"), probe() as ros:
        reports = ros.await_nodes(*nodes, "calibration")
        feeder = ros.feeder(rotated, listeners=2)
        feeder.feed()
        said = [each.message for report in reports for each in report.status if each.name.endswith("calibration")][-1]
    assert "order [4, 1, 2, 3]" in said
    assert load([Path(said.split("copy ")[1].split()[0])]).calibration.order == (4, 1, 2, 3)
    assert np.median(rotated.errors(feeder.steps, start=7.5).bearing) < 3


def test_early_images_are_restamped_and_leave_no_ghost(conversation):
    values = shifted(conversation, (IMAGE, CAMERA_INFO), stamps=-0.6).values(LIGHT)
    (correction,) = of_type(values, Correction)
    assert correction.camera_offset == pytest.approx(0.6, abs=0.04) and correction.audio_offset == 0
    assert max(len(step.people) for step in between(of_type(values, People), 8.5)) == 2
    after = of_type(values[values.index(correction) :], People)
    assert {len(step.people) for step in between(after, seconds(after[0].stamp) + 2)} == {2}


def test_restamping_the_images_spares_someone_who_was_only_heard():
    behind = talker(-1, 1.5, turns=[(0.2, 1.3)], voice="john")
    recording = record(Scene(7.5, [replace(FIRST, turns=()), behind]), turning)
    values = shifted(recording, (IMAGE, CAMERA_INFO), stamps=-0.6).values(LIGHT)
    (correction,) = of_type(values, Correction)
    after = of_type(values[values.index(correction) :], People)
    assert seconds(after[-1].stamp) > seconds(after[0].stamp) + 2
    assert all(any(person.position[0] < 0 for person in step.people) for step in after)


def test_late_audio_is_restamped():
    recording = shifted(record(Scene(10, [PACING]), turning), (AUDIO,), stamps=0.2, arrivals=0.2)
    (correction,) = of_type(recording.values(LIGHT), Correction)
    assert correction.audio_offset == pytest.approx(-0.2, abs=0.05) and correction.camera_offset == 0


def test_a_fixed_camera_across_the_room_from_a_wide_array_is_restamped_but_only_when_early():
    rings = circle(4, 0.1, (1.6, 0.4, 0.8)) | circle(4, 0.1, (1.6, -0.4, 0.8), first=4)
    walker = replace(PACING, path=[(t, 2.7, np.sin(0.9 * t), 1.5) for t in np.arange(0, 10.1, 0.1)])
    recording = record(Scene(10, [walker], Robot(microphones=rings, array_on_body=True)))
    (correction,) = of_type(shifted(recording, (IMAGE, CAMERA_INFO), stamps=-0.35).values(LIGHT), Correction)
    assert correction.camera_offset == pytest.approx(0.35, abs=0.05) and correction.audio_offset == 0
    assert not of_type(shifted(recording, (IMAGE, CAMERA_INFO), arrivals=0.35).values(LIGHT), Correction)


def test_a_head_that_follows_a_walker_smoothly_but_late_is_not_taken_for_an_offset():
    recording = record(Scene(10, [PACING]), lambda t: (np.arctan2(0.8 * np.sin(1.2 * (t - 0.5)), 1.8), 0))
    values = recording.values(LIGHT)
    assert not of_type(values, Correction) and of_type(values, Doubt)[-1].timing < 0.05


def test_true_stamps_that_only_arrive_late_are_left_alone(conversation):
    values = shifted(conversation, (IMAGE, CAMERA_INFO), arrivals=0.6).values(LIGHT)
    last = of_type(values, Doubt)[-1]
    assert not of_type(values, Correction) and last.timing < 0.05 and last.layout < 0.01


def test_faces_on_a_television_whose_loudspeaker_is_elsewhere_correct_nothing():
    """The lips keep perfect time with a sound that comes from a right angle away, as a shift of the channels gives."""
    screen = record(
        Scene(10, [replace(FIRST, path=[(0, 1.2, 0.13, 1.35)]), replace(SECOND_TALKER, path=[(0, 1.2, -0.13, 1.35)])])
    )
    loudspeaker = record(Scene(10, [replace(each, path=[(0, 0, 1.5, 1.35)]) for each in (FIRST, SECOND_TALKER)]))
    values = screen.dubbed(loudspeaker).values(LIGHT)
    assert of_type(values, Doubt) and not of_type(values, Correction)


def test_a_television_whose_loudspeaker_is_beside_it_corrects_nothing_while_the_base_weaves():
    """Parallax moves the voice and the faces alike, but not quite, which resembles both a turn and a lag."""
    robot = Robot(
        path=[(t, *([0.3, 0.6, 0.2] * np.sin(t * np.array([0.5, 0.7, 0.4])))) for t in np.arange(0, 24.1, 0.1)]
    )
    turns = [[(start, start + 2.4) for start in np.arange(first, 24, 5.6)] for first in (0.2, 3.0)]
    on_screen = [talker(1.8, y, 1.35, each, look=CLOSED_LIPS) for y, each in zip((0.15, -0.15), turns, strict=True)]
    screen = record(Scene(24, on_screen, robot))
    loudspeaker = record(Scene(24, [replace(each, path=[(0, 1.8, -1.0, 1.0)]) for each in on_screen], robot))
    values = screen.dubbed(loudspeaker).values(LIGHT)
    assert of_type(values, Doubt) and not of_type(values, Correction)


def test_someone_silent_who_walks_beside_a_talker_whose_face_is_hidden_corrects_nothing():
    def circling(lead):
        angles = {t: 0.4 * np.sin(0.9 * t) + lead for t in np.arange(0, 10.1, 0.1)}
        return [(t, 1.8 * np.cos(angle), 1.8 * np.sin(angle), 1.4) for t, angle in angles.items()]

    hidden = Actor(circling(0.4), [(0.2, 10)], voice="john", turned_away=ALWAYS)
    values = record(Scene(10, [Actor(circling(-0.1)), hidden])).values(LIGHT)
    assert max(doubt.layout for doubt in of_type(values, Doubt)) > 0.7 and not of_type(values, Correction)


def test_talkers_behind_the_robot_opposite_silent_faces_correct_nothing():
    silent = [replace(each, turns=()) for each in (FIRST, SECOND_TALKER)]
    behind = [replace(each, path=[(0, -x, -y, z)]) for each in (FIRST, SECOND_TALKER) for _, x, y, z in each.path]
    values = record(Scene(10, silent + behind)).values(LIGHT)
    assert max(doubt.layout for doubt in of_type(values, Doubt)) < 0.5 and not of_type(values, Correction)


@given(st.sampled_from([*PRESETS, "ring"]), st.integers(0, 99), st.integers(0, 71), st.floats(-np.pi, np.pi))
def test_the_true_layout_is_fully_coherent(name, which, turn, azimuth):
    places = PRESETS[name].microphones if name in PRESETS else circle(12, 0.08)
    array = microphone_array(tuple(places), np.array(list(places.values())))
    layouts = Layouts(array, usual_orders(array), np.arange(0, 360, 5))
    row = which % len(layouts.orders)
    mouth = np.array([2 * np.cos(azimuth), 2 * np.sin(azimuth), 0.3])

    real = Pose.about(np.array([0, 0, 1]), np.radians(5 * turn)).to_parent(array.positions)
    paths = dict(zip(layouts.orders[row], lengths(real - mouth), strict=True))
    table = np.zeros(array.table_size)
    for pair, (first, second) in enumerate(zip(array.first, array.second, strict=True)):
        lags = np.arange(-array.reach[pair], array.reach[pair] + 1)
        true_lag = (paths[array.channels[first]] - paths[array.channels[second]]) / array.lag_step
        table[array.zero_lags[pair] + lags] = np.exp(-(((lags - true_lag) / 4) ** 2))
    coherence = layouts.coherence(table, mouth)
    assert coherence[row, turn] > 0.98 and coherence.mean() < 0.5
