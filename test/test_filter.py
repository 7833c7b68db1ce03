"""The particle filter, against motion and measurements whose truth is known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mpt_ros.geometry.pose import lengths, unit
from mpt_ros.tracking.models import Models
from mpt_ros.tracking.particles import Particles
from mpt_ros.tracking.polar import Polar

from helpers.tracks import Bench, face

MODELS = Models()


def cloud(count=4000, spread=0.0):
    rng = np.random.default_rng(0)
    return Particles([2.0, 0.0, 1.5] + spread * rng.standard_normal((count, 3)), 0.7, MODELS.motion, MODELS.body, rng)


def test_weighing_a_gaussian_cloud_by_a_gaussian_gives_the_kalman_filters_answer():
    particles = cloud(20000, spread=0.3)
    particles.weigh(-0.5 * ((particles.positions[:, 1] - 0.4) / 0.3) ** 2)
    particles.resample()
    mean, covariance, *_ = particles.summary()
    assert mean == pytest.approx([2.0, 0.2, 1.5], abs=0.015)
    assert np.diag(covariance) == pytest.approx([0.09, 0.045, 0.09], rel=0.06)


def test_resampling_keeps_each_particle_in_proportion_to_its_weight():
    particles = cloud(1000, spread=0.3)
    first, second = particles.positions[:2].copy()
    particles.weigh(np.log(np.r_[0.7, 0.3, np.full(998, 1e-12)]))
    particles.resample()
    counts = [np.all(particles.positions == each, axis=1).sum() for each in (first, second)]
    assert counts == pytest.approx([700, 300], abs=1)


def test_reset_particles_get_the_mass_that_was_proposed():
    particles = cloud(1000)
    chosen = particles.choose(0.1)
    particles.reset(chosen, np.tile([2.0, 1.0, 1.5], (100, 1)), np.full(100, 0.25))
    assert len(set(chosen)) == 100
    assert particles.summary().position[1] == pytest.approx(0.25 / 1.25)


def test_a_cloud_spreads_as_far_in_a_second_at_any_step_rate():
    def spread(steps):
        particles = cloud()
        for _ in range(steps):
            particles.predict(1 / steps, np.array([-100.0, 0, 0]))
        return np.sqrt(np.diag(particles.summary().spread))

    assert spread(5) == pytest.approx(spread(50), rel=0.15)
    assert 0.3 < spread(25)[0] < 0.6 and spread(25)[2] < 0.1  # people walk, and don't fly


def test_a_walker_is_followed_with_their_velocity_and_an_honest_covariance():
    def mouth(t):
        return np.array([2.5, -1.0 + 0.7 * t, 1.5])

    (person,) = Bench().show(3, lambda t: [face(1, mouth(t))])
    error = person.position - mouth(2.96)
    assert lengths(error) < 0.15 and error @ np.linalg.solve(person.covariance, error) < 7.8
    assert person.velocity == pytest.approx([0, 0.7, 0], abs=0.25)


def test_a_measured_range_is_surer_than_a_faces_size():
    def range_error(depth):
        (person,) = Bench().hold(1, face(1, [2.5, 0, 1.3], depth=depth))
        return np.sqrt(person.covariance[0, 0])

    assert range_error(depth=True) < 0.1 and range_error(depth=False) > 0.13 * 2.5


@given(st.floats(-3.1, 3.1), st.floats(-1.2, 1.2), st.floats(0.5, 8), st.floats(-3, 3))
def test_a_bearings_distance_is_its_angle_over_the_spread_from_anywhere(azimuth, elevation, distance, deviations):
    direction = np.array([np.cos(azimuth) * np.cos(elevation), np.sin(azimuth) * np.cos(elevation), np.sin(elevation)])
    polar = Polar(distance * direction, (0.03 * distance) ** 2 * np.eye(3))
    aside = unit(np.cross(direction, [0.3, 0.2, 2.0]))
    angle = 0.05 * deviations  # 0.03 and 0.04 together
    measured = np.cos(angle) * direction + np.sin(angle) * aside
    for noise in (0.04**2, 0.04**2 * np.eye(3)):
        assert polar.bearing_residual(measured, noise).squared == pytest.approx(deviations**2, abs=1e-6)
