"""Whether the camera's stamps agree with TF's, and the audio's with the camera's.

Each second gives three log-likelihoods over the offsets that might be added to the stamps.

- People move smoothly, so while the camera turns, only the right offset keeps their paths in the fixed frame smooth.
- Likewise, while the array turns, only the right offset keeps a voice in one direction there.
- While a talker moves around the array, only the right difference of the two offsets keeps the voice on the face.

Neither depends on when a message arrives, so stamps that are true and merely late are left alone. The arrival only
bounds an offset, and says which sensor is to blame where nothing else does.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp, softmax

from mpt_ros.calibration.history import History, PoseTrail, Shot
from mpt_ros.calibration.voice_lag import BIASES, VOICE_LAG, lag_evidence
from mpt_ros.geometry.microphones import MicrophoneArray
from mpt_ros.geometry.pose import Array, lengths, unit


@dataclass(frozen=True)
class TimingModel:
    longest: float = 1.2  # s, of an offset
    step: float = 0.04  # s between those that are tried
    memory: float = 30.0  # seconds that told something
    surest: float = 25.0  # the log-likelihood ratio that is ever held against an offset, as it may change
    # The most that a voice's lag alone ever counts against an offset, as the talker may be following the face.
    # A long offset therefore needs a second witness.
    surest_lag: float = 12.5

    stride: float = 0.2  # s between the three images over which a face's path is judged
    spacing: float = 0.1  # s from one such three to the next
    most_faces: int = 4  # of an image
    least_turn: float = 0.03  # rad of a sensor, below which it tells nothing
    # What a person may do counts against no offset, or a head that follows them smoothly would seem to lag.
    acceleration: float = 1.5  # m/s²
    speed: float = 1.5  # m/s
    face_error: float = 0.02  # rad, of what lies beyond those
    mismatch: float = 0.02  # the likelihood of three faces that aren't one person's
    image_weight: float = 0.5  # as the threes overlap
    most_of_images: float = 5.0  # the log-likelihood ratio of one second
    most_of_voices: float = 3.0

    pair_times: tuple[float, float] = (0.15, 0.6)  # s between two blocks whose directions are compared
    voice_speed: float = 0.5  # rad/s at which a talker may go around the array

    prior_doubt: float = 0.1  # that a sensor's stamps are wrong
    usual_delay: float = 0.1  # s from capture to arrival
    slow_links: float = 0.3  # the share of sensors whose delay may be anything up to the longest offset
    clock_error: float = 0.06  # s by which a stamp may be after its arrival
    harmless: float = 0.1  # s: a smaller offset is never corrected
    clear_doubt: float = 0.99
    clear_choice: float = 0.8  # the probability that must lie within `harmless` of the correction


TIMING = TimingModel()
REACH = round(TIMING.longest / TIMING.step)
OFFSETS = TIMING.step * np.arange(-REACH, REACH + 1)
DIFFERENCES = np.clip(np.arange(len(OFFSETS)) - np.arange(len(OFFSETS))[:, None], -REACH, REACH) + REACH


class Offsets(NamedTuple):
    """Seconds that are to be added to each sensor's stamps, beyond the present ones."""

    camera: float
    audio: float


class Verdict(NamedTuple):
    doubt: float  # the probability that an offset is more than harmless
    error: float  # s, the root mean square of the greater
    better: Offsets | None  # once that is clear


class TimingCheck:
    def __init__(self) -> None:
        self._images = np.zeros(len(OFFSETS))  # by the camera's offset
        self._turns = np.zeros(len(OFFSETS))  # by the audio's
        self._voices = np.zeros((VOICE_LAG.sectors, len(OFFSETS), len(BIASES)))  # by the audio's less the camera's

    def take_images(self, history: History, start: float, end: float) -> None:
        if not _has_turned(history.camera, start, end):
            return
        threes = [three for time in np.arange(start, end, TIMING.spacing) if (three := _three_shots(history, time))]
        if threes:
            times = np.array([[shot.time for shot in three] for three in threes])
            rotations, _ = history.camera.at(times[..., None] + OFFSETS)
            smoothness = np.sum([_smoothness(*each) for each in zip(threes, rotations, strict=True)], axis=0)
            self._images = _accumulated(self._images, TIMING.image_weight * smoothness, TIMING.most_of_images)

    def take_turns(self, history: History, start: float, end: float) -> None:
        """The robot's own sounds turn with it, so no offset gains by a voice that is as steady in the array's frame."""
        blocks = history.voiced_in(start - TIMING.pair_times[0], end + TIMING.pair_times[0])
        if len(blocks) < 2 or not _has_turned(history.array, start, end):
            return
        times = np.array([block.time for block in blocks])
        directions = unit(np.array([block.position for block in blocks]))
        rotations, _ = history.array.at(OFFSETS[:, None] + times)
        in_the_room = _steadiness(times, np.einsum("obij,bj->obi", rotations, directions))
        on_the_robot = _steadiness(times, directions @ rotations[REACH, 0].T)
        self._turns = _accumulated(self._turns, np.maximum(in_the_room, on_the_robot), TIMING.most_of_voices)

    def take_voices(self, history: History, array: MicrophoneArray, start: float, end: float) -> None:
        if evidence := lag_evidence(history, array, start, end, OFFSETS):
            sector, by_lag = evidence
            self._voices[sector] = _accumulated(self._voices[sector], by_lag, TIMING.most_of_voices)

    def verdict(self, camera_delay: float, audio_delay: float | None) -> Verdict:
        """The delays are the usual seconds from each sensor's stamps to their arrival. There may be no audio."""
        by_camera = self._images + _log_prior(camera_delay)
        by_audio = np.where(OFFSETS == 0, 0, -np.inf) if audio_delay is None else self._turns + _log_prior(audio_delay)
        by_lag = logsumexp(self._voices, axis=2).sum(axis=0)
        by_lag = np.maximum(by_lag - by_lag.max(), -TIMING.surest_lag)
        posterior = softmax(by_camera[:, None] + by_audio + by_lag[DIFFERENCES])
        greater = np.maximum.outer(np.abs(OFFSETS), np.abs(OFFSETS))
        doubt = float(posterior[greater > TIMING.harmless].sum())
        error = math.sqrt(float((posterior * greater**2).sum()))
        if doubt < TIMING.clear_doubt:
            return Verdict(doubt, error, None)
        better = Offsets(_clear_offset(posterior.sum(axis=1)), _clear_offset(posterior.sum(axis=0)))
        return Verdict(doubt, error, better if any(better) else None)


def _clear_offset(posterior: Array) -> float:
    """Return one sensor's offset, or 0 while that is harmless or unsure. One at the end of the range is no peak."""
    is_near = np.abs(OFFSETS[:, None] - OFFSETS) <= TIMING.harmless
    near = posterior * is_near[(is_near @ posterior).argmax()]
    offset = float(near @ OFFSETS / near.sum())
    is_clear = near.sum() > TIMING.clear_choice and TIMING.harmless < abs(offset) < TIMING.longest - TIMING.harmless
    return round(offset, 2) if is_clear else 0.0


def _accumulated(total: Array, log_likelihood: Array, most: float) -> Array:
    """Add one second's evidence, which may be wrong altogether. The old fades as new comes."""
    bounded = np.logaddexp(log_likelihood - log_likelihood.max(), -most)
    total = total * (1 - np.ptp(bounded) / most / TIMING.memory) + bounded
    return np.maximum(total - total.max(), -TIMING.surest)


def _log_prior(delay: float) -> Array:
    """What is left of the delay after an offset is the true one, which is never negative and is seldom long."""
    prior = np.full(len(OFFSETS), TIMING.prior_doubt / len(OFFSETS))
    prior[REACH] = 1 - TIMING.prior_doubt
    is_on_one_clock = -TIMING.clock_error < delay < 2 * TIMING.longest
    true_delays = delay - OFFSETS if is_on_one_clock else np.abs(OFFSETS)  # which favours none, and rules none out
    density = np.exp(-np.abs(true_delays) / TIMING.usual_delay) / TIMING.usual_delay
    density += TIMING.slow_links / TIMING.longest
    density = np.where(true_delays > -TIMING.clock_error, density, 1e-9)
    return np.log(prior * density)


def _has_turned(poses: PoseTrail, start: float, end: float) -> bool:
    rotations, _ = poses.at(np.arange(start - TIMING.longest, end + TIMING.longest, TIMING.stride))
    return bool(np.abs(rotations - rotations[0]).max() > TIMING.least_turn)


def _steadiness(times: Array, directions: Array) -> Array:
    """Return the log-likelihood that (..., blocks, 3) directions have the azimuths of those near in time."""
    apart = np.abs(times[:, None] - times)
    is_pair = (apart > TIMING.pair_times[0]) & (apart < TIMING.pair_times[1])
    level = unit(directions[..., :2])
    angles = np.arccos(np.clip(level @ level.swapaxes(-1, -2), -1, 1))
    excess = np.maximum(angles - TIMING.voice_speed * apart, 0)
    agreements = np.exp(-((excess / VOICE_LAG.bearing_error) ** 2) / 2) * is_pair
    shares = agreements.sum(axis=-1) / np.maximum(is_pair.sum(axis=1), 1)
    return VOICE_LAG.block_weight * np.log1p(shares / VOICE_LAG.stray).sum(axis=-1)


def _three_shots(history: History, time: float) -> list[Shot]:
    """Return the images with faces that are nearest to a stride before that time, to it, and to a stride after."""
    wanted = (time - TIMING.stride, time, time + TIMING.stride)
    near = [shot for shot in history.shots if abs(shot.time - time) < 2 * TIMING.stride]
    three = [min(near, key=lambda shot: abs(shot.time - each)) for each in wanted] if near else []
    return three if three and three[0].time < three[1].time < three[2].time else []


def _smoothness(three: list[Shot], rotations: Array) -> Array:
    """Return the log-likelihood at each offset. Tracklets break under a wrong one, so every pairing is tried."""
    before, middle, after = (
        np.einsum("oij,fj->ofi", turned, unit(shot.mouths[: TIMING.most_faces]))
        for shot, turned in zip(three, rotations, strict=True)
    )
    came = (middle[:, :, None] - before[:, None]) * TIMING.stride / (three[1].time - three[0].time)
    went = (after[:, None] - middle[:, :, None]) * TIMING.stride / (three[2].time - three[1].time)
    came, went = came[:, :, :, None], went[:, :, None]
    ranges = lengths(three[1].mouths[: TIMING.most_faces])[:, None, None]
    usual_bend = TIMING.acceleration * TIMING.stride**2 / ranges
    usual_pace = TIMING.speed * TIMING.stride / ranges
    bend = np.maximum(lengths(went - came) - usual_bend, 0)
    pace = np.maximum(lengths(went + came) / 2 - usual_pace, 0)
    squared = (bend**2 + pace**2) / TIMING.face_error**2
    return np.log(TIMING.mismatch + 1 / (1 + squared.min(axis=(2, 3)) / 2)).mean(axis=1)
