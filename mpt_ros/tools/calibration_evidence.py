"""What a recording of one person who walks and talks in view says of the array's geometry."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from mpt_ros.audio.gcc import LagTransform
from mpt_ros.audio.spectra import Analyser, Spectra
from mpt_ros.cues import BLOCK, RATE, SECOND, SOUND_AGE, Sound, Stamped, Value, VisualCues
from mpt_ros.errors import InputError
from mpt_ros.geometry.microphones import MicrophoneArray
from mpt_ros.geometry.pose import Array, Pose, lengths
from mpt_ros.models.speech import SpeechDetector
from mpt_ros.settings import Settings
from mpt_ros.tracking.models import Models
from mpt_ros.tracking.sensors.face import sightings

LONGEST_OFFSET = 0.5  # s between the audio's stamps and the camera's
FEWEST_BLOCKS = 75  # of speech in view
MOST_BLOCKS = 400  # the clearest of which are used
MOST_GATHERED = 5 * MOST_BLOCKS
FEWEST_FACES = 4  # near a block in time, to give the mouth's place at any offset


@dataclass(frozen=True, eq=False)
class _Block:
    time: float  # s
    spectra: Spectra
    sound: Sound

    @property
    def bins(self) -> float:
        return float(self.spectra.weights.sum())


class Evidence:
    """Each block's correlations between every two channels, and the mouth's path.

    Any channel may be in any place, so every pair has the lags of the longest.
    """

    def __init__(self, values: Iterable[Value], settings: Settings) -> None:
        blocks, self._seen_at, self._mouths = _gather(values, settings)
        blocks = _clearest_in_view(blocks, self._seen_at)
        self.array: MicrophoneArray = blocks[0].sound.array
        self._heard_at = np.array([block.time for block in blocks])
        self._poses = [block.sound.pose for block in blocks]
        self._reach = int(self.array.reach.max())

        frequencies = Analyser(self.array, settings.stgcf).frequencies
        transform = LagTransform(frequencies, self.array.lag_step, self._reach, settings.stgcf.speed_of_sound)
        total = sum(block.bins for block in blocks)
        tables = []
        for block in blocks:
            frames = block.spectra.cross(self.array.first, self.array.second)
            cross = np.einsum("fpb,fb->pb", frames, block.spectra.weights) / total
            tables.append(transform(cross.real, cross.imag))
        self._tables = np.array(tables, np.float32)  # (blocks, pairs, lags)

    def mouths(self, offset: float) -> Array:
        """Return the mouth in the array's frame at each block, if the audio's stamps are so many seconds early."""
        places = np.transpose([np.interp(self._heard_at + offset, self._seen_at, axis) for axis in self._mouths.T])
        return np.array([pose.to_child(place) for pose, place in zip(self._poses, places, strict=True)])

    def agreements(self, mouths: Array, rotation: float) -> Array:
        """Return, at [i, k, a, b], the coherence of channels i and k if they are in the places a and b."""
        paths = self._paths(mouths, rotation)
        lags = np.rint(paths[:, :, None] - paths[:, None]).astype(int) + self._reach
        one_way = np.zeros((len(self.array.channels),) * 4, np.float32)
        one_way[self.array.first, self.array.second] = sum(
            table[:, each] for table, each in zip(self._tables, lags, strict=True)
        )
        return one_way + one_way.transpose(1, 0, 3, 2)

    def coherence(self, mouths: Array, rotation: float, places: Array) -> float:
        """Return the mean coherence at the mouths, between the lags. `places` says where each channel is."""
        paths = self._paths(mouths, rotation)[:, places]
        lags = paths[:, self.array.first] - paths[:, self.array.second] + self._reach
        below, fraction = np.divmod(lags[..., None], 1)
        low = np.take_along_axis(self._tables, below.astype(int), axis=2)
        high = np.take_along_axis(self._tables, below.astype(int) + 1, axis=2)
        return float((low + fraction * (high - low)).sum(axis=0).mean())

    def _paths(self, mouths: Array, rotation: float) -> Array:
        """Return the lags from each mouth to each place, once the array is turned by so many degrees."""
        positions = Pose.about(self.array.upward, np.radians(rotation)).to_parent(self.array.positions)
        return lengths(mouths[:, None] - positions) / self.array.lag_step


def _gather(values: Iterable[Value], settings: Settings) -> tuple[list[_Block], Array, Array]:
    """Return the blocks of speech, and the time and the mouth of each image with just one face."""
    blocks: list[_Block] = []
    times = []
    mouths = []
    detector = SpeechDetector()
    analyser: Analyser | None = None
    origin = 0
    for value in values:
        if isinstance(value, Stamped):
            origin = origin or value.stamp
        if isinstance(value, Sound) and len(blocks) < MOST_GATHERED:
            if not value.array.is_directional:
                raise InputError("One microphone has no rotation or order to find. Calibrate an array.")
            analyser = analyser or Analyser(value.array, settings.stgcf)
            speech = detector.hear(value.samples[value.alive.argmax()])
            spectra = analyser.analyse(value.samples, value.alive, is_idle=False)
            if speech > 0.5 and spectra.weights.sum() > 1:
                blocks.append(_Block((value.stamp - SOUND_AGE - origin) / SECOND, spectra, value))
        elif isinstance(value, VisualCues):
            faces = [each for each in sightings(value, Models()) if each.tracklet.face and not each.tracklet.is_picture]
            if len(faces) == 1:
                times.append((value.stamp - origin) / SECOND)
                mouths.append(faces[0].position)
    return blocks, np.array(times), np.array(mouths)


def _clearest_in_view(blocks: list[_Block], seen_at: Array) -> list[_Block]:
    reach = LONGEST_OFFSET + 0.1
    in_view = [block for block in blocks if np.count_nonzero(np.abs(seen_at - block.time) < reach) >= FEWEST_FACES]
    if len(in_view) < FEWEST_BLOCKS:
        raise InputError(
            f"Only {len(in_view) * BLOCK / RATE:.1f} s of speech comes while exactly one face is in view, which can't "
            "decide anything. Record one person who talks for 30 s while walking to and fro before the camera."
        )
    return sorted(in_view, key=lambda block: -block.bins)[:MOST_BLOCKS]
