"""Learned attention weights against constant ones, on simulated scenes that training never draws."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from mpt_ros.attention.network import constant
from mpt_ros.cues import EQUAL_WEIGHT
from mpt_ros.evaluation.metrics import pixel_errors
from mpt_ros.evaluation.scenes import Cued
from mpt_ros.evaluation.tables import table
from mpt_ros.settings import Settings
from mpt_ros.simulation.variety import HELD_OUT, random_scene
from mpt_ros.training.sources import on_every_core

CONSTANTS = list(product((0.15, EQUAL_WEIGHT, 1.0), repeat=2))  # acoustic, visual


def _errors(settings: Settings, scenes: int, index: int) -> list[float]:
    """The mean pixel error of the learned weights, and then of each constant pair."""
    settings = replace(settings, seed=index // scenes)
    cued = Cued.simulate(*random_scene(HELD_OUT + index), settings)
    networks = [None, *(constant(*pair) for pair in CONSTANTS)]
    return [
        float(pixel_errors(cued.truths, cued.track(settings, network), cued.views)[0].mean()) for network in networks
    ]


def compare(settings: Settings, seeds: int, scenes: int) -> str:
    """Each seed has its own scenes, and its own particles."""
    results = list(on_every_core(partial(_errors, settings, scenes), range(seeds * scenes)))
    errors = np.reshape(results, (seeds, scenes, -1)).mean(axis=1).T
    best = int(errors[1:].mean(axis=1).argmin())
    chosen = {
        "equal": errors[1 + CONSTANTS.index((EQUAL_WEIGHT, EQUAL_WEIGHT))],
        "best constant (audio {}, visual {})".format(*CONSTANTS[best]): errors[1 + best],
        "learned": errors[0],
    }
    rows = [[name, *(f"{error:.1f}" for error in [*each, each.mean()])] for name, each in chosen.items()]
    return table(["Weights; mean error (px)", *(f"seed {seed}" for seed in range(seeds)), "mean"], rows)
