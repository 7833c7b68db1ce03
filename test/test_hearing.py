from dataclasses import replace

import numpy as np
import pytest

from mpt_ros.audio.gcc import DIFFUSE_SHARE, PRIOR_BINS, Correlator
from mpt_ros.audio.maps import Maps
from mpt_ros.audio.peaks import PeakFinder
from mpt_ros.audio.spectra import Spectra
from mpt_ros.cues import BLOCK, RATE, AcousticCues, Sound
from mpt_ros.evaluation.darca.scenarios import OFFICE
from mpt_ros.evaluation.people import people_errors
from mpt_ros.geometry.camera import Camera, View
from mpt_ros.geometry.microphones import microphone_array
from mpt_ros.geometry.pose import OPTICAL_IN_BODY, Pose, lengths
from mpt_ros.settings import RoomSettings, Settings, StgcfSettings
from mpt_ros.simulation.scene import Actor, Noise, Scene, circle

from helpers.scenes import BLIND, TABLE_ARRAYS, between, ids, of_type, record, talker

SETTINGS = StgcfSettings()
FREQUENCIES = np.fft.rfftfreq(BLOCK, 1 / RATE)
BAND = FREQUENCIES[(SETTINGS.band[0] <= FREQUENCIES) & (SETTINGS.band[1] > FREQUENCIES)]
POSITIONS = np.array(list(TABLE_ARRAYS.values()))
ARRAY = microphone_array(tuple(range(16)), POSITIONS - POSITIONS.mean(axis=0))
ARRAY_POSE = Pose(POSITIONS.mean(axis=0))
CAMERA = Camera(360, 288, 390, 420, 178, 141, (-0.29, 0, 0, 0, 0))


def spectra(source):
    return np.exp(-2j * np.pi * np.outer(lengths(POSITIONS - source), BAND) / 343).astype(np.complex64)


def table(source, strength=1.0):
    weights = np.ones((1, len(BAND)))
    return strength * Correlator(ARRAY, BAND, 343).correlate(Spectra(spectra(source)[None], weights, np.ones(16, bool)))


def view(yaw=0.0):
    return View(CAMERA, Pose.from_xyz_rpy([-1, 0, 1.5, 0, 0, yaw]) @ OPTICAL_IN_BODY)


def cell_point(row, column, depth):
    pixel = (np.array([column, row]) + 0.5) * CAMERA.size / [20, 16] - 0.5
    return view().pose.to_parent(depth * CAMERA.rays([pixel])[0])


def peak_cell(image):
    return np.unravel_index(image.argmax(), image.shape)


def test_the_field_agrees_with_a_plain_loop_over_pairs():
    source = np.array([2.0, 0.7, 1.5])
    points = source + np.random.default_rng(0).normal(0, 0.1, (40, 3)) * np.linspace(0, 4, 40)[:, None]
    heard, plain = spectra(source), np.zeros(len(points))
    for i, k in zip(*np.triu_indices(16, 1), strict=True):
        delays = (lengths(points - POSITIONS[i]) - lengths(points - POSITIONS[k])) / 343
        cross = heard[i] * heard[k].conj() - DIFFUSE_SHARE * np.sinc(
            2 * BAND * lengths(POSITIONS[i] - POSITIONS[k]) / 343
        )
        plain += (np.exp(2j * np.pi * np.outer(delays, BAND)) @ cross).real / (len(BAND) + PRIOR_BINS) / 120
    assert plain[0] > 0.9
    assert ARRAY.coherence(table(source)[0], ARRAY_POSE.to_child(points)) == pytest.approx(plain, abs=0.015)


def test_the_maps_are_the_best_recent_frames_and_peak_at_the_sources_pixel():
    maps = Maps(ARRAY, CAMERA, SETTINGS, RoomSettings())
    maps.add(table(cell_point(7, 2, 2.8)), ARRAY_POSE, view(), "odom")
    for strength in (0.3, 0.8, 0.5):
        maps.add(table(cell_point(8, 15, 3.6), strength), ARRAY_POSE, view(), "odom")
    best = maps.best(view())
    assert [peak_cell(image) for image in best[:2]] == [(7, 2), (8, 15)]
    assert best.max(axis=(1, 2)) / best.max() == pytest.approx([1, 0.8, 0.5, 0.3, 0], abs=0.03)
    maps.add_silence(13)  # the first frame is now more than m1 ago
    assert peak_cell(maps.best(view())[0]) == (8, 15)


def test_older_maps_follow_the_camera_as_it_turns():
    maps = Maps(ARRAY, CAMERA, SETTINGS, RoomSettings())
    maps.add(table(cell_point(8, 10, 2.8)), ARRAY_POSE, view(), "odom")
    assert peak_cell(maps.best(view(np.arctan(4 * 18 / 390)))[0]) == (8, 14)


def test_points_outside_the_room_are_removed():
    maps = Maps(ARRAY, CAMERA, SETTINGS, RoomSettings(y=(-3.0, 0.0)))
    maps.add(table(cell_point(7, 2, 2.8)), ARRAY_POSE, view(), "odom")
    assert not maps.best(view())[:, :, :9].any()


@pytest.mark.parametrize("kind", ["fan", "motor", "hiss"])
def test_a_machine_louder_than_speech_starts_no_track(kind):
    recording = record(Scene(5, [], BLIND, noises=[Noise((1.5, 1.0, 1.4), 6, kind, [(1.0, 9)])]))
    assert ids(recording.track()) == set()


def test_a_fan_does_not_pull_the_bearing_or_become_a_second_talker():
    recording = record(Scene(6, [talker(-1.5, 1.5)], BLIND, noises=[Noise((1.5, 1.0, 1.4), -5)]))
    steps = recording.track()
    assert len(ids(steps)) == 1 and np.median(recording.errors(steps).bearing) < 3


def test_a_block_has_a_peak_for_each_of_three_sources_that_share_its_bins():
    array = microphone_array(tuple(range(6)), np.array(list(circle(6, 0.046).values())))
    azimuths = np.radians([10, 100, -130])
    sources = 2 * np.column_stack([np.cos(azimuths), np.sin(azimuths), np.zeros(3)])
    owners = np.random.default_rng(0).choice(3, (2, len(BAND)), p=[0.5, 0.3, 0.2])
    paths = lengths(sources[:, None] - array.positions)[owners].transpose(0, 2, 1)
    heard = Spectra(
        np.exp(-2j * np.pi * paths * BAND / 343).astype(np.complex64), np.ones((2, len(BAND))), np.ones(6, bool)
    )
    sound = Sound(0, "odom", None, heard.alive, array, Pose(np.array([0, 0, 1.4])), None)
    _, peaks = PeakFinder(array, BAND, Settings()).find(heard, sound)
    assert [np.arctan2(peak.position[1], peak.position[0]) for peak in peaks] == pytest.approx(azimuths, abs=0.07)


def test_a_lone_talkers_blocks_seldom_have_a_second_peak():
    cues = of_type(record(Scene(4, [talker(-1.5, 1.5)], BLIND)).values(), AcousticCues)
    assert np.mean([len(cue.peaks) > 1 for cue in cues if cue.peaks]) < 0.15


def test_three_who_talk_at_once_each_get_a_track():
    places = {"ljspeech": (1.5, 0.3), "john": (-0.6, 1.5), "cori": (-0.8, -1.4)}
    recording = record(Scene(6, [talker(*place, voice=voice) for voice, place in places.items()], BLIND))
    errors = people_errors(between(recording.truths, 1), recording.track())
    assert errors.missed < 0.05 and errors.surplus < 0.05 and errors.activity < 0.3


def test_silence_leaves_the_maps_dark(dialogue):
    cues = of_type(record(Scene(2, [replace(talker(2, 0), turns=())])).values(), AcousticCues)
    assert max(cue.maps.max() for cue in cues) < 0.05
    assert max(cue.maps.max() for cue in of_type(dialogue.values(), AcousticCues)) > 0.4


def test_a_talker_amid_microphones_at_head_height_keeps_their_height_while_hidden():
    walker = Actor([(0, 4.6, 1.1, 1.55), (1.5, 4.6, 0.6, 1.55), (8, 4.6, -0.5, 1.55)], [(0.2, 8)])
    steps = between(record(replace(OFFICE, seconds=8, actors=[walker])).track(), 3)
    assert not any(step.speaker.seen for step in steps)
    assert max(abs(step.speaker.position[2] - 1.55) for step in steps) < 0.15
