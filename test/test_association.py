"""Which measurement is whose, against counting every joint event."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mpt_ros.tracking.association import associate


def enumerated(detections, misses, unexplained):
    tracks, measurements = detections.shape
    marginals = np.zeros(detections.shape)
    total = 0.0
    for event in product([None, *range(measurements)], repeat=tracks):
        pairs = [(track, taken) for track, taken in enumerate(event) if taken is not None]
        if len({taken for _, taken in pairs}) < len(pairs):
            continue
        weight = np.prod([misses[track] if k is None else detections[track, k] for track, k in enumerate(event)])
        weight *= np.prod([unexplained[k] for k in range(measurements) if k not in event])
        total += weight
        for pair in pairs:
            marginals[pair] += weight
    return marginals / total


def problem(seed, tracks, measurements):
    rng = np.random.default_rng(seed)
    detections = rng.lognormal(0, 3, (tracks, measurements))
    return detections, rng.uniform(0.05, 1, tracks), rng.uniform(0.05, 1, measurements)


@given(st.integers(0, 10**6), st.integers(1, 4), st.integers(1, 4))
def test_it_agrees_with_counting_every_event(seed, tracks, measurements):
    weights = problem(seed, tracks, measurements)
    assert associate(*weights) == pytest.approx(enumerated(*weights), abs=1e-3)


def test_in_a_crowd_no_measurement_is_used_twice_and_the_clear_pairs_are_found():
    detections, misses, unexplained = problem(0, 32, 32)
    claims = associate(detections.clip(0, 10) + 1e7 * np.eye(32), misses, unexplained)
    assert np.diag(claims).min() > 0.99 and claims.sum(axis=0).max() < 1 + 1e-9


def test_a_track_gets_its_second_best_when_another_needs_its_best():
    claims = associate(np.array([[100.0, 60.0], [100.0, 0.0]]), np.full(2, 0.1), np.full(2, 0.1))
    assert claims == pytest.approx(np.array([[0, 1], [1, 0]]), abs=0.01)


def test_two_tracks_that_fit_two_faces_almost_alike_are_sure_of_neither():
    weights = np.array([[600.0, 400.0], [400.0, 600.0]]), np.full(2, 0.9), np.full(2, 0.02)
    assert associate(*weights) == pytest.approx(enumerated(*weights), abs=1e-6)
