"""Who speaks, and who has the floor."""

import numpy as np
import pytest

from mpt_ros.tracking.activity import predict_speaking, silence_of_others, source_ratios
from mpt_ros.tracking.existence import scale_odds
from mpt_ros.tracking.floor import Floor
from mpt_ros.tracking.models import ActivityModel, TurnModel

MODEL = ActivityModel()
BLOCK = 0.04  # s
FIRST = [[20.0], [0.01]]  # a peak's density for each of two tracks
SECOND = [[0.01], [20.0]]


def listen(speaking, blocks):
    """Each track's probability of speaking, after blocks whose peaks have those densities."""
    for densities in blocks:
        silences = silence_of_others(speaking)
        speaking = [predict_speaking(*each, 0.0, BLOCK, MODEL) for each in zip(speaking, silences, strict=True)]
        ratios = source_ratios(speaking, np.array(densities), MODEL)
        speaking = [scale_odds(*each) for each in zip(speaking, ratios, strict=True)]
    return speaking


def test_the_chain_gives_the_same_in_one_long_step_as_in_many_short_ones():
    stepwise = 0.9
    for _ in range(50):
        stepwise = predict_speaking(stepwise, 0.3, 1.0, BLOCK, MODEL)
    assert stepwise == pytest.approx(predict_speaking(0.9, 0.3, 1.0, 50 * BLOCK, MODEL))


def test_a_talker_is_noticed_in_three_blocks_and_a_bystander_is_not():
    talker, bystander = listen([0.0, 0.0], [FIRST] * 3)
    assert talker > 0.9 and bystander < 0.1


def test_a_turn_passes_in_half_a_second():
    first, second = listen([0.99, 0.0], [SECOND] * 12)
    assert first < 0.5 < second


def test_two_who_win_blocks_by_turns_both_speak():
    assert min(listen([0.99, 0.0], [FIRST, FIRST, SECOND, SECOND] * 5)) > 0.9


def test_a_second_peak_keeps_the_quieter_talker_speaking():
    assert min(listen([0.99, 0.99], [np.hstack([FIRST, SECOND])] * 25)) > 0.9


def test_of_two_close_together_the_one_who_fits_better_takes_over_and_they_do_not_both_speak():
    first, second = listen([0.99, 0.0], [[[5.0], [20.0]]] * 25)
    assert first < 0.5 < second
    assert min(listen([0.01, 0.0], [[[20.0], [18.0]]] * 50)) < 0.5


def hold(floor, seconds, **speaking):
    for _ in range(round(seconds / BLOCK)):
        floor.update(speaking, BLOCK)
    return floor.holder


def test_nobody_has_the_floor_until_somebody_speaks():
    floor = Floor(TurnModel())
    assert hold(floor, 2, ana=0.1, bo=0.0) is None
    assert hold(floor, BLOCK, ana=0.0, bo=0.9) == "bo"


def test_the_floor_stays_through_a_pause_and_an_overlap_and_then_moves():
    floor = Floor(TurnModel())
    assert hold(floor, 1, ana=0.99, bo=0.0) == "ana"
    assert hold(floor, 10, ana=0.0, bo=0.01) == "ana"
    assert hold(floor, 1, ana=0.99, bo=0.0) == "ana"
    assert hold(floor, 3, ana=0.99, bo=0.99) == "ana"
    assert hold(floor, 0.2, ana=0.1, bo=0.99) == "bo"


def test_the_floor_is_empty_once_its_track_has_ended():
    floor = Floor(TurnModel())
    hold(floor, 1, ana=0.99, bo=0.0)
    assert hold(floor, 1, bo=0.0) is None
