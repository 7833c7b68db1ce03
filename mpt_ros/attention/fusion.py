"""Bringing the acoustic and visual maps onto one grid (MPT eq. 7), and fusing them (eq. 11)."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

from mpt_ros.cues import EQUAL_WEIGHT, RESPONSE_SIDE, SECOND, AcousticCues, AttentionWeights, Step, Tracklet, VisualCues
from mpt_ros.geometry.camera import Camera
from mpt_ros.geometry.pose import Array
from mpt_ros.settings import StgcfSettings

OVERVIEW = (60, 48)  # columns and rows of a map over the whole image
FRESH = SECOND // 2  # older acoustic maps say nothing of the present


class Listener:
    """The acoustic maps that hold at each step. They are dark where there is no audio."""

    def __init__(self, settings: StgcfSettings) -> None:
        self._silence = np.zeros((settings.maps, settings.rows, settings.columns), np.float32)
        self._sound: AcousticCues | None = None

    def maps(self, step: Step) -> Array:
        sound = self._sound = step.newest(AcousticCues) or self._sound
        if sound is None or len(sound.maps) != len(self._silence) or step.stamp - sound.stamp > FRESH:
            return self._silence
        return sound.maps


def window_of_mouths(tracklet: Tracklet) -> tuple[Array, float]:
    """The mouth's pixel if the head were at the response maps' first sample, and the pixels between samples."""
    *centre, side = tracklet.window
    return np.array(centre) - side / 2 + tracklet.mouth - tracklet.centre, side / (RESPONSE_SIDE - 1)


def stacked(acoustic: Array, tracklet: Tracklet, camera: Camera) -> Array:
    """The acoustic maps and then the tracklet's responses, over its window: (m2 + 2, side, side)."""
    corner, step = window_of_mouths(tracklet)
    cells = np.array(acoustic.shape[:0:-1]) / camera.size
    matrix = np.column_stack([np.diag(step * cells), (corner + 0.5) * cells - 0.5])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    size = (RESPONSE_SIDE, RESPONSE_SIDE)
    heard = cv2.warpAffine(acoustic.transpose(1, 2, 0), matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return np.concatenate([np.atleast_3d(heard).transpose(2, 0, 1), tracklet.responses], dtype=np.float32)


def fuse(maps: Array, weights: Array) -> Array:
    return np.einsum("c,cyx->yx", weights, maps) / len(maps)


def peak_pixel(fused: Array, tracklet: Tracklet) -> Array:
    corner, step = window_of_mouths(tracklet)
    return corner + step * np.array(divmod(int(fused.argmax()), RESPONSE_SIDE)[::-1])


def in_overview(window: Array, tracklet: Tracklet, camera: Camera) -> Array:
    """A map over the tracklet's window, placed in an otherwise empty map over the image."""
    corner, step = window_of_mouths(tracklet)
    cells = np.array(OVERVIEW) / camera.size
    return cv2.warpAffine(window, np.column_stack([np.diag(step * cells), (corner + 0.5) * cells - 0.5]), OVERVIEW)


def overview(acoustic: Array, sight: VisualCues, attention: Sequence[AttentionWeights]) -> Array:
    """The greatest of the tracklets' fusion maps over the whole image. With none, sound alone at equal weights."""
    count = len(acoustic) + 2
    fused = np.zeros(OVERVIEW[::-1], np.float32) if attention else cv2.resize(acoustic.sum(0) * EQUAL_WEIGHT, OVERVIEW)
    for tracklet, weights in zip(sight.tracklets, attention, strict=True):
        heard = cv2.resize(np.einsum("c,cyx->yx", weights.acoustic, acoustic), OVERVIEW)
        seen = in_overview(np.einsum("c,cyx->yx", weights.visual, tracklet.responses), tracklet, sight.view.camera)
        fused = np.maximum(fused, heard + seen)
    return fused / count
