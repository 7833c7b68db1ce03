"""People who show no face, and faces that are no people."""

from dataclasses import replace

import numpy as np
import pytest

from mpt_ros.cues import People, VisualCues
from mpt_ros.gaze.follower import Follower
from mpt_ros.geometry.pose import lengths
from mpt_ros.io.messages import Entry, header, message
from mpt_ros.io.stamps import stamp_of
from mpt_ros.settings import FollowSettings
from mpt_ros.simulation.scene import Actor, Panel, Scene, along, still
from mpt_ros.tools.track import track

from helpers.media import images_in, write_film
from helpers.scenes import DEAF, IMAGE, between, ids, of_type, record, seconds

ALWAYS_AWAY = [(-1, 99)]
POSTER = Panel((2.5, -0.3), (2.5, -0.7), (1.3, 1.7), portrait=1)


def test_following_holds_for_20_s_behind_someone_who_walks_away():
    path = [(1.5, 1.8, 0, 1.5), (8, 6, 1, 1.5), (15, 10.5, -0.8, 1.5), (22, 15, 0.5, 1.5)]
    robot = replace(DEAF, path=[(1.8, 0, 0, 0), (8.3, 4.2, 0.6, 0.15), (15.3, 8.7, -0.3, -0.2), (22, 13, 0.1, 0.15)])
    steps = record(Scene(22, [Actor(path, turned_away=[(1.2, 99)])], robot, high=(18, 3.3, 2.8))).track()
    follower = Follower(between(steps, 1)[0].people[0], FollowSettings().max_error)
    assert len(ids(steps)) == 1
    for step in between(steps, 2):
        place = follower.place(step)
        assert (
            follower.state == "following" and lengths(place.position[:2] - along(path, seconds(step.stamp))[:2]) < 0.8
        )
    assert steps[-1].people[0].facing < 0.1 and steps[-1].people[0].orientation is None


def test_a_real_person_who_is_only_seen_from_behind_has_one_track_while_standing_still(shared, tmp_path):
    folder = shared / "data/filmed/backs"
    steps = list(track(write_film(tmp_path / "back.mp4", images_in(folder / "video.mp4", 150, 350))))
    labels = np.loadtxt(folder / "people.csv", delimiter=",", skiprows=1)
    assert len(ids(steps)) == 1
    for index, step in list(enumerate(steps))[12:]:
        left, top, width, height = step.people[0].box
        assert lengths(labels[labels[:, 0] == 150 + index][0, 2:4] - [left + width / 2, top + height / 2]) < height


def test_someone_is_found_from_behind_beside_someone_who_faces_the_camera():
    people = [Actor(still(1.8, 0.6, 1.45)), Actor(still(1.8, -0.6, 1.45), look=1, turned_away=ALWAYS_AWAY)]
    found = record(Scene(2, people, DEAF)).track()[-1].people
    assert {(person.position[1] > 0, person.facing > 0.5) for person in found} == {(True, True), (False, False)}


def detection(stamp, kind, left, top, right, bottom):
    point, turn = message("geometry_msgs/Point", 0, 0, 0), message("geometry_msgs/Quaternion", 0, 0, 0, 1)
    pose = message("geometry_msgs/PoseWithCovariance", message("geometry_msgs/Pose", point, turn), np.zeros(36))
    result = message("vision_msgs/ObjectHypothesisWithPose", message("vision_msgs/ObjectHypothesis", kind, 0.9), pose)
    centre = message("vision_msgs/Pose2D", message("vision_msgs/Point2D", (left + right) / 2, (top + bottom) / 2), 0)
    box = message("vision_msgs/BoundingBox2D", centre, right - left, bottom - top)
    return message("vision_msgs/Detection2D", header(stamp), [result], box, "")


def test_boxes_from_the_robots_own_detector_give_a_track():
    recording = record(Scene(2, [Actor(still(3, 0.5, 1.5), turned_away=ALWAYS_AWAY)], DEAF))
    (left, top), (right, bottom) = DEAF.camera.project(np.array([[-0.76, -0.5, 3], [-0.24, 1.2, 3]]))

    def detect(entry):
        if entry.topic != IMAGE:
            return None
        stamp = stamp_of(entry.message, 0)
        boxes = [detection(stamp, "person", left, top, right, bottom), detection(stamp, "chair", 300, 150, 360, 330)]
        return [
            entry,
            Entry("/boxes", entry.arrival + 10**8, message("vision_msgs/Detection2DArray", header(stamp), boxes)),
        ]

    detected, own_off = recording.edited(detect), {"visual.body_rate": 0}
    assert not ids(detected.track(own_off))
    (person,) = detected.track(own_off | {"camera.detections_topic": "boxes"})[-1].people
    assert person.position == pytest.approx([3, 0.5, 1.5], abs=0.4)


def test_a_poster_stops_being_a_person_for_good_and_someone_who_sits_still_does_not():
    """The head looks away for a second, and back."""
    scene = Scene(9, [Actor(still(2.2, 0.6, 1.2))], DEAF, panels=[POSTER])
    values = record(scene, lambda t: (float(np.interp(t, [5, 5.6, 6, 6.6], [0, 0.8, 0.8, 0])), 0.0)).values()
    steps = of_type(values, People)
    assert len(between(steps, 1)[0].people) == 2
    assert all([person.position[1] > 0 for person in step.people] == [True] for step in between(steps, 4))
    assert sorted(tracklet.is_picture for tracklet in of_type(values, VisualCues)[-1].tracklets) == [False, True]


def test_a_poster_does_not_keep_a_person_out():
    arriving = Actor([(3, 2, 2, 1.5), (4.5, 2, 0.6, 1.5)])
    (person,) = record(Scene(4.8, [arriving], DEAF, panels=[POSTER])).track({"max_people": 1})[-1].people
    assert person.position[1] > 0


def test_a_real_face_is_a_person_while_it_is_silent_and_a_photograph_of_it_is_not(shared, tmp_path):
    """The clip's quiet beginning is played to and fro, beside its first frame, through the same sensor noise."""
    quiet = images_in(shared / "data/talking-heads/brbk7n.mpg", 0, 10)
    grain = np.random.default_rng(0).normal(0, 3, (7, 144, 360, 3))
    films = (np.hstack([face, quiet[0]])[::2, ::2] for face in (quiet + quiet[::-1]) * 7)
    images = [(image + grain[index % 7]).clip(0, 255).astype(np.uint8) for index, image in enumerate(films)]
    steps = list(track(write_film(tmp_path / "still.mp4", images)))
    assert len(steps[25].people) == 2 and [person.id for person in steps[-1].people] == [
        person.id for person in steps[25].people if person.box[0] < 180
    ]
