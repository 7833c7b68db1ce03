"""`mpt doctor` on a bag."""

import os
from dataclasses import replace

import pytest

from mpt_ros.cues import SECOND
from mpt_ros.settings import Settings
from mpt_ros.settings.loading import load
from mpt_ros.tools.doctor import examine_bag

from helpers.commands import mpt, succeeds
from helpers.drivers import restamped, with_audio
from helpers.scenes import AUDIO, CAMERA_INFO, IMAGE, INFO


def faults(recording, folder):
    return [finding.text for finding in examine_bag(recording.write(folder / "bag"), Settings(), 7) if finding.is_fault]


def test_a_healthy_bag_has_no_faults(dialogue_bag):
    assert "4 microphones" in succeeds("doctor", dialogue_bag).stdout


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda r: with_audio(r, lambda samples: samples * [1, 1, 0, 1, 1]), "dead: mic_2"),
        (lambda r: with_audio(r, lambda samples: samples * 300), "clipped"),
        (
            lambda r: with_audio(r, rate=48000).edited(
                lambda e: [e._replace(message=replace(e.message, sample_rate=16000))] if e.topic == INFO else None
            ),
            "3.00 times",
        ),
        (lambda r: r.without(CAMERA_INFO), "No camera_info"),
        (lambda r: r.without("/tf", start=1), "has stopped"),
        (lambda r: r.edited(lambda e: [restamped(e, -SECOND)] if e.topic == AUDIO else None), "1.00 s behind"),
        (
            lambda r: r.edited(lambda e: [] if e.topic == IMAGE and e.arrival // 40_000_000 % 9 else None),
            "come at 2.8 Hz",
        ),
        (
            lambda r: r.edited(
                lambda e: [e._replace(message=replace(e.message, sample_rate=48000))] if e.topic == INFO else None
            ),
            "true rate",
        ),
    ],
)
def test_each_fault_is_named(dialogue, spoil, words, tmp_path):
    assert any(words in text for text in faults(spoil(dialogue), tmp_path))


def test_a_fault_that_also_stops_the_audio_is_told_once(dialogue, tmp_path):
    copied = with_audio(dialogue, lambda samples: samples[:, [1] * 5])
    found = examine_bag(copied.write(tmp_path / "bag"), load(assignments=["camera.topic=none"]), 7)
    assert sum("identical" in finding.text for finding in found) == 1


def test_missing_weights_are_named(dialogue_bag, tmp_path):
    result = mpt("doctor", dialogue_bag, env=os.environ | {"XDG_CACHE_HOME": str(tmp_path), "MPT_MODELS": ""})
    assert result.returncode == 1 and "Run `mpt models`" in result.stdout
