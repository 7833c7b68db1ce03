"""MPT as published (Li, Liu and Tang, 2022): one target from a first box, and a particle filter on the image."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from mpt_ros.attention.fusion import stacked, window_of_mouths
from mpt_ros.attention.network import Network
from mpt_ros.cues import WINDOW_HEADS, Picture, Tracklet
from mpt_ros.geometry.pose import Array
from mpt_ros.vision.faces import mouth_of_box
from mpt_ros.vision.siamese import Siamese

PARTICLES = 100
# The paper gives neither of these. The share is that of its authors' program.
RESET_SHARE = 0.15
DIFFUSION = 0.3  # head heights for each image


@dataclass(frozen=True)
class Variant:
    """Which of the paper's parts are used. Without `learned`, every map has the same weight."""

    sound: bool = True
    sight: bool = True
    learned: bool = False
    improved: bool = False


class PublishedMpt:
    def __init__(
        self,
        variant: Variant,
        first: Picture,
        centre: Array,
        size: float,
        siamese: Siamese,
        network: Network,
        seed: int,
    ) -> None:
        self._variant, self._size, self._siamese, self._network = variant, size, siamese, network
        self._templates = siamese.templates(first.image, centre, size)
        self._mouth, self._to_mouth = mouth_of_box(centre, size), mouth_of_box(np.zeros(2), size)
        self._particles, self._rng = np.tile(self._mouth, (PARTICLES, 1)), np.random.default_rng(seed)

    def step(self, picture: Picture, acoustic: Array) -> Array:
        """Return the mouth's pixel."""
        fused, rng = self._fusion_map(picture, acoustic), self._rng
        if self._variant.improved and fused.any():
            reset = rng.permutation(PARTICLES)[: round(RESET_SHARE * PARTICLES)]
            self._particles[reset] = np.unravel_index(fused.argmax(), fused.shape)[::-1]
        moved = self._particles + rng.normal(0, DIFFUSION * self._size, self._particles.shape)
        particles = moved.clip(0, picture.view.camera.size - 1)
        weights = fused[tuple(particles.round().astype(int).T[::-1])].astype(float) + 1e-9
        weights /= weights.sum()
        self._mouth, self._particles = weights @ particles, particles[rng.choice(PARTICLES, PARTICLES, p=weights)]
        return self._mouth

    def _fusion_map(self, picture: Picture, acoustic: Array) -> Array:
        """Eq. 11, over the whole image."""
        variant, camera, centre = self._variant, picture.view.camera, self._mouth - self._to_mouth
        size = (camera.width, camera.height)
        if not variant.sight:
            return cv2.resize(acoustic.mean(axis=0), size)
        responses = self._siamese.respond(picture.image, centre, self._size, self._templates)
        window = np.array([*centre, WINDOW_HEADS * self._size])
        tracklet = Tracklet(0, centre, self._size, self._mouth, 0.0, responses, window)
        weights = (
            self._network(stacked(acoustic, tracklet, camera)[None])[0]
            if variant.learned
            else np.ones(len(acoustic) + 2, np.float32)
        )
        corner, step = window_of_mouths(tracklet)
        seen = cv2.warpAffine(
            np.einsum("c,cyx->yx", weights[-2:], responses), np.column_stack([step * np.eye(2), corner]), size
        )
        return (seen + variant.sound * cv2.resize(np.einsum("c,cyx->yx", weights[:-2], acoustic), size)) / len(weights)
