"""A television, and the people around it."""

import pytest

from mpt_ros.cues import People, Utterance
from mpt_ros.errors import InputError
from mpt_ros.pipeline.graph import Graph
from mpt_ros.settings.loading import from_values
from mpt_ros.simulation.scene import Scene
from mpt_ros.tracking.stage import Tracker

from helpers.scenes import BLIND, between, ids, of_type, record, seconds, talker
from helpers.tracks import BLUE, RED, Bench, face


def test_a_television_is_ignored_across_its_pauses_until_it_is_released():
    television = talker(-0.3, -1.8, turns=[(0.2, 2.5), (6, 13.5)], voice="john")
    sounds = record(Scene(14, [television, talker(1.5, 0.6, turns=[(7.5, 10)])], BLIND)).values()
    graph = Graph(from_values({"tracker.memory": 2}), is_wanted=lambda port: port is Utterance)
    orders = {1.6: lambda: graph.stage(Tracker).ignore(1), 12.0: lambda: graph.stage(Tracker).release(1)}
    values = []
    for sound in (value for value in sounds if type(value) in graph.inputs):
        orders.get(round(seconds(sound.stamp), 2), lambda: None)()
        values += graph.push(sound)
    steps = of_type(values, People)
    ignoring = between(steps, 1.7, 11.9)
    assert ids(steps) == {1, 2, 3} and {step.speaker.id for step in ignoring if step.speaker} == {3}
    assert {person.id for step in ignoring for person in step.people if person.is_ignored} == {1, 2}
    person, released = of_type(values, Utterance) + of_type(graph.run([]), Utterance)
    assert person.person.id == 3 and steps[-1].speaker.id == released.person.id == 2
    assert seconds(released.start) >= 11.9


def test_someone_who_walks_in_front_of_it_is_not_ignored():
    bench = Bench()
    bench.hold(1, face(1, [3, 0, 1.5], RED), face(2, [2.4, 1, 1.5], BLUE))
    bench.tracker.ignore(1)
    bench.show(2, lambda t: [face(1, [3, 0, 1.5], RED), face(2, [2.4, 1 - t / 2, 1.5], BLUE)])
    bench.hold(5, face(2, [2.4, 0, 1.5], BLUE))
    assert {person.id for step in bench.steps for person in step.people if person.is_ignored} == {1}


def test_someone_in_view_stays_ignored_as_they_walk():
    bench = Bench()
    bench.hold(1, face(1, [2, 1, 1.5], RED))
    bench.tracker.ignore(1)
    (person,) = bench.show(3, lambda t: [face(1, [2, 1 - t / 2, 1.5], RED)])
    assert person.is_ignored
    bench.tracker.release(0)
    assert not bench.hold(0.04, face(1, [2, -0.5, 1.5], RED))[0].is_ignored


def test_a_track_that_is_not_there_is_refused():
    tracker = Bench().tracker
    with pytest.raises(InputError, match="no track 4"):
        tracker.ignore(4)
    with pytest.raises(InputError, match="isn't ignored"):
        tracker.release(4)
