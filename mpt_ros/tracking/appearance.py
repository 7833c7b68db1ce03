"""What someone looks like, as evidence of who they are. All of it lasts for hours, and none of it is stored."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from mpt_ros.geometry.pose import Array
from mpt_ros.tracking.models import AppearanceModel

# From the logs of red, green and blue to a brightness and two hues. Dimmer light changes only the first.
OPPONENTS = np.array([[1 / 3, 1 / 3, 1 / 3], [2**-0.5, -(2**-0.5), 0], [6**-0.5, 6**-0.5, -2 * 6**-0.5]])


@dataclass(frozen=True, eq=False)
class Appearance:
    """Each part is None until it is known."""

    colour: Array | None = None  # of the clothes
    stature: float | None = None  # m: the mouth's height
    face_size: float | None = None  # the log of its height over the usual, which needs a measured range


def colour_of(rgb: Array) -> Array:
    return OPPONENTS @ np.log(rgb)


def colour_ratio(known: Array | None, seen: Array | None, model: AppearanceModel) -> float:
    """Return how much likelier a colour is on the person who wore the known one than on anyone.

    Many people wear black, grey or white, so a match of those counts for little.
    """
    if known is None or seen is None:
        return 1.0
    brighter, *shift = (seen - known).tolist()
    hue = seen[1:].tolist()
    own = _density([brighter], model.own_brightness) * _density(shift, model.own_hue)
    any_hue = model.grey_share * _density(hue, model.own_hue) + (1 - model.grey_share) * _density(hue, model.all_hue)
    ratio = own / (_density([brighter], model.all_brightness) * any_hue)
    return model.misread + ratio / (1 + model.look_alikes * ratio)


def log_ratio(known: Appearance, seen: Appearance, model: AppearanceModel) -> float:
    """Return the log-likelihood ratio that two appearances are one person's, rather than two people's."""
    return math.log(
        colour_ratio(known.colour, seen.colour, model)
        * _measure_ratio(known.stature, seen.stature, model.own_stature, model.all_stature, model.changed_pose)
        * _measure_ratio(known.face_size, seen.face_size, model.own_face, model.all_face, model.changed_pose)
    )


def _measure_ratio(known: float | None, seen: float | None, own: float, between: float, changed: float) -> float:
    if known is None or seen is None:
        return 1.0
    return changed + (1 - changed) * _density([seen - known], own) / _density([seen - known], between)


def _density(offsets: list[float], spread: float) -> float:
    """Return a round Gaussian's density, which is kept above 0 so that it can divide."""
    squared = (math.hypot(*offsets) / spread) ** 2
    return math.exp(-min(squared, 1000) / 2) / (math.sqrt(math.tau) * spread) ** len(offsets)
