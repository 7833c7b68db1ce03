"""Faces gain by foretelling a voice, and not by lying in line with it."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from mpt_ros.calibration.foresight import Foresight, bearing_likelihood
from mpt_ros.calibration.segments import Face, Lips, Segment
from mpt_ros.geometry.pose import Pose

TURNS = np.arange(0, 360, 2.5)
ERROR = 3.0  # degrees, of each sound's bearing
SEEDS = st.integers(0, 999)


def gains(voice, faces, seed):
    """Return the gain after each segment. `voice` has a bearing for each, and `faces` a row of (bearing, lips)."""
    rng = np.random.default_rng(seed)
    foresight = Foresight((1, len(TURNS)))
    found = []
    for index, (bearing, seen) in enumerate(zip(voice, faces, strict=True)):
        points = np.array([0, 0, *(at for at, _ in seen)])[:, None, None]
        misses = (bearing + rng.normal(0, ERROR) + TURNS - points + 180) % 360 - 180
        likelihoods = bearing_likelihood(misses, np.ones(misses.shape))
        people = [Face(tracklet, np.zeros(3), lips) for tracklet, (_, lips) in enumerate(seen)]
        foresight.take(Segment(index / 4, (index + 1) / 4, Pose(), people, None), likelihoods[:2], likelihoods[2:])
        found.append(foresight.gain[0, 0])
    return np.array(found)


def turns(segments):
    """Which of two speaks in each segment, with turns of 3 s."""
    return np.arange(segments) // 12 % 2


@settings(max_examples=5)
@given(SEEDS)
def test_two_fixed_voices_in_line_with_two_faces_gain_no_more_in_five_minutes_than_at_first(seed):
    places = np.array([-15, 20])
    found = gains(places[turns(1200)], [[(at, Lips.UNKNOWN) for at in places]] * 1200, seed)
    assert found[-1] < found[:120].max()


@settings(max_examples=5)
@given(SEEDS)
def test_lips_that_move_in_their_own_turns_go_on_gaining_and_in_the_other_turns_lose(seed):
    places = np.array([-15, 20])
    faces = [[(places[0], Lips(2 - 2 * who)), (places[1], Lips(2 * who))] for who in turns(160)]
    in_time = gains(places[turns(160)], faces, seed)
    assert in_time[-1] > in_time[24] + 5
    assert gains(places[1 - turns(160)], faces, seed)[-1] < 0


@settings(max_examples=5)
@given(SEEDS)
def test_a_walker_gains_by_their_own_voice_and_not_by_one_that_they_pass(seed):
    path = 30 * np.sin(np.arange(80) / 5)
    faces = [[(at, Lips.UNKNOWN)] for at in path]
    assert gains(path, faces, seed)[-1] > 15
    assert gains(np.zeros(80), faces, seed)[-1] < 0
