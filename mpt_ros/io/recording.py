"""A bag, a video or an audio file, as the Sounds and Pictures that the stages take."""

from __future__ import annotations

import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from multiprocessing import parent_process
from pathlib import Path

from tqdm import tqdm

from mpt_ros.cues import SECOND, Correction, Sensed, Value
from mpt_ros.errors import InputError
from mpt_ros.io.bags import Bag, is_bag, open_bag
from mpt_ros.io.media import Media
from mpt_ros.io.messages import Entry
from mpt_ros.io.problems import Fact, facts
from mpt_ros.io.progress import cleared_for_messages
from mpt_ros.io.sensors import Sensors
from mpt_ros.io.topics import find_roles, read_entries
from mpt_ros.settings import Settings

log = logging.getLogger(__name__)
PREAMBLE = 6 * SECOND  # audio_info comes every 5 s
PATIENCE = 10 * SECOND  # a sensor that has been unusable for so long from its start won't become usable
SENSOR_OF_ROLE = {"audio": "audio", "image": "camera"}


class Feed:
    """Messages on their way through the input layer. `start` is the first one's arrival."""

    def __init__(self, sensors: Sensors, entries: Iterable[Entry], start: int) -> None:
        self.sensors = sensors
        self.entries = entries
        self.start = start
        self._began: dict[str, int] = {}  # each sensor's first arrival
        self._newest = start
        self._told: set[Fact] = set()

    def __iter__(self) -> Iterator[Sensed]:
        """Yield what they make, in arrival order. Warn of each problem once, and refuse a useless sensor."""
        sensors = self.sensors
        for role, arrival, message in self.entries:
            yield from sensors.receive(role, message, arrival)
            if sensor := SENSOR_OF_ROLE.get(role):
                self._newest = arrival
                if arrival - self._began.setdefault(sensor, arrival) > PATIENCE:
                    _require_use(sensors, sensor)
                self._warn()
        yield from sensors.flush()
        for sensor in self._began:
            _require_use(sensors, sensor)

    def _warn(self) -> None:
        sensors = self.sensors
        for subject, message in sorted(sensors.problems.items()):
            is_in_use = sensors.delivered.total() and (sensors.delivered[subject] or subject not in self._began)
            if is_in_use and facts(message) - self._told:
                self._told |= facts(message)
                log.warning("At %.1f s: %s", (self._newest - self.start) / SECOND, message)

    def obeying(self, values: Iterable[Value]) -> Iterator[Value]:
        """Pass on a graph's values, and apply each correction among them to what is still to be read."""
        for value in values:
            if isinstance(value, Correction):
                self.sensors.correct(value)
            yield value
        self._warn()  # of the last images, which were decoded after everything had been read


@contextmanager
def open_file(path: Path, settings: Settings) -> Iterator[Feed]:
    """Open any recording, with a progress bar if reading it takes long."""
    if is_bag(path):
        with open_bag(path) as bag:
            yield read_recording(bag, settings)
    else:
        media = Media(path, settings)
        sensors = Sensors(settings if media.has_video else _blind(settings))
        yield Feed(sensors, _with_progress(media.entries(), path, 0, media.duration), 0)


def read_file(path: Path, settings: Settings) -> Iterator[Sensed]:
    with open_file(path, settings) as feed:
        yield from feed


def read_recording(bag: Bag, settings: Settings) -> Feed:
    roles = find_roles(bag, settings)
    entries = _with_progress(read_entries(bag, roles), bag.path, bag.start, bag.end)
    return Feed(open_sensors(bag, roles, settings), entries, bag.start)


def open_sensors(bag: Bag, roles: dict[str, str], settings: Settings) -> Sensors:
    """Start with the formats and the geometry, so that the data before their first messages isn't lost."""
    image_topic = next((topic for topic, role in roles.items() if role == "image"), "")
    sensors = Sensors(settings if image_topic else _blind(settings), image_topic)
    wanted = {topic: role for topic, role in roles.items() if role in ("tf_static", "audio_info", "camera_info")}
    for topic, arrival, message in reversed(list(bag.messages(wanted, until=bag.start + PREAMBLE))):
        sensors.receive(wanted[topic], message, arrival)
    return sensors


def _blind(settings: Settings) -> Settings:
    return replace(settings, camera=replace(settings.camera, topic="none"))


def _with_progress(entries: Iterable[Entry], path: Path, start: int, end: int) -> Iterator[Entry]:
    progress = tqdm(
        total=max(1, round((end - start) / SECOND)),
        unit="s",
        desc=path.name,
        delay=3,
        mininterval=0.2 if sys.stderr.isatty() else 10,
        leave=False,
        disable=parent_process() is not None,  # workers' bars would overwrite each other
    )
    with progress, cleared_for_messages(progress):
        for entry in entries:
            yield entry
            progress.update((entry.arrival - start) // SECOND - progress.n)


def _require_use(sensors: Sensors, sensor: str) -> None:
    if not sensors.delivered[sensor] and sensor in sensors.problems:
        raise InputError(sensors.problems[sensor])
