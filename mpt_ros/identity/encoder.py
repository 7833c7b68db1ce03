"""Speech as three embeddings: two GMM supervectors (Campbell et al., 2006) and a neural network's."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mpt_ros.geometry.pose import Array, unit
from mpt_ros.identity.features import cepstra
from mpt_ros.identity.mixture import Mixture
from mpt_ros.models import catalogue, runtime

BACKGROUND = Path(__file__).with_name("background.npz")
BACKGROUND_FORMAT = 1
NEURAL = "embedding"  # the neural embedding's key in voiceprints
RELEVANCE = 2.0  # frames: a component that has fewer stays near the background's


class Supervector(NamedTuple):
    """How one universal background model (UBM) hears speech."""

    cepstra: int
    mean_subtraction: float  # forgives another microphone, and costs some timbre
    components: int

    def features(self, mels: Array) -> Array:
        return cepstra(mels, self.cepstra, self.mean_subtraction)


SUPERVECTORS = {
    "levelled": Supervector(cepstra=24, mean_subtraction=0.8, components=64),
    "timbre": Supervector(cepstra=32, mean_subtraction=0.0, components=32),
}


@dataclass(frozen=True, eq=False)
class Projection:
    """Shrinks the directions in which one person's vectors vary from room to room and word to word."""

    mean: Array
    nuisances: Array  # (directions, values), orthonormal
    shrinkage: Array  # the share of each that is removed
    spread: Array  # the standard deviation of the score between strangers

    def __call__(self, vectors: Array) -> Array:
        centred = vectors - self.mean
        return unit(centred - (centred @ self.nuisances.T * self.shrinkage) @ self.nuisances)


class Encoder:
    """`models` names what makes each embedding. Vectors may only be compared or added if those are the same."""

    def __init__(self, mixtures: Mapping[str, Mixture]) -> None:
        self._mixtures = mixtures
        self._network = runtime.session(runtime.require(catalogue.VOICE))
        self.models = {key: _fingerprint(mixture) for key, mixture in mixtures.items()}
        self.models[NEURAL] = Path(catalogue.VOICE.file).stem

    def __call__(self, mels: Array) -> dict[str, Array]:
        """Return the embeddings of a segment of about 2 s."""
        vectors = {NEURAL: unit(self._network.run(None, {"input": mels[None]})[0][0])}
        for key, mixture in self._mixtures.items():
            counts, sums = mixture.statistics(SUPERVECTORS[key].features(mels))
            vectors[key] = (sums / np.sqrt(counts[:, None] + RELEVANCE)).ravel()
        return vectors


def _fingerprint(mixture: Mixture) -> str:
    return f"ubm-{hashlib.sha256(mixture.means.tobytes()).hexdigest()[:12]}"


def save_background(path: Path, mixtures: Mapping[str, Mixture], projections: Mapping[str, Projection]) -> None:
    arrays: dict[str, Any] = {}
    for key, mixture in mixtures.items():
        arrays |= {f"{key}.mixture.{name}": value for name, value in vars(mixture).items()}
    for key, projection in projections.items():
        arrays |= {f"{key}.projection.{name}": np.float16(value) for name, value in vars(projection).items()}
    with path.open("wb") as file:
        np.savez_compressed(file, format=BACKGROUND_FORMAT, **arrays)


@cache
def shipped() -> tuple[Encoder, dict[str, Projection]]:
    with np.load(BACKGROUND) as file:

        def part(prefix: str) -> dict[str, Array]:
            names = (name for name in file if name.startswith(prefix))
            return {name.removeprefix(prefix): file[name].astype(np.float32) for name in names}

        encoder = Encoder({key: Mixture(**part(f"{key}.mixture.")) for key in SUPERVECTORS})
        return encoder, {key: Projection(**part(f"{key}.projection.")) for key in encoder.models}
