"""Situations in which a track, a name or a goal could pass to someone else, from the sensors' data on."""

from dataclasses import replace

import numpy as np
import pytest
import soundfile

from mpt_ros.cues import People, Person
from mpt_ros.evaluation.people import people_errors
from mpt_ros.gaze.follower import Follower
from mpt_ros.geometry.pose import lengths
from mpt_ros.identity.capture import Capture
from mpt_ros.identity.enrolment import enrol
from mpt_ros.identity.store import Store
from mpt_ros.simulation import simulator
from mpt_ros.simulation.scene import Actor, Panel, Scene, along

from helpers.scenes import CAMERA_INFO, IMAGE, between, record, seconds, talker

NAMED_BY = 3.4  # s


def follow(steps, name):
    """Follow someone from when they have their name. Return each later step's time, state and goal."""
    steps = between(steps, NAMED_BY)
    (person,) = (person for person in steps[0].people if person.name == name)
    follower = Follower(person, max_error=0.6)
    goals = []
    for step in steps:
        goal = follower.place(step)
        goals.append((seconds(step.stamp), follower.state, None if goal is None else goal.position[:2]))
    return person, goals


def nearest(step, place):
    return min(step.people, key=lambda person: lengths((person.position - place)[:2]))


def leaving_and_coming(way_out, gap, height, look):
    """She talks, and is out of sight from about 5 s. The other comes in from there, `gap` later."""
    her = Actor([(3.5, 2.2, 0.3, 1.5), (5.5, *way_out, 1.5)], [(0.2, 3.5)], "ljspeech", "left", look=0)
    other = Actor([(4.5 + gap, *way_out, height), (6.5 + gap, 2.0, 0.2, height)], look=look)
    return her, other


WAYS_OUT = {"edge": ((2.2, 2.0), []), "door": ((3.0, 1.4), [Panel((1.5, 0.6), (1.5, 1.4))])}


@pytest.mark.parametrize(("way", "gap"), [("edge", 1), ("edge", 3), ("door", 1), ("door", 6)])
def test_a_silent_stranger_who_comes_in_where_she_left_gets_nothing_of_hers(voices, way, gap):
    way_out, panels = WAYS_OUT[way]
    recording = record(Scene(8.5 + gap, leaving_and_coming(way_out, gap, 1.7, look=1), panels=panels))
    steps = recording.track({"voices.folder": voices})
    her, goals = follow(steps, "left")
    him = nearest(steps[-1], [2.0, 0.2, 1.7])
    assert him.seen and him.id != her.id and him.person_id != her.person_id
    assert not any(person.name for step in steps for person in step.people if person.id == him.id)
    assert all(goal[1] > 0.8 for t, _, goal in goals if t > 5.5 and goal is not None)
    assert goals[-1][1] != "following"


def test_following_is_lost_when_she_leaves_and_goes_on_when_she_comes_back(voices):
    path = [(3.5, 2.2, 0.3, 1.5), (5.5, 2.2, 2.0, 1.5), (8, 2.2, 2.0, 1.5), (10, 2.0, 0.2, 1.5)]
    recording = record(Scene(10.5, [Actor(path, [(0.2, 3.5)], "ljspeech", "left")]))
    steps = recording.track({"voices.folder": voices, "tracker.memory": 2})
    before, goals = follow(steps, "left")
    (after,) = steps[-1].people
    assert (after.person_id, after.name) == (before.person_id, "left") and after.id != before.id
    assert "lost" in [state for _, state, _ in goals] and goals[-1][2] == pytest.approx([2.0, 0.2], abs=0.4)


def test_a_stranger_with_a_similar_voice_beside_her_changes_nothing(shared, tmp_path, monkeypatch):
    def reading(reader, part="test"):
        speech = soundfile.read(shared / f"data/voices/{part}/{reader}.flac", dtype="float32")[0]
        return speech / speech.std()

    monkeypatch.setattr(simulator, "scene_speech", reading)
    enrol(Store(tmp_path), "her", [reading("reader1088", "enrol") / 20])
    her = talker(2, 0.8, turns=[(0.2, 6)], voice="reader1088")
    stranger = talker(2, -0.8, turns=[(6.5, 20)], voice="reader6272", look=1)
    steps = between(record(Scene(20, [her, stranger])).track({"voices.folder": tmp_path}), 6)
    sides = {(each.id, each.person_id, each.name, each.position[1] > 0) for step in steps for each in step.people}
    assert sorted((name, is_left) for *_, name, is_left in sides) == [("", False), ("her", True)]


def test_a_voice_that_was_ruled_out_stays_unnamed_where_the_names_owner_vanished(voices):
    """They are dressed alike, so only the voice says that he isn't her."""
    her = Actor([(6.5, 2.2, 0.5, 1.5), (7.5, 3.0, 1.4, 1.5)], [(0.2, 3.5)], "ljspeech", "left")
    him = Actor([(7.5, 2.2, -0.7, 1.5), (9, 2.2, 0.7, 1.5)], [(3.8, 7)], "cori")
    steps = record(Scene(12, [her, him], panels=WAYS_OUT["door"][1])).track({"voices.folder": voices})
    assert nearest(between(steps, 6)[0], [2.2, 0.5, 1.5]).name == "left"
    assert not any(person.name for step in between(steps, 8.5) for person in step.people if person.seen)
    assert sum(person.seen for person in steps[-1].people) == 1


@pytest.fixture(scope="module")
def neighbours():
    return record(Scene(7, [talker(2, 0.7, turns=[(0.2, 3.5)]), talker(2, -0.7, turns=(), look=1)]))


@pytest.mark.parametrize("jump", [1.4, 3.0])
def test_when_odom_jumps_the_goal_stays_on_her(neighbours, voices, jump):
    def shifted(entry):
        if entry.topic != "/tf" or seconds(entry.arrival) < 5:
            return None
        base, head = entry.message.transforms
        moved = replace(base.transform, translation=replace(base.transform.translation, y=jump))
        return [entry._replace(message=replace(entry.message, transforms=[replace(base, transform=moved), head]))]

    _, goals = follow(neighbours.edited(shifted).track({"voices.folder": voices}), "left")
    for t, _, goal in goals:
        if goal is not None and abs(t - 5) > 0.05:
            assert goal == pytest.approx([2, 0.7 + jump if t > 5 else 0.7], abs=0.4)
    assert goals[-1][1] == "following"


def crossing(looks, turns=()):
    """`turns` are those of the second, who passes behind."""
    first = Actor([(1.5, 2.0, 0.7, 1.5), (4, 2.0, -0.7, 1.5)], look=looks[0])
    second = Actor([(1.5, 2.5, -0.8, 1.5), (4, 2.5, 0.8, 1.5)], turns, look=looks[1])
    return Scene(6, [first, second])


def test_both_tracks_last_when_two_pass_close_by_and_the_speech_stays_with_the_talker():
    scene = crossing((0, 1), turns=[(0.2, 6)])
    steps = between(record(scene).track(), 1)
    assert {tuple(person.id for person in step.people) for step in steps} == {(1, 2)}
    assert len({step.speaker.id for step in steps}) == 1 and steps[-1].speaker.position[1] > 0.5


@pytest.mark.parametrize("looks", [(0, 1), (0, 0)], ids=["different clothes", "alike"])
@pytest.mark.parametrize("turn_back", [False, True])
def test_after_the_camera_was_out_a_track_is_on_its_own_person_or_has_ended(looks, turn_back):
    scene = crossing(looks)
    if turn_back:
        there_and_back = [
            [each.path[0], (2.6, *along(each.path, 2.6)), (3.7, *each.path[0][1:])] for each in scene.actors
        ]
        scene = replace(scene, actors=[replace(a, path=p) for a, p in zip(scene.actors, there_and_back, strict=True)])
    recording = record(scene)
    steps = recording.without(IMAGE, CAMERA_INFO, start=2, end=4).track({"people.memory": 60})
    before = [nearest(between(steps, 1.4)[0], along(actor.path, 1.4)) for actor in scene.actors]
    seen = replace(steps[-1], people=[person for person in steps[-1].people if person.seen])
    after = [nearest(seen, along(actor.path, 6)) for actor in scene.actors]
    assert after[0] is not after[1] and people_errors(recording.truths, steps).swaps == 0
    for own, other in ((0, 1), (1, 0)):
        assert after[own].id != before[other].id and after[own].person_id != before[other].person_id
        assert after[own].person_id == before[own].person_id or looks[0] == looks[1]


def someone(track, person_id, name, y):
    return Person(track, person_id, name, np.array([2, y, 1.5]), np.zeros(3), np.eye(3) / 100, 0.0, False, True)


def people(*everyone):
    return People(0, "odom", everyone)


def test_a_name_that_was_wrongly_given_does_not_take_the_goal_to_its_owner():
    follower = Follower(someone(1, 1, "", 0), max_error=0.6)
    assert follower.place(people(someone(1, 5, "Ada", 0))).position[1] == 0
    assert follower.place(people(someone(1, 1, "", 0), someone(2, 5, "Ada", 3))).position[1] == 0
    assert follower.place(people(someone(2, 5, "Ada", 3))) is None and follower.state == "lost"


def test_following_by_name_leaves_someone_who_proves_not_to_have_it():
    follower = Follower(someone(1, 1, "Ada", 0), max_error=0.6, by_name=True)
    assert follower.place(people(someone(1, 1, "", 0))) is None
    assert follower.place(people(someone(1, 1, "", 0), someone(2, 2, "Ada", 3))).position[1] == 3


def test_an_enrolment_takes_no_speech_from_the_owner_of_a_name_that_was_wrongly_given():
    capture = Capture("Bo", someone(1, 5, "Ada", 0), is_named=False)
    stranger, ada = someone(1, 1, "", 0), someone(2, 5, "Ada", 3)
    capture.follow(people(stranger, ada))
    assert capture.is_on(stranger.id) and not capture.is_on(ada.id)
    capture.follow(people(ada))
    assert not capture.is_on(stranger.id) and not capture.is_on(ada.id)
