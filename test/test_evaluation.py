"""Metrics, fitting and importing AV16.3."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from scipy.io import savemat

from mpt_ros.cues import People, Person
from mpt_ros.evaluation import fitting
from mpt_ros.evaluation.metrics import speaker_errors
from mpt_ros.evaluation.people import PeopleErrors, people_errors
from mpt_ros.io.truth import Truth, read_truth
from mpt_ros.settings.loading import from_values
from mpt_ros.simulation.scene import Actor, Scene
from mpt_ros.simulation.simulator import write_scene
from mpt_ros.tools.track import track
from mpt_ros.tracking.models import ActivityModel, Models

from helpers.commands import mpt, refusal, succeeds
from helpers.scenes import BLIND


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
    monkeypatch.setattr(fitting, "on_every_core", map)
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
    monkeypatch.setattr(fitting, "on_every_core", map)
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
