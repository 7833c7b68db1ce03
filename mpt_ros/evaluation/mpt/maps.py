"""The paper's measurements (eq. 1 to 7): stGCF and Siamese maps over the whole image, for one target."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from mpt_ros.audio.gcc import Correlator
from mpt_ros.audio.maps import Maps
from mpt_ros.audio.search import Search
from mpt_ros.audio.spectra import Analyser, Spectra
from mpt_ros.cues import Picture, Sound
from mpt_ros.geometry.camera import View
from mpt_ros.geometry.pose import Array
from mpt_ros.settings import Settings
from mpt_ros.training.labels import CHANCE_LIKENESS
from mpt_ros.vision.faces import mouth_of_box
from mpt_ros.vision.siamese import HEAD, Siamese

GRID = (90, 72)  # columns and rows on which the maps are fused: a cell for every 4 px of AV16.3's images
PLANES = 6  # the paper's d
FULL_SCALE = (
    95  # the percentile of a sequence's peaks that becomes 1. With the authors' 100, one click dims all the rest.
)


class PlainGcf:
    """GCC-PHAT with every bin alike: no speech detector, no noise model and no weight for onsets."""

    def __init__(self, first: Sound, view: View, depths: tuple[float, float], settings: Settings) -> None:
        """The planes span `depths`. The authors set those by hand, around the talker, for each camera."""
        stgcf = replace(settings.stgcf, depths=tuple(np.linspace(*depths, PLANES)))
        self._analyser = Analyser(first.array, stgcf)
        self._correlator = Correlator(first.array, self._analyser.frequencies, stgcf.speed_of_sound, diffuse_share=0)
        self._search = Search(first.array, settings.room, np.random.default_rng(settings.seed))
        self._maps = Maps(first.array, view.camera, stgcf, settings.room)
        self._source = first.pose.position

    def hear(self, sound: Sound, view: View) -> None:
        whitened, powers = self._analyser.whiten(sound.samples, sound.alive)
        tables = self._correlator.correlate(Spectra(whitened, np.ones_like(powers), sound.alive))
        self._maps.add(tables, sound.pose, view, sound.has_floor)
        if found := self._search.best(tables[-1], sound.pose, sound.has_floor):
            self._source = sound.pose.to_parent(found[0])

    def stgcf(self, view: View) -> Array:
        return self._maps.best(view)

    def gcf_pixel(self, view: View) -> Array:
        """Return the pixel nearest to the newest frame's most coherent point, anywhere in the room."""
        pixel = view.project(self._source[None])[0]
        return np.where(np.isfinite(pixel), pixel, view.camera.size / 2).clip(0, view.camera.size - 1)


class Target:
    """The first box's two templates, which are never renewed, and are sought in the whole of each image."""

    def __init__(self, first: Picture, mouth: Array, size: float, siamese: Siamese) -> None:
        self._siamese = siamese
        self._zoom = HEAD / size
        self._to_mouth = mouth_of_box(np.zeros(2), size)
        self._templates = siamese.templates(first.image, mouth - self._to_mouth, size)

    def responses(self, image: Array) -> Array:
        """Return each template's response to a head whose mouth is in each cell of the GRID, as (2, rows, columns)."""
        size = np.array(image.shape[1::-1])
        zoomed = cv2.warpAffine(image, self._zoom * np.eye(2, 3), np.round(self._zoom * size).astype(int))
        coarse = self._siamese.correlate(zoomed, self._templates)
        cell = size / GRID
        to_coarse = np.column_stack([np.diag(cell), (cell - 1) / 2 - self._to_mouth]) * self._zoom
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        fine = cv2.warpAffine(
            coarse, to_coarse / self._siamese.stride, GRID, flags=flags, borderMode=cv2.BORDER_REPLICATE
        )
        # SiamFC is trained to give the background nothing, and these features aren't.
        return np.maximum(fine.transpose(2, 0, 1) - CHANCE_LIKENESS, 0).astype(np.float16)


def normalised(maps: Sequence[Array]) -> Array:
    """Take a sequence's maps of one sense. Scale each from its own least value, to the sequence's highest peaks.

    That is how the authors' program does it. A map of silence, or of a hidden face, thus stays low.
    """
    stacked = np.array(maps, np.float32)
    least = stacked.min(axis=(2, 3), keepdims=True)
    top = np.percentile(stacked.max(axis=(2, 3)), FULL_SCALE)
    return np.minimum((stacked - least) / np.maximum(top - least, 1e-9), 1).astype(np.float16)


@dataclass(frozen=True, eq=False)
class Cues:
    """A sequence's normalised maps, as (images, maps, rows, columns)."""

    acoustic: Array  # at the sampling points
    visual: Array  # on the GRID

    def __len__(self) -> int:
        return len(self.visual)

    def at(self, index: int) -> Array:
        """Return eq. 7's V on the GRID: the acoustic maps, and then the visual."""
        heard = [
            cv2.resize(each.astype(np.float32), GRID, interpolation=cv2.INTER_CUBIC) for each in self.acoustic[index]
        ]
        return np.concatenate([heard, self.visual[index]]).clip(0, 1)
