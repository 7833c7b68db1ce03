"""How well a moving voice keeps to a face, at each lag between the audio's stamps and the camera's.

A face gives a sharp line of sight, but its size gives only a rough range. Seen from an array that stands apart from the
camera, that error is one of bearing, which looks like a lag. So a face may lie anywhere near its range along that line.
A wide array settles where, since it also hears how far away and how high the voice is.

Echoes and a camera that is slightly askew bias the bearings, differently in each sector around the array. A lag
therefore only shows when a voice crosses one sector at different speeds, as it does going to and fro.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from mpt_ros.calibration.history import FacePath, History
from mpt_ros.calibration.segments import Lips, lips_of
from mpt_ros.cues import FACE_SPREAD
from mpt_ros.geometry.microphones import MicrophoneArray
from mpt_ros.geometry.pose import Array, lengths, unit


@dataclass(frozen=True)
class VoiceLagModel:
    # The errors of a block's peak, as standard deviations: a compact array's bearing, and what a wide one measures.
    bearing_error: float = 0.06  # rad
    wide_bearing_error: float = 0.03  # rad
    elevation_error: float = 0.04  # rad
    curvature_error: float = 0.1  # m: that of the aperture's square over the range
    stray: float = 0.15  # the likelihood of a peak that is no face's
    block_weight: float = 0.45  # as echoes mislead neighbouring blocks alike

    sectors: int = 6
    bias: float = 0.4  # rad: the greatest error that a sector's bearings may share
    beside: float = 0.5  # m from the array, within which the camera's aim adds little to that
    bias_beside: float = 0.2  # rad: the greatest then
    bias_step: float = 0.02  # rad
    bias_drift: float = 0.03  # rad, by which each second's own differs from that

    fewest_lip_changes: int = 8  # that must be read, for still lips to rule a face out
    parallax_margin: float = 1.5  # times the parallax, by which a face must move
    most_stretch: float = 1.4  # the factor by which a wide array may overrule the range that a face's size suggests


VOICE_LAG = VoiceLagModel()
BIASES = np.arange(-VOICE_LAG.bias, VOICE_LAG.bias + VOICE_LAG.bias_step / 2, VOICE_LAG.bias_step)
NUDGE = 0.01  # of a line of sight, over which a slope is taken


class LagEvidence(NamedTuple):
    sector: int  # that the speech came from
    log_likelihood: Array  # (lags, biases)


def lag_evidence(history: History, array: MicrophoneArray, start: float, end: float, lags: Array) -> LagEvidence | None:
    """Return what the speech between those times tells, if there was any and a face moved."""
    blocks = history.voiced_in(start, end)
    if not blocks:
        return None
    heard = np.array([block.position for block in blocks])
    times = np.array([block.time for block in blocks])[:, None] + lags
    rotations, origins = history.array.at(np.array([start, times.min(), times.max()]))
    _, camera_position = history.camera.at(np.array(start))
    camera = (camera_position - origins[0]) @ rotations[0]
    travel = float(lengths(origins - origins[0]).sum())
    talkers = []
    for path in history.paths.values():
        mouths = path.around(history.array, times)
        if _has_moved(array, mouths, travel) and not _is_silent(path, times.min(), times.max()):
            talkers.append(_agreement(_squared_misses(array, heard[:, None], mouths, camera)))
    if not talkers:
        return None
    by_lag = np.max(talkers, axis=0)
    if lengths(camera) < VOICE_LAG.beside:
        by_lag[:, np.abs(BIASES) > VOICE_LAG.bias_beside] = -np.inf
    likelihood = np.exp(by_lag - by_lag.max())
    blurred = gaussian_filter1d(likelihood, VOICE_LAG.bias_drift / VOICE_LAG.bias_step, axis=1, mode="nearest")
    mean_bearing = np.angle(np.exp(1j * _bearings(array, heard)).sum())
    sector = round(VOICE_LAG.sectors * mean_bearing / (2 * np.pi)) % VOICE_LAG.sectors
    return LagEvidence(sector, np.log(blurred + 1e-12))


def _has_moved(array: MicrophoneArray, mouths: Array, travel: float) -> bool:
    """Return whether a face went around the array by more than the parallax of the robot's travel, in metres.

    Parallax is no evidence, since any other source at another range would seem to lead the face or to lag it.
    """
    seen = mouths[np.isfinite(mouths[..., 0])]
    if not len(seen):
        return False
    parallax = travel / lengths(seen).min()
    return bool(np.ptp(_bearings(array, seen)) > VOICE_LAG.bearing_error + VOICE_LAG.parallax_margin * parallax)


def _is_silent(path: FacePath, start: float, end: float) -> bool:
    is_well_read = len(path.lip_changes(start, end)) >= VOICE_LAG.fewest_lip_changes
    return is_well_read and lips_of(path, start, end) is Lips.STILL


def _squared_misses(array: MicrophoneArray, heard: Array, mouths: Array, camera: Array) -> Array:
    """Return the squared Mahalanobis distances of the peaks from (blocks, lags, 3) mouths, as (blocks, lags, biases).

    With r as a peak's misses and j as their change for one standard deviation along the line of sight, both in units
    of the peak's errors, that is |r|² - (r·j)² / (1 + |j|²). All the points are in the array's frame.
    """
    sights = mouths - camera
    if not array.is_compact:
        stretch = ((heard - camera) * sights).sum(axis=-1) / lengths(sights) ** 2
        sights = sights * np.clip(stretch, 1 / VOICE_LAG.most_stretch, VOICE_LAG.most_stretch)[..., None]
    seen = camera + sights
    misses = _misses(array, heard, seen, BIASES)
    nudges = _misses(array, seen + NUDGE * sights, seen, np.zeros(1))
    slopes = [nudge * FACE_SPREAD / NUDGE for nudge in nudges]
    along = sum(miss * slope for miss, slope in zip(misses, slopes, strict=True))
    return np.asarray(sum(miss**2 for miss in misses) - along**2 / (1 + sum(slope**2 for slope in slopes)))


def _misses(array: MicrophoneArray, points: Array, others: Array, biases: Array) -> list[Array]:
    """Return the difference in each thing that the array measures, in standard deviations, with an axis for biases."""
    apart = (_bearings(array, points) - _bearings(array, others) + np.pi) % (2 * np.pi) - np.pi
    bearing = apart[..., None] - biases
    if array.is_compact:
        return [bearing / VOICE_LAG.bearing_error]
    curvature = array.aperture**2 * (1 / lengths(points) - 1 / lengths(others))
    misses = [bearing / VOICE_LAG.wide_bearing_error, curvature[..., None] / VOICE_LAG.curvature_error]
    if array.dimensions > 1:
        elevation = _elevations(array, points) - _elevations(array, others)
        misses.append(elevation[..., None] / VOICE_LAG.elevation_error)
    return misses


def _agreement(squared_misses: Array) -> Array:
    """Return the log-likelihood that one face made the peaks, as (lags, biases).

    Where the face wasn't seen, a block counts as it does on average, so that no lag gains by its being in view.
    """
    log_ratios = np.log1p(np.exp(-squared_misses / 2) / VOICE_LAG.stray)
    is_seen = np.isfinite(log_ratios)
    known = np.where(is_seen, log_ratios, 0)
    usual = known.sum(axis=1, keepdims=True) / np.maximum(is_seen.sum(axis=1, keepdims=True), 1)
    return VOICE_LAG.block_weight * np.where(is_seen, known, usual).sum(axis=0)


def _bearings(array: MicrophoneArray, points: Array) -> Array:
    """Return the angle that an array measures best: about its upward axis, or for a line, from that."""
    if array.dimensions == 1:
        return np.arccos(np.clip(unit(points) @ array.axes[0], -1, 1))
    return np.arctan2(points @ np.cross(array.upward, array.level), points @ array.level)


def _elevations(array: MicrophoneArray, points: Array) -> Array:
    """Return them without their sign, which a flat array can't tell."""
    return np.abs(np.arcsin(np.clip(unit(points) @ array.upward, -1, 1)))
