"""Reading a recording: MCAP, SQLite or ROS 1, as a folder or a bare file, whole or cut short."""

from __future__ import annotations

import logging
import re
import sqlite3
import struct
import tempfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from rosbags.highlevel import AnyReader, AnyReaderError
from rosbags.interfaces import MessageDefinitionFormat
from rosbags.rosbag1 import ReaderError as Ros1Error
from rosbags.rosbag2 import ReaderError as Ros2Error

from mpt_ros.errors import InputError
from mpt_ros.io.definitions import typestore

log = logging.getLogger(__name__)
UNREADABLE = (AnyReaderError, Ros1Error, Ros2Error, OSError, ValueError, struct.error, sqlite3.Error)
SUFFIXES = (".mcap", ".db3", ".bag")
MCAP_MAGIC = b"\x89MCAP0\r\n"


class Bag:
    """An open recording. Times are nanoseconds of arrival."""

    def __init__(self, path: Path, reader: AnyReader) -> None:
        self.path, self._reader = path, reader
        self.types = {c.topic: c.msgtype for c in reader.connections if c.msgcount}
        self.start, self.end = reader.start_time, reader.end_time
        if all(c.msgdef.format == MessageDefinitionFormat.NONE for c in reader.connections):
            reader.typestore = typestore(mgonzs13="audio_common_msgs/msg/AudioStamped" in self.types.values())

    def messages(self, topics: Collection[str], until: int | None = None) -> Iterator[tuple[str, int, Any]]:
        """Each message's topic, arrival and fields. A damaged message is skipped, and a damaged file ends."""
        connections = [c for c in self._reader.connections if c.topic in topics]
        damaged = 0
        try:
            for connection, arrival, data in self._reader.messages(connections, stop=until) if connections else ():
                try:
                    message = self._reader.deserialize(data, connection.msgtype)
                except (*UNREADABLE, AssertionError):
                    damaged += 1
                else:
                    yield connection.topic, arrival, message
        except UNREADABLE as error:
            log.warning("%s is damaged (%s). Only what comes before the damage was read.", self.path, error)
        if damaged:
            log.warning("%d messages in %s are damaged, and were skipped.", damaged, self.path)

    def to_cdr(self, topic: str, message: Any) -> bytes:
        """A message of this bag, as ROS 2 sends it."""
        store, kind = self._reader.typestore, self.types[topic]
        if self._reader.is2:
            return bytes(store.serialize_cdr(message, kind))
        return bytes(store.ros1_to_cdr(store.serialize_ros1(message, kind), kind))

    def first(self, topic: str) -> Any:
        return next((message for _, _, message in self.messages([topic])), None)


def is_bag(path: Path) -> bool:
    """Return whether a path names a bag, and not a video or an audio file."""
    return path.is_dir() or path.suffix in SUFFIXES or path.name == "metadata.yaml"


@contextmanager
def open_bag(path: Path) -> Iterator[Bag]:
    with ExitStack() as stack:
        if path.name == "metadata.yaml":
            path = path.parent
        if not path.exists():
            raise InputError(f"{path} doesn't exist. Name a bag's folder, or a .mcap, .db3 or .bag file.")
        try:
            parts = [_salvaged(part, stack) if _is_cut_short(part) else part for part in _parts(path)]
            reader = stack.enter_context(AnyReader(parts, default_typestore=typestore()))
        except UNREADABLE as error:
            remedy = "Name a bag's folder, or a .mcap, .db3 or .bag file."
            if "index" in str(error):
                remedy = "Run `rosbag reindex` on it."
            elif "malformed" in str(error):
                remedy = "Rebuild it with sqlite3's .recover command."
            raise InputError(f"{path} is not a readable bag ({str(error).rstrip('.')}). {remedy}") from error
        yield Bag(path, reader)


def _parts(path: Path) -> list[Path]:
    """What to open. A recorder that crashed leaves its folder without metadata.yaml."""
    if not path.is_dir():
        return [path]
    files = [file for file in path.iterdir() if file.suffix in SUFFIXES]
    if (path / "metadata.yaml").exists() and not any(map(_is_cut_short, files)):
        return [path]
    if not files:
        raise InputError(f"{path} holds no bag. Name the folder that has metadata.yaml, or a .mcap file.")
    if len({re.sub(r"_\d+$", "", file.stem) for file in files}) > 1:
        raise InputError(f"{path} holds several bags: {', '.join(sorted(f.name for f in files))}. Name one.")
    if files[0].suffix != ".bag":
        log.warning("The recording %s was not closed. Reading what is there.", path)
    return sorted(file for file in files if file.stat().st_size)


def _is_cut_short(path: Path) -> bool:
    if path.suffix != ".mcap" or not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(len(MCAP_MAGIC))
        file.seek(-len(start), 2)
        return start == MCAP_MAGIC and file.read() != MCAP_MAGIC


def _salvaged(path: Path, stack: ExitStack) -> Path:
    """A temporary copy of the records that reached the disk."""
    from mcap.records import Channel, Message, Schema
    from mcap.stream_reader import StreamReader
    from mcap.writer import Writer

    log.warning("%s is cut short. Reading what is there.", path)
    copy = Path(stack.enter_context(tempfile.TemporaryDirectory())) / path.name
    with path.open("rb") as source, copy.open("wb") as target:
        writer, schemas, channels = Writer(target), {0: 0}, {}
        writer.start(profile="ros2")
        with suppress(Exception):  # the cut may fall anywhere, in any decompressor
            for record in StreamReader(source).records:
                if isinstance(record, Schema) and record.id not in schemas:
                    schemas[record.id] = writer.register_schema(record.name, record.encoding, record.data)
                elif isinstance(record, Channel) and record.id not in channels:
                    channels[record.id] = writer.register_channel(
                        record.topic, record.message_encoding, schemas[record.schema_id], record.metadata
                    )
                elif isinstance(record, Message):
                    writer.add_message(channels[record.channel_id], record.log_time, record.data, record.publish_time)
        writer.finish()
    return copy
