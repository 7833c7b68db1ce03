"""Reading a bag: MCAP, SQLite or ROS 1, as a folder or a bare file, whole or cut short."""

from __future__ import annotations

import heapq
import logging
import re
import sqlite3
import struct
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from rosbags import rosbag1, rosbag2
from rosbags.serde import SerdeError
from rosbags.typesys.store import Typestore

from mpt_ros.errors import InputError
from mpt_ros.io.bag_repair import COMPRESSED, needs_repair, repaired
from mpt_ros.io.definitions import recorded_typestore, typestore

log = logging.getLogger(__name__)
UNREADABLE = (rosbag1.ReaderError, rosbag2.ReaderError, OSError, ValueError, struct.error, sqlite3.Error)
SUFFIXES = (".mcap", ".db3", ".bag", COMPRESSED)
METADATA = "metadata.yaml"

Reader = rosbag1.Reader | rosbag2.Reader


class Bag:
    """An open recording. Times are nanoseconds of arrival. A type's definition is only parsed once it is needed."""

    def __init__(self, path: Path, readers: Sequence[Reader]) -> None:
        self.path = path
        self._readers = readers
        self._is_ros_1 = isinstance(readers[0], rosbag1.Reader)
        self._connections = {each.topic: each for reader in readers for each in reader.connections if each.msgcount}
        self._stores: dict[str, Typestore] = {}  # by topic
        self.types = {topic: connection.msgtype for topic, connection in self._connections.items()}
        self.start = min(reader.start_time for reader in readers)
        self.end = max(reader.end_time for reader in readers)

    def messages(self, topics: Collection[str], until: int | None = None) -> Iterator[tuple[str, int, Any]]:
        """Each message's topic, arrival and fields. A damaged message is skipped, and a damaged file ends."""
        streams = [
            reader.messages(connections, stop=until)
            for reader in self._readers
            if (connections := [each for each in reader.connections if each.topic in topics])
        ]
        damaged = 0
        try:
            for connection, arrival, data in heapq.merge(*streams, key=lambda entry: entry[1]):
                store = self._store(connection.topic)
                deserialize = store.deserialize_ros1 if self._is_ros_1 else store.deserialize_cdr
                try:
                    message = deserialize(data, connection.msgtype)
                except (*UNREADABLE, SerdeError, AssertionError):
                    damaged += 1
                else:
                    yield connection.topic, arrival, message
        except UNREADABLE as error:
            log.warning("%s is damaged (%s). Only what comes before the damage was read.", self.path, error)
        if damaged:
            log.warning("%d messages in %s are damaged, and were skipped.", damaged, self.path)

    def _store(self, topic: str) -> Typestore:
        if topic not in self._stores:
            kind = self.types[topic]
            store = recorded_typestore(self._connections[topic].msgdef, kind)
            store = store or typestore(mgonzs13="audio_common_msgs/msg/AudioStamped" in self.types.values())
            if kind not in store.types:
                raise InputError(f"{self.path} has no usable definition of {kind}, on {topic}. Record it again.")
            self._stores[topic] = store
        return self._stores[topic]

    def to_cdr(self, topic: str, message: Any) -> bytes:
        """A message of this bag, as ROS 2 sends it."""
        store = self._store(topic)
        kind = self.types[topic]
        if self._is_ros_1:
            return bytes(store.ros1_to_cdr(store.serialize_ros1(message, kind), kind))
        return bytes(store.serialize_cdr(message, kind))

    def first(self, topic: str) -> Any:
        return next((message for _, _, message in self.messages([topic])), None)


def is_bag(path: Path) -> bool:
    """Return whether a path names a bag, and not a video or an audio file."""
    return path.is_dir() or path.suffix in SUFFIXES or path.name == METADATA


@contextmanager
def open_bag(path: Path) -> Iterator[Bag]:
    if path.name == METADATA:
        path = path.parent
    if not path.exists():
        raise InputError(f"{path} doesn't exist. Name a bag's folder, or a .mcap, .db3 or .bag file.")
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        readers: list[Reader] = []
        try:
            for part in _parts(path):
                is_ros_1 = part.suffix == ".bag" and part.is_file()
                readable = part if part.is_dir() else repaired(part, scratch)
                readers.append(rosbag1.Reader(readable) if is_ros_1 else rosbag2.Reader(readable))
                readers[-1].open()
                stack.callback(readers[-1].close)
        except UNREADABLE as error:
            remedy = "Name a bag's folder, or a .mcap, .db3 or .bag file."
            if "index" in str(error):
                remedy = "Run `rosbag reindex` on it."
            elif "malformed" in str(error):
                remedy = "It is damaged or cut short: rebuild its database with sqlite3's .recover command."
            raise InputError(f"{path} is not a readable bag ({str(error).rstrip('.')}). {remedy}") from error
        yield Bag(path, readers)


def _parts(path: Path) -> list[Path]:
    """Return what to open. A recorder that crashed leaves its folder without metadata.yaml."""
    if not path.is_dir():
        return [path]
    files = [file for file in path.iterdir() if file.suffix in SUFFIXES and file.is_file() and file.stat().st_size]
    files = [file for file in files if not (file.suffix == COMPRESSED and file.with_suffix("") in files)]
    is_closed = (path / METADATA).exists()
    if is_closed and not any(map(needs_repair, files)):
        return [path]
    if not files:
        raise InputError(f"{path} holds no bag. Name the folder that has metadata.yaml, or a .mcap file.")
    if len({re.sub(r"_\d+$", "", Path(file.name.removesuffix(COMPRESSED)).stem) for file in files}) > 1:
        raise InputError(f"{path} holds several bags: {', '.join(sorted(f.name for f in files))}. Name one.")
    if not is_closed and files[0].suffix != ".bag":
        log.warning("The recording %s was not closed. Reading what is there.", path)
    return sorted(files)
