"""The paper's Tables 1 and 2, on simulated versions of its scenarios."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import product, zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mpt_ros.cues import BLOCK_TIME, AcousticCues, People, Sound, Value, VisualCues
from mpt_ros.evaluation.darca.scenarios import OFFICE_IMAGE_STEPS, SCENARIOS, Scenario
from mpt_ros.evaluation.darca.scoring import RULE, Scores, scores
from mpt_ros.evaluation.darca.tracker import PublishedDarca
from mpt_ros.evaluation.darca.voices import Conversation, Recogniser
from mpt_ros.evaluation.tables import table
from mpt_ros.geometry.pose import Array
from mpt_ros.identity.gallery import Gallery
from mpt_ros.identity.store import Store
from mpt_ros.io.messages import Entry, write_bag
from mpt_ros.io.truth import Truth
from mpt_ros.pipeline.graph import Graph
from mpt_ros.settings import Settings
from mpt_ros.simulation.cast import enrol_cast
from mpt_ros.simulation.simulator import Simulator
from mpt_ros.tools.track import run_bag
from mpt_ros.training.sources import on_every_core

SYSTEMS = ("AVT", "AVT+SR", "AVT+SR+CM", "mpt_ros")
FIGURES = ("MOTP (m)", "MOTA (%)", "Speaker error (%)")
DECIMALS = (2, 0, 1)
NOTE = (
    "Each figure is the mean of the runs, ± their standard deviation. All ours are simulated, and * marks a stand-in "
    "for a real recording. SR is the share of the segments that the recogniser alone gets wrong."
)


class Run(NamedTuple):
    scores: list[Scores]  # of each of SYSTEMS
    recogniser_error: float  # %


def record(scenario: Scenario, settings: Settings) -> tuple[list[Value], list[Truth]]:
    """Return the sound, the cues that every system shares and mpt_ros's steps, and the truth."""
    simulator = Simulator(replace(scenario.scene, seed=settings.seed))

    def is_kept(entry: Entry) -> bool:
        is_slow = scenario.was_real and "camera" in entry.topic
        return not is_slow or entry.arrival // BLOCK_TIME % OFFICE_IMAGE_STEPS < 1

    with tempfile.TemporaryDirectory() as folder:
        write_bag(Path(folder, "bag"), filter(is_kept, simulator.run()))
        made = run_bag(Path(folder, "bag"), settings)
        values: list[Value] = [each for each in made if isinstance(each, Sound | AcousticCues | VisualCues | People)]
    halfway = (simulator.epoch + simulator.stamp) // 2
    truths = [truth for truth in simulator.truths if not scenario.relay or truth.person == (truth.stamp > halfway)]
    return values, truths


def judge(values: Sequence[Value], truths: Sequence[Truth], settings: Settings) -> Run:
    """`settings` names a folder in which the cast is enrolled."""
    prints, _ = Store(Path(settings.voices.folder)).load()
    gallery = Gallery(sorted(prints, key=lambda voice: voice.name), settings.voices)
    with_voices = PublishedDarca(gallery.names, Recogniser(gallery))
    baselines = (
        PublishedDarca(gallery.names),
        with_voices,
        PublishedDarca(gallery.names, Recogniser(gallery), Conversation()),
    )
    cues = [value for value in values if not isinstance(value, People)]
    outputs = [*(Graph(settings, [baseline.spec()]).run(cues) for baseline in baselines), values]
    results = [scores(truths, [value for value in output if isinstance(value, People)]) for output in outputs]
    talkers = {truth.stamp: truth.name for truth in truths if truth.speaking}
    mistakes = [name != talkers[stamp] for stamp, name in with_voices.recognised if stamp in talkers]
    return Run(results, 100 * float(np.mean(mistakes)))


def _enrol(settings: Settings, folder: Path, run: int) -> Settings:
    """Return a run's settings. As in the paper, its voices are learned in conditions that don't match the test's."""
    seed = settings.seed + run
    voices = folder / str(run)
    enrol_cast(SCENARIOS["InOut"].scene, voices, room=seed)
    return replace(settings, seed=seed, voices=replace(settings.voices, folder=str(voices)))


def _run(task: tuple[str, Settings]) -> Run:
    name, settings = task
    return judge(*record(SCENARIOS[name], settings), settings)


def compare(settings: Settings, runs: int, names: Sequence[str]) -> str:
    with tempfile.TemporaryDirectory() as voices:
        enrolled = list(on_every_core(partial(_enrol, settings, Path(voices)), range(runs)))
        results = list(on_every_core(_run, list(product(names, enrolled))))
    figures = np.reshape([run.scores for run in results], (len(names), runs, len(SYSTEMS), len(FIGURES)))
    errors = np.reshape([run.recogniser_error for run in results], (len(names), runs)).mean(axis=1)

    rows = []
    for name, measured, error in zip(names, figures, errors, strict=True):
        scenario = SCENARIOS[name]
        titles = [
            name + ("*" if scenario.was_real else ""),
            f"SR {error:.1f}%; published {scenario.recogniser_error:g}%",
        ]
        published = [" / ".join(f"{value:g}" for value in each) for each in scenario.published]
        rows += _rows(titles, measured, published)
    rows += _rows(["Mean of the scenarios"], figures.mean(axis=0), [])
    return f"{table(['Scenario', 'System', *FIGURES, 'Published'], rows)}\n\n{NOTE} {RULE}"


def _rows(titles: Sequence[str], measured: Array, published: Sequence[str]) -> list[list[str]]:
    """`measured` is (runs, SYSTEMS, FIGURES)."""
    means = measured.mean(axis=0)
    spreads = measured.std(axis=0)
    figures = [
        [f"{mean:.{places}f} ± {spread:.{places}f}" for mean, spread, places in zip(*each, DECIMALS, strict=True)]
        for each in zip(means, spreads, strict=True)
    ]
    lines = zip_longest(titles, SYSTEMS, figures, published, fillvalue="")
    return [[title, system, *cells, paper] for title, system, cells, paper in lines]
