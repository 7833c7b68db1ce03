"""`mpt calibrate`, and the file that it writes."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from mpt_ros.cues import SECOND
from mpt_ros.geometry.pose import Pose
from mpt_ros.io.messages import transforms
from mpt_ros.nodes.bringup.plan import plan
from mpt_ros.settings.loading import load
from mpt_ros.settings.sections import read_values
from mpt_ros.simulation.scene import Actor, Robot, Scene, circle
from mpt_ros.simulation.simulator import EPOCH

from helpers.commands import refusal, succeeds
from helpers.drivers import restamped
from helpers.scenes import AUDIO, record, talker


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


def test_six_channels_in_any_order_are_put_right(tmp_path):
    """A partly right order gives good bearings where the person walked, so each channel's place is checked."""
    ring, order = circle(6, 0.046), [0, 3, 4, 2, 1, 5]
    recording = miswired(replace(PACING, seconds=9, robot=Robot(microphones=ring)), 0, order, 0)
    succeeds("calibrate", recording.write(tmp_path / "bag"), "--out", tmp_path / "calibration.yaml")
    found = load([tmp_path / "calibration.yaml"]).calibration
    turn = Pose.from_xyz_rpy([0, 0, 0, 0, 0, np.radians(found.rotation)])
    for channel, place in zip(found.order, ring.values(), strict=True):
        assert turn.to_parent(place) == pytest.approx(ring[order.index(channel)], abs=0.005)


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
