"""Who is on each track, from faces and voice scores that are made by hand."""

import numpy as np
import pytest

from mpt_ros.cues import SECOND, People, Person
from mpt_ros.settings.loading import from_values
from mpt_ros.tracking.events import EventDetector

from helpers.tracks import BLACK, BLUE, RED, Bench, face

LEFT = [2, 0.8, 1.5]
RIGHT = [2, -0.8, 1.5]


def who(people):
    return [(person.id, person.person_id, person.name) for person in people]


def ana_has_left(clothes, **settings):
    bench = Bench(settings=from_values(settings))
    bench.hold(1, face(1, LEFT, clothes))
    bench.voice(1, Ana=5, Bo=-5)
    assert who(bench.hold(1, face(1, LEFT, clothes))) == [(1, 1, "Ana")]
    assert not bench.hold(5)
    return bench


def test_someone_who_comes_back_in_the_same_clothes_is_the_same_person_on_a_new_track():
    assert who(ana_has_left(RED).hold(1, face(2, RIGHT, RED))) == [(2, 1, "Ana")]


@pytest.mark.parametrize(
    ("hers", "his", "height"),
    [(RED, BLUE, 1.5), (RED, None, 1.5), (BLACK, BLACK, 1.5), (RED, RED, 1.8)],
    ids=["other clothes", "clothes unseen", "both in black", "another height"],
)
def test_someone_who_may_be_another_is_a_new_person_from_the_first_step(hers, his, height):
    bench = ana_has_left(hers)
    before = len(bench.steps)
    bench.hold(2, face(2, [*LEFT[:2], height], his))
    assert {entry for step in bench.steps[before:] for entry in who(step.people)} == {(2, 2, "")}


def test_a_name_that_only_a_look_gave_does_not_prove_that_two_tracks_are_two_people():
    bench = ana_has_left(RED)
    both = face(2, RIGHT, RED), face(3, LEFT, BLUE)
    bench.hold(1, *both)
    bench.voice(3, Ana=-5, Bo=5)
    assert [person.name for person in bench.hold(0.4, *both)] == ["Ana", "Bo"]
    persons, tracks = bench.tracker._persons, bench.tracker._population.confirmed
    assert not persons.have_two_names(*tracks)
    bench.voice(2, Ana=5, Bo=-5)
    assert persons.have_two_names(*tracks)


def test_of_two_who_look_like_her_neither_gets_her_name():
    people = ana_has_left(RED).hold(1, face(2, LEFT, RED), face(3, RIGHT, RED))
    assert [person.name for person in people] == ["", ""]


@pytest.mark.parametrize("how", ["in time", "switched off", "cleared"])
def test_a_look_is_forgotten_and_the_voice_then_gives_her_id_back(how):
    bench = ana_has_left(RED, **{"people.memory": {"in time": 20, "switched off": 0, "cleared": 1800}[how]})
    if how == "cleared":
        bench.tracker.forget_people()
    bench.hold(20 if how == "in time" else 0.1)
    assert who(bench.hold(1, face(2, LEFT, RED))) == [(2, 2, "")]
    bench.voice(2, Ana=5, Bo=-5)
    assert who(bench.hold(0.2, face(2, LEFT, RED))) == [(2, 1, "Ana")]


def test_a_similar_voice_beside_her_changes_nothing_however_long_it_talks():
    bench = Bench()
    both = face(1, LEFT, RED), face(2, RIGHT, BLUE)
    bench.hold(1, *both)
    bench.voice(1, Ana=4)
    for _ in range(20):
        bench.voice(2, Ana=3)
        assert who(bench.hold(0.4, *both)) == [(1, 1, "Ana"), (2, 2, "")]


def test_a_voice_that_was_ruled_out_does_not_take_her_name_with_her_place_and_clothes():
    bench = Bench()
    bench.hold(1, face(1, LEFT, RED), face(2, RIGHT, RED))
    bench.voice(1, Ana=5)
    bench.voice(2, Ana=-5)
    bench.hold(0.4, face(1, LEFT, RED), face(2, RIGHT, RED))
    bench.show(2, lambda t: [face(2, [2, -0.8 + 0.8 * t, 1.5], RED)])
    bench.hold(9, face(2, LEFT, RED))
    assert {entry for step in bench.steps for entry in who(step.people) if entry[0] == 2} == {(2, 2, "")}


def test_a_voice_that_could_be_either_of_two_gets_no_name():
    bench = Bench()
    bench.hold(1, face(1, LEFT))
    bench.voice(1, Ana=3.0, Bo=2.8)
    assert who(bench.hold(0.4, face(1, LEFT))) == [(1, 1, "")]


def test_a_name_is_withdrawn_when_the_voice_turns_out_otherwise():
    bench = Bench()
    bench.hold(1, face(1, LEFT))
    bench.voice(1, Ana=2)
    assert who(bench.hold(0.4, face(1, LEFT))) == [(1, 1, "Ana")]
    bench.voice(1, Ana=-6)
    assert who(bench.hold(0.4, face(1, LEFT))) == [(1, 1, "")]


def test_two_whose_weak_names_were_each_others_keep_their_ids():
    bench = Bench()
    both = face(1, LEFT, RED), face(2, RIGHT, BLUE)
    bench.hold(1, *both)
    bench.voice(1, Ana=2.5, Bo=-1)
    bench.voice(2, Ana=-1, Bo=2.5)
    assert who(bench.hold(1, *both)) == [(1, 1, "Ana"), (2, 2, "Bo")]
    bench.voice(1, Ana=-6, Bo=6)
    bench.voice(2, Ana=6, Bo=-6)
    assert who(bench.hold(1, *both)) == [(1, 1, "Bo"), (2, 2, "Ana")]


def test_a_wrong_name_goes_to_its_owner_and_both_keep_their_ids():
    bench = Bench()
    both = face(1, LEFT, RED), face(2, RIGHT, BLUE)
    bench.hold(1, *both)
    bench.voice(1, Ana=2, Bo=-5)
    assert who(bench.hold(1, *both)) == [(1, 1, "Ana"), (2, 2, "")]
    bench.voice(2, Ana=5, Bo=-5)
    assert who(bench.hold(1, *both)) == [(1, 1, ""), (2, 2, "Ana")]


@pytest.mark.parametrize("gap", [0.04, 0.2])
def test_someone_in_other_clothes_who_takes_her_very_place_is_soon_a_new_person(gap):
    bench = Bench()
    bench.hold(1, face(1, LEFT, RED))
    bench.voice(1, Ana=5, Bo=-5)
    bench.hold(2, face(1, LEFT, RED))
    bench.hold(gap)
    assert who(bench.hold(1.2, face(2, LEFT, BLUE))) == [(2, 2, "")]


def test_a_moment_of_another_colour_changes_nothing():
    bench = Bench()
    for _ in range(3):
        bench.hold(1, face(1, LEFT, RED))
        assert who(bench.hold(0.4, face(1, LEFT, BLUE))) == [(1, 1, "")]


def test_someone_whose_voice_is_forgotten_loses_the_name_and_keeps_the_id():
    bench = Bench()
    bench.hold(1, face(1, LEFT))
    bench.voice(1, Ana=5)
    bench.hold(0.4, face(1, LEFT))
    bench.voice(0)
    assert who(bench.hold(0.4, face(1, LEFT))) == [(1, 1, "")]


def test_events_tell_each_change_once():
    def present(track, person, name="", speaking=0.0):
        return Person(track, person, name, np.zeros(3), np.zeros(3), np.eye(3), speaking, False, True)

    story = [
        (0.0, [present(1, 1)], ["arrived"]),
        (0.1, [present(1, 1, speaking=0.9)], ["began_speaking"]),
        (0.3, [present(1, 1, speaking=0.1)], []),
        (0.4, [present(1, 1, "Ana", speaking=0.9)], ["named"]),
        (1.0, [present(1, 1, "Ana")], ["stopped_speaking"]),
        (1.1, [present(2, 1, "Ana", speaking=0.9)], ["began_speaking"]),
        (1.2, [], ["stopped_speaking", "lost"]),
        (1.3, [present(3, 2), present(4, 1, "Ana")], ["arrived", "returned", "named"]),
    ]
    detector = EventDetector()
    for t, people, kinds in story:
        events = detector.changes(People(round(t * SECOND), "odom", tuple(people)))
        assert [event.kind.value for event in events] == kinds, t


@pytest.mark.parametrize("name", ["", "Ana"])
def test_a_look_alike_who_stood_beside_her_stays_himself_when_she_goes(name):
    bench = Bench()
    bench.hold(1, face(1, LEFT, RED), face(2, RIGHT, RED))
    if name:
        bench.voice(1, Ana=5, Bo=-5)
    assert who(bench.hold(10, face(1, LEFT, RED), face(2, RIGHT, RED))) == [(1, 1, name), (2, 2, "")]
    assert who(bench.hold(5, face(2, RIGHT, RED))) == [(2, 2, "")]


def test_her_voice_names_her_though_she_has_changed_her_clothes():
    bench = ana_has_left(RED)
    bench.hold(1, face(2, RIGHT, BLUE))
    bench.voice(2, Ana=6, Bo=-5)
    assert who(bench.hold(1, face(2, RIGHT, BLUE))) == [(2, 1, "Ana")]


def test_her_voice_takes_her_name_back_from_a_silent_look_alike():
    bench = ana_has_left(RED)
    assert who(bench.hold(1, face(2, RIGHT, RED))) == [(2, 1, "Ana")]
    bench.hold(1, face(2, RIGHT, RED), face(3, LEFT, RED))
    bench.voice(3, Ana=6, Bo=-5)
    assert [person.name for person in bench.hold(1, face(2, RIGHT, RED), face(3, LEFT, RED))] == ["", "Ana"]


def test_a_name_is_as_probable_as_its_evidence_makes_it():
    bench = Bench()
    bench.hold(1, face(1, LEFT))
    probabilities = []
    for evidence in (0, 2.5, 8):
        bench.voice(1, Ana=evidence, Bo=-5)
        probabilities += [person.name_probability for person in bench.hold(0.4, face(1, LEFT))]
    assert probabilities[0] == 0 and 0.5 < probabilities[1] < 0.9 and probabilities[2] > 0.99


def test_a_visitor_is_known_by_their_look_after_25_minutes():
    bench = Bench(rate=5)
    bench.hold(2, face(1, LEFT, RED))
    bench.hold(25 * 60)
    assert who(bench.hold(2, face(2, RIGHT, RED))) == [(2, 1, "")]


def test_a_look_alikes_voice_gives_the_visitor_back_their_id():
    bench = Bench()
    bench.hold(1, face(1, LEFT, RED))
    bench.hold(9)
    assert who(bench.hold(1, face(2, RIGHT, RED))) == [(2, 1, "")]
    bench.voice(2, {1: -7})
    (look_alike,) = bench.hold(1, face(2, RIGHT, RED))
    bench.hold(1, face(2, RIGHT, RED), face(3, LEFT, BLUE))
    bench.voice(3, {1: 9, look_alike.person_id: -7})
    assert look_alike.person_id != 1
    assert who(bench.hold(1, face(2, RIGHT, RED), face(3, LEFT, BLUE))) == [(2, look_alike.person_id, ""), (3, 1, "")]


def test_the_memory_of_visitors_is_bounded():
    bench = Bench(rate=5, settings=from_values({"tracker.memory": 0.5}))
    for visitor in range(1, 104):
        (last,) = bench.hold(1.4, face(visitor, LEFT))
        bench.hold(1.4)
    bench.hold(2, face(200, LEFT))
    bench.voice(last.id + 1, {1: 12})
    assert bench.hold(1, face(200, LEFT))[0].person_id == 104
    bench.voice(last.id + 1, {10: 12})
    assert bench.hold(1, face(200, LEFT))[0].person_id == 10
