"""A Kalman filter of a place and a velocity on the floor plane."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mpt_ros.geometry.pose import Array

ACCELERATION = 1.0  # m/s², as a standard deviation
FIRST_SPEED = 0.55  # m/s, likewise
LEAST_NOISE = 1e-6  # which is added to each variance at each step
PLACE = np.eye(2, 4)  # takes the state to the place


@dataclass(eq=False)
class Kalman:
    mean: Array
    covariance: Array

    @classmethod
    def at(cls, place: Array, spread: float) -> Kalman:
        return cls(np.array([*place, 0, 0], float), np.diag([spread, spread, FIRST_SPEED, FIRST_SPEED]) ** 2)

    @property
    def place(self) -> Array:
        return self.mean[:2]

    def predict(self, seconds: float) -> None:
        motion = np.eye(4) + seconds * np.eye(4, k=2)
        push = ACCELERATION * np.vstack([np.eye(2) * seconds**2 / 2, np.eye(2) * seconds])
        self.mean = motion @ self.mean
        self.covariance = motion @ self.covariance @ motion.T + push @ push.T + LEAST_NOISE * np.eye(4)

    def update(self, innovation: Array, jacobian: Array, noise: Array) -> None:
        gain = np.linalg.solve(jacobian @ self.covariance @ jacobian.T + noise, jacobian @ self.covariance).T
        self.mean = self.mean + gain @ innovation
        self.covariance = (np.eye(4) - gain @ jacobian) @ self.covariance
