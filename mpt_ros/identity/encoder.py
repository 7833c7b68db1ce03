"""Speech as three embeddings: two GMM supervectors (Campbell et al., 2006) and a neural network's."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from mpt_ros.geometry.pose import Array, unit
from mpt_ros.identity.features import cepstra, mel_powers
from mpt_ros.identity.mixture import Mixture
from mpt_ros.models.voice import VoiceNetwork

NEURAL = "campplus"  # the neural embedding's key in voiceprints
RELEVANCE = 2.0  # frames: a component that has fewer stays near the background's

Vectors = dict[str, Array]  # by embedding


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


class Encoder:
    """`models` names what makes each embedding. Vectors may only be compared or added if those are the same."""

    def __init__(self, mixtures: Mapping[str, Mixture], network: VoiceNetwork | None) -> None:
        self._mixtures = mixtures
        self._network = network
        self.models = {key: _fingerprint(mixture) for key, mixture in mixtures.items()}
        if network is not None:
            self.models[NEURAL] = network.name

    def __call__(self, samples: Array) -> Vectors:
        """Return the embeddings of a segment of up to about 2 s."""
        neural = {NEURAL: unit(self._network(samples))} if self._network else {}
        return self.supervectors(samples) | neural

    def supervectors(self, samples: Array) -> Vectors:
        mels = mel_powers(samples)
        vectors = {}
        for key, mixture in self._mixtures.items():
            counts, sums = mixture.statistics(SUPERVECTORS[key].features(mels))
            vectors[key] = (sums / np.sqrt(counts[:, None] + RELEVANCE)).ravel()
        return vectors


def _fingerprint(mixture: Mixture) -> str:
    return f"ubm-{hashlib.sha256(mixture.means.tobytes()).hexdigest()[:12]}"
