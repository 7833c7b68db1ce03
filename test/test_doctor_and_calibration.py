import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from mpt_ros.cues import SECOND
from mpt_ros.geometry.pose import Pose
from mpt_ros.io.messages import transforms
from mpt_ros.nodes.bringup.plan import plan
from mpt_ros.settings import Settings
from mpt_ros.settings.loading import load
from mpt_ros.settings.sections import read_values
from mpt_ros.simulation.scene import Actor, Robot, Scene
from mpt_ros.simulation.simulator import EPOCH
from mpt_ros.tools.doctor import examine_bag

from helpers.commands import mpt, refusal, succeeds
from helpers.drivers import restamped, with_audio
from helpers.scenes import AUDIO, CAMERA_INFO, IMAGE, INFO, record, talker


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


def miswired(scene, degrees, order, late):
    """The array is really turned and wired like that, while TF describes it as it should be."""
    named, turn = scene.robot.microphones, Pose.from_xyz_rpy([0, 0, 0, 0, 0, np.radians(degrees)])
    real = {channel: turn.to_parent(place) for channel, place in zip(order, named.values(), strict=True)}
    claimed = transforms(EPOCH, [("head", f"mic_{k}", Pose(place)) for k, place in named.items()])

    def edit(entry):
        if entry.topic == "/tf_static":
            return [
                entry._replace(message=replace(claimed, transforms=claimed.transforms + entry.message.transforms[-1:]))
            ]
        return [restamped(entry, round(late * SECOND))] if entry.topic == AUDIO else None

    return record(replace(scene, robot=replace(scene.robot, microphones=real))).edited(edit)


PACING = Scene(
    14, [Actor([(t, 2.2, 1.1 * np.sin(0.9 * t), 1.5) for t in np.arange(0, 14.1, 0.1)], [(0.2, 14)])], Robot()
)


def test_a_rotation_reversed_channels_and_an_offset_are_recovered(tmp_path):
    recording, out = miswired(PACING, 70, [4, 3, 2, 1], 0.12), tmp_path / "calibration.yaml"
    succeeds("calibrate", recording.write(tmp_path / "bag"), "--out", out)
    found = load([out])
    assert found.calibration.order == (4, 3, 2, 1) and found.calibration.rotation == pytest.approx(70, abs=5)
    assert found.audio.offset == pytest.approx(-0.12, abs=0.04)
    assert "calibration.order:=[4.0, 3.0, 2.0, 1.0]" in plan({"calibration": str(out)})[0].ros_arguments
    blind = read_values(out) | {"camera.topic": "none"}
    assert np.median(recording.errors(recording.track(blind)).bearing) < 4


def test_two_swapped_channels_are_put_right(tmp_path):
    recording, out = miswired(replace(PACING, seconds=9), 0, [2, 1, 3, 4], 0), tmp_path / "calibration.yaml"
    succeeds("calibrate", recording.write(tmp_path / "bag"), "--out", out)
    assert np.median(recording.errors(recording.track(read_values(out) | {"camera.topic": "none"})).bearing) < 4


@pytest.mark.parametrize(
    ("actor", "words"), [(talker(2, 0.3), "hardly moves"), (talker(-2, 0.3), "one face is in view")]
)
def test_a_recording_that_cannot_decide_says_so(actor, words, tmp_path):
    bag = record(Scene(7, [actor])).write(tmp_path / "bag")
    assert words in refusal("calibrate", bag, "--out", tmp_path / "calibration.yaml")
    assert not (tmp_path / "calibration.yaml").exists()


def test_a_calibration_of_format_1_opens():
    found = load([Path(__file__).with_name("data") / "format-1.yaml"])
    assert (found.calibration.rotation, found.calibration.order, found.audio.offset) == (70.5, (4, 3, 2, 1), -0.12)
