"""The probability that a track speaks: a Markov chain of speech and silence, whose rates depend on the others'."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from mpt_ros.geometry.pose import Array
from mpt_ros.tracking.models import ActivityModel

NEARLY = 1e-9  # by which a probability stays clear of 0 and 1, so that evidence can always move it


def predict_speaking(
    speaking: float, others_silent: float, unheard: float, seconds: float, model: ActivityModel
) -> float:
    """People mostly wait until the others are silent, and someone who has just been heard is the likeliest to go on.

    `others_silent` is a probability, and `unheard` is in seconds.
    """
    in_silence = model.start_rate + model.resume_rate * math.exp(-unheard / model.resume_time)
    start_rate = others_silent * in_silence + (1 - others_silent) * model.interruption_rate
    total_rate = start_rate + model.stop_rate
    steady = start_rate / total_rate
    return steady + (speaking - steady) * math.exp(-total_rate * seconds)


def fade_speaking(speaking: float, seconds: float, model: ActivityModel) -> float:
    """Without sound nobody is known to begin, and whoever spoke is soon taken to have stopped."""
    return speaking * math.exp(-seconds / model.deaf_after)


def silence_of_others(talking: Sequence[float]) -> list[float]:
    """Take each track's probability of talking. Return, for each, the probability that none of the others does."""
    silent = [max(1 - probability, NEARLY) for probability in talking]
    everyone = math.prod(silent)
    return [everyone / own for own in silent]


def source_ratios(talking: Sequence[float], densities: Array, model: ActivityModel) -> Array:
    """Return how much likelier a block's peaks are if each track speaks than if it is silent.

    Each peak comes from one of those who speak, with equal chances, or else is stray. With n others speaking, whose
    densities for it sum to R, its likelihood is c + (ρ + R) / (1 + m n) if this track speaks too, and c + R / n if not.
    m is at most about 1, as the louder of two wins several blocks in a row. So a peak that fits this track better than
    the talker counts for it, however near the two are. n and R are taken at their expectations. `densities` has ρ, as
    (tracks, peaks).
    """
    weights = np.array(talking)[:, None]
    alone = np.array(silence_of_others(talking))[:, None]
    others = weights.sum() - weights
    theirs = np.maximum(weights.T @ densities - weights * densities, 0)
    if_speaking = model.stray + (densities + theirs) / (1 + model.masking * others)
    if_silent = alone * model.stray_in_silence + (1 - alone) * (model.stray + theirs / (others + NEARLY))
    return np.prod(if_speaking / if_silent * (1 - model.rivalry * _rivals(weights, densities, model)), axis=1)


def _rivals(weights: Array, densities: Array, model: ActivityModel) -> Array:
    """Return, for each track and peak, the probability that another who talks fits the peak just as well.

    Such a peak is as likely if both speak as if one does, so without a prior against that they would both stay high.
    """
    lower = np.minimum(densities[:, None], densities)
    higher = np.maximum(densities[:, None], densities)
    alike = weights * lower / (higher + model.vague_density)  # (tracks, rivals, peaks)
    return np.minimum(alike.sum(axis=1) - np.diagonal(alike).T, 1)
