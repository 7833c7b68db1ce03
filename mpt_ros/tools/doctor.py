"""What is wrong with a robot's sensors, from a few seconds of their messages."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from mpt_ros.attention.network import load_network
from mpt_ros.calibration.reports import differences, suspicions
from mpt_ros.cues import BLOCK_TIME, SECOND, Correction, Doubt, Picture, Sensed, Sound
from mpt_ros.errors import InputError
from mpt_ros.identity.store import Store
from mpt_ros.io.bags import open_bag
from mpt_ros.io.recording import open_sensors
from mpt_ros.io.topics import find_roles, read_entries
from mpt_ros.models import catalogue, runtime
from mpt_ros.models.absence import absences, chosen, is_optional
from mpt_ros.pipeline.graph import Graph
from mpt_ros.pipeline.stages import select
from mpt_ros.settings import Settings

SLOW_CAMERA = 4.5  # Hz
LOST_AUDIO = 0.1  # share
LATE = 0.3  # s from a stamp to its arrival
EARLY = 0.05  # s by which it may be after that
CONFIRMED = 0.01  # the doubt of the array's layout
PERSISTENT = 0.3  # the share of the time for which a problem must last


@dataclass(frozen=True)
class Finding:
    is_fault: bool
    text: str


class Examination:
    """Takes what the input layer makes and says, and sums it up."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._stamps: dict[type, list[int]] = defaultdict(list)
        self._delays: dict[type, list[float]] = defaultdict(list)
        self._latest: dict[type, Sensed] = {}
        self._problems: dict[str, list[str]] = defaultdict(list)
        self._checks = 0
        self._missing = list(self._missing_files())
        self._graph = Graph(settings, [] if self._missing else select("stgcf", "visual", "calibration"))
        self._calibration: Correction | Doubt | None = None  # a correction, or else the latest doubt

    def note(self, value: Sensed) -> None:
        if isinstance(value, Picture) and not value.is_readable:
            return
        stamps = self._stamps[type(value)]
        if not stamps:  # whatever it waited for has come
            self._problems.pop("audio" if isinstance(value, Sound) else "camera", None)
        if stamps and value.stamp < stamps[-1]:  # as when a bag is looped
            stamps.clear()
        stamps.append(value.stamp)
        self._delays[type(value)].append(value.delay)
        self._latest[type(value)] = value
        for made in self._graph.push(value):
            if isinstance(made, Correction | Doubt) and not isinstance(self._calibration, Correction):
                self._calibration = made

    def check(self, problems: dict[str, str]) -> None:
        self._checks += 1
        for subject, text in problems.items():
            self._problems[subject].append(text)

    def findings(self) -> Iterator[Finding]:
        yield from (Finding(True, text) for text in self._missing)
        yield from self._geometry()
        lasting = [texts[-1] for texts in self._problems.values() if len(texts) > PERSISTENT * self._checks]
        yield from (Finding(True, text) for text in dict.fromkeys(lasting))
        if not self._latest and not self._problems:
            yield Finding(
                True, "No sound and no image could be read. Check that the recording is whole, and long enough."
            )
        if isinstance(sound := self._latest.get(Sound), Sound):
            yield from self._audio(sound)
        if isinstance(picture := self._latest.get(Picture), Picture):
            yield from self._camera(picture)
        for kind, name in ((Sound, "audio"), (Picture, "camera")):
            if self._delays[kind] and not -EARLY < (delay := np.median(self._delays[kind])) < LATE:
                yield Finding(
                    True,
                    f"The {name}'s stamps are {abs(delay):.2f} s {'behind' if delay > 0 else 'ahead of'} its arrival. "
                    "Synchronise the computers' clocks, or calibrate their offset. "
                    "For a bag that is being played, add `--ros-args -p use_sim_time:=true`.",
                )
        for frame, has_floor in {value.frame: value.has_floor for value in self._latest.values()}.items():
            floor = "z = 0 is the floor" if has_floor else "the floor is unknown (room.floor)"
            yield Finding(False, f"The fixed frame is {frame}, and {floor}.")
        yield from (Finding(False, notice) for notice in absences())

    def _missing_files(self) -> Iterator[str]:
        needed = [model for model in map(chosen, catalogue.TRACKING) if not is_optional(model)]
        checks: list[Callable[[], object]] = [partial(runtime.require, model) for model in needed]
        checks.append(partial(load_network, self._settings))
        for check in checks:
            try:
                check()
            except InputError as error:
                yield str(error)
        if self._settings.voices.folder:
            yield from Store(Path(self._settings.voices.folder)).load()[1]

    def _geometry(self) -> Iterator[Finding]:
        found = self._calibration
        sound = self._latest.get(Sound)
        if isinstance(found, Correction):
            changes = differences(found, self._settings)
            yield Finding(True, f"Against the faces, {changes}. Run `mpt calibrate`, or let the nodes correct it.")
        elif found and (texts := suspicions(found)):
            yield from (Finding(True, text) for text in texts.values())
        elif found and isinstance(sound, Sound) and sound.array.is_directional:
            unchecked = "The array's layout is unchecked. For that, someone in view must talk, with --seconds 30."
            yield Finding(False, "The voices come from the faces." if found.layout < CONFIRMED else unchecked)

    def _audio(self, sound: Sound) -> Iterator[Finding]:
        stamps = self._stamps[Sound]
        array = sound.array
        lost = 1 - len(stamps) * BLOCK_TIME / (stamps[-1] - stamps[0] + BLOCK_TIME)
        if abs(lost) > LOST_AUDIO:
            yield Finding(
                True,
                f"The audio has {1 - lost:.0%} of the samples that its stamps call for. "
                "Check that audio_info gives the true rate and channels, and that the link isn't losing messages.",
            )
        elif not array.is_directional:
            yield Finding(False, "Audio: one microphone, so only their lips tell who speaks.")
        else:
            yield Finding(
                False, f"Audio: {len(array.channels)} microphones, up to {array.aperture * 100:.1f} cm apart."
            )

    def _camera(self, picture: Picture) -> Iterator[Finding]:
        stamps = self._stamps[Picture]
        camera = picture.view.camera
        rate = (len(stamps) - 1) * SECOND / max(stamps[-1] - stamps[0], 1)
        size = "{}×{}".format(*picture.source_size)
        view = np.degrees(2 * np.arctan(camera.width / 2 / camera.fx))
        if rate < SLOW_CAMERA:
            yield Finding(
                True, f"Images come at {rate:.1f} Hz. Raise the rate, or publish them reliably or compressed."
            )
        else:
            depth = "" if picture.depth is None else ", with depth"
            yield Finding(False, f"Camera: {size} at {rate:.0f} Hz, {view:.0f}° wide{depth}.")


def examine_bag(path: Path, settings: Settings, seconds: float) -> list[Finding]:
    examination = Examination(settings)
    with open_bag(path) as bag:
        roles = find_roles(bag, settings)
        sensors = open_sensors(bag, roles, settings)
        for role, arrival, message in read_entries(bag, roles, until=bag.start + round(seconds * SECOND)):
            for value in sensors.receive(role, message, arrival):
                examination.note(value)
            examination.check(sensors.problems)
    wanted = {"audio": settings.audio.topic, "image": settings.camera.topic}
    absent = [role for role, topic in wanted.items() if topic != "none" and role not in roles.values()]
    return [*examination.findings(), *(Finding(False, f"The bag has no {role} topic.") for role in absent)]
