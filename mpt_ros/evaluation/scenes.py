"""A scene's cues, worked out once so that many trackers can be run on them."""

from __future__ import annotations

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from mpt_ros.attention.network import Network
from mpt_ros.attention.stage import Attention
from mpt_ros.cues import AcousticCues, People, VisualCues
from mpt_ros.geometry.camera import View
from mpt_ros.io.bags import open_bag
from mpt_ros.io.recording import read_recording
from mpt_ros.io.truth import Truth, read_truth
from mpt_ros.pipeline.graph import Graph
from mpt_ros.pipeline.stages import select
from mpt_ros.settings import Settings
from mpt_ros.simulation.scene import Motion, Scene
from mpt_ros.simulation.simulator import write_scene


@dataclass(frozen=True, eq=False)
class Cued:
    cues: list[AcousticCues | VisualCues]
    truths: list[Truth]

    @classmethod
    def read(cls, folder: Path, settings: Settings) -> Cued:
        """Take a folder that has `bag` and `truth.csv`."""
        truths = read_truth(folder / "truth.csv")
        with open_bag(folder / "bag") as bag:
            values = Graph(settings, select("stgcf", "visual")).run(read_recording(bag, settings))
            return cls([value for value in values if isinstance(value, AcousticCues | VisualCues)], truths)

    @classmethod
    def simulate(cls, scene: Scene, head: Motion, settings: Settings) -> Cued:
        with tempfile.TemporaryDirectory() as folder:
            write_scene(Path(folder), scene, head)
            return cls.read(Path(folder), settings)

    @property
    def views(self) -> dict[int, View]:
        return {cue.stamp: cue.view for cue in self.cues if isinstance(cue, VisualCues)}

    def track(self, settings: Settings, network: Network | None = None) -> list[People]:
        attention, tracker = select("attention", "tracker")
        attention = replace(attention, build=lambda settings, _: Attention(settings, network))
        return [value for value in Graph(settings, [attention, tracker]).run(self.cues) if isinstance(value, People)]
