"""The papers' baselines and their commands."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from scipy.io import savemat

from mpt_ros.attention.network import SHIPPED
from mpt_ros.cues import People, Person
from mpt_ros.evaluation import darca, fitting
from mpt_ros.evaluation.metrics import speaker_errors
from mpt_ros.evaluation.people import PeopleErrors, people_errors
from mpt_ros.io.truth import Truth, read_truth
from mpt_ros.settings.loading import from_values
from mpt_ros.simulation.demo_scene import enrol_cast
from mpt_ros.simulation.scene import Actor, Scene
from mpt_ros.simulation.simulator import write_scene
from mpt_ros.tools.track import track
from mpt_ros.tracking.models import ActivityModel, Models

from helpers.commands import mpt, refusal, succeeds
from helpers.scenes import BLIND


def test_the_mpt_tables_show_that_sight_alone_loses_a_masked_talker(tmp_path):
    write_scene(tmp_path / "walk", Scene(5, [Actor([(0, 2.2, 1.0, 1.5), (5, 2.2, -1.0, 1.5)], [(0.2, 5)])]))
    output = succeeds(
        "evaluate", "mpt", tmp_path / "walk", "--weights", SHIPPED, "--plot", tmp_path / "errors.png"
    ).stdout
    lines = [[cell.strip() for cell in line.split("|")[1:-1]] for line in output.split("Table 2")[1].splitlines()[4:12]]
    errors = {name: (float(plain), float(masked)) for name, plain, _, masked, _ in lines}
    assert list(errors)[0::7] == ["GCF", "mpt_ros (no first box)"] and "SiamFC" in output
    assert errors["VO"][0] < 15 and errors["VO"][1] > 50 and max(errors["mpt_ros (no first box)"]) < 15
    assert (tmp_path / "errors.png").stat().st_size > 10000
    assert "not a scene" in refusal("evaluate", "mpt", tmp_path)


def test_clear_mot_and_the_speaker_error_match_a_case_worked_out_by_hand():
    """Four steps: two hits at 0.1 m, a hit by another id with a wrong name, and a track that is too far."""
    truths = [Truth(k * 10**8, 0, "a", True, np.zeros(3), np.zeros(2), 1, np.zeros(2)) for k in range(4)]
    found = [(1, 0.1, "a"), (1, 0.1, "a"), (2, 0.4, "b"), (2, 0.6, "a")]
    steps = [
        People(truth.stamp, "odom", (Person(i, i, name, np.array([x, 0, 0]), None, None, 1, True, True),))
        for truth, (i, x, name) in zip(truths, found, strict=True)
    ]
    assert darca.scores(truths, steps) == pytest.approx((0.2, 100 * (1 - 3 / 4), 25))


def test_the_errors_over_everyone_match_a_case_worked_out_by_hand():
    """After the first second: one track is on a talker for 2 s, and then on her silent neighbour for 2 s."""
    places = [np.array([2.0, 1, 1.5]), np.array([2.0, -1, 1.5])]
    stamps = [k * 40_000_000 for k in range(125)]
    truths = [Truth(t, k, "", k == 0, places[k], np.zeros(2), 1, np.zeros(2)) for t in stamps for k in (0, 1)]
    steps = [People(t, "odom", (Person(1, 1, "", places[t >= 3e9], None, None, 1, True, True),)) for t in stamps]
    assert people_errors(truths, steps) == PeopleErrors(missed=0.5, surplus=0, activity=1.0, swaps=1)


def test_fitting_mends_a_constant_that_is_far_off(monkeypatch, tmp_path):
    """With so high a rate of stopping, a talker seems silent between any two peaks."""
    spoilt = replace(Models(), activity=replace(ActivityModel(), stop_rate=100.0))
    monkeypatch.setattr(fitting, "Models", lambda: spoilt)
    monkeypatch.setattr(fitting, "CONSTANTS", [fitting.Constant("activity", "stop_rate", 0.05, 150)])
    monkeypatch.setattr(fitting, "workers", ThreadPoolExecutor)
    monkeypatch.setattr(fitting, "for_each_seed", map)
    write_scene(tmp_path, Scene(4, [Actor([(0, 2.2, 1.0, 1.5)], [(0.2, 4)])], BLIND))
    rate, loss = (
        [float(cell) for cell in row.split("|")[2:4]]
        for row in fitting.fit([tmp_path], 0, 10, from_values({})).splitlines()[2:]
    )
    assert rate[1] < rate[0] / 3 and loss[1] < loss[0] / 2
    assert "nothing to fit on" in refusal("fit")


def test_fitting_says_when_it_finds_nothing_better(monkeypatch, tmp_path):
    monkeypatch.setattr(fitting, "CONSTANTS", [fitting.Constant("identity", "sure_hold", 0.1, 10)])  # of enrolled names
    monkeypatch.setattr(fitting, "workers", ThreadPoolExecutor)
    monkeypatch.setattr(fitting, "for_each_seed", map)
    write_scene(tmp_path, Scene(2, [Actor([(0, 2.2, 1.0, 1.5)], [(0.2, 2)])]))
    assert fitting.fit([tmp_path], 0, 1, from_values({})).startswith("No better values were found")


def test_fitting_refuses_a_truth_that_it_can_not_use(tmp_path):
    write_scene(tmp_path / "scene", Scene(1, [Actor([(0, 2.2, 1.0, 1.5)], [(0.2, 1)])]))
    truth = tmp_path / "scene/truth.csv"
    heading, row, *_ = truth.read_text().splitlines()
    truth.write_text(f"{heading}\n7.5,{row.split(',', 1)[1]}\n")
    assert "outside its bag" in mpt("fit", truth.parent).stderr
    truth.write_text("time,who\n")
    assert "has no column t" in mpt("fit", truth.parent).stderr


def test_darcas_tracker_and_ours_follow_a_short_conversation(monkeypatch, tmp_path):
    scenario = darca.SCENARIOS["Crossing (Incorrect Split)"]
    actors = [
        replace(actor, turns=[turn]) for actor, turn in zip(scenario.scene.actors, [(0.2, 4), (4.3, 8)], strict=True)
    ]
    scene = replace(scenario.scene, seconds=8, actors=actors)
    monkeypatch.setitem(darca.SCENARIOS, "short", replace(scenario, scene=scene))
    enrol_cast(scene, tmp_path)
    scores = darca.run_scenario(from_values({"voices.folder": tmp_path}), "short", 0)
    assert all(motp < 0.25 and mota > 80 for motp, mota, _ in scores)
    assert all(error < 30 for *_, error in scores[1:])  # the first has no voices, so a crossing may swap its names


def test_pieces_of_av163_become_a_scene_that_tracks(shared, tmp_path):
    """seq11's audio and reference path, with seq30's video and calibration, under the corpus's file names."""
    data, corpus, name = shared / "data", tmp_path / "corpus", "seq11-1p-0100"
    (corpus / name).mkdir(parents=True)
    for array in (1, 2):
        for index, samples in enumerate(soundfile.read(data / f"av163-seq11/array{array}.flac", 16000 * 14)[0].T):
            soundfile.write(corpus / name / f"{name}_array{array}_mic{index + 1}.wav", samples, 16000)
    (corpus / name / f"{name}_cam1_divx_audio.avi").symlink_to(data / "av163-seq30/cam1.avi")
    calibration = json.loads((data / "av163-seq30/calibration.json").read_text())
    camera = calibration["cam1"]
    np.savetxt(corpus / "camera1.Pmat.cal", camera["Pmat"])
    lines = [f"K{i + 1}{j + 1} = {value}" for (i, j), value in np.ndenumerate(camera["K"])]
    (corpus / "cam1.rad").write_text("\n".join([*lines, "", *(f"kc{k + 1} = {v}" for k, v in enumerate(camera["kc"]))]))
    savemat(corpus / "rigid010203.mat", {"rigid": {"Pmat": calibration["align_mat"]}})
    reference = np.loadtxt(data / "av163-seq11/reference.csv", delimiter=",", skiprows=1)
    rows = np.insert(reference - [0, 0, 0, 0.8], 1, 0, axis=1)
    np.savetxt(
        corpus / name / f"{name}-person1-interpolated.3dmouthgt", rows[rows[:, 0] < 14], header="t", comments="%"
    )

    succeeds("import", "av163", corpus, "seq11", "--camera", 1, "--out", tmp_path / "scene")
    truths = read_truth(tmp_path / "scene/truth.csv")
    for truth in (truth for truth in truths if truth.pixel is not None and np.abs(truth.pixel - [177, 141]).max() < 70):
        pixel = np.array(camera["Pmat"]) @ np.linalg.solve(calibration["align_mat"], [*truth.position - [0, 0, 0.8], 1])
        assert truth.pixel == pytest.approx(pixel[:2] / pixel[2] - 1, abs=1.5)
    steps = list(track(tmp_path / "scene/bag", from_values({"camera.topic": "none"})))
    assert sum(t.pixel is not None for t in truths) > 30 and speaker_errors(truths, steps).distance.mean() < 0.15
    assert "has no" in refusal("import", "av163", corpus, "seq11", "--camera", 2, "--out", tmp_path / "other")
