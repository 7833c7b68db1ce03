"""The background model of voices, from a recording each of many people."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import soxr
from sklearn.utils.extmath import randomized_svd
from tqdm import tqdm

from mpt_ros.cues import RATE
from mpt_ros.errors import InputError
from mpt_ros.geometry.pose import Array
from mpt_ros.identity.augment import across_a_room
from mpt_ros.identity.encoder import NEURAL, SUPERVECTORS, Encoder, Projection
from mpt_ros.identity.features import mel_powers
from mpt_ros.identity.mixture import Mixture
from mpt_ros.identity.segments import SEGMENT, segments
from mpt_ros.models.speech import speech_in

SPEEDS = (1.0, 0.9, 1.1)  # a recording played slower or faster counts as another person
RENDITIONS = 5  # of each segment: as recorded, and across rooms
NUISANCES = 120
FEWEST_PEOPLE = 20


def train_background(recordings: Sequence[Array]) -> tuple[dict[str, Mixture], dict[str, Projection]]:
    rng = np.random.default_rng(0)
    played = (soxr.resample(recording, RATE * speed, RATE) for recording in recordings for speed in SPEEDS)
    spoken = [pieces for each in played if len(each) > SEGMENT and len(pieces := segments(each, speech_in(each))) > 1]
    if len(spoken) < FEWEST_PEOPLE * len(SPEEDS):
        raise InputError(f"Too few recordings hold speech. Give 5 s or more each of at least {FEWEST_PEOPLE} people.")
    people = [
        [mel_powers(across_a_room(piece, rng) if n else piece) for n in range(RENDITIONS) for piece in pieces]
        for pieces in tqdm(spoken, "simulating rooms", mininterval=2)
    ]
    mixtures = {
        name: Mixture.fit(
            np.concatenate([kind.features(mels)[::14] for each in people for mels in each[::2]]), kind.components
        )
        for name, kind in SUPERVECTORS.items()
    }
    encoder = Encoder(mixtures)
    vectors = [[encoder(mels) for mels in each] for each in tqdm(people, "encoding", mininterval=2)]
    return mixtures, {
        name: _projection([np.array([v[name] for v in each]) for each in vectors], float(name == NEURAL))
        for name in encoder.models
    }


def _projection(people: list[Array], floor: float) -> Projection:
    """Within-class covariance normalisation (Hatch et al., 2006), of the strongest directions only."""
    centres = np.array([vectors.mean(axis=0) for vectors in people])
    within = np.concatenate([vectors - centre for vectors, centre in zip(people, centres, strict=True)])
    _, singular, directions = randomized_svd(within, NUISANCES + 1, random_state=0)
    variances = singular**2 / len(within) + floor * within.var()
    parts = centres.mean(axis=0), directions[:-1], 1 - np.sqrt(variances[-1] / variances[:-1])
    project = Projection(*parts, np.array(1.0))
    scores = project(centres) @ project(np.array([vectors[-1] for vectors in people])).T
    return Projection(*parts, scores[~np.eye(len(people), dtype=bool)].std())
