"""The MPT paper's Tables 1 and 2, for any scenes with a bag and a truth.csv."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from mpt_ros.attention.fusion import Listener
from mpt_ros.attention.network import Network
from mpt_ros.cues import SECOND, AcousticCues, People, Picture, Step
from mpt_ros.errors import InputError
from mpt_ros.evaluation.mpt_baseline import PublishedMpt, Variant
from mpt_ros.evaluation.tables import table
from mpt_ros.geometry.pose import Array, lengths
from mpt_ros.io.bags import open_bag
from mpt_ros.io.recording import read_recording
from mpt_ros.io.truth import HEAD_RADIUS, Truth, read_truth
from mpt_ros.pipeline.graph import Graph
from mpt_ros.settings import Settings
from mpt_ros.tracking.models import BodyModel
from mpt_ros.vision.faces import mouth_of_box
from mpt_ros.vision.siamese import Siamese

GCF = "GCF"
OURS = "mpt_ros (no first box)"
VARIANTS = {
    "AO (stGCF)": Variant(sight=False, improved=True),
    "VO": Variant(sound=False, improved=True),
    "AvgAtt": Variant(),
    "MPAtt": Variant(learned=True),
    "AvgAtt + IPF": Variant(improved=True),
    "MPAtt + IPF (MPT)": Variant(learned=True, improved=True),
}
METHODS = (GCF, *VARIANTS, OURS)
TABLE_1 = ("AO (stGCF)", "VO", "MPAtt + IPF (MPT)", OURS)
NOTE = (
    "MAE is in pixels and ACC in %. SiamFC's weights were replaced by MobileNetV3-small's, so these are not the "
    "paper's own figures."
)
Errors = dict[str, Array]  # for each method: rows of seconds, pixels of error, and the head's radius


def _masked(values: Iterable[Any]) -> Iterator[Any]:
    for value in values:
        if isinstance(value, Picture):
            image, third = value.image.copy(), value.image.shape[1] // 3
            image[:, third : 2 * third] = 0
            value = replace(value, decode=image.view)
        yield value


class _Run:
    """Every method on one scene. They are scored from the first image in which the target is clear of the mask."""

    def __init__(self, truths: list[Truth], settings: Settings, network: Network) -> None:
        target = Counter(truth.person for truth in truths if truth.speaking).most_common(1) or [(truths[0].person, 0)]
        self._truths = {round(t.stamp, -6): t for t in truths if t.person == target[0][0] and t.pixel is not None}
        self._settings, self._network, self._listener = settings, network, Listener(settings.stgcf)
        self._trackers: dict[str, PublishedMpt] = {}
        self._pictures: dict[int, Picture] = {}
        self._sounds: list[AcousticCues] = []
        self._pixels: dict[str, Array] = {}
        self.rows: dict[str, list[tuple[float, float, float]]] = defaultdict(list)

    def take(self, value: Any) -> None:
        if isinstance(value, Picture):
            self._pictures[value.stamp] = value
        elif isinstance(value, AcousticCues):
            self._sounds = [*self._sounds[-8:], value]
        elif isinstance(value, People) and (picture := self._pictures.pop(value.stamp, None)):
            self._step(picture, value)

    def _step(self, picture: Picture, people: People) -> None:
        truth, view = self._truths.get(round(picture.stamp, -6)), picture.view
        zoom = view.camera.width / picture.source_size[0]
        heard = tuple(sound for sound in self._sounds if sound.stamp <= picture.stamp)
        if not self._trackers and not (truth and self._start(picture, truth, zoom)):
            return
        acoustic = self._listener.maps(Step(picture.stamp, picture.frame, heard))
        self._pixels |= {name: tracker.step(picture, acoustic) for name, tracker in self._trackers.items()}
        for name, found in ((GCF, heard[-1].peaks[0] if heard and heard[-1].peaks else None), (OURS, people.speaker)):
            if found and view.camera.contains(pixel := view.project(found.position[None])[0]):
                self._pixels[name] = pixel
        if truth is not None and truth.pixel is not None:
            for name in METHODS:
                pixel = (self._pixels.get(name, view.camera.size / 2) + 0.5) / zoom - 0.5
                self.rows[name].append((picture.stamp / SECOND, float(lengths(pixel - truth.pixel)), truth.radius))

    def _start(self, picture: Picture, truth: Truth, zoom: float) -> bool:
        mouth, size = np.asarray(truth.pixel) * zoom, truth.radius * zoom * BodyModel.face_height / HEAD_RADIUS
        centre, camera = mouth - mouth_of_box(np.zeros(2), size), picture.view.camera
        if (
            min(*centre, *(camera.size - centre)) < size
            or abs(centre[0] - camera.width / 2) < camera.width / 6 + size / 2
        ):
            return False
        siamese = Siamese(self._settings.visual.backbone)
        self._trackers = {
            name: PublishedMpt(variant, picture, centre, size, siamese, self._network, self._settings.seed)
            for name, variant in VARIANTS.items()
        }
        return True


def run_scene(folder: Path, settings: Settings, network: Network, mask: bool) -> Errors:
    truths = read_truth(folder / "truth.csv")
    run = _Run(truths, settings, network)
    with open_bag(folder / "bag") as bag:
        inputs = read_recording(bag, settings)
        for value in Graph(settings).run(_masked(inputs) if mask else inputs):
            run.take(value)
    if not run.rows:
        raise InputError(
            f"In {folder} the talker is never in view beside the image's middle third. Give another scene."
        )
    return {name: np.array(rows) for name, rows in run.rows.items()}


def _cells(runs: Sequence[Errors], method: str) -> list[str]:
    errors = [run[method] for run in runs]
    return [
        f"{np.mean([e[:, 1].mean() for e in errors]):.1f}",
        f"{100 * np.mean([(e[:, 1] <= e[:, 2]).mean() for e in errors]):.1f}",
    ]


def report(results: dict[str, tuple[Errors, Errors]]) -> str:
    """`results` has each scene's plain run and its masked one."""
    heading = ["MAE", "ACC", "masked MAE", "masked ACC"]
    first = [
        [scene, m, *_cells([runs[0]], m), *_cells([runs[1]], m)] for scene, runs in results.items() for m in TABLE_1
    ]
    plain, masked = zip(*results.values(), strict=True)
    second = [[method, *_cells(plain, method), *_cells(masked, method)] for method in METHODS]
    tables = table(["Scene", "Method", *heading], first), table(["Mean of the scenes", *heading], second)
    return "Table 1\n\n{}\n\nTable 2\n\n{}\n\n{}".format(*tables, NOTE)


def plot(results: dict[str, tuple[Errors, Errors]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(12, 2.8 * len(results)), layout="constrained")
    for row, (scene, runs) in zip(figure.subplots(len(results), 2, squeeze=False), results.items(), strict=True):
        for axes, run, kind in zip(row, runs, ("plain", "masked"), strict=True):
            for method in TABLE_1:
                times, errors, _ = run[method].T
                gaps = np.diff(times, prepend=times[0]) > 0.3
                axes.plot(times - times[0], np.where(gaps, np.nan, errors), label=method, linewidth=1)
            axes.set_title(f"{scene}, {kind}", parse_math=False)
            axes.set(xlabel="time (s)", ylabel="error (px)", ylim=(0, 150))
    figure.axes[0].legend(fontsize="small")
    figure.savefig(path, format="png")
