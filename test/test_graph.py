"""The graph and the tracker take kinds of cue that they have never heard of."""

from dataclasses import dataclass, replace

import numpy as np
import pytest

from mpt_ros.cues import MILLISECOND, People, Sensed, Stamped, Step
from mpt_ros.geometry.pose import Array, Pose
from mpt_ros.pipeline.graph import Graph
from mpt_ros.pipeline.stages import STAGES, StageSpec
from mpt_ros.settings import Settings
from mpt_ros.tracking import stage
from mpt_ros.tracking.measurement import Origins, Sense

from helpers.scenes import of_type


@dataclass(frozen=True, eq=False)
class Badge(Sensed):
    """A radio badge's position."""

    position: Array


@dataclass(frozen=True, eq=False)
class Tally(Stamped):
    count: int


class Counter:
    def __init__(self, settings, ids):
        self._ids = ids

    def process(self, value):
        yield Tally(value.stamp, value.frame, self._ids.issue("tally"))


class BadgeReading:
    """Both the scan and its one measurement."""

    ERROR = 0.1  # m
    sense = Sense.SIGHT
    pose = Pose()
    origin = np.zeros(3)
    measures_range = True
    is_level = False
    clutter_time = 0.0
    chance = 0.01
    glimpse = None
    voicing = None

    def __init__(self, badge):
        self.stamp = badge.stamp
        self.measurements = [self]
        self._position = badge.position

    def certainty(self, track):
        return 0.5

    def prob_detect(self, tracks):
        return [0.9] * len(tracks)

    def speech_ratios(self, tracks, densities):
        return [1.0] * len(tracks)

    def coverage(self, track, tracks):
        return 1.0

    def gate(self, track):
        return float(track.particles.weights @ np.exp(self.log_likelihood(track))) / self.ERROR**3

    def origins(self, tracks):
        return Origins(clutter=0.01, newcomers=0.01)

    def log_likelihood(self, track):
        return -0.5 * (((track.particles.positions - self._position) / self.ERROR) ** 2).sum(axis=1)

    def propose(self, track, rng):
        return None

    def sample(self, count, rng):
        return rng.normal(self._position, self.ERROR, (count, 3)), np.zeros(count)

    def range_error(self, position):
        return 0.01

    def bearing_bias(self, track):
        return np.zeros((3, 3))


class BadgeSensor:
    def __init__(self, settings, models):
        pass

    def scans(self, step):
        return map(BadgeReading, step.every(Badge))


def badges(times):
    return [Badge(ms * MILLISECOND, "odom", np.array([1.0, ms / 2000, 1.5])) for ms in times]


def test_a_stage_is_stepped_by_a_new_kind_of_cue_and_its_ids_go_on_after_a_jump_in_time():
    spec = StageSpec("counter", Counter, stepped=(Badge,), outputs=(Tally,))
    values = list(Graph(Settings(), [spec]).run(badges([5000, 5100, 5200, 100, 200])))
    tallies = [(tally.stamp // MILLISECOND, tally.count) for tally in of_type(values, Tally)]
    assert tallies == [(5000, 1), (5100, 2), (5200, 3), (100, 4), (200, 5)] and not of_type(values, Step)


def test_the_tracker_follows_a_new_kind_of_measurement(monkeypatch):
    monkeypatch.setattr(stage, "SENSORS", [*stage.SENSORS, BadgeSensor])
    tracker = replace(STAGES["tracker"], stepped=(*STAGES["tracker"].stepped, Badge))
    steps = of_type(Graph(Settings(), [tracker]).run(badges(range(0, 3001, 100))), People)
    (person,) = steps[-1].people
    assert person.id == 1 and person.position == pytest.approx([1.0, 1.5, 1.5], abs=0.1)
