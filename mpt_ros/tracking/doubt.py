"""What a calibration that may be wrong adds to a position's covariance."""

from __future__ import annotations

import numpy as np

from mpt_ros.cues import Doubt
from mpt_ros.geometry.pose import Array
from mpt_ros.tracking.measurement import Sense
from mpt_ros.tracking.track import Track

LEVEL = np.diag([1.0, 1.0, 0.0])


def covariance_of_doubt(track: Track, doubt: Doubt, turn_rate: float) -> Array:
    """`turn_rate` is the sensors', in rad/s.

    An error in time moves someone along their own way, and around the sensor as that turns. A wrong layout may put a
    voice anywhere on its circle of radius r around the array, which is a variance of r² along each level axis.
    """
    contact = track.contact(Sense.SIGHT if track.is_seen else Sense.HEARING)
    if contact is None:
        return np.zeros((3, 3))
    x, y, _ = (track.position - contact.measurement.origin).tolist()
    velocities = np.array([track.velocity, [-turn_rate * y, turn_rate * x, 0.0]])
    covariance = doubt.timing**2 * velocities.T @ velocities
    return covariance if track.is_seen else covariance + doubt.layout * (x * x + y * y) * LEVEL
