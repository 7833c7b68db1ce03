"""Lips as evidence of who speaks, and which way a head is turned."""

import cv2
import numpy as np
import pytest

from mpt_ros.cues import BLOCK, BLOCK_TIME, NO_MAPS, AcousticCues, People, Picture, Step, Utterance
from mpt_ros.geometry.camera import Camera, View
from mpt_ros.geometry.pose import OPTICAL_IN_BODY, Pose, angle_between
from mpt_ros.settings import Settings, at_every_image
from mpt_ros.simulation.scene import Robot, Scene, circle
from mpt_ros.stage import Ids
from mpt_ros.tracking.lips import LipReader
from mpt_ros.tracking.models import LipModel
from mpt_ros.vision.stage import Visual

from helpers.media import images_in, sound_in
from helpers.scenes import CLOSED_LIPS, between, of_type, record, seconds, talker

MONO = Robot(microphones=circle(1, 0))
NEAR = 1.3  # m, at which the simulated camera shows lips


def seen(images, rotation=OPTICAL_IN_BODY.rotation):
    """The visual stage's cues, for a camera that looks along x."""
    height, width = images[0].shape[:2]
    view = View(Camera.from_field_of_view(width, height, np.radians(50)), Pose(rotation=rotation))
    stage = Visual(at_every_image(Settings()), Ids())
    pictures = (
        Picture((k + 1) * BLOCK_TIME, "odom", image.view, view, (width, height)) for k, image in enumerate(images)
    )
    return [cues for picture in pictures for cues in stage.process(picture)]


def openings(cues):
    return [tracklet.opening for each in cues for tracklet in each.tracklets if tracklet.opening is not None]


@pytest.fixture(scope="module")
def heads(shared):
    """Real faces that look at the camera and say a sentence."""
    return sorted((shared / "data/talking-heads").iterdir())


def test_with_one_microphone_the_lips_tell_who_speaks_and_each_gets_their_own_words():
    people = [
        talker(NEAR, 0.3, 1.3, [(0.3, 3)], look=CLOSED_LIPS),
        talker(NEAR, -0.3, 1.3, [(3.8, 7)], voice="john", look=CLOSED_LIPS),
    ]
    values = record(Scene(7.8, people, MONO)).values(speech=True)
    for start, end, side in ((1.2, 3, 1), (4.8, 7, -1)):
        assert all(np.sign(step.speaker.position[1]) == side for step in between(of_type(values, People), start, end))
    said = [
        (each.person.position[1] > 0, seconds(each.start), seconds(each.end)) for each in of_type(values, Utterance)
    ]
    assert {is_first for is_first, _, _ in said} == {True, False}
    assert all(end < 3.8 if is_first else start > 3 for is_first, start, end in said)
    assert all(each.facing > 0.5 for each in of_type(values, Utterance))


def test_with_one_microphone_a_voice_from_out_of_view_is_nobodys():
    """The one in view speaks first, and the other takes over with no pause."""
    people = [talker(NEAR, 0, 1.3, turns=[(0.3, 2)], look=CLOSED_LIPS), talker(-1, 1.5, turns=[(2, 6)], voice="john")]
    values = record(Scene(6, people, MONO)).values(speech=True)
    steps = of_type(values, People)
    assert [seconds(each.end) < 3.3 for each in of_type(values, Utterance)] == [True]
    assert all(len(step.people) == 1 and not step.people[0].is_speaking for step in between(steps, 3.2))


def test_lips_settle_two_whom_the_array_hears_as_one():
    """One looks over the other's head, and two microphones side by side tell no elevation."""
    people = [
        talker(1.1, 0.0, 1.1, [(0.3, 3)], look=CLOSED_LIPS),
        talker(1.45, 0.0, 1.5, [(3.3, 6)], voice="john", look=CLOSED_LIPS),
    ]
    recording = record(Scene(6, people, Robot(microphones={0: np.array([0, 0.05, 0]), 1: np.array([0, -0.05, 0])})))

    def share_right(settings):
        steps = recording.track(settings)
        turns = ((between(steps, 1.3, 3), False), (between(steps, 4.3, 6), True))
        return np.mean([(step.speaker.position[2] > 1.3) == is_high for some, is_high in turns for step in some])

    assert share_right({}) > 0.95 > share_right({"visual.landmarks": False})


def test_a_loudspeaker_behind_a_face_is_not_its_voice_and_gives_it_no_name(voices):
    her = talker(NEAR, 0.2, 1.45, turns=[(5.5, 8)], voice="cori", look=CLOSED_LIPS)
    loudspeaker = talker(2 * NEAR, 0.4, 1.45, turns=[(0.5, 4.5)], turned_away=[(-1, 9)])
    values = record(Scene(8, [her, loudspeaker])).values({"voices.folder": voices, "visual.body_rate": 0}, speech=True)
    hers = [(seconds(step.stamp), each) for step in of_type(values, People) for each in step.people if each.seen]
    assert all(person.other_voice and not person.is_speaking for t, person in hers if 2 < t < 4.4)
    assert np.mean([person.is_speaking for t, person in hers if 6.2 < t < 7.8]) > 0.9
    assert not any(person.name for t, person in hers if t > 2)
    assert all(seconds(each.start) > 4.5 for each in of_type(values, Utterance) if each.person.person_id)


def test_real_lips_count_for_more_with_their_own_sound_than_with_another(heads):
    def evidence(cues, samples):
        reader, total = LipReader(LipModel()), 0.0
        levels = np.log(np.resize(samples, (len(cues), BLOCK)).std(axis=1) + 1e-5)
        for each, level in zip(cues, levels, strict=True):
            heard = AcousticCues(each.stamp + BLOCK_TIME // 2, "odom", 1.0, None, None, (), NO_MAPS, level=level)
            total += sum(reader.read(Step(each.stamp, "odom", (heard, each))).values())
        return total

    sounds = [sound_in(clip) for clip in heads]
    table = np.array(
        [[evidence(cues, sound) for sound in sounds] for cues in (seen(images_in(clip)) for clip in heads)]
    )
    gains = np.diag(table) - table.mean(axis=1)
    assert gains.mean() > 1 and np.mean(gains > 0) > 0.75, gains


@pytest.mark.parametrize("colour", [(220, 190, 150), (235, 235, 235), (25, 25, 25), None], ids=str)
def test_a_real_mouth_behind_a_mask_or_a_hand_gives_no_evidence(heads, colour):
    """Without a colour, it has that of the forehead."""
    for clip in heads[::3]:
        images = images_in(clip, 25, 35)
        (face,) = seen(images[:1])[0].tracklets
        assert face.opening is not None
        x, y = (face.centre - [0, 0.3 * face.size]).astype(int)
        axes = (np.array([0.38, 0.25]) * face.size).astype(int).tolist()
        for image in images:
            cv2.ellipse(image, face.mouth.astype(int).tolist(), axes, 0, 0, 360, colour or image[y, x].tolist(), -1)
        assert not openings(seen(images))


def test_a_real_face_that_is_too_small_gives_no_evidence(heads):
    small = [
        cv2.resize(image, None, fx=0.16, fy=0.16, interpolation=cv2.INTER_AREA) for image in images_in(heads[0], 0, 9)
    ]
    cues = seen([np.pad(image, ((100, 100), (150, 150), (0, 0))) for image in small])
    assert cues[-1].tracklets and not openings(cues)


def test_real_faces_that_look_at_the_camera_face_it(heads):
    for clip in heads:
        (face,) = seen(images_in(clip, 0, 1))[0].tracklets
        assert face.facing > 0.8 and np.degrees(angle_between(face.orientation[:, 0], np.array([-1, 0, 0]))) < 15


def test_real_people_who_are_in_profile_or_turned_away_do_not_face_the_camera_and_give_no_lips(shared):
    """In these spans both walk across the view, or away from the camera."""
    for start, end in ((80, 140), (320, 370)):
        cues = seen(images_in(shared / "data/av163-seq30/cam1.avi", start, end))
        facing = [tracklet.facing for each in cues for tracklet in each.tracklets if tracklet.facing is not None]
        assert len(facing) > 20 and np.mean(np.array(facing) < 0.5) > 0.95 and not openings(cues)


def test_a_real_head_that_is_turned_to_one_side_is_turned_to_the_other_in_a_mirror(shared):
    """The woman on the left of the car looks towards the image's right, which is the camera's -y."""
    (image,) = images_in(shared / "data/filmed/car/video.mp4", 0, 1)
    left = min(seen([image])[0].tracklets, key=lambda tracklet: tracklet.centre[0])
    mirrored = max(seen([image[:, ::-1].copy()])[0].tracklets, key=lambda tracklet: tracklet.centre[0])
    assert left.orientation[1, 0] < -0.4 and mirrored.orientation[1, 0] == pytest.approx(
        -left.orientation[1, 0], abs=0.12
    )


def test_the_orientation_follows_a_tilted_head_and_not_a_turned_camera(heads):
    (image,) = images_in(heads[0], 0, 1)
    level = seen([image])[0].tracklets[0].orientation
    tilted = cv2.warpAffine(image, cv2.getRotationMatrix2D((180, 144), 15, 1), image.shape[1::-1])
    roll = Pose.about(np.array([1.0, 0, 0]), np.radians(-15)).rotation  # anticlockwise, to the camera
    assert (
        np.degrees(Pose(rotation=seen([tilted])[0].tracklets[0].orientation).turn_from(Pose(rotation=roll @ level))) < 6
    )
    on_its_side = (Pose.about(np.array([1.0, 0, 0]), np.pi / 2) @ OPTICAL_IN_BODY).rotation
    (face,) = seen([np.rot90(image).copy()], on_its_side)[0].tracklets
    assert np.degrees(Pose(rotation=face.orientation).turn_from(Pose(rotation=level))) < 6
