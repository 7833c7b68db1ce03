"""Self-supervised labels for one tracklet's maps, which come as (time, maps, side, side), the last two visual."""

from __future__ import annotations

import numpy as np

from mpt_ros.geometry.pose import Array

SPAN = 6  # the paper's n: steps on each side of the temporal factor
VISUAL_MAPS = 2
CHANCE_LIKENESS = 0.3  # a Siamese response that anything may give
CLEAR_LIKENESS = 0.7  # and one of a head in plain view
AUDIBLE = 0.06  # coherence at which an acoustic map counts for 63%
FACE_MEMORY = 8.0  # steps over which a past face's word fades


def _at_peaks(maps: Array, t: int, times: slice) -> Array:
    """Every map of those times at each peak of time t, as (times, maps, peaks)."""
    flat = maps.reshape(*maps.shape[:2], -1)
    return flat[times][..., flat[t].argmax(axis=1)].astype(np.float32)


def spatial_factor(maps: Array) -> Array:
    """MPT eq. 9: how high both senses are at each map's peak."""
    values = np.concatenate([_at_peaks(maps, t, slice(t, t + 1)) for t in range(len(maps))])
    return (values[:, :-VISUAL_MAPS].mean(axis=1) + values[:, -VISUAL_MAPS:].mean(axis=1)) / 2


def temporal_factor(maps: Array, span: int = SPAN) -> Array:
    """MPT eq. 10: how high each map stays at its peak. At a tracklet's ends, the steps that exist are averaged."""
    spans = (_at_peaks(maps, t, slice(max(0, t - span), t + span + 1)) for t in range(len(maps)))
    return np.stack([np.diagonal(values.mean(axis=0)) for values in spans])


def paper_labels(maps: Array, faces: Array, loudest: Array) -> Array:
    """MPT eq. 10, as published."""
    return spatial_factor(maps) * temporal_factor(maps)


def hindsight_labels(maps: Array, faces: Array, loudest: Array) -> Array:
    """The paper's temporal factor, with a spatial factor that doesn't hold one sense's silence against the other.

    A visual map is as good as the face detector later proves it. An acoustic map is as good as it is high where the
    head was seen, against its highest value anywhere, which `loudest` has as (time, acoustic maps). `faces` says at
    which steps a face was found.
    """
    lasting = temporal_factor(maps)
    steps = np.arange(len(maps))
    last_face = np.maximum.accumulate(np.where(faces, steps, 0))
    proved = np.where(steps <= last_face[-1], 1.0, np.exp((last_face - steps) / FACE_MEMORY))
    tops = maps[:, -VISUAL_MAPS:].max(axis=(2, 3))
    support = lasting[:, -VISUAL_MAPS:] + faces[:, None]
    likeness = np.minimum(tops, support)
    visual = proved[:, None] * np.clip((likeness - CHANCE_LIKENESS) / (CLEAR_LIKENESS - CHANCE_LIKENESS), 0, 1)

    at_head = np.stack([_at_peaks(maps, t, slice(t, t + 1))[0, :-VISUAL_MAPS, -VISUAL_MAPS] for t in range(len(maps))])
    share_of_loudest = at_head / np.maximum(loudest, 1e-3)
    agreement = np.minimum(share_of_loudest, 1)
    return np.concatenate([agreement * -np.expm1(-lasting[:, :-VISUAL_MAPS] / AUDIBLE), visual], axis=1)


LABELS = {"hindsight": hindsight_labels, "paper": paper_labels}
