import json

import numpy as np
import onnx
import pytest

from mpt_ros.attention.fusion import fuse
from mpt_ros.attention.network import METADATA_KEY, SHIPPED, load_network
from mpt_ros.cues import Fusion
from mpt_ros.errors import InputError
from mpt_ros.settings.loading import from_values
from mpt_ros.simulation.scene import Actor, Noise, Panel, Scene
from mpt_ros.training.labels import hindsight_labels, paper_labels, spatial_factor, temporal_factor

from helpers.scenes import between, of_type, record, talker

# Three steps of one acoustic and two visual maps, each of 1×2 cells.
MAPS = np.array(
    [[[0.6, 0.0], [0.8, 0.2], [0.1, 0.5]], [[0.2, 0.4], [0.9, 0.1], [0.7, 0.3]], [[0.0, 0.2], [0.4, 0.6], [0.1, 0.0]]]
)[:, :, None]


def weights(values, sense, start, end):
    found = [trust for fusion in between(of_type(values, Fusion), start, end) for trust in fusion.attention]
    return np.mean([getattr(each, sense).mean() for each in found])


def test_the_factors_match_a_case_worked_out_by_hand():
    # At step 1 the acoustic map peaks in the right cell, and both visual maps in the left.
    spatial = [(0.4 + (0.1 + 0.3) / 2) / 2, *[(0.2 + (0.9 + 0.7) / 2) / 2] * 2]
    temporal = [(0.0 + 0.4 + 0.2) / 3, (0.8 + 0.9 + 0.4) / 3, (0.1 + 0.7 + 0.1) / 3]
    assert spatial_factor(MAPS)[1] == pytest.approx(spatial)
    assert temporal_factor(MAPS, span=1)[1] == pytest.approx(temporal)
    assert temporal_factor(MAPS, span=1)[0, 0] == pytest.approx((0.6 + 0.2) / 2)
    assert paper_labels(MAPS, None, None)[1] == pytest.approx(np.multiply(spatial, temporal))


def test_the_temporal_factor_spans_six_steps_on_each_side():
    pulse = np.zeros((30, 3, 1, 1))
    pulse[15] = 1.3
    assert temporal_factor(pulse)[[8, 9, 15, 21, 22], 0] == pytest.approx([0, 0.1, 0.1, 0.1, 0])


def test_hindsight_trusts_a_faceless_stretch_only_if_a_face_ends_it():
    maps, faces = np.full((60, 3, 1, 1), 0.8), np.arange(60) < 10
    lost = hindsight_labels(maps, faces, np.full((60, 1), 0.8))[40, 1]
    faces[50] = True
    assert lost < 0.05 and hindsight_labels(maps, faces, np.full((60, 1), 0.8))[40, 1] == 1


def test_the_fusion_map_and_the_loss_match_cases_worked_out_by_hand():
    import torch

    from mpt_ros.training.network import l2_loss

    assert fuse(MAPS[1], np.array([0.5, 1.0, 0.0]))[0] == pytest.approx([(0.1 + 0.9) / 3, (0.2 + 0.1) / 3])
    assert float(l2_loss(torch.tensor([[0.5, 1.0]]), torch.tensor([[0.2, 0.6]]))) == pytest.approx((0.09 + 0.16) / 2)


def test_the_visual_weight_falls_in_the_dark():
    values = record(Scene(3, [talker(2, 0.3)], dark=[(1.8, 4)])).values()
    assert weights(values, "visual", 0.5, 1.8) > 0.8 and weights(values, "visual", 2.2, 2.8) < 0.2


def test_the_visual_weight_falls_for_a_hidden_face_and_not_for_another():
    walker = Actor([(0, 2.5, 0.2, 1.5), (3, 2.5, -1.3, 1.5)], [(0.2, 3)])
    values = record(
        Scene(2.6, [walker, talker(2, 0.9, turns=(), look=1)], panels=[Panel((1.5, -0.3), (1.5, -1.2))])
    ).values()
    early, late = (
        sorted(t.visual.mean() for t in between(of_type(values, Fusion), at)[0].attention) for at in (0.8, 2.0)
    )
    assert min(early) > 0.8 and late[0] < 0.2 and late[1] > 0.8


def test_the_audio_weight_falls_in_silence_and_under_loud_noise():
    person = talker(2, 0.3, turns=[(0.2, 2.5), (4, 7)])
    values = record(Scene(7, [person], noises=[Noise((-1, 1, 1), 12, "hiss", [(4.5, 8)])])).values()
    assert weights(values, "acoustic", 0.8, 2.5) > 0.6
    assert weights(values, "acoustic", 3.2, 4) < 0.1 and weights(values, "acoustic", 5.5, 7) < 0.25


def test_weights_for_other_maps_or_a_later_format_are_refused_by_name(tmp_path):
    with pytest.raises(InputError, match=r"default\.onnx were made for stgcf\.maps=5, but it is 3"):
        load_network(from_values({"stgcf.maps": 3}))
    assert load_network(from_values({"stgcf.maps": 3, "attention.weights": "equal"}))(np.zeros((1, 5, 1, 1))).std() == 0
    model = onnx.load(SHIPPED)
    onnx.helper.set_model_props(model, {METADATA_KEY: json.dumps({"format": 2})})
    onnx.save(model, tmp_path / "later.onnx")
    for name, words in (("later.onnx", "Upgrade"), ("absent.onnx", "absent.onnx is missing")):
        with pytest.raises(InputError, match=words):
            load_network(from_values({"attention.weights": tmp_path / name}))
    assert SHIPPED.stat().st_size < 10e6
