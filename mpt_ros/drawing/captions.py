"""Who said what, under a picture."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from mpt_ros.cues import SECOND
from mpt_ros.drawing.labels import FONT
from mpt_ros.drawing.style import Colour, panel
from mpt_ros.geometry.pose import Array

LINES = 2
LINE = 32  # px
MARGIN = 12  # px
HEIGHT = LINES * LINE + MARGIN
FONT_SCALE = 0.7
LINGERING = SECOND // 2  # for which a caption stays after its speech


class Caption(NamedTuple):
    start: int  # a stamp
    end: int
    who: str
    text: str
    colour: Colour


def with_captions(image: Array, stamp: int, captions: Sequence[Caption]) -> Array:
    """Return the image above a strip with those of that time. `captions` are in the order of their starts."""
    width = image.shape[1]
    strip = panel(width, HEIGHT)
    current = [each for each in captions if each.start <= stamp < each.end + LINGERING]
    for row, caption in enumerate(current[-LINES:], 1):
        line = f"{caption.who}: {caption.text}"
        (natural_width, _), _ = cv2.getTextSize(line, FONT, FONT_SCALE, 1)
        scale = FONT_SCALE * min(1.0, (width - 2 * MARGIN) / natural_width)
        cv2.putText(strip, line, (MARGIN, row * LINE - MARGIN // 3), FONT, scale, caption.colour, 1, cv2.LINE_AA)
    return np.vstack([image, strip])
