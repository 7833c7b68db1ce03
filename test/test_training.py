import re
import subprocess

import numpy as np
import pytest
import torch

from mpt_ros.attention.network import load_network
from mpt_ros.settings import Settings
from mpt_ros.settings.loading import from_values
from mpt_ros.training.examples import Examples
from mpt_ros.training.fit import FEWEST, Recipe, fit
from mpt_ros.training.network import AttentionNetwork

from helpers.commands import MPT, refusal, succeeds


def test_training_lowers_the_loss_and_gives_weights_that_track(dialogue, dialogue_bag, tmp_path):
    command = ["train", dialogue_bag, dialogue_bag, "--fresh", "--epochs", 12, "--batch", 16, "--out"]
    before, after = map(float, re.findall(r"\d\.\d+", succeeds(*command, tmp_path / "a.onnx").stdout)[:2])
    assert after < before / 3 and (tmp_path / "a.onnx.loss.png").stat().st_size > 5000
    assert dialogue.errors(dialogue.track({"attention.weights": tmp_path / "a.onnx"})).bearing.max() < 3


def test_training_is_seeded(tmp_path):
    rng = np.random.default_rng(0)
    examples = Examples(rng.integers(256, size=(FEWEST, 7, 31, 31), dtype=np.uint8), np.full((FEWEST, 7), 0.9))
    for name, seed in (("a", 0), ("b", 0), ("c", 1)):
        network, _ = fit([examples], Settings(seed=seed), Recipe(epochs=1, batch=16, fresh=True))
        network.save(tmp_path / name, Settings(), "hindsight")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes() != (tmp_path / "c").read_bytes()


@pytest.mark.parametrize("backbone", ["small", "large"])
def test_the_file_computes_what_pytorch_does_and_can_be_trained_further(backbone, tmp_path):
    torch.manual_seed(0)
    network, maps = AttentionNetwork(7, backbone), torch.rand(8, 7, 31, 31)
    for _ in range(30):
        network(maps)  # for the normalisation's statistics
    network.save(tmp_path / "w.onnx", Settings(), "paper")
    again = AttentionNetwork(7, backbone).eval()
    again.load(tmp_path / "w.onnx")
    exported = load_network(from_values({"attention.weights": tmp_path / "w.onnx"}))(maps.numpy())
    assert np.allclose(exported, network(maps).detach(), atol=1e-4) and exported.std(axis=0).min() > 1e-4
    assert torch.equal(again(maps), network(maps))


def test_too_little_data_or_an_interruption_leaves_the_old_weights(dialogue_bag, tmp_path):
    out = tmp_path / "weights.onnx"
    out.write_bytes(b"old")
    assert "Record a minute" in refusal("train", dialogue_bag, "--out", out)
    command = [*MPT, "train", dialogue_bag, dialogue_bag, "--epochs", "1000", "--out", out]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "training" in line)
        process.terminate()  # a shell makes its background jobs ignore SIGINT
        process.communicate()
    assert process.returncode == 130 and out.read_bytes() == b"old" and list(tmp_path.iterdir()) == [out]
