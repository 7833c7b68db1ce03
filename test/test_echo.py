"""The robot's own sounds: its voice, and its head's servo."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import fftconvolve

from mpt_ros.audio.echo import EchoCanceller
from mpt_ros.cues import BLOCK, RATE, SECOND, People, Sound, Utterance
from mpt_ros.errors import InputError
from mpt_ros.io.messages import Entry, message
from mpt_ros.simulation.scene import Noise, Robot, Scene, sweep
from mpt_ros.simulation.simulator import EPOCH
from mpt_ros.simulation.voices import scene_speech

from helpers.drivers import samples_of, with_audio
from helpers.scenes import BLIND, between, ids, of_type, record, talker
from helpers.speech import likeness, placed

PLAYBACK = {"audio.playback_channel": 5}
TALKATIVE = replace(BLIND, turns=[(0.3, 9)])


def decibels_removed(gain, person=0.0, volume=1.0, delay=0.0):
    """Of the echo in the last 3 s of 12, through paths that decay by 60 dB in 0.3 s. The volume changes at 5 s."""
    rng = np.random.default_rng(0)
    played = 0.05 * scene_speech("cori")[: 12 * RATE]
    paths = 0.01 * rng.standard_normal((4, RATE // 2)) * 1e-3 ** (np.arange(RATE // 2) / RATE / 0.3)
    paths[range(4), [80, 81, 83, 82]] += 1
    echo = gain * fftconvolve(played[None], paths, axes=1)[:, : len(played)]
    echo = np.pad(echo, ((0, 0), (round(delay * RATE), 0)))[:, : len(played)]
    echo[:, : 5 * RATE] /= volume
    voice = person * echo.std() * scene_speech("john")[: len(played)]
    heard = (echo + voice).astype(np.float32)
    canceller = EchoCanceller(4)
    blocks = [slice(first, first + BLOCK) for first in range(0, len(played), BLOCK)]
    left = np.hstack([canceller.cancel(heard[:, block], played[block])[0] for block in blocks]) - voice
    return 20 * np.log10(echo[:, 9 * RATE :].std() / left[:, 9 * RATE :].std())


@pytest.mark.parametrize("gain", [0.03, 1, 5])
def test_the_echo_goes_at_any_level_and_a_person_who_talks_throughout_stays(gain):
    assert decibels_removed(gain) > 25 and decibels_removed(gain, person=0.3) > 18


@pytest.mark.parametrize("volume", [0.4, 2.5, 1e4])
def test_it_follows_a_change_of_volume_even_from_silence(volume):
    assert decibels_removed(1, volume=volume) > 20


def test_an_echo_that_comes_a_tenth_of_a_second_after_the_playback_goes():
    assert decibels_removed(1, delay=0.1) > 20


@pytest.mark.parametrize("turning", [0, 60])
def test_the_robots_voice_starts_no_track(turning):
    recording = record(Scene(9, [talker(2, 0, turns=())], TALKATIVE), sweep(turning))
    assert ids(recording.track()) and not ids(recording.track(PLAYBACK))


def test_the_robots_voice_gives_no_floor_and_no_utterance_to_someone_whom_it_talks_to():
    recording = record(Scene(9, [talker(2, 0, turns=())], replace(TALKATIVE, camera=Robot().camera)))
    values = recording.values(PLAYBACK, speech=True)
    steps = of_type(values, People)
    assert ids(steps) == {1} and not any(step.speaker for step in steps) and not of_type(values, Utterance)


def test_someone_who_interrupts_is_tracked_and_understood():
    recording = record(Scene(9, [talker(-0.5, 1.5, turns=[(3, 8)])], TALKATIVE))
    values = recording.values({"array.preset": "respeaker_usb_v2", "array.parent": "head"}, speech=True)
    steps = of_type(values, People)
    assert ids(steps) == {1} and recording.errors(steps, 3).bearing.max() < 8
    (said,) = recording.said
    understood = likeness(placed(of_type(values, Utterance), len(said)), said, 3, 8)
    assert understood > max(0.8, 2 * likeness(samples_of(recording)[:, 1], said, 3, 8))


def test_a_playback_channel_with_only_its_own_noise_changes_nothing():
    recording = record(Scene(2, [talker(-0.5, 1.5)], BLIND))
    hiss = np.random.default_rng(0).normal(0, 1e-4, (2 * RATE, 1))
    recording = with_audio(recording, lambda samples: np.hstack([samples, hiss]))
    plain, cancelled = (of_type(recording.values(settings), Sound) for settings in ({}, PLAYBACK))
    assert len(plain) > 40 and all(np.array_equal(a.samples, b.samples) for a, b in zip(plain, cancelled, strict=True))
    assert all(sound.echo is None for sound in cancelled)


@pytest.mark.parametrize(("channel", "cause"), [(2, "is the microphone mic_2"), (9, "only the channels 0 to 4")])
def test_a_wrong_playback_channel_is_refused(channel, cause):
    with pytest.raises(InputError, match=cause):
        record(Scene(1, [talker(2, 0)], BLIND)).track({"audio.playback_channel": channel})


def test_people_do_not_expire_while_the_robot_mutes_them():
    recording = record(Scene(9, [talker(-1, 1.8, turns=[(0.2, 1.5)])], BLIND))
    flags = [Entry("/mpt/robot_speaking", EPOCH + t * SECOND, message("std_msgs/Bool", t == 2)) for t in (2, 6)]
    assert not ids(between(recording.track({"tracker.memory": 2}), 4))
    steps = recording.plus(flags).track({"tracker.memory": 2})
    assert all(step.speaker for step in between(steps, 1, 7)) and ids(steps) == {1} and not steps[-1].people


@pytest.mark.parametrize("place", [(-0.03, 0, -0.08), (-0.12, 0.05, 0.05)], ids=["below", "beside"])
def test_the_heads_servo_is_no_talker_even_while_someone_speaks(place):
    servo = Noise(place, -25, "servo", spans=[(0.5, 1.5), (2.6, 3.6), (4.2, 5.2), (6.5, 7.5)], on_head=True)
    recording = record(Scene(8, [talker(-1, 1.5, turns=[(2, 6)])], BLIND, noises=[servo]), sweep(60, period=4))
    steps = recording.track()
    assert len(ids(steps)) == 1 and not ids(between(steps, 0, 2))
    assert np.median(recording.errors(steps, 2, 6).bearing) < 4
