"""A recording gives the same tracks however it is stored."""

import shutil
import sqlite3

import numpy as np
import pytest
from mcap.reader import make_reader
from mcap.writer import Writer as McapWriter
from rosbags.convert import convert
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

from mpt_ros.errors import InputError
from mpt_ros.geometry.pose import Pose
from mpt_ros.io.bags import open_bag
from mpt_ros.io.definitions import typestore
from mpt_ros.io.messages import Entry, to_cdr, transforms
from mpt_ros.io.stamps import stamp_of
from mpt_ros.io.topics import find_roles
from mpt_ros.settings.loading import from_values
from mpt_ros.tools.track import track

from helpers.commands import mpt
from helpers.drivers import raw
from helpers.scenes import AUDIO, CAMERA_INFO, IMAGE


@pytest.fixture(scope="module")
def short(dialogue):
    return dialogue.without(AUDIO, IMAGE, CAMERA_INFO, "/tf", "/joint_states", start=1.5)


@pytest.fixture(scope="module")
def expected(short):
    return positions(short.track())


def positions(steps):
    return [(step.stamp, *(person.position.round(6).tolist() for person in step.people)) for step in steps]


def write(entries, folder, plugin, mode=None):
    writer = Writer(folder, version=8, storage_plugin=plugin)
    if mode:
        writer.set_compression(mode, CompressionFormat.ZSTD)
    with writer:
        kinds = {entry.topic: entry.message.__msgtype__ for entry in entries}
        connections = {
            topic: writer.add_connection(topic, kind, typestore=typestore()) for topic, kind in kinds.items()
        }
        for entry in entries:
            writer.write(connections[entry.topic], entry.arrival, to_cdr(entry.message))
    return folder


@pytest.mark.parametrize(
    ("plugin", "mode", "file"),
    [
        (StoragePlugin.MCAP, None, "bag.mcap"),
        (StoragePlugin.MCAP, CompressionMode.STORAGE, ""),
        (StoragePlugin.SQLITE3, None, "bag.db3"),
        (StoragePlugin.SQLITE3, CompressionMode.FILE, ""),
        (StoragePlugin.SQLITE3, CompressionMode.FILE, "bag.db3.zstd"),
        (StoragePlugin.SQLITE3, CompressionMode.MESSAGE, "metadata.yaml"),
    ],
)
def test_storage_and_compression_change_nothing(short, expected, plugin, mode, file, tmp_path):
    assert positions(track(write(short.entries, tmp_path / "bag", plugin, mode) / file)) == expected


def test_a_ros_1_bag_changes_nothing(short, expected, tmp_path):
    convert(
        [short.write(tmp_path / "bag")], tmp_path / "old.bag", "sqlite3", 8, None, "file", None, None, [], [], [], []
    )
    assert positions(track(tmp_path / "old.bag")) == expected


def test_a_bag_without_definitions_changes_nothing(short, expected, tmp_path):
    folder = write(short.entries, tmp_path / "bag", StoragePlugin.SQLITE3)
    with sqlite3.connect(folder / "bag.db3") as database:
        database.execute("DELETE FROM message_definitions")
    assert positions(track(folder)) == expected


def test_a_ros_2_folder_may_be_named_like_a_ros_1_bag(short, expected, tmp_path):
    assert positions(track(short.write(tmp_path / "images.bag"))) == expected


@pytest.mark.parametrize(
    ("profile", "schema", "encoding"),
    [("ros2", "unknown", "cdr"), ("ros2", "jsonschema", "json"), ("ros2", "ros2msg", "cdr"), ("", "ros2msg", "cdr")],
)
def test_another_topics_definition_and_the_profile_change_nothing(short, expected, profile, schema, encoding, tmp_path):
    with (short.write(tmp_path / "bag") / "bag.mcap").open("rb") as source, (tmp_path / "a.mcap").open("wb") as target:
        writer, channels = McapWriter(target), {}
        writer.start(profile)
        other = writer.register_channel("/other", encoding, writer.register_schema("a/msg/Thing", schema, b"{?}"))
        writer.add_message(other, short.entries[0].arrival, b"{}", 0)
        for kind, channel, content in make_reader(source).iter_messages():
            if channel.id not in channels:
                number = writer.register_schema(kind.name, kind.encoding, kind.data)
                channels[channel.id] = writer.register_channel(channel.topic, "cdr", number, channel.metadata)
            writer.add_message(channels[channel.id], content.log_time, content.data, content.publish_time)
        writer.finish()
    assert positions(track(tmp_path / "a.mcap")) == expected


def test_a_compressed_database_that_is_cut_short_is_named_as_such(short, tmp_path):
    file = write(short.entries, tmp_path / "bag", StoragePlugin.SQLITE3, CompressionMode.FILE) / "bag.db3.zstd"
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 3 // 4])
    for command in (["track", file.parent, "--out", tmp_path / "t.csv"], ["doctor", file.parent]):
        result = mpt(*command)
        assert result.returncode and "cut short" in result.stderr and "Traceback" not in result.stderr


def test_a_split_bag_that_was_never_closed_changes_nothing_and_says_so(short, expected, tmp_path, caplog):
    (tmp_path / "split").mkdir()
    for index, part in ((9, short.entries[:70]), (10, short.entries[70:])):
        shutil.move(
            write(part, tmp_path / f"part_{index}", StoragePlugin.MCAP) / f"part_{index}.mcap", tmp_path / "split"
        )
    assert positions(track(tmp_path / "split")) == expected and "was not closed" in caplog.text


def test_an_mcap_that_is_cut_short_is_tracked_as_far_as_it_goes(dialogue, expected, tmp_path, caplog):
    path = dialogue.write(tmp_path / "bag") / "bag.mcap"
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    steps = list(track(path.parent))
    assert 40 < len(steps) < 120 and positions(steps)[:30] == expected[:30] and "cut short" in caplog.text


def test_a_database_whose_recorder_crashed_is_tracked(short, expected, tmp_path):
    folder = write(short.entries, tmp_path / "bag", StoragePlugin.SQLITE3)
    (folder / "metadata.yaml").unlink()
    assert positions(track(folder)) == expected


def test_two_cameras_are_listed_and_depth_infrared_and_our_own_images_are_not_cameras(short, tmp_path):
    def more(entry):
        if entry.topic != IMAGE:
            return None
        depth = raw(entry.message.header, np.zeros((40, 40), np.uint16), "16UC1")
        topics = ["/camera/infra1/image_rect_raw", "/mpt/overlay/image", "/rear/image_raw/compressed", IMAGE]
        return [Entry("/tof/image", entry.arrival, depth), *(entry._replace(topic=topic) for topic in topics)]

    with open_bag(short.edited(more).write(tmp_path / "bag")) as bag:
        with pytest.raises(InputError, match=f"has {IMAGE}, /rear/image_raw/compressed. Choose"):
            find_roles(bag, from_values({}))
        assert (
            find_roles(bag, from_values({"camera.topic": "/rear/image_raw"}))["/rear/image_raw/compressed"] == "image"
        )


def test_two_arrays_are_listed(short):
    with pytest.raises(InputError, match=f"{AUDIO}, /rear/audio. Choose one with --set audio.topic"):
        short.edited(
            lambda entry: [entry, entry._replace(topic="/rear/audio")] if entry.topic == AUDIO else None
        ).track()


def test_our_own_recorded_frames_are_dropped(short, expected):
    def own(entry):
        if entry.topic != "/tf":
            return None
        return [
            entry,
            entry._replace(message=transforms(stamp_of(entry.message.transforms[0], 0), [("odom", "speaker", Pose())])),
        ]

    assert positions(short.edited(own).track()) == expected
    with pytest.raises(InputError, match="to speaker"):
        short.edited(own).track({"fixed_frame": "speaker"})
