"""The node list that `tracker.launch.py` and `mpt run` both start. It needs no ROS."""

from __future__ import annotations

import json
import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from mpt_ros.errors import InputError
from mpt_ros.io.frames import preset_of
from mpt_ros.nodes.hosting.choices import LAUNCH
from mpt_ros.nodes.transport.names import check_namespace
from mpt_ros.pipeline.stages import COMPOSED, NODES, STAGES
from mpt_ros.settings import Settings
from mpt_ros.settings.loading import from_values
from mpt_ros.settings.schema import setting, walk
from mpt_ros.settings.sections import absolute, read_values


@dataclass(frozen=True)
class Options:
    """The launch arguments that aren't settings."""

    composed: bool = setting(
        True, "Host every stage in the one node `mpt`, which is cheapest. It is the default, unless `nodes` is given."
    )
    namespace: str = setting("", "The nodes' namespace.")
    namespaced_tf: bool = setting(False, "Take `tf` and `tf_static` in that namespace, as Nav2's bring-up does.")
    params_file: str = setting("", "YAML files of settings, separated by commas. Later ones win.")
    calibration: str = setting("", "A file that `mpt calibrate` wrote.")
    use_sim_time: bool = setting(False, "Follow /clock, as when a bag is replayed.")
    nodes: str = setting(
        "",
        "Start only these nodes here, separated by commas. `speaker_id` brings `speech`, and `tracker` "
        "brings `calibration`. Empty starts all.",
    )


BRINGS = {"speaker_id": "speech", "tracker": "calibration"}
PUSHED_NAMESPACE = "ros_namespace"  # the launch configuration in which PushRosNamespace keeps it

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
    "autostart": "autostart",
    "fixed_frame": "fixed_frame",
    "frame_prefix": "frame_prefix",
}


@dataclass(frozen=True)
class NodePlan:
    name: str
    namespace: str  # absolute, or empty for the root
    arguments: list[str]  # of `mpt`
    ros_arguments: list[str]

    @property
    def environment(self) -> dict[str, str]:
        """What the process that starts the node adds to its own."""
        return {LAUNCH: str(os.getpid())}


def launch_arguments() -> dict[str, str]:
    """Each argument's description. Any setting's dotted name is an argument too."""
    described = {name: declaration.description for name, declaration, _ in walk(Settings())}
    options = {name: declaration.description for name, declaration, _ in walk(Options())}
    return options | {alias: described[name] for alias, name in ALIASES.items()}


def tracker_arguments(configurations: Mapping[str, str]) -> dict[str, str]:
    """The launch configurations that are ours. Those of a launch file that includes ours are visible too."""
    names = [name for name, _, _ in walk(Settings())]
    sections = tuple(f"{name.partition('.')[0]}." for name in names if "." in name)
    ours = {PUSHED_NAMESPACE, *names, *launch_arguments()}
    return {name: value for name, value in configurations.items() if name in ours or name.startswith(sections)}


def resolve(arguments: Mapping[str, str], names: Collection[str] = NODES) -> tuple[Options, Settings]:
    """Return the settings of a node that answers to those names. An empty argument counts as not given."""
    given = {name: value for name, value in arguments.items() if value != ""}
    outer = given.pop(PUSHED_NAMESPACE, "/")
    given.setdefault("composed", str("nodes" not in given))  # or the nodes of two computers would have one name
    options = Options(**{n: d.accept(n, given.pop(n)) for n, d, _ in walk(Options()) if n in given})
    check_namespace(options.namespace)
    namespace = absolute("" if options.namespace.startswith("/") else outer, options.namespace)
    nodes = [absolute(namespace, name) for name in names]
    values: dict[str, object] = {}
    for path in _listed(options.params_file):
        values |= read_values(Path(path).expanduser(), nodes)
    for path in _listed(options.calibration):
        if not (calibration := read_values(Path(path).expanduser(), nodes)):
            raise InputError(f"The calibration {path} is empty. Run `mpt calibrate` again.")
        values |= calibration
    values |= {ALIASES.get(name, name): value for name, value in given.items()}
    settings = from_values(values, also_known=launch_arguments())
    preset_of(settings)
    in_file = str(values.get("use_sim_time")).lower() == "true"
    return replace(options, namespace=namespace, use_sim_time=options.use_sim_time or in_file), settings


def plan(arguments: Mapping[str, str]) -> list[NodePlan]:
    options, settings = resolve(arguments)
    devices = {"microphone": settings.audio.device, "camera": settings.camera.device}
    known = [*STAGES, *(driver for driver, device in devices.items() if device not in ("", "none"))]
    names = _listed(options.nodes) or known
    if unknown := set(names) - set(known):
        raise InputError(f"There is no node {', '.join(sorted(unknown))}. Choose from {', '.join(known)}.")
    names = [*names, *(BRINGS[name] for name in names if name in BRINGS)]
    stages = [name for name in STAGES if name in names]
    commands = {name: ["node", name] for name in stages}
    if options.composed and stages:
        commands = {COMPOSED: ["node", *stages]}
    commands |= {name: [name] for name in names if name in devices}
    return [
        NodePlan(name, options.namespace, command, _ros_arguments(*resolve(arguments, [name, *command[1:]])))
        for name, command in commands.items()
    ]


def tf_remappings(options: Options) -> list[tuple[str, str]]:
    return [("/tf", "tf"), ("/tf_static", "tf_static")] if options.namespaced_tf else []


def _ros_arguments(options: Options, settings: Settings) -> list[str]:
    changed = {name: value for name, declaration, value in walk(settings) if value != declaration.default}
    changed["use_sim_time"] = options.use_sim_time
    words = [word for name, value in changed.items() for word in ("-p", f"{name}:={_as_yaml(value)}")]
    return words + [word for old, new in tf_remappings(options) for word in ("-r", f"{old}:={new}")]


def _listed(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def _as_yaml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
