from itertools import pairwise

import numpy as np
import pytest

from mpt_ros.geometry.pose import angle_between, lengths
from mpt_ros.simulation.scene import Actor, Panel, Robot, Scene, sweep

from helpers.scenes import AUDIO, BLIND, CAMERA_INFO, IMAGE, TABLE_ARRAYS, between, ids, record, seconds, talker


@pytest.fixture(scope="module")
def steps(dialogue):
    return dialogue.track()


def test_two_people_get_two_tracks_and_the_talker_is_found(dialogue, steps):
    errors = dialogue.errors(steps)
    assert len(ids(steps)) == 2
    assert errors.bearing.max() < 3 and errors.distance.mean() < 0.3 and errors.covered.mean() > 0.9


def test_the_floor_moves_once_and_within_half_a_second(dialogue, steps):
    began = next(seconds(truth.stamp) for truth in dialogue.truths if truth.person == 1 and truth.speaking)
    moves = [seconds(now.stamp) for was, now in pairwise(between(steps, 1)) if now.speaker.id != was.speaker.id]
    assert len(moves) == 1 and began <= moves[0] <= began + 0.5


def test_without_audio_people_are_tracked_by_sight_and_nobody_speaks(dialogue):
    last = dialogue.without(AUDIO).track()[-1]
    assert last.speaker is None and len(last.people) == 2
    for truth in dialogue.truths[-2:]:
        assert min(lengths(person.position - truth.position) for person in last.people) < 0.35


def test_without_a_camera_the_bearing_is_right_and_the_range_admits_its_doubt(dialogue):
    steps = dialogue.without(IMAGE, CAMERA_INFO).track()
    errors, speaker = dialogue.errors(steps), steps[-1].speaker
    assert np.mean(errors.bearing < 10) > 0.95 and errors.covered.mean() > 0.9
    variances, axes = np.linalg.eigh(speaker.covariance)
    assert variances[2] > 0.5**2 and abs(np.cos(angle_between(axes[:2, 2], speaker.position[:2]))) > 0.95


def test_a_wide_array_gives_the_range_by_sound_alone():
    robot = Robot(microphones=TABLE_ARRAYS, array_on_body=True, camera=None)
    recording = record(Scene(5, [Actor([(0, 2.5, 1.0, 1.5), (5, 2.6, -1.0, 1.5)], [(0.2, 5)])], robot))
    errors = recording.errors(recording.track())
    assert errors.distance.mean() < 0.12 and errors.covered.mean() > 0.9


def test_a_talker_keeps_their_track_behind_a_screen():
    walker = Actor([(0, 2.5, 1.3, 1.5), (6, 2.5, -1.3, 1.5)], [(0.2, 6)])
    recording = record(Scene(6, [walker], panels=[Panel((1.5, 0.35), (1.5, -0.35))]))
    steps = recording.track()
    assert len(ids(steps)) == 1 and not between(steps, 3)[0].speaker.seen and steps[-1].speaker.seen
    assert recording.errors(steps).bearing.max() < 8


def test_a_voice_from_behind_takes_the_floor_from_a_silent_face():
    ahead, behind = talker(2, 0, turns=[(0.2, 2)]), talker(-2, 0.5, turns=[(2.5, 5)], voice="john")
    recording = record(Scene(5, [ahead, behind]))
    steps = recording.track()
    assert between(steps, 2.2)[0].speaker.seen
    assert all(step.speaker.position[0] < 0 for step in between(steps, 3.2))


@pytest.mark.parametrize("on_body", [False, True])
def test_a_still_talker_stays_put_while_the_head_turns(on_body):
    recording = record(Scene(6, [talker(2, 1)], Robot(array_on_body=on_body)), sweep(90, period=4))
    steps = recording.track()
    assert recording.errors(steps).bearing.max() < 8 and len(ids(steps)) == 1


def test_a_track_without_evidence_widens_and_then_ends():
    steps = record(Scene(11.5, [talker(1.5, 1.5, turns=[(0.2, 2.5)])], BLIND)).track()
    early, late = (np.linalg.det(between(steps, t)[0].speaker.covariance) for t in (2.5, 6))
    assert late > 4 * early and not steps[-1].people


def test_the_floor_stays_through_a_pause():
    pausing = talker(2, 0.5, turns=[(0.2, 2), (4, 6)])
    steps = record(Scene(6, [pausing, talker(2, -0.5, turns=(), look=1)])).track()
    assert len({step.speaker.id for step in between(steps, 1)}) == 1
    assert between(steps, 3.8)[0].speaker.speaking < 0.1
