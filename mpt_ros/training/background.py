"""The background model of voices, from a recording each of many people."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
import soxr
from sklearn.utils.extmath import randomized_svd
from tqdm import tqdm

from mpt_ros.cues import RATE
from mpt_ros.errors import InputError
from mpt_ros.geometry.pose import Array
from mpt_ros.identity.augment import across_a_room
from mpt_ros.identity.background import FUSIONS, Background, Projection
from mpt_ros.identity.encoder import NEURAL, SUPERVECTORS, Encoder, Vectors
from mpt_ros.identity.features import mel_powers
from mpt_ros.identity.mixture import Mixture
from mpt_ros.identity.segments import SEGMENT, segments
from mpt_ros.models.speech import speech_in
from mpt_ros.models.voice import VoiceNetwork
from mpt_ros.training.score_calibration import GROUPS, Speaker, calibrate, trials

SPEEDS = (1.0, 0.9, 1.1)  # a recording played slower or faster counts as another person
RENDITIONS = 5  # of each segment: as recorded, and across rooms
FRAME_STRIDE = 28  # between the frames that the mixtures are fitted to
NUISANCES = 120
FEWEST_PEOPLE = 20
FEWEST_SEGMENTS = 4  # of one person
FOLDS = 3  # each is scored with projections that were fitted without its people


def train_background(recordings: Sequence[Array], mixtures: Mapping[str, Mixture] | None) -> Background:
    """New mixtures are fitted if none are given. They make the supervectors in stored voiceprints useless."""
    people = [_at_each_speed(recording) for recording in recordings if len(recording) > SEGMENT]
    people = [versions for versions in people if len(versions[0]) >= FEWEST_SEGMENTS]
    if len(people) < FEWEST_PEOPLE:
        raise InputError(f"Too few recordings hold speech. Give 10 s or more each of at least {FEWEST_PEOPLE} people.")
    mixtures = mixtures or _fit_mixtures([pieces for versions in people for pieces in versions])
    encoder = Encoder(mixtures, VoiceNetwork())
    rng = np.random.default_rng(0)
    vectors = []
    speakers = []
    for index, versions in enumerate(tqdm(people, "encoding", mininterval=2)):
        vectors.append([[encoder.supervectors(each) for each in _renditions(pieces, rng)] for pieces in versions])
        speakers.append(Speaker.of(versions[0], index % GROUPS, encoder))

    def projections(chosen: Array) -> dict[str, Projection]:
        voices = [version for index in chosen for version in vectors[index] if version]
        neural = [test.vectors[NEURAL] for index in chosen for tests in speakers[index].tests for test in tests]
        centring = Projection(np.mean(neural, axis=0), np.zeros((0, len(neural[0]))), np.zeros(0))
        return {key: _projection(voices, key) for key in SUPERVECTORS} | {NEURAL: centring}

    everyone = np.arange(len(people))
    rows: list[Array] = []
    for fold in np.array_split(everyone, FOLDS):
        rows += trials([speakers[index] for index in fold], projections(np.setdiff1d(everyone, fold)))
    calibrations = {fusion: calibrate(np.concatenate(rows), keys) for fusion, keys in FUSIONS.items()}
    return Background(mixtures, projections(everyone), calibrations)


def _at_each_speed(recording: Array) -> list[list[Array]]:
    played = (soxr.resample(recording, RATE * speed, RATE) for speed in SPEEDS)
    return [segments(each, speech_in(each)) for each in played]


def _renditions(pieces: list[Array], rng: np.random.Generator) -> list[Array]:
    return [across_a_room(piece, rng) if count else piece for count in range(RENDITIONS) for piece in pieces]


def _fit_mixtures(people: list[list[Array]]) -> dict[str, Mixture]:
    rng = np.random.default_rng(0)
    mels = [mel_powers(each) for pieces in people for each in _renditions(pieces, rng)]
    return {
        key: Mixture.fit(np.concatenate([kind.features(each)[::FRAME_STRIDE] for each in mels]), kind.components)
        for key, kind in SUPERVECTORS.items()
    }


def _projection(voices: list[list[Vectors]], key: str) -> Projection:
    """Within-class covariance normalisation (Hatch et al., 2006), of the strongest directions only."""
    people = [np.array([vectors[key] for vectors in voice]) for voice in voices]
    centres = np.array([vectors.mean(axis=0) for vectors in people])
    within = np.concatenate([vectors - centre for vectors, centre in zip(people, centres, strict=True)])
    _, singular, directions = randomized_svd(within, NUISANCES + 1, random_state=0)
    return Projection(centres.mean(axis=0), directions[:-1], 1 - singular[-1] / singular[:-1])
