"""What the launch files start beside the tracker's nodes, described without `launch`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from mpt_ros.io.frames import ORIGIN_FRAME
from mpt_ros.nodes.bringup.plan import resolve, tf_remappings, tracker_arguments

REPLAYED = {  # what a replay overrules, before the bag's own topics are named
    "audio_topic": "",
    "image_topic": "",
    "microphone": "",
    "camera": "",
    "audio.device": "none",
    "camera.device": "none",
    "namespaced_tf": "false",
    "use_sim_time": "true",
    "gaze": "",
    "gaze.enabled": "false",
}


@dataclass(frozen=True)
class OtherNode:
    """Another package's node, whose executable has the package's name."""

    package: str
    namespace: str
    remappings: list[tuple[str, str]]
    parameters: dict[str, object]
    arguments: list[str] = field(default_factory=list)


def robot_nodes(configurations: Mapping[str, str], rviz_config: Path) -> list[OtherNode]:
    options, settings = resolve(tracker_arguments(configurations))
    remappings = tf_remappings(options)
    clock: dict[str, object] = {"use_sim_time": options.use_sim_time}
    nodes = []
    if urdf := configurations.get("urdf"):
        import xacro

        description = xacro.process_file(str(Path(urdf).expanduser())).toxml()
        parameters = clock | {"robot_description": description, "frame_prefix": settings.frame_prefix}
        nodes.append(OtherNode("robot_state_publisher", options.namespace, remappings, parameters))
    if configurations.get("rviz", "").lower() == "true":
        arguments = ["-d", str(rviz_config), "-f", settings.frame_prefix + ORIGIN_FRAME]
        nodes.append(OtherNode("rviz2", options.namespace, remappings, clock, arguments))
    return nodes


def play_arguments(configurations: Mapping[str, str]) -> list[str]:
    """Return those of the `mpt` command that plays the bag."""
    _, settings = resolve(tracker_arguments(configurations))
    return [
        "play",
        str(Path(configurations["bag"]).expanduser()),
        f"--set=audio.topic={settings.audio.topic}",
        f"--set=camera.topic={settings.camera.topic}",
        f"--set=camera.depth_topic={settings.camera.depth_topic}",
        f"--rate={configurations['rate']}",
        "--wait=60",
        *(["--loop"] if configurations["loop"].lower() == "true" else []),
    ]


def record_arguments(configurations: Mapping[str, str]) -> list[str]:
    """Return those of the `mpt` command that records."""
    assignments = [f"{name}:={value}" for name, value in tracker_arguments(configurations).items() if value]
    return ["record", *assignments, *([f"--bag={configurations['bag']}"] if configurations["bag"] else [])]
