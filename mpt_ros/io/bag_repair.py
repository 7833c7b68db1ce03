"""Temporary copies of the bag files that can't be read as they are."""

from __future__ import annotations

import logging
from contextlib import suppress
from pathlib import Path

import zstandard
from mcap.exceptions import McapError
from mcap.reader import make_reader
from mcap.records import Channel, Message, Schema
from mcap.stream_reader import StreamReader
from mcap.writer import Writer

log = logging.getLogger(__name__)
COMPRESSED = ".zstd"
MCAP_MAGIC = b"\x89MCAP0\r\n"
ROS_SCHEMAS = ("ros2msg", "ros2idl", "omgidl", "")  # the last is for a type whose definition wasn't recorded
READ_SIZE = 2**16  # bytes


def needs_repair(path: Path) -> bool:
    if path.suffix == COMPRESSED:
        return True
    return path.suffix == ".mcap" and _is_mcap(path) and (_is_cut_short(path) or not _is_plain_ros(path))


def repaired(path: Path, folder: Path) -> Path:
    """Return a readable file with the same messages, which is written in `folder` if it has to be another."""
    if path.suffix == COMPRESSED:
        return repaired(_decompressed(path, folder), folder)
    return _rewritten(path, folder) if needs_repair(path) else path


def _is_mcap(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(MCAP_MAGIC)) == MCAP_MAGIC


def _is_cut_short(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(-len(MCAP_MAGIC), 2)
        return file.read() != MCAP_MAGIC


def _is_plain_ros(path: Path) -> bool:
    """Other recorders leave out the profile, and some mix in topics of JSON or of an unknown type."""
    try:
        with path.open("rb") as file:
            reader = make_reader(file)
            profile = reader.get_header().profile
            summary = reader.get_summary()
    except McapError:
        return False
    if profile != "ros2" or summary is None:
        return False
    has_ros_schemas = all(schema.encoding in ROS_SCHEMAS for schema in summary.schemas.values())
    return has_ros_schemas and all(channel.message_encoding == "cdr" for channel in summary.channels.values())


def _decompressed(path: Path, folder: Path) -> Path:
    copy = folder / path.stem
    decompressor = zstandard.ZstdDecompressor().decompressobj()
    with path.open("rb") as source, copy.open("wb") as target, suppress(zstandard.ZstdError):
        while data := source.read(READ_SIZE):
            target.write(decompressor.decompress(data))
    if not decompressor.eof:
        log.warning("%s is cut short or damaged. Reading what is there.", path)
    return copy


def _rewritten(path: Path, folder: Path) -> Path:
    """Copy the ROS 2 messages that reached the disk."""
    if _is_cut_short(path):
        log.warning("%s is cut short. Reading what is there.", path)
    copy = folder / f"whole-{path.name}"
    schemas = {0: 0}  # the copy's ids, by the original's
    channels: dict[int, int] = {}
    with path.open("rb") as source, copy.open("wb") as target:
        writer = Writer(target)
        writer.start(profile="ros2")
        with suppress(Exception):  # the cut may fall anywhere, in any decompressor
            for record in StreamReader(source).records:
                if isinstance(record, Schema) and record.id not in schemas:
                    encoding, data = (record.encoding, record.data) if record.encoding in ROS_SCHEMAS else ("", b"")
                    schemas[record.id] = writer.register_schema(record.name, encoding, data)
                elif isinstance(record, Channel) and record.id not in channels and record.message_encoding == "cdr":
                    schema = schemas[record.schema_id]
                    channels[record.id] = writer.register_channel(record.topic, "cdr", schema, record.metadata)
                elif isinstance(record, Message) and record.channel_id in channels:
                    writer.add_message(channels[record.channel_id], record.log_time, record.data, record.publish_time)
        writer.finish()
    return copy
