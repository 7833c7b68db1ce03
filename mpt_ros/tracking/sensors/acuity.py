"""What an array of a given shape can and can't tell of a source's place."""

from __future__ import annotations

import math

import numpy as np

from mpt_ros.geometry.microphones import COMPACT, MicrophoneArray
from mpt_ros.geometry.pose import Array, Pose, lengths, unit
from mpt_ros.tracking.models import Models

IDENTITY = np.eye(3)
ECHO_ELEVATIONS = np.linspace(-1.1, 1.1, 9)  # rad, from which the floor's and the ceiling's echoes come
AZIMUTHS = np.linspace(-np.pi, np.pi, 241)  # rad around a flat array, at which a likelihood is tabulated
CIRCLE = np.column_stack([np.cos(AZIMUTHS), np.sin(AZIMUTHS)])
CURVATURE = 10.0  # the error in the log of a range r is this × the path's error × r / aperture²


class Acuity:
    """An array at one pose. Directions are unit vectors in the fixed frame."""

    def __init__(self, array: MicrophoneArray, pose: Pose, models: Models) -> None:
        self._array = array
        self._origin = pose.position
        self._rotation = pose.rotation
        self._model = models.sound
        self._range_spread = models.body.range_spread
        self._axes = array.axes @ pose.rotation.T
        self._blind_axes = self._axes[array.dimensions :]  # along which it has no extent

    def range_error(self, distance: float) -> float:
        """Return how well one block gives the log of the range. It comes from the wavefront's curvature."""
        error = CURVATURE * self._model.path_error * distance / self._array.aperture**2
        return min(max(error, self._model.least_range_error), self._range_spread)

    def bearing_covariance(self, direction: Array) -> Array:
        """Return the covariance of one block's direction.

        A flat array measures only the direction's components in its plane, so it is vague for sources near that
        plane. A line is vague all around its axis. Across the direction, the information is a I + b m mᵀ, where m is
        the part of that normal or axis which lies across it. Sherman and Morrison's formula inverts it.
        """
        model = self._model
        measured = max(model.least_bearing_error, model.path_error / min(self._array.aperture, COMPACT)) ** -2
        everywhere = model.worst_bearing_error**-2
        across = IDENTITY - direction[:, None] * direction
        if self._array.dimensions == 3:
            return across / (everywhere + measured)
        if self._array.dimensions == 2:
            everywhere += measured
            along_axis = -measured
            axis = across @ self._axes[2]
        else:
            along_axis = measured
            axis = across @ self._axes[0]
        gain = along_axis / (everywhere + along_axis * float(axis @ axis))
        return (across - gain * axis[:, None] * axis) / everywhere

    def twin(self, points: Array) -> Array:
        """Return the mirror images in a flat array, or across a line, from which sound arrives just the same."""
        return points - 2 * (points - self._origin) @ self._blind_axes.T @ self._blind_axes

    def nearest_alike(self, direction: Array, position: Array) -> Array:
        """Return, of the directions that sound just like that one, the nearest to a position."""
        unheard = self._blind_axes @ direction
        side = self._blind_axes @ (position - self._origin)
        wanted = side * (math.hypot(*unheard) / max(math.hypot(*side), 1e-12))
        return direction + (wanted - unheard) @ self._blind_axes

    def any_alike(self, directions: Array, rng: np.random.Generator) -> Array:
        """Return, for each direction, a random one that sounds just the same."""
        unheard = directions @ self._blind_axes.T
        wanted = lengths(unheard)[:, None] * unit(rng.standard_normal(unheard.shape))
        return directions + (wanted - unheard) @ self._blind_axes

    def is_grazing(self, direction: Array) -> bool:
        """Return whether a direction is so near a compact flat array's plane that echoes spoil its angle to it."""
        is_flat = self._array.is_compact and self._array.dimensions == 2
        return is_flat and abs(direction @ self._axes[2]) < self._model.grazing

    def is_level(self, place: Array) -> bool:
        """Return whether a place is amid a flat array, and so near its plane that echoes spoil its height over that.

        It is so where microphones stand around a room, at about the height of people's heads.
        """
        if self._array.dimensions != 2 or math.dist(place, self._origin) > self._array.aperture:
            return False
        offset = (place - self._origin) @ self._rotation
        sines = (offset @ self._array.axes[2]) / lengths(offset - self._array.positions)
        return bool(np.abs(sines).mean() < self._model.level)

    def levelled(self, offsets: Array, other: Array) -> Array:
        """Return offsets from a flat array, moved to be as far from its plane as another."""
        normal = self._axes[2]
        return offsets + ((other - offsets) @ normal)[..., None] * normal

    def tilt(self, directions: Array) -> Array:
        """Return the sines of their angles to a flat array's plane."""
        return directions @ self._axes[2]

    def tilted(self, directions: Array, sines: Array) -> Array:
        """Return the directions, turned towards or away from a flat array's plane to have those sines."""
        normal = self._axes[2]
        in_plane = unit(directions - self.tilt(directions)[:, None] * normal)
        return in_plane * np.sqrt(1 - np.minimum(sines**2, 1))[..., None] + sines[..., None] * normal

    def ring(self, direction: Array) -> Array:
        """Return the directions at each of AZIMUTHS that have that one's angle to a flat array's plane."""
        sine = float(self.tilt(direction))
        return CIRCLE @ (math.sqrt(1 - sine**2) * self._axes[:2]) + sine * self._axes[2]

    def azimuths(self, offsets: Array) -> Array:
        along, across = self._axes[:2] @ offsets.T
        return np.arctan2(across, along)

    def may_echo(self, direction: Array, talker: Array) -> bool:
        """Return whether a direction is straight above or below a talker, as the ceiling's or floor's echo is."""
        x, y, _ = (talker - self._origin).tolist()
        azimuth = math.atan2(y, x)
        if self._array.dimensions > 1:
            return (
                abs(math.remainder(math.atan2(direction[1], direction[0]) - azimuth, math.tau)) < self._model.echo_angle
            )
        heading = np.array([math.cos(azimuth), math.sin(azimuth)])
        line = self._axes[0]  # it hears only the angle to itself, which such an echo changes
        along = np.cos(ECHO_ELEVATIONS) * (heading @ line[:2]) + np.sin(ECHO_ELEVATIONS) * line[2]
        return bool(along.min() <= direction @ line <= along.max())
