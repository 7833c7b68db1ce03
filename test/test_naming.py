from dataclasses import replace

import numpy as np
import pytest

from mpt_ros.cues import SECOND, People, Utterance
from mpt_ros.simulation.scene import Actor, Panel, Robot, Scene, circle

from helpers.commands import rows, succeeds
from helpers.drivers import restamped
from helpers.scenes import BLIND, LEFT, RIGHT, between, of_type, record, seconds, talker


def assert_names_are_unique(steps):
    for step in steps:
        names = [person.name for person in step.people if person.name]
        assert len(names) == len(set(names))


def test_the_command_writes_names_and_who_spoke_when(dialogue_bag, voices, tmp_path):
    succeeds("track", dialogue_bag, "--out", tmp_path / "t.csv", "--voices", voices, "--rttm", tmp_path / "talk.rttm")
    assert {(row["name"], float(row["y"]) > 0) for row in rows(tmp_path / "t.csv")[-2:]} == {
        ("left", True),
        ("right", False),
    }
    turns = [line.split() for line in (tmp_path / "talk.rttm").read_text().splitlines()]
    assert {(turn[0], turn[1], len(turn)) for turn in turns} == {("SPEAKER", "talk", 10)}
    for actor in (LEFT, RIGHT):
        spans = np.array([[float(turn[3]), float(turn[4])] for turn in turns if turn[7] == actor.name])
        assert (spans[0, 0], spans[-1].sum()) == pytest.approx(actor.turns[0], abs=0.6)


def test_a_stranger_stays_unknown_and_nothing_of_theirs_is_stored(voices):
    before = sorted(voices.iterdir())
    steps = record(Scene(12, [talker(-1, 1.8, voice="cori")], BLIND)).track({"voices.folder": voices})
    assert {person.name for step in steps for person in step.people} == {""} and sorted(voices.iterdir()) == before


def test_the_voice_puts_right_a_swap_that_happened_out_of_sight(voices):
    """Two who look alike go behind a screen in silence, and each turns back. Sight takes them to have crossed."""

    def path(side):
        return [
            (0, 2.5, side * 1.2, 1.5),
            (5.6, 2.5, side * 1.2, 1.5),
            (7, 2.5, side * 0.25, 1.5),
            (7.4, 2.5, side * 0.25, 1.5),
            (8.8, 2.5, side * 1.2, 1.5),
        ]

    first = Actor(path(1), [(0.2, 2.8), (9, 12)], "ljspeech", "left")
    second = Actor(path(-1), [(3, 5.6), (12.3, 15)], "john", "right")
    recording = record(Scene(15, [first, second], panels=[Panel((1.5, 0.42), (1.5, -0.42))]))
    steps = recording.track({"voices.folder": voices})
    assert_names_are_unique(steps)
    assert not recording.errors(steps, 10.2, 12).misnamed.any() and not recording.errors(steps, 13.3).misnamed.any()


def test_a_named_voice_without_a_face_keeps_its_track_and_its_speech_beside_another_who_is_named(voices):
    listener = talker(2, 0.8, turns=[(0.2, 3)], name="left")
    path = [(0, 2, -0.8, 1.5), (6, 2, -0.8, 1.5), (8, 2, 0.55, 1.5)]
    newcomer = Actor(path, [(3.2, 10)], "john", "right", look=1, turned_away=[(-1, 99)])
    steps = record(Scene(10, [listener, newcomer])).track({"voices.folder": voices, "visual.body_rate": 0})
    assert {tuple(person.name for person in step.people) for step in between(steps, 6)} == {("left", "right")}
    assert {step.speaker.name for step in between(steps, 6)} == {"right"}


def test_the_persons_follow_the_voices_and_the_tracks_stay_when_two_have_changed_places(voices):
    def scene(y):
        people = [
            talker(2, y, turns=[(0.2, 3.4)], name="left"),
            talker(2, -y, turns=[(3.6, 6.6)], voice="john", name="right"),
        ]
        return record(Scene(6.8, people))

    before, after = scene(0.8), scene(-0.8)
    later = [restamped(e, 68 * SECOND // 10)._replace(arrival=e.arrival + 68 * SECOND // 10) for e in after.entries[1:]]
    steps = replace(before, entries=before.entries + later).track({"voices.folder": voices})
    assert_names_are_unique(steps)
    was, now = (sorted(between(steps, t)[0].people, key=lambda person: person.position[1]) for t in (6.6, 13.4))
    assert [person.name for person in was] == ["right", "left"]
    assert [(person.name, person.person_id) for person in now] == [(each.name, each.person_id) for each in was[::-1]]
    assert [person.id for person in now] == [person.id for person in was]


def test_the_same_voice_gets_the_same_name_ten_minutes_later(voices):
    recording = record(Scene(3.5, [talker(-1, 1.8, voice="john")], BLIND))
    later = [
        restamped(entry, 600 * SECOND)._replace(arrival=entry.arrival + 600 * SECOND) for entry in recording.entries
    ]
    steps = replace(recording, entries=recording.entries + later).track({"voices.folder": voices})
    first, second = between(steps, 3.4)[0].speaker, steps[-1].speaker
    assert first.name == second.name == "right" and first.id != second.id


def test_two_may_talk_at_once():
    both = [talker(1.5, 1.2), talker(-1.0, -1.6, turns=[(1.5, 6)], voice="john")]
    steps = between(record(Scene(6, both, Robot(microphones=circle(8, 0.1), camera=None))).track(), 2.5)
    assert all(len(step.people) == 2 and sum(person.has_floor for person in step.people) == 1 for step in steps)
    assert np.mean([min(person.speaking for person in step.people) > 0.5 for step in steps]) > 0.5


def test_a_poster_and_a_mirror_image_never_take_the_floor():
    """The image is in the wall at y = 1.3, from which the voice's first echo comes too."""
    person, poster = talker(2.2, 0.6), Panel((3.0, 0.1), (3.0, -0.25), (1.35, 1.7), portrait=1)
    mirrored = Panel((1.3, 1.29), (1.44, 1.13), (1.33, 1.54), portrait=2)
    recording = record(
        Scene(6, [person], high=(4.2, 1.3, 2.8), rt60=0.4, panels=[poster, mirrored]), lambda _: (0.3, 0.0)
    )
    steps = recording.track()
    assert len(between(steps, 2)[0].people) == 3 and recording.errors(steps).bearing.max() < 3


def test_a_television_behind_her_is_not_put_down_to_her_and_does_not_cost_her_the_name(voices):
    her = talker(2, 0.3, turns=[(0.2, 3.5), (11, 14)])
    television = talker(3.2, 0.48, 1.6, turns=[(4.5, 10)], voice="cori")
    values = record(Scene(14.6, [her, television])).values({"voices.folder": voices}, speech=True)
    steps = of_type(values, People)
    hers = [(seconds(step.stamp), person) for step in between(steps, 2) for person in step.people if person.seen]
    assert {person.name for _, person in hers} == {"left"}
    assert not any(person.is_speaking for t, person in hers if 7 < t < 10)
    assert all(person.is_speaking for t, person in hers if 13.2 < t < 13.9)
    named = [(seconds(each.start), seconds(each.end)) for each in of_type(values, Utterance) if each.person.name]
    assert len(named) >= 2 and all(end < 4.5 or start > 10 for start, end in named)


@pytest.mark.parametrize(("memory", "is_known"), [(1800, True), (0, False)])
def test_a_visitor_who_comes_back_unseen_is_known_by_their_voice_unless_memory_is_off(memory, is_known):
    visits = [((1.5, 0.6), "cori"), ((-0.3, -1.5), "john"), ((-1.5, 0.8), "cori")]
    actors = [talker(*at, turns=[(5 * k + 0.2, 5 * k + 3.5)], voice=voice) for k, (at, voice) in enumerate(visits)]
    steps = record(Scene(14, actors, BLIND)).track({"people.memory": memory, "tracker.memory": 2})
    first, second, third = (between(steps, 5 * k + 3.3)[0].speaker for k in range(3))
    assert len({first.id, second.id, third.id}) == 3 and second.person_id not in (first.person_id, third.person_id)
    assert (third.person_id == first.person_id) == is_known
