"""A scene as a one-target tracker's task: the images that count, their truth, and the cues of each."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mpt_ros.cues import FACE_HEIGHT, SECOND, People, Picture, Sensed, Sound
from mpt_ros.errors import InputError
from mpt_ros.evaluation.mpt.maps import Cues, PlainGcf, Target, normalised
from mpt_ros.geometry.pose import Array
from mpt_ros.io.recording import read_file
from mpt_ros.io.truth import HEAD_RADIUS, Truth, read_truth
from mpt_ros.pipeline.graph import Graph
from mpt_ros.pipeline.stages import select
from mpt_ros.settings import Settings
from mpt_ros.vision.siamese import Siamese

FEWEST_IMAGES = 25


class Shot(NamedTuple):
    picture: Picture
    truth: Truth
    mouth: Array  # in the picture's pixels, which are the driver's unless those are more than `camera.max_size`
    radius: float  # half the head's diagonal, likewise


@dataclass(frozen=True, eq=False)
class Clip:
    """The arrays have a row for each image that is scored."""

    times: Array  # s
    mouths: Array  # px
    radii: Array  # px
    image_size: Array
    cues: Cues
    gcf: Array  # px, of the plain global coherence field's peak

    @property
    def face_size(self) -> float:
        """The height of the first box."""
        return _face_size(self.radii[0])


class Recording:
    """The target is whoever talks most. It is followed through the longest stretch in which its head stays in view."""

    def __init__(self, folder: Path, settings: Settings) -> None:
        self._settings = settings
        truths = read_truth(folder / "truth.csv")
        self._inputs = list(read_file(folder / "bag", settings))
        self._shots = _longest_stretch(self._inputs, truths)
        if len(self._shots) < FEWEST_IMAGES:
            raise InputError(f"In {folder} the talker never stays in view. Give another scene.")
        if not any(isinstance(value, Sound) and value.array.is_directional for value in self._inputs):
            raise InputError(f"{folder} has no audio from an array. Give a scene with two or more microphones.")

    def plain(self) -> Clip:
        heard, gcf = zip(*self._hear(), strict=True)
        pictures, truths, mouths, radii = zip(*self._shots, strict=True)
        return Clip(
            times=np.array([truth.stamp - truths[0].stamp for truth in truths]) / SECOND,
            mouths=np.array(mouths),
            radii=np.array(radii),
            image_size=pictures[0].view.camera.size,
            cues=Cues(normalised(heard), self._see(pictures)),
            gcf=np.array(gcf),
        )

    def clips(self) -> tuple[Clip, Clip]:
        """Return the plain one and the masked one. The first box is the same in both, and so is the sound."""
        plain = self.plain()
        masked_cues = replace(plain.cues, visual=self._see(_masked(shot.picture) for shot in self._shots))
        return plain, replace(plain, cues=masked_cues)

    def our_pixels(self) -> tuple[Array, Array]:
        """Return mpt_ros's estimates, likewise."""
        masked_inputs = (_masked(value) if isinstance(value, Picture) else value for value in self._inputs)
        return self._track(self._inputs), self._track(masked_inputs)

    def _hear(self) -> Iterator[tuple[Array, Array]]:
        """Yield each image's stGCF maps and GCF pixel, from the sound up to its time."""
        sounds = [value for value in reversed(self._inputs) if isinstance(value, Sound)]
        depths = [shot.picture.view.pose.to_child(shot.truth.position)[2] for shot in self._shots]
        field = PlainGcf(sounds[-1], self._shots[0].picture.view, (min(depths), max(depths)), self._settings)
        for picture, *_ in self._shots:
            while sounds and sounds[-1].stamp <= picture.stamp:
                field.hear(sounds.pop(), picture.view)
            yield field.stgcf(picture.view), field.gcf_pixel(picture.view)

    def _see(self, pictures: Iterable[Picture]) -> Array:
        first = self._shots[0]
        target = Target(first.picture, first.mouth, _face_size(first.radius), Siamese(self._settings.visual.backbone))
        return normalised([target.responses(picture.image) for picture in pictures])

    def _track(self, inputs: Iterable[Sensed]) -> Array:
        """Return the floor-holder's pixel in each image. Where there is none the last counts, or else the centre."""
        made = Graph(self._settings, select("stgcf", "visual", "attention", "tracker")).run(inputs)
        speakers = {value.stamp: value.speaker for value in made if isinstance(value, People)}
        pixel = self._shots[0].picture.view.camera.size / 2
        pixels = []
        for picture, *_ in self._shots:
            if speaker := speakers.get(picture.stamp):
                projected = picture.view.project(speaker.position[None])[0]
                pixel = projected if picture.view.camera.contains(projected) else pixel
            pixels.append(pixel)
        return np.array(pixels)


def _face_size(radius: float) -> float:
    return float(radius) * FACE_HEIGHT / HEAD_RADIUS


def _masked(picture: Picture) -> Picture:
    """Return it with its middle third black."""
    image = picture.image.copy()
    third = image.shape[1] // 3
    image[:, third : 2 * third] = 0
    return replace(picture, decode=image.view)


def _longest_stretch(inputs: Sequence[Sensed], truths: Sequence[Truth]) -> list[Shot]:
    speech = Counter(truth.person for truth in truths if truth.speaking)
    target = max(speech, key=speech.__getitem__, default=truths[0].person)
    by_millisecond = {round(truth.stamp, -6): truth for truth in truths if truth.person == target}
    pictures = (value for value in inputs if isinstance(value, Picture))
    shots = [_shot(picture, by_millisecond.get(round(picture.stamp, -6))) for picture in pictures]
    stretches = ([shot for shot in stretch if shot] for _, stretch in groupby(shots, key=bool))
    return max(stretches, key=len, default=[])


def _shot(picture: Picture, truth: Truth | None) -> Shot | None:
    """Return None unless the whole head is in the picture."""
    if truth is None or truth.pixel is None:
        return None
    camera = picture.view.camera
    zoom = camera.width / picture.source_size[0]
    mouth = (truth.pixel + 0.5) * zoom - 0.5
    radius = truth.radius * zoom
    return Shot(picture, truth, mouth, radius) if np.minimum(mouth, camera.size - mouth).min() > radius else None
