"""When tracks begin and end."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mpt_ros.cues import NO_MAPS, SECOND, AttentionWeights, Fusion
from mpt_ros.settings.loading import from_values
from mpt_ros.tracking.existence import update_existence

from helpers.tracks import BLUE, RED, Bench, face

probabilities = st.floats(0.001, 0.999)
AHEAD = face(1, [2, 0, 1.5], RED)


def lasts(bench, seconds=12):
    """For how long after the last image of them someone still has a track."""
    gone = bench.now
    bench.hold(seconds)
    return (max(step.stamp for step in bench.steps if step.people) - gone) / SECOND


@given(probabilities, probabilities, st.floats(0, 50))
def test_the_update_is_the_integrated_pda_filters(existence, prob_detect, likelihood_ratio):
    """The odds are multiplied by 1 - P_D + P_D L."""
    detected = existence * prob_detect * likelihood_ratio
    kept = detected / (detected + 1 - existence * prob_detect)
    odds = existence / (1 - existence) * (1 - prob_detect + prob_detect * likelihood_ratio)
    assert update_existence(existence, prob_detect, kept, 1e9) == pytest.approx(odds / (1 + odds))


def test_one_scan_raises_the_odds_no_more_than_the_limit():
    assert update_existence(0.2, 0.9, detected=1.0, greatest_gain=8) == pytest.approx(2 / 3)


def test_one_image_of_a_face_is_no_person_and_a_few_are():
    glimpsed = Bench()
    glimpsed.hold(0.04, AHEAD)
    glimpsed.hold(1)
    assert not any(step.people for step in glimpsed.steps)
    assert len(Bench().hold(0.2, AHEAD)) == 1


def test_someone_who_vanishes_in_plain_view_lasts_as_long_at_any_frame_rate():
    times = []
    for rate in (5, 10, 25):
        bench = Bench(rate)
        bench.hold(3, AHEAD)
        times.append(lasts(bench))
    assert max(times) - min(times) <= 0.4 and 1.5 < max(times) < 2.6


@pytest.mark.parametrize("memory", [2, 8, 30])
def test_someone_who_walks_out_of_view_is_kept_for_the_memory(memory):
    bench = Bench(settings=from_values({"tracker.memory": memory}))
    bench.show(1.4, lambda t: [face(1, [1.5, t * 0.75, 1.5], RED)])
    assert lasts(bench, memory + 1) == pytest.approx(memory, abs=0.1)


def test_someone_who_stands_behind_another_is_kept_for_longer():
    bench = Bench()
    front = face(2, [1.5, 0, 1.5], BLUE)
    bench.show(2, lambda t: [face(1, [3, 0.5 - 0.25 * t, 1.5], RED), front])
    assert len(bench.hold(4, front)) == 2


def test_a_low_attention_weight_expires_when_no_more_come():
    def blind(stamp):
        return Fusion(stamp, "odom", (AttentionWeights(1, np.zeros(5), np.zeros(2), AHEAD.mouth),), NO_MAPS)

    bench = Bench()
    assert not bench.show(0.4, lambda t: [AHEAD], also=[blind])
    assert len(bench.hold(0.4, AHEAD)) == 1


def test_no_more_people_are_tracked_than_the_limit():
    faces = [face(k, [3, k / 2 - 1.5, 1.5]) for k in range(7)]
    assert len(Bench(settings=from_values({"max_people": 2})).hold(1, *faces)) == 2
