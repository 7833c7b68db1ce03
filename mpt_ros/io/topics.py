"""Which of a bag's topics are the sensors."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping

from mpt_ros.errors import InputError
from mpt_ros.io.audio_messages import AUDIO_TYPES, INFO_TYPE
from mpt_ros.io.bags import Bag
from mpt_ros.io.detections import DETECTIONS_TYPE
from mpt_ros.io.frames import TF_TYPE
from mpt_ros.io.image_messages import CAMERA_INFO_TYPE, COMPRESSED_TYPE, DEPTH_UNITS, RAW_TYPE
from mpt_ros.io.messages import Entry
from mpt_ros.io.mono_topics import Joiner, channels_below
from mpt_ros.io.names import ROBOT_SPEAKING, depth_beside, namespace
from mpt_ros.settings import Settings

OWN = re.compile(r"(^|/)(mpt|humans/voices)/")
NOT_A_CAMERA = re.compile(r"(?<![a-z])(depth|compressedDepth|infra\d?|infrared|ir)(?![a-z])", re.IGNORECASE)


def find_roles(bag: Bag, settings: Settings, wanted: Collection[str] = ("audio", "image")) -> dict[str, str]:
    """The role that `Sensors` knows each topic by. Other topics, our own outputs too, are left out."""

    def of_type(*kinds: str) -> list[str]:
        return sorted(topic for topic, kind in bag.types.items() if kind in kinds and not OWN.search(topic))

    defaults = Settings()
    images = of_type(RAW_TYPE, COMPRESSED_TYPE)
    sounds = of_type(*AUDIO_TYPES)
    audio = _named("audio.topic", settings.audio.topic, defaults.audio.topic, {*sounds, *_streams(sounds)})
    if audio is None:
        audio = _only("audio.topic", _streams(next(filter(None, map(of_type, AUDIO_TYPES)), [])))
    image = _named("camera.topic", settings.camera.topic, defaults.camera.topic, images) if "image" in wanted else ""
    if image is None:
        image = _only("camera.topic", _cameras(bag, images))
    if not audio and not image:
        others = f"only {', '.join(sorted(bag.types))}" if bag.types else "nor any other that can be read"
        raise InputError(
            f"{bag.path} has no {' or '.join(wanted)} topic, {others}. "
            "Record the audio or the camera, with /tf and /tf_static."
        )
    roles = {topic: "tf_static" if topic.endswith("_static") else "tf" for topic in of_type(TF_TYPE)}
    roles |= {topic: "robot_speaking" for topic in bag.types if topic.endswith(ROBOT_SPEAKING)}
    if audio:
        roles |= dict.fromkeys(channels_below(audio, sounds) or [audio], "audio")
        roles |= dict.fromkeys(_beside(audio, of_type(INFO_TYPE)), "audio_info")
    if image:
        roles |= {image: "image"} | dict.fromkeys(_beside(image, of_type(CAMERA_INFO_TYPE)), "camera_info")
        depth = _named("camera.depth_topic", settings.camera.depth_topic, "", of_type(RAW_TYPE))
        roles |= {topic: "depth" for topic in bag.types if topic == (depth_beside(image) if depth is None else depth)}
        if boxes := _named("camera.detections_topic", settings.camera.detections_topic, "", of_type(DETECTIONS_TYPE)):
            roles[boxes] = "detections"
    return roles


def read_entries(bag: Bag, roles: Mapping[str, str], until: int | None = None) -> Iterator[Entry]:
    """Yield those topics' messages under their roles, with the mono topics of one array joined."""
    channels = channels_below(audio_topic(roles), roles)
    joiner = Joiner(channels.values())
    for topic, arrival, message in bag.messages(roles, until=until):
        content = joiner.take(channels[topic], message, arrival) if topic in channels else message
        if content is not None:
            yield Entry(roles[topic], arrival, content)


def audio_topic(roles: Mapping[str, str]) -> str:
    return "".join(_streams([topic for topic, role in roles.items() if role == "audio"]))


def _streams(topics: list[str]) -> list[str]:
    """Return the audio topics, with those of one array's channels as their parent."""
    parents = {topic: topic.rpartition("/")[0] for topic in topics}
    return sorted({parent if topic in channels_below(parent, topics) else topic for topic, parent in parents.items()})


def _named(setting: str, name: str, default: str, topics: Collection[str]) -> str | None:
    """The topic that the user chose, "" for none, or None if they left the choice open."""
    if name in (default, "none"):
        return None if name == default else ""
    wanted = "/" + name.strip("/")
    for ending in (wanted, f"{wanted}/compressed"):
        if found := [t for t in topics if t == ending] or [t for t in topics if f"/{t}".endswith(ending)]:
            return _only(setting, found)
    raise InputError(f"{setting} is {name}, which the bag lacks. Choose from: {', '.join(sorted(topics)) or 'none'}.")


def _only(setting: str, topics: list[str]) -> str:
    if len(topics) > 1:
        raise InputError(f"The bag has {', '.join(topics)}. Choose one with --set {setting}=TOPIC.")
    return topics[0] if topics else ""


def _cameras(bag: Bag, images: list[str]) -> list[str]:
    """One topic for each camera: as the driver sent it, where that was recorded."""
    best: dict[str, str] = {}
    for topic in sorted(images, key=lambda topic: ("image_raw" not in topic, bag.types[topic] != RAW_TYPE)):
        if not NOT_A_CAMERA.search(topic) and getattr(bag.first(topic), "encoding", "") not in DEPTH_UNITS:
            best.setdefault(namespace(topic), topic)
    return sorted(best.values())


def _beside(topic: str, infos: list[str]) -> list[str]:
    """The info topic in the sensor's namespace, or in the nearest one above it."""
    above = [info for info in infos if topic.startswith(f"{namespace(info)}/")]
    return sorted(above, key=len)[-1:]
