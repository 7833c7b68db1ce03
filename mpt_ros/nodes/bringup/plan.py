"""The node list that `tracker.launch.py` and `mpt run` both start. It needs no ROS."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from mpt_ros.errors import InputError
from mpt_ros.io.frames import preset_of
from mpt_ros.io.names import ROBOT_SPEAKING, depth_beside, namespace
from mpt_ros.pipeline.stages import STAGES
from mpt_ros.settings import Settings
from mpt_ros.settings.loading import from_values
from mpt_ros.settings.schema import setting, walk
from mpt_ros.settings.yaml_file import read_values


@dataclass(frozen=True)
class Options:
    """The launch arguments that aren't settings."""

    composed: bool = setting(False, "Host every stage in one node.")
    namespace: str = setting("", "The nodes' namespace.")
    params_file: str = setting("", "YAML files of settings, separated by commas. Later ones win.")
    calibration: str = setting("", "A file that `mpt calibrate` wrote.")
    use_sim_time: bool = setting(False, "Follow /clock, as when a bag is replayed.")
    nodes: str = setting(
        "", "Start only these nodes here, separated by commas. `speaker_id` brings `speech`. Empty starts all."
    )


# Short names for the settings that most robots need.
ALIASES = {
    "audio_topic": "audio.topic",
    "image_topic": "camera.topic",
    "array": "array.preset",
    "array_parent": "array.parent",
    "array_pose": "array.pose",
    "field_of_view": "camera.field_of_view",
    "microphone": "audio.device",
    "camera": "camera.device",
    "gaze": "gaze.enabled",
    "voices": "voices.folder",
    "fixed_frame": "fixed_frame",
    "frame_prefix": "frame_prefix",
}


@dataclass(frozen=True)
class NodePlan:
    name: str
    namespace: str
    arguments: list[str]  # of `mpt`
    ros_arguments: list[str]


def launch_arguments() -> dict[str, str]:
    """Each argument's description. Any setting's dotted name is an argument too."""
    described = {name: declaration.description for name, declaration, _ in walk(Settings())}
    options = {name: declaration.description for name, declaration, _ in walk(Options())}
    return options | {alias: described[name] for alias, name in ALIASES.items()}


def tracker_arguments(configurations: Mapping[str, str]) -> dict[str, str]:
    """The launch configurations that are ours. Those of a launch file that includes ours are visible too."""
    names = [name for name, _, _ in walk(Settings())]
    sections = tuple(f"{name.partition('.')[0]}." for name in names if "." in name)
    ours = {*names, *launch_arguments()}
    return {name: value for name, value in configurations.items() if name in ours or name.startswith(sections)}


def resolve(arguments: Mapping[str, str]) -> tuple[Options, Settings]:
    """Check the arguments, of which an empty one counts as not given."""
    given = {name: value for name, value in arguments.items() if value != ""}
    options = Options(**{n: d.accept(n, given.pop(n)) for n, d, _ in walk(Options()) if n in given})
    if not re.fullmatch(r"(/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*)?/?", options.namespace, re.ASCII):
        raise InputError(f"namespace is {options.namespace!r}. Use letters, digits, _ and /, starting with a letter.")
    values: dict[str, object] = {}
    for path in _listed(options.params_file):
        values |= read_values(Path(path).expanduser())
    for path in _listed(options.calibration):
        if not (calibration := read_values(Path(path).expanduser())):
            raise InputError(f"The calibration {path} is empty. Run `mpt calibrate` again.")
        values |= calibration
    values |= {ALIASES.get(name, name): value for name, value in given.items()}
    settings = from_values(values, also_known=launch_arguments())
    preset_of(settings)
    in_file = str(values.get("use_sim_time")).lower() == "true"
    return replace(options, use_sim_time=options.use_sim_time or in_file), settings


def plan(arguments: Mapping[str, str]) -> list[NodePlan]:
    options, settings = resolve(arguments)
    changed = {name: value for name, declaration, value in walk(settings) if value != declaration.default}
    changed["use_sim_time"] = options.use_sim_time
    parameters = [word for name, value in changed.items() for word in ("-p", f"{name}:={_as_yaml(value)}")]
    devices = {"microphone": settings.audio.device, "camera": settings.camera.device}
    known = [*STAGES, *(driver for driver, device in devices.items() if device)]
    names = _listed(options.nodes) or known
    if unknown := set(names) - set(known):
        raise InputError(f"There is no node {', '.join(sorted(unknown))}. Choose from {', '.join(known)}.")
    if "speaker_id" in names:
        names = [*names, "speech"]
    stages = [name for name in STAGES if name in names]
    commands = {"mpt": ["node", *stages]} if options.composed and stages else {name: ["node", name] for name in stages}
    commands |= {name: [name] for name in names if name in devices}
    return [NodePlan(name, options.namespace.rstrip("/"), command, parameters) for name, command in commands.items()]


def recorded_topics(arguments: Mapping[str, str]) -> list[str]:
    """What `mpt track`, `train`, `calibrate` and `doctor` read."""
    options, settings = resolve(arguments)

    def absolute(topic: str) -> str:
        return str(PurePosixPath("/", options.namespace, topic))

    topics = ["/tf", "/tf_static", absolute(ROBOT_SPEAKING)]
    for topic, info in ((settings.audio.topic, "audio_info"), (settings.camera.topic, "camera_info")):
        if topic != "none":
            topics += [absolute(topic), f"{namespace(absolute(topic))}/{info}"]
    if "none" not in (settings.camera.topic, depth := settings.camera.depth_topic):
        topics.append(absolute(depth) if depth else depth_beside(absolute(settings.camera.topic)))
    if settings.camera.detections_topic not in ("", "none"):
        topics.append(absolute(settings.camera.detections_topic))
    return topics


def _listed(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def _as_yaml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
