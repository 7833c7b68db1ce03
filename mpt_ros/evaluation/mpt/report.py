"""The paper's Tables 1 and 2, and its plot of the error against time."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from mpt_ros.evaluation.mpt import methods
from mpt_ros.evaluation.mpt.methods import Errors
from mpt_ros.evaluation.tables import table

Run = dict[str, Errors]  # by method
Results = Mapping[str, Sequence[Run]]  # each scene's plain run, and its masked one

COMPARED = (methods.STGCF, methods.SIAMESE, methods.MPT, methods.OURS)
PUBLISHED = {  # the paper's Table 2 on AV16.3: MAE in pixels, plain and masked
    methods.GCF: "80.2 / 80.2",
    methods.STGCF: "28.4 / 28.4",
    methods.SIAMESE: "18.4 / 117.4",
    methods.AVERAGE: "22.6 / 33.5",
    methods.LEARNED: "12.6 / 24.6",
    methods.AVERAGE_FILTERED: "17.3 / 26.9",
    methods.MPT: "4.3 / 17.6",
    methods.OURS: "",
}
FIGURES = ("MAE", "ACC", "Masked MAE", "Masked ACC")
NOTE = "MAE is in pixels and ACC in %. SiamFC's weights were replaced by MobileNetV3-small's."
GREATEST_PLOTTED = 150  # px


def _figures(scenes: Sequence[Sequence[Run]], method: str) -> list[str]:
    cells = []
    for runs in zip(*scenes, strict=True):
        cells.append(f"{np.mean([run[method].pixels.mean() for run in runs]):.1f}")
        cells.append(f"{100 * np.mean([run[method].are_hits.mean() for run in runs]):.1f}")
    return cells


def by_scene(results: Results) -> str:
    rows = [[scene, method, *_figures([runs], method)] for scene, runs in results.items() for method in COMPARED]
    return table(["Scene", "Method", *FIGURES], rows)


def ablation(results: Results) -> str:
    """Return a row for each method that has been run."""
    scenes = list(results.values())
    rows = [[method, *_figures(scenes, method), paper] for method, paper in PUBLISHED.items() if method in scenes[0][0]]
    return table(["Mean of the scenes", *FIGURES, "The paper's MAE"], rows)


def plot(results: Results, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(12, 2.4 * len(results)), layout="constrained")
    for row, (scene, runs) in zip(figure.subplots(len(results), 2, squeeze=False), results.items(), strict=True):
        for axes, run, kind in zip(row, runs, ("plain", "masked"), strict=True):
            for method in COMPARED:
                axes.plot(run[method].times, run[method].pixels, label=method, linewidth=1)
            axes.set_title(f"{scene}, {kind}", parse_math=False)
            axes.set(xlabel="time (s)", ylabel="error (px)", ylim=(0, GREATEST_PLOTTED))
    figure.axes[0].legend(fontsize="small")
    figure.savefig(path, format="png")
