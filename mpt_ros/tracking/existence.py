"""The probability that a track is a real person who is still there (Musicki et al., 1994)."""

from __future__ import annotations

import math


def predict_existence(existence: float, departure_rate: float, seconds: float) -> float:
    return existence * math.exp(-departure_rate * seconds)


def update_existence(existence: float, prob_detect: float, detected: float, greatest_gain: float) -> float:
    """Return it after one scan.

    `detected` is the probability that one of the scan's measurements was the track's, in which case it exists.
    Otherwise it was missed, and its odds fall by 1 - P_D. In all they rise by no more than `greatest_gain`.
    """
    updated = detected + (1 - detected) * scale_odds(existence, 1 - prob_detect)
    return min(updated, scale_odds(existence, greatest_gain))


def scale_odds(probability: float, likelihood_ratio: float) -> float:
    """Return the probability whose odds are so many times this one's: Bayes' rule."""
    scaled = probability * likelihood_ratio
    return scaled / (scaled + 1 - probability)
