"""The rows of the paper's tables: what each makes of a clip's cues."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np

from mpt_ros.attention.fusion import fuse
from mpt_ros.attention.network import Network
from mpt_ros.cues import RESPONSE_SIDE
from mpt_ros.evaluation.mpt.clips import Clip
from mpt_ros.evaluation.mpt.tracker import ImprovedFilter, peak_of
from mpt_ros.geometry.pose import Array, lengths

GCF = "GCF"
STGCF = "stGCF (AO)"
SIAMESE = "Siamese (VO)"
AVERAGE = "AvgAtt"
AVERAGE_FILTERED = "AvgAtt + IPF"
LEARNED = "MPAtt"
MPT = "MPAtt + IPF (MPT)"
OURS = "mpt_ros (no first box)"


class Errors(NamedTuple):
    """Each has a value for each image."""

    times: Array  # s
    pixels: Array
    are_hits: Array  # within half the head's diagonal


def network_input(maps: Array) -> Array:
    """Return (maps, rows, columns) at the attention network's size."""
    size = RESPONSE_SIDE, RESPONSE_SIDE
    return np.array([cv2.resize(each, size, interpolation=cv2.INTER_AREA) for each in maps])


def untrained(clip: Clip, ours: Array, seed: int) -> dict[str, Errors]:
    """Return the errors of the methods that need no network. Without a filter, a map's peak is the estimate."""
    acoustic = clip.cues.acoustic.shape[1]
    tracker = ImprovedFilter(clip.mouths[0], clip.face_size, clip.image_size, seed)
    rows = []
    for index in range(len(clip.cues)):
        maps = clip.cues.at(index)
        means = [part.mean(axis=0) for part in (maps[:acoustic], maps[acoustic:], maps)]
        rows.append([*(peak_of(mean, clip.image_size) for mean in means), tracker.step(means[-1])])
    estimates = dict(zip((STGCF, SIAMESE, AVERAGE, AVERAGE_FILTERED), np.swapaxes(rows, 0, 1), strict=True))
    return {name: _errors(clip, pixels) for name, pixels in {GCF: clip.gcf, **estimates, OURS: ours}.items()}


def trained(clip: Clip, network: Network, seed: int) -> dict[str, Errors]:
    tracker = ImprovedFilter(clip.mouths[0], clip.face_size, clip.image_size, seed)
    rows = []
    for index in range(len(clip.cues)):
        maps = clip.cues.at(index)
        fused = fuse(maps, network(network_input(maps)[None])[0])
        rows.append([peak_of(fused, clip.image_size), tracker.step(fused)])
    return {name: _errors(clip, pixels) for name, pixels in zip((LEARNED, MPT), np.swapaxes(rows, 0, 1), strict=True)}


def _errors(clip: Clip, estimates: Array) -> Errors:
    pixels = lengths(estimates - clip.mouths)
    return Errors(clip.times, pixels, pixels <= clip.radii)
