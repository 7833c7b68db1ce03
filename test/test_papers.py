"""The two papers' methods as published, and the rules that they are scored by."""

from dataclasses import replace

import numpy as np
import pytest

from mpt_ros.attention.network import SHIPPED
from mpt_ros.cues import People, Person
from mpt_ros.errors import InputError
from mpt_ros.evaluation.darca import experiment
from mpt_ros.evaluation.darca.scenarios import SCENARIOS
from mpt_ros.evaluation.darca.scoring import scores
from mpt_ros.evaluation.darca.voices import Conversation
from mpt_ros.evaluation.mpt import room
from mpt_ros.evaluation.mpt.clips import Recording
from mpt_ros.evaluation.mpt.tracker import ImprovedFilter
from mpt_ros.geometry.camera import View
from mpt_ros.geometry.pose import lengths
from mpt_ros.io.truth import Truth
from mpt_ros.settings.loading import from_values
from mpt_ros.simulation.cast import enrol_cast
from mpt_ros.simulation.scene import Actor, Robot, Scene
from mpt_ros.simulation.simulator import write_scene

from helpers.commands import refusal, succeeds
from helpers.scenes import BLIND, TABLE_ARRAYS, talker


def test_the_mpt_tables_show_that_sight_alone_loses_a_masked_talker_and_fusion_does_not(tmp_path):
    """The paper's maps need its wide arrays: from a small one they are over 100 px out."""
    walker = Actor([(0, 1.7, 0.7, 1.4), (4, 1.7, -0.7, 1.4)], [(0.1, 4)])
    write_scene(tmp_path / "walk", Scene(4, [walker], Robot(microphones=TABLE_ARRAYS)))
    output = succeeds(
        "evaluate", "mpt", tmp_path / "walk", "--weights", SHIPPED, "--plot", tmp_path / "errors.png"
    ).stdout
    lines = [[cell.strip() for cell in line.split("|")[1:-1]] for line in output.split("Table 2")[1].splitlines()[4:12]]
    errors = {name: (float(plain), float(masked)) for name, plain, _, masked, _, _ in lines}
    assert list(errors)[0::7] == ["GCF", "mpt_ros (no first box)"] and "SiamFC" in output
    assert errors["Siamese (VO)"][0] < 15 and errors["Siamese (VO)"][1] > 50 and errors["AvgAtt + IPF"][1] < 25
    assert max(errors["mpt_ros (no first box)"]) < 15 and (tmp_path / "errors.png").stat().st_size > 10000


def test_mpt_is_not_evaluated_without_a_scene_a_talker_in_view_or_an_array(tmp_path):
    assert "not a scene" in refusal("evaluate", "mpt", tmp_path)
    write_scene(tmp_path / "unseen", Scene(1, [talker(2, 0)], BLIND))
    write_scene(tmp_path / "mono", Scene(1.5, [talker(2, 0)], Robot(microphones={0: np.zeros(3)})))
    for scene, words in (("unseen", "never stays in view"), ("mono", "two or more microphones")):
        with pytest.raises(InputError, match=words):
            Recording(tmp_path / scene, from_values({}))


@pytest.mark.parametrize("sequence", room.TRAINING + room.TEST)
def test_the_talker_of_the_papers_room_stays_in_view_of_every_camera(sequence):
    for number, corner in room.CAMERAS.items():
        scene = room.scene_of(sequence, number)
        view = View(room.LENS, scene.robot.optical(0, corner.angles()))
        assert room.LENS.contains(view.project(np.array(scene.actors[0].path)[:, 1:])).all()
        assert scene.robot.microphones_at(0, corner.angles())[:8].mean(axis=0) == pytest.approx([0, 0.4, 0.8])


def test_the_improved_filter_rides_out_one_false_peak_and_follows_a_lasting_one():
    rows, columns = np.mgrid[:72, :90]
    here, there = (np.exp(-((columns - column) ** 2 + (rows - 30) ** 2) / 8) for column in (20, 70))
    tracker = ImprovedFilter(np.array([81.5, 121.5]), 24.0, np.array([360, 288]), seed=0)
    estimates = [tracker.step(0.02 * fused) for fused in [here] * 5 + [here + 1.05 * there] + [there] * 3]
    assert lengths(estimates[5] - [81.5, 121.5]) < 8 and lengths(estimates[-1] - [281.5, 121.5]) < 4


def test_clear_mot_and_the_speaker_error_match_a_case_worked_out_by_hand():
    """Four steps: two hits at 0.1 m, a hit by another id with a wrong name, and a track that is too far."""
    truths = [Truth(k * 10**8, 0, "a", True, np.zeros(3), np.zeros(2), 1, np.zeros(2)) for k in range(4)]
    found = [(1, 0.1, "a"), (1, 0.1, "a"), (2, 0.4, "b"), (2, 0.6, "a")]
    steps = [
        People(truth.stamp, "odom", (Person(i, i, name, np.array([x, 0, 0]), None, None, 1, True, True),))
        for truth, (i, x, name) in zip(truths, found, strict=True)
    ]
    assert scores(truths, steps) == pytest.approx((0.2, 100 * (1 - 3 / 4), 25))


@pytest.mark.parametrize("seen", [False, True])
@pytest.mark.parametrize(("x", "mota"), [(5.2, 100), (5.8, 0), (50, 0)])
def test_a_track_is_excused_only_where_an_absent_person_really_is(x, mota, seen):
    present = Truth(0, 0, "a", True, np.zeros(3), np.zeros(2), 1, np.zeros(2))
    absent = Truth(0, 1, "b", False, np.array([5.0, 0, 0]), None, 0, np.zeros(2))
    talking = Person(1, 1, "a", np.zeros(3), None, None, 1, True, True)
    other = Person(2, 2, "", np.array([x, 0, 0]), None, None, 0, False, seen)
    assert scores([present, absent], [People(0, "odom", (talking, other))]).mota == mota


def test_the_conversation_model_overrules_a_stray_segment_and_not_a_new_turn():
    first, second = np.array([0.9, 0.1]), np.array([0.1, 0.9])
    segments = [first] * 4 + [second] + [first] * 4 + [second] * 8
    conversation = Conversation()
    talkers = [conversation.decide(belief, 0, 0.24 * index) for index, belief in enumerate(segments)]
    assert talkers[:9] == [0] * 9 and talkers[-2:] == [1, 1]


def test_darcas_tracker_and_ours_follow_a_short_conversation(tmp_path):
    scenario = SCENARIOS["Crossing (Incorrect Split)"]
    actors = [
        replace(actor, turns=[turn]) for actor, turn in zip(scenario.scene.actors, [(0.2, 4), (4.3, 8)], strict=True)
    ]
    scene = replace(scenario.scene, seconds=8, actors=actors)
    enrol_cast(scene, tmp_path)
    settings = from_values({"voices.folder": tmp_path})
    run = experiment.judge(*experiment.record(replace(scenario, scene=scene), settings), settings)
    assert all(each.motp < 0.25 and each.mota > 80 for each in run.scores)
    assert all(each.speaker_error < 30 for each in run.scores[1:])  # the first has no voices
