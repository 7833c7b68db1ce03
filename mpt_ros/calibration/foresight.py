"""Whether, under each layout, the faces foretell a sound's bearing better than the earlier sounds do alone.

Two hidden Markov models predict each sound before they take it in, which is a prequential test (Dawid, 1984). The
*blind* one knows only the earlier sounds: a voice stays or wanders, or gives way to an earlier one or to a new one. The
*sighted* one also lets the voice be a face's. A face that merely lies in line with some other source soon tells nothing
new. One that walks with the voice, or whose lips start as it does, goes on telling.

Only the sounds that come while a face is seen are taken. Each likelihood is a ratio to that of a bearing which might be
anywhere.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.special import softmax

from mpt_ros.calibration.segments import Face, Segment
from mpt_ros.geometry.microphones import MicrophoneArray
from mpt_ros.geometry.pose import Array, Pose, lengths


@dataclass(frozen=True)
class ForesightModel:
    # A sound's bearing is usually sharp, sometimes smeared by echoes, and sometimes stray.
    sharp_error: float = 3.0  # degrees, as a standard deviation
    smeared_error: float = 8.0
    smeared: float = 0.35  # the share of those that aren't stray
    stray: float = 0.12
    bias: float = 2.0  # degrees that all the bearings may share, as no array is mounted exactly

    voice_changes: float = 0.15  # the probability that a voice isn't that of the segment before
    pause_hazard: float = 2.8  # 1/s, the rate at which it changes besides, in a pause
    wandering: tuple[float, ...] = (0.0, 0.4, 1.0)  # the probability of a step, for each pace of the sources
    step: float = 4.0  # degrees, as a standard deviation
    habit: float = 10.0  # sounds, over which the pace is judged, and whether the sources turn with the robot
    novelty: float = 20.0  # the number of earlier sounds at which a new bearing is as likely as an old one

    speaking_odds: tuple[float, ...] = (0.2, 1.0, 2.0)  # of a face, by `Lips`
    unseen_odds: float = 0.8  # of a voice that is no face's
    memory: float = 160.0  # sounds


FORESIGHT = ForesightModel()
SOUND_DECAY = 1 - 1 / FORESIGHT.memory  # what is kept of the earlier sounds at each new one


class BearingOrigins:
    """Two points from which a sound's bearing is counted: one keeps its heading in the room, and one on the robot.

    Both lie as far and as high as the faces do, since an array's correlations depend on that too.
    """

    def __init__(self, array: MicrophoneArray) -> None:
        self._upward = array.upward
        self._level = array.level
        self._sideways = np.cross(self._upward, self._level)
        self._heading = 0.0  # rad that the array has turned about its axis
        self._rotation: Array | None = None

    def during(self, segment: Segment) -> list[Array]:
        """Return both in the array's frame. The segments must have faces, and come in order."""
        if self._rotation is not None:
            turned = self._rotation.T @ segment.pose.rotation @ self._level
            self._heading += math.atan2(turned @ self._sideways, turned @ self._level)
        self._rotation = segment.pose.rotation
        mouths = np.array([face.mouth for face in segment.faces])
        reach = lengths(np.cross(mouths, self._upward)).mean()
        on_robot = reach * self._level + (mouths @ self._upward).mean() * self._upward
        return [Pose.about(self._upward, -self._heading).to_parent(on_robot), on_robot]


class _BlindModel:
    """A belief about the voice's bearing, as (paces, origins, orders, bearings).

    Whichever pace and origin have lately predicted best count most. Without the origin on the robot, its own voice
    would seem to walk with any face that its head follows.
    """

    def __init__(self, orders: int, bearings: int) -> None:
        self._wandering = np.reshape(FORESIGHT.wandering, (-1, 1, 1, 1))
        self._steps = gaussian_filter1d(np.eye(bearings), FORESIGHT.step * bearings / 360, mode="wrap")
        self._belief = np.full((len(FORESIGHT.wandering), 2, orders, bearings), 1 / bearings)
        self._visits = np.zeros(self._belief.shape)
        self._recent_scores = np.zeros(self._belief.shape[:3])

    def take(self, likelihoods: Array, change: float) -> Array:
        """Take a sound's likelihoods as (origins, orders, bearings). Return how likely it was under each order."""
        same_voice = self._belief + self._wandering * (self._belief @ self._steps - self._belief)
        other_voice = self._visits + FORESIGHT.novelty / self._visits.shape[-1]
        other_voice /= other_voice.sum(axis=-1, keepdims=True)
        joint = likelihoods * ((1 - change) * same_voice + change * other_voice)
        each = joint.sum(axis=-1)
        predicted = (softmax(self._recent_scores, axis=(0, 1)) * each).sum(axis=(0, 1))
        self._belief = joint / each[..., None]
        self._visits = SOUND_DECAY * self._visits + self._belief
        self._recent_scores = (1 - 1 / FORESIGHT.habit) * self._recent_scores + np.log(each)
        return predicted


class Foresight:
    def __init__(self, shape: tuple[int, int]) -> None:
        """The shape is (orders, turns)."""
        self._blind = _BlindModel(*shape)
        self._spoke: dict[int, Array] = {}  # by tracklet: the probability under each layout that it made the last sound
        self._heard_until = -math.inf
        self._blind_scores = np.zeros(shape[0])
        self._sighted_scores = np.zeros(shape)

    @property
    def gain(self) -> Array:
        """Each layout's log-likelihood with the faces, less that of the best order without them."""
        best = self._sighted_scores.max()
        bias = FORESIGHT.bias * self._sighted_scores.shape[1] / 360
        with_any_bias = gaussian_filter1d(np.exp(self._sighted_scores - best), bias, mode="wrap")
        return np.log(with_any_bias + 1e-30) + best - self._blind_scores.max()

    def take(self, segment: Segment, from_origins: Array, from_faces: Array) -> None:
        """Take a sound's likelihoods were it to come from each origin or face, as (origins or faces, orders, turns).

        The sighted model's likelihood is u B + Σ p L. Here p is the prior that a face speaks, L its likelihood, u the
        prior of an unseen voice, and B the blind model's likelihood.
        """
        pause = max(segment.start - self._heard_until, 0.0)
        change = 1 - (1 - FORESIGHT.voice_changes) * math.exp(-FORESIGHT.pause_hazard * pause)
        self._heard_until = segment.end
        blind = self._blind.take(from_origins, change)

        priors, unseen = self._priors(segment.faces, change)
        joints = priors * from_faces
        total = unseen * blind[:, None] + joints.sum(axis=0)
        self._spoke = {face.tracklet: joint / total for face, joint in zip(segment.faces, joints, strict=True)}
        self._blind_scores = SOUND_DECAY * self._blind_scores + np.log(blind)
        self._sighted_scores = SOUND_DECAY * self._sighted_scores + np.log(total)

    def _priors(self, faces: list[Face], change: float) -> tuple[Array, Array]:
        """Return the probability under each layout that each face makes the next sound, and that none does."""
        odds = np.array([FORESIGHT.speaking_odds[face.lips] for face in faces])[:, None, None]
        never = np.zeros(self._sighted_scores.shape)
        goes_on = (1 - change) * np.array([self._spoke.get(face.tracklet, never) for face in faces])
        begins = change * odds / (odds.sum() + FORESIGHT.unseen_odds)
        unseen = 1 - (goes_on + begins).sum(axis=0)
        by_lips = (goes_on + begins) * odds  # which also tell whether the same face goes on
        total = unseen + by_lips.sum(axis=0)
        return by_lips / total, unseen / total


def bearing_likelihood(misses: Array, fits: Array) -> Array:
    """Return that of a sound which is so many degrees from its source. An order that it doesn't fit makes it stray."""
    near = (1 - FORESIGHT.smeared) * _normal(misses, FORESIGHT.sharp_error)
    near += FORESIGHT.smeared * _normal(misses, FORESIGHT.smeared_error)
    return FORESIGHT.stray + np.where(fits, (1 - FORESIGHT.stray) * near, 0)


def _normal(degrees: Array, error: float) -> Array:
    return 360 * np.exp(-((degrees / error) ** 2) / 2) / (error * math.sqrt(math.tau))
