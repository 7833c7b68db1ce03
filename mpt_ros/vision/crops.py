"""Square cut-outs at a chosen scale."""

from __future__ import annotations

import math

import cv2
import numpy as np

from mpt_ros.geometry.pose import Array


def crop(image: Array, centre: Array, scale: float, side: int) -> Array:
    """`side` pixels square, magnified by `scale`, with `centre` in its middle and the image's edge repeated."""
    shift = (side - 1) / 2 - scale * centre
    matrix = np.array([[scale, 0, shift[0]], [0, scale, shift[1]]])
    return cv2.warpAffine(image, matrix, (side, side), flags=cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def smooth_crop(image: Array, centre: Array, scale: float, side: int) -> Array:
    """Likewise, but a large part is shrunk without aliasing."""
    halvings = max(0, round(-math.log2(scale)))
    part = crop(image, centre, scale * 2**halvings, side * 2**halvings)
    return cv2.resize(part, (side, side), interpolation=cv2.INTER_AREA) if halvings else part


def grey_crop(image: Array, centre: Array, scale: float, side: int) -> Array:
    return cv2.cvtColor(smooth_crop(image, centre, scale, side), cv2.COLOR_BGR2GRAY).astype(np.float32)
