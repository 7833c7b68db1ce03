"""Images and steady noise are passed over, and only changes searched, without anyone's being missed."""

from dataclasses import replace
from itertools import islice

import cv2
import numpy as np
import pytest

from mpt_ros.audio import lull
from mpt_ros.cues import BLOCK_TIME, People, Picture, VisualCues
from mpt_ros.geometry.camera import Camera, View
from mpt_ros.geometry.pose import OPTICAL_IN_BODY, Pose, lengths
from mpt_ros.io import image_messages
from mpt_ros.io.messages import header
from mpt_ros.io.recording import read_file
from mpt_ros.models.speech import SpeechDetector
from mpt_ros.pipeline.graph import Graph
from mpt_ros.settings import Settings
from mpt_ros.settings.loading import from_values
from mpt_ros.simulation.scene import Actor, Noise, Scene, sweep
from mpt_ros.tools.doctor import examine_bag
from mpt_ros.vision.changes import Changes

from helpers.drivers import compressed
from helpers.scenes import BLIND, DEAF, IMAGE, between, of_type, record, seconds, talker

CAMERA = Camera.from_field_of_view(640, 480, np.radians(70))
WALL = cv2.resize(np.random.default_rng(0).integers(60, 200, (12, 16, 3), dtype=np.uint8), (640, 480))


@pytest.fixture(scope="module")
def stands_then_walks():
    return record(Scene(4, [Actor([(0, 2, 0.5, 1.5), (2.5, 2, 0.5, 1.5), (4, 2, -0.7, 1.5)])], DEAF))


def test_a_steady_face_is_looked_at_in_a_third_of_the_images_and_a_walker_in_all(stands_then_walks):
    values = stands_then_walks.values()
    cues = of_type(values, VisualCues)
    assert len(cues) == len(of_type(values, People)) == len(of_type(values, Picture))
    assert np.mean([each.is_carried for each in between(cues, 1.2, 2.4)]) == pytest.approx(2 / 3, abs=0.05)
    assert not any(each.is_carried for each in between(cues, 2.9))


def test_carried_cues_stay_on_the_face_while_the_head_turns():
    recording = record(Scene(3, [talker(2, 0, turns=())], DEAF), sweep(15, period=3))
    truths = {truth.stamp: truth.pixel for truth in recording.truths}
    carried = [cues for cues in of_type(recording.values(), VisualCues) if cues.is_carried]
    assert len(carried) > 20 and max(lengths(cues.tracklets[0].mouth - truths[cues.stamp]) for cues in carried) < 5


def test_someone_who_appears_between_two_whole_searches_is_found_at_once():
    entering = Actor([(0, 2, 4, 1.5), (1.3, 2, 4, 1.5), (1.31, 2, 0.7, 1.5)], look=1)
    steps = record(Scene(2.4, [talker(2, -0.5, turns=()), entering], DEAF)).track()
    assert {len(step.people) for step in between(steps, 0.5, 1.3)} == {1}
    assert {len(step.people) for step in between(steps, 1.8)} == {2}


def test_images_that_prove_damaged_later_are_reported_and_tracking_goes_on(stands_then_walks, caplog, tmp_path):
    def cut(entry):
        if entry.topic == IMAGE and seconds(entry.arrival) > 1 and round(25 * seconds(entry.arrival)) % 2:
            data = entry.message.data
            frame_header = data.tobytes().index(b"\xff\xc0")
            return [entry._replace(message=replace(entry.message, data=data[: frame_header + 19]))]
        return None

    damaged = stands_then_walks.edited(cut)
    findings = examine_bag(damaged.write(tmp_path / "bag"), Settings(), 5)
    assert any(finding.is_fault and "is damaged" in finding.text for finding in findings)
    steps = damaged.track()
    assert "is damaged" in caplog.text and [person.id for person in steps[-1].people] == [1]


def searched(images_and_yaws):
    """The regions of the last image, of several that are a fifth of a second apart."""
    changes = Changes()
    for index, (image, yaw) in enumerate(images_and_yaws):
        view = View(CAMERA, Pose.about(np.array([0, 0, 1]), yaw) @ OPTICAL_IN_BODY)
        regions = changes.regions_to_search(Picture(5 * index * BLOCK_TIME, "odom", image.view, view, (640, 480)), [])
    return regions


def test_noise_is_not_searched_and_a_change_of_a_faces_size_is():
    rng = np.random.default_rng(0)
    noisy = [((WALL + rng.normal(0, 6, WALL.shape)).astype(np.uint8), 0) for _ in range(4)]
    changed = WALL.copy()
    changed[200:222, 300:318] = 255
    (region,) = searched([*noisy, (changed, 0)])
    assert not searched(noisy)
    assert 230 < region.left < 290 < 330 < region.right < 390 and 130 < region.top < 190 < 232 < region.bottom < 300


def test_after_a_turn_only_what_has_come_into_view_is_searched():
    yaw = np.radians(8)
    rotations = [(Pose.about(np.array([0, 0, 1]), angle) @ OPTICAL_IN_BODY).rotation for angle in (0, yaw)]
    turned = cv2.warpPerspective(WALL, CAMERA.homography(*rotations), (640, 480), borderMode=cv2.BORDER_REFLECT)
    (region,) = searched([(WALL, 0)] * 3 + [(turned, yaw)])
    newly_in_view = CAMERA.cx - CAMERA.fx * np.tan(np.radians(35) - yaw)  # px from the left
    assert region.left == 0 and newly_in_view < region.right < 320


@pytest.mark.parametrize("size", [(1280, 720), (1923, 1081), (3840, 2160)])
def test_a_large_jpeg_that_is_decoded_small_keeps_its_geometry(size):
    image = np.zeros((*size[::-1], 3), np.uint8)
    cv2.circle(image, (size[0] * 3 // 4, size[1] // 3), size[0] // 40, (255, 255, 255), -1)
    moments = cv2.moments(image_messages.decode(compressed(header(1), image, "jpg"), 640, 360)[..., 0])
    assert (moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]) == pytest.approx((479.7, 119.7), abs=0.6)


def test_a_voice_that_ends_a_lull_beside_a_fan_is_located_as_soon_as_if_all_had_been_analysed(monkeypatch):
    recording = record(Scene(7, [talker(-1.5, 1.5, turns=[(4.5, 7)])], BLIND, noises=[Noise((1.5, 1.0, 1.4), -10)]))
    skipped = []
    skip = SpeechDetector.skip
    monkeypatch.setattr(SpeechDetector, "skip", lambda *given: skipped.append(given) or skip(*given))
    sparing = recording.track()
    assert 40 < len(skipped) < 70, "the lull lasts from 2 s to the first word"

    monkeypatch.setattr(lull, "LULL", replace(lull.LULL, greatest_change=0.0))
    first, otherwise = (next(step for step in steps if step.people) for steps in (sparing, recording.track()))
    assert first.stamp <= otherwise.stamp + BLOCK_TIME
    assert np.median(recording.errors(sparing, start=4.5).bearing) < 3


def test_values_that_are_taken_in_batches_give_the_same_steps_in_the_same_order(dialogue_bag):
    settings = from_values({"people.memory": 0})
    inputs = list(islice(read_file(dialogue_bag, settings), 110))
    singly = list(Graph(settings).run(inputs))
    batched = list(Graph(settings).run_batches([inputs[:24], inputs[24:]]))
    assert list(map(type, batched)) == list(map(type, singly))
    places = [[each.position for step in of_type(run, People) for each in step.people] for run in (singly, batched)]
    assert len(places[0]) > 50 and np.array_equal(*places)
