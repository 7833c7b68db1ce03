"""Fitting the attention network to labelled maps."""

from __future__ import annotations

import copy
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from mpt_ros.attention.network import describe, map_settings, weights_path
from mpt_ros.errors import InputError
from mpt_ros.settings import Settings
from mpt_ros.training.examples import Examples
from mpt_ros.training.network import AttentionNetwork, l2_loss

log = logging.getLogger(__name__)
FEWEST = 250  # examples: 20 s of one person in view
BLOCK = 25  # examples that stay together, as neighbours are too alike to part
HELD_OUT = 5  # one block in so many is for validation
EPOCH = 8000  # the most examples that an epoch draws


@dataclass(frozen=True)
class Recipe:
    backbone: str = "small"
    labels: str = "hindsight"
    epochs: int = 20
    batch: int = 64
    rate: float = 0.003
    fresh: bool = False  # start from random weights, and not from `attention.weights`


@dataclass(frozen=True)
class Losses:
    """For the starting weights, and then for each epoch."""

    training: list[float]
    validation: list[float]


def fit(examples: Sequence[Examples], settings: Settings, recipe: Recipe) -> tuple[AttentionNetwork, Losses]:
    """Return the network of the epoch that did best on the validation part."""
    count = sum(len(each.labels) for each in examples)
    if count < FEWEST:
        raise InputError(
            f"The recordings give {count} examples, and training needs {FEWEST}. "
            "Record a minute or more of someone who talks in view of the camera."
        )
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    torch.manual_seed(settings.seed)
    torch.backends.cudnn.deterministic = True
    maps = torch.from_numpy(np.concatenate([each.maps for each in examples]))
    labels = torch.from_numpy(np.concatenate([each.labels for each in examples])).float()
    is_held_out = torch.arange(count) // BLOCK % HELD_OUT == HELD_OUT - 1
    trained = torch.where(~is_held_out)[0]
    held_out = torch.where(is_held_out)[0][:EPOCH]
    network = _starting_network(maps.shape[1], settings, recipe).to(device, memory_format=torch.channels_last)

    def loss_of(indices: torch.Tensor, mirrored: bool = False) -> torch.Tensor:
        batch = maps[indices].to(device).float() / 255
        batch = (batch.flip(3) if mirrored else batch).contiguous(memory_format=torch.channels_last)
        return l2_loss(network(batch), labels[indices].to(device))

    def measure(indices: torch.Tensor) -> float:
        network.eval()
        with torch.no_grad():
            return sum(float(loss_of(part)) * len(part) for part in indices.split(256)) / len(indices)

    batches = max(1, min(len(trained), EPOCH) // recipe.batch)
    optimiser = torch.optim.AdamW(network.parameters(), recipe.rate, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, recipe.rate, total_steps=recipe.epochs * batches + 4)
    losses = Losses([measure(trained[:EPOCH])], [measure(held_out)])
    best = copy.deepcopy(network.state_dict())
    for _ in (progress := tqdm(range(recipe.epochs), "training", unit="epoch")):
        network.train()
        total = 0.0
        for index, batch in enumerate(trained[torch.randperm(len(trained))].split(recipe.batch)[:batches]):
            optimiser.zero_grad()
            loss = loss_of(batch, mirrored=index % 2 == 1)
            loss.backward()
            optimiser.step()
            schedule.step()
            total += loss.item()
        losses.training.append(total / batches)
        losses.validation.append(measure(held_out))
        progress.set_postfix(training=losses.training[-1], validation=losses.validation[-1])
        if losses.validation[-1] == min(losses.validation):
            best = copy.deepcopy(network.state_dict())
    network.load_state_dict(best)
    return network, losses


def _starting_network(maps: int, settings: Settings, recipe: Recipe) -> AttentionNetwork:
    network = AttentionNetwork(maps, recipe.backbone)
    path = None if recipe.fresh else weights_path(settings)
    if path is not None:
        known = describe(path)
        if (known["settings"], known["backbone"]) == (map_settings(settings), recipe.backbone):
            network.load(path)
        else:
            log.info("%s has other map settings or another backbone, so training starts afresh.", path.name)
    return network


def plot(losses: Losses, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.subplots()
    axes.semilogy(losses.training, label="training")
    axes.semilogy(losses.validation, label="validation")
    axes.set(xlabel="epoch", ylabel="L2 loss")
    axes.xaxis.get_major_locator().set_params(integer=True)
    axes.legend()
    figure.savefig(path, format="png")
