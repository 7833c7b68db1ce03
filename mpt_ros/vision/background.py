"""Telling a head from the background that its tracklet may have slipped onto."""

from __future__ import annotations

from collections import deque

import numpy as np

from mpt_ros.cues import Picture
from mpt_ros.geometry.pose import Array, lengths
from mpt_ros.vision.crops import crop

PATCH = 16  # px, the side of the patches that are compared
CLEAR = 1.0  # face heights between two places that don't overlap
UNCHANGED = 0.35  # squared difference, as a share of the patches' own variance
SENSOR_NOISE = 30.0  # variance, in grey levels
PICTURES = 3  # that are kept


class Background:
    """Pictures from when the head was elsewhere. What looks just as it did then is not the head."""

    def __init__(self) -> None:
        self._earlier: deque[tuple[Picture, Array]] = deque(maxlen=PICTURES)  # each with the head's centre then

    def note(self, picture: Picture, centre: Array, size: float) -> None:
        """Keep the picture, if the head has moved clear of where it was in the last."""
        if self._earlier:
            earlier, head = self._earlier[-1]
            if lengths(earlier.view.carry(centre[None], picture.view)[0] - head) < CLEAR * size:
                return
        self._earlier.append((picture, centre))

    def explains(self, picture: Picture, centre: Array, size: float) -> bool:
        now = crop(picture.image, centre, PATCH / size, PATCH).astype(np.float32)
        for earlier, head in self._earlier:
            here = earlier.view.carry(centre[None], picture.view)[0]
            if earlier.view.camera.contains(here) and lengths(here - head) > CLEAR * size:
                then = crop(earlier.image, here, PATCH / size, PATCH).astype(np.float32)
                if np.mean((now - then) ** 2) < UNCHANGED * (now.var() + then.var() + SENSOR_NOISE):
                    return True
        return False
