"""The three maps as heat images. Their scales are fixed, so silence looks dark."""

from __future__ import annotations

import cv2
import numpy as np

from mpt_ros.attention.fusion import OVERVIEW, in_overview
from mpt_ros.cues import AcousticCues, Fusion, VisualCues
from mpt_ros.geometry.pose import Array

Mapped = AcousticCues | VisualCues | Fusion

FULL_SCALE = {AcousticCues: 0.7, VisualCues: 1.0, Fusion: 0.6}


def has_map(value: Mapped) -> bool:
    return isinstance(value, VisualCues) or len(value.maps) > 0


def heat_image(value: Mapped, size: tuple[int, int]) -> Array:
    """Return BGR over the camera's image. The value must have a map."""
    if isinstance(value, VisualCues):
        placed = [in_overview(t.responses.max(axis=0), t, value.view.camera) for t in value.tracklets]
        values = np.max([np.zeros(OVERVIEW[::-1], np.float32), *placed], axis=0)
    else:
        values = value.maps.mean(axis=0)
    levels = cv2.resize(values, size) * (255 / FULL_SCALE[type(value)])
    return cv2.applyColorMap(levels.clip(0, 255).astype(np.uint8), cv2.COLORMAP_INFERNO)
