"""What is known of voices in general: the models that make embeddings comparable, and scores likelihood ratios."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from mpt_ros.geometry.pose import Array, unit
from mpt_ros.identity.encoder import NEURAL, SUPERVECTORS, Encoder
from mpt_ros.identity.mixture import Mixture
from mpt_ros.models.voice import VoiceNetwork, has_embedding

SHIPPED = Path(__file__).with_name("background.npz")
MOST_RELIABLE = 0.7  # that T / (T + τ) reaches, as one occasion's segments share their room and mood
# Each set of embeddings that two voices may have in common has a calibration. The best comes first.
FUSIONS = {"all": (*SUPERVECTORS, NEURAL), "neural": (NEURAL,), "mfcc": tuple(SUPERVECTORS)}


@dataclass(frozen=True, eq=False)
class Projection:
    """Shrinks the directions in which one person's vectors vary from room to room and word to word."""

    mean: Array
    nuisances: Array  # (directions, values), orthonormal
    shrinkage: Array  # the share of each that is removed

    def __call__(self, vectors: Array) -> Array:
        centred = vectors - self.mean
        return unit(centred - (centred @ self.nuisances.T * self.shrinkage) @ self.nuisances)


@dataclass(frozen=True, eq=False)
class Calibration:
    """Turns the cosines c between two voices into a log-likelihood ratio, ρ^p (w·c / ρ - θ).

    The mean vector of T seconds of speech is the voice's own plus noise, so its cosines shrink by √(T / (T + τ)).
    ρ is the product of that for both voices. So c / ρ estimates the cosine between the voices themselves, and θ is the
    same at any length: more speech makes a verdict surer, and gives a stranger no better chance.
    """

    weights: Array  # w, for each embedding
    threshold: Array  # θ
    half_time: Array  # τ, in seconds
    power: Array  # p

    def __call__(
        self, cosines: Array, seconds: Array | float, other_seconds: Array | float, sameness: float = 1.0
    ) -> Array:
        """Take (trials, embeddings) cosines. `sameness` is a further factor of ρ."""
        shrinkage = sameness * reliability(seconds, other_seconds, self.half_time)
        return shrinkage**self.power * (cosines @ self.weights / shrinkage - self.threshold)


def reliability(seconds: Array | float, other_seconds: Array | float, half_time: Array) -> Array:
    """Return a `Calibration`'s ρ."""
    first = seconds / (seconds + half_time)
    second = other_seconds / (other_seconds + half_time)
    first = np.minimum(first, MOST_RELIABLE)
    second = np.minimum(second, MOST_RELIABLE)
    return np.sqrt(first * second)


@dataclass(frozen=True, eq=False)
class Background:
    mixtures: Mapping[str, Mixture]  # by supervector
    projections: Mapping[str, Projection]  # by embedding
    calibrations: Mapping[str, Calibration]  # by fusion

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = {}
        for key, mixture in self.mixtures.items():
            arrays |= {f"{key}.mixture.{name}": value for name, value in vars(mixture).items()}
        for key, projection in self.projections.items():
            arrays |= {f"{key}.projection.{name}": np.float16(value) for name, value in vars(projection).items()}
        for key, calibration in self.calibrations.items():
            arrays |= {f"{key}.calibration.{name}": value for name, value in vars(calibration).items()}
        with path.open("wb") as file:
            np.savez_compressed(file, **arrays)


@cache
def shipped() -> Background:
    with np.load(SHIPPED) as file:

        def part(prefix: str) -> dict[str, Array]:
            names = (name for name in file if name.startswith(prefix))
            return {name.removeprefix(prefix): file[name].astype(np.float32) for name in names}

        return Background(
            {key: Mixture(**part(f"{key}.mixture.")) for key in SUPERVECTORS},
            {key: Projection(**part(f"{key}.projection.")) for key in FUSIONS["all"]},
            {key: Calibration(**part(f"{key}.calibration.")) for key in FUSIONS},
        )


@cache
def shipped_encoder() -> Encoder:
    """It has the neural embedding if this machine did when it was first asked for."""
    return Encoder(shipped().mixtures, VoiceNetwork() if has_embedding() else None)
