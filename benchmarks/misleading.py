"""How often a well-calibrated robot is corrected, when the faces that it sees have nothing to do with the voices.

Each scene's video is paired with every other scene's sound, so that the faces mouth words in silence while people
whom the camera doesn't show talk and walk. No layout is ever confirmed, which is when a correction takes least.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import numpy as np

from mpt_ros.calibration.stage import Calibrator
from mpt_ros.cues import NO_MAPS, AcousticCues, Correction, Peak, VisualCues
from mpt_ros.geometry.pose import Pose, unit
from mpt_ros.settings.loading import from_values
from mpt_ros.tools.track import run_bag

Cues = list[AcousticCues | VisualCues]
Placement = Callable[[AcousticCues, Pose, Pose], Peak]
SEED = 0  # of the time at which each pair's sound starts, and of the way that its room is turned
UP = np.array([0.0, 0.0, 1.0])
DISTANCE = 2.0  # m to a voice that is placed anew
LOBE = 0.016  # m of path: the width of speech's correlation


def _cues(bag: Path) -> Cues:
    values = run_bag(bag, from_values({"calibration.automatic": False}))
    cues = [value for value in values if isinstance(value, AcousticCues | VisualCues)]
    return [replace(each, maps=NO_MAPS) if isinstance(each, AcousticCues) else each for each in cues]


def _in_the_room(heard: AcousticCues, pose: Pose, turn: Pose) -> Peak:
    """Return the block's peak as an array at that pose would hear it, from its direction in the turned room."""
    array = heard.array
    position = pose.position + DISTANCE * turn.to_parent(unit(heard.peaks[0].position - heard.pose.position))
    true_lags = np.repeat(array.lag_indices(pose.to_child(position)[None])[:, 0], 2 * array.reach + 1)
    table = np.exp(-(((np.arange(array.table_size) - true_lags) * array.lag_step / LOBE) ** 2) / 2)
    return replace(heard.peaks[0], position=position, table=table)


def _on_the_head(heard: AcousticCues, pose: Pose, _: Pose) -> Peak:
    """Return the peak as it was heard. Nobody moves so, as it sweeps through the room with both scenes' heads."""
    return replace(heard.peaks[0], position=pose.to_parent(heard.pose.to_child(heard.peaks[0].position)))


def _paired(video: Cues, sound: Cues, place: Placement, rng: np.random.Generator) -> Cues:
    blocks = [each for each in sound if isinstance(each, AcousticCues)]
    index = int(rng.integers(len(blocks)))
    turn = Pose.about(UP, rng.uniform(0, 2 * np.pi))
    paired: Cues = []
    for cues in video:
        if isinstance(cues, VisualCues):
            paired.append(cues)
            continue
        index = (index + 1) % len(blocks)
        heard = blocks[index]
        peaks = (place(heard, cues.pose, turn),) if heard.peaks else ()
        paired.append(replace(heard, stamp=cues.stamp, pose=cues.pose, peaks=peaks))
    return paired


def _without_lips(scene: Cues) -> Cues:
    return [
        replace(cues, tracklets=tuple(replace(tracklet, opening=None) for tracklet in cues.tracklets))
        if isinstance(cues, VisualCues)
        else cues
        for cues in scene
    ]


def _is_corrected(scene: Cues) -> bool:
    calibrator = Calibrator(from_values({}))
    return any(isinstance(made, Correction) for cues in scene for made in calibrator.process(cues))


def rows(bags: Sequence[Path]) -> Iterator[list[str]]:
    scenes = [_cues(bag) for bag in bags]
    pairs = list(permutations(range(len(scenes)), 2))
    rng = np.random.default_rng(SEED)
    for title, place in {"stay in the room": _in_the_room, "turn with the head": _on_the_head}.items():
        counts = [
            sum(_is_corrected(_paired(videos[seen], scenes[heard], place, rng)) for seen, heard in pairs)
            for videos in (scenes, [_without_lips(scene) for scene in scenes])
        ]
        yield [title, *(f"{count} of {len(pairs)}" for count in counts)]
