"""D'Arca et al.'s Tables 1 and 2, on simulated versions of their scenarios."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import motmetrics
import numpy as np

from mpt_ros.cues import BLOCK_TIME, AcousticCues, People, Sound, VisualCues
from mpt_ros.evaluation.darca_baseline import PublishedDarca
from mpt_ros.evaluation.darca_scenarios import OFFICE_IMAGE_STEPS, SCENARIOS
from mpt_ros.evaluation.metrics import aligned
from mpt_ros.evaluation.tables import table
from mpt_ros.geometry.pose import lengths
from mpt_ros.identity.gallery import Gallery
from mpt_ros.identity.store import Store
from mpt_ros.io.messages import Entry, write_bag
from mpt_ros.io.recording import read_file
from mpt_ros.io.truth import Truth
from mpt_ros.pipeline.graph import Graph
from mpt_ros.pipeline.stages import select
from mpt_ros.settings import Settings, VoiceSettings, at_every_image
from mpt_ros.simulation.demo_scene import enrol_cast
from mpt_ros.simulation.simulator import Simulator
from mpt_ros.tools.track import track
from mpt_ros.training.sources import for_each_seed

SYSTEMS = ("AVT", "AVT+SR", "AVT+SR+CM", "mpt_ros")
HIT = 0.5  # m
NOTE = (
    "All our figures are simulated. * marks a stand-in for a real recording. MOTP and MOTA count everyone who is in "
    "the image or speaks, hidden or not. Speaker error is the share of speech whose floor-holder has a wrong name "
    "or none."
)


def scores(truths: Sequence[Truth], steps: Sequence[People]) -> tuple[float, float, float]:
    """CLEAR MOT's precision in metres and accuracy in %, and the speaker error in %."""
    accumulator, wrong = motmetrics.MOTAccumulator(auto_id=True), []
    for everyone, step in aligned(truths, steps):
        tracks = list(step.people) if step else []
        wrong += [not (step and step.speaker and step.speaker.name == t.name) for t in everyone if t.speaking]
        present = [truth for truth in everyone if truth.speaking or truth.pixel is not None]
        for absent in (truth for truth in everyone if truth not in present):  # still knowing of them is no error
            if unsensed := [track for track in tracks if not track.seen and not track.has_floor]:
                tracks.remove(min(unsensed, key=lambda track, at=absent.position: float(lengths(track.position - at))))  # type: ignore[misc]
        apart = np.reshape(
            [lengths((t.position - track.position)[:2]) for t in present for track in tracks],
            (len(present), len(tracks)),
        )
        accumulator.update(
            [t.person for t in present], [track.id for track in tracks], np.where(apart <= HIT, apart, np.nan)
        )
    summary = motmetrics.metrics.create().compute(accumulator, metrics=["motp", "mota"], return_dataframe=False)
    return float(summary["motp"]), 100 * float(summary["mota"]), 100 * float(np.mean(wrong))


def run_scenario(settings: Settings, name: str, seed: int) -> list[tuple[float, float, float]]:
    """The scores of each of SYSTEMS. `settings` names a folder in which the cast is enrolled."""
    scenario, settings = SCENARIOS[name], replace(settings, seed=seed)
    simulator = Simulator(replace(scenario.scene, seed=seed))

    def is_kept(entry: Entry) -> bool:
        return (
            not (scenario.was_real and "camera" in entry.topic) or entry.arrival // BLOCK_TIME % OFFICE_IMAGE_STEPS < 1
        )

    with tempfile.TemporaryDirectory() as folder:
        write_bag(Path(folder) / "bag", filter(is_kept, simulator.run()))
        ours = list(track(Path(folder) / "bag", settings))
        front = Graph(at_every_image(settings), select("stgcf", "visual"))  # as the paper's tracker takes them all
        made = front.run(read_file(Path(folder) / "bag", settings))
        values = [value for value in made if isinstance(value, Sound | AcousticCues | VisualCues)]
    prints = Store(Path(settings.voices.folder)).load()[0]
    names, gallery = [voice.name for voice in prints], Gallery(prints, VoiceSettings(method="paper"))
    results = []
    for baseline in (
        PublishedDarca(names, None, False),
        PublishedDarca(names, gallery, False),
        PublishedDarca(names, gallery, True),
    ):
        made = Graph(settings, [baseline.spec()]).run(values)
        results.append([value for value in made if isinstance(value, People)])
    results.append(ours)
    halfway = (simulator.epoch + simulator.stamp) // 2
    truths = [truth for truth in simulator.truths if not scenario.relay or truth.person == (truth.stamp > halfway)]
    return [scores(truths, steps) for steps in results]


def _job(settings: Settings, names: Sequence[str], runs: int, index: int) -> list[tuple[float, float, float]]:
    return run_scenario(settings, names[index // runs], index % runs)


def compare(settings: Settings, runs: int, names: Sequence[str]) -> str:
    with tempfile.TemporaryDirectory() as voices:
        enrol_cast(SCENARIOS["InOut"].scene, Path(voices))
        job = partial(_job, replace(settings, voices=replace(settings.voices, folder=voices)), names, runs)
        results = np.reshape(list(for_each_seed(job, range(len(names) * runs))), (len(names), runs, len(SYSTEMS), 3))
    rows = []
    for name, measured in zip(names, results.mean(axis=1), strict=True):
        scenario = SCENARIOS[name]
        for system, (motp, mota, error), published in zip(SYSTEMS, measured, [*scenario.published, None], strict=True):
            title = name + "*" * scenario.was_real if system == SYSTEMS[0] else ""
            rows.append(
                [
                    title,
                    system,
                    f"{motp:.2f}",
                    f"{mota:.0f}",
                    f"{error:.1f}",
                    " / ".join(f"{v:g}" for v in published or ()),
                ]
            )
    return f"{table(['Scenario', 'System', 'MOTP (m)', 'MOTA (%)', 'Speaker error (%)', 'Published'], rows)}\n\n{NOTE}"
