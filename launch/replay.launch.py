"""The tracker on a bag. Only its sensors and TF are published, and no head is moved."""

import subprocess
from pathlib import Path

from launch import LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    IncludeLaunchDescription,
    OpaqueFunction,
    SetLaunchConfiguration,
    Shutdown,
)
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.actions import Node
from launch_ros.substitutions import ExecutableInPackage

from mpt_ros.nodes.bringup.plan import resolve, tracker_arguments

FORCED = {
    "audio_topic": "",
    "image_topic": "",
    "microphone": "",
    "use_sim_time": "true",
    "gaze": "",
    "gaze.enabled": "false",
}


def player(context: LaunchContext) -> list[SetLaunchConfiguration | Node]:
    given = context.launch_configurations
    settings, bag = resolve(tracker_arguments(given))[1], str(Path(given["bag"]).expanduser())
    asked = [
        f"audio.topic={settings.audio.topic}",
        f"camera.topic={settings.camera.topic}",
        f"camera.depth_topic={settings.camera.depth_topic}",
    ]
    play = ["play", bag, *(f"--set={setting}" for setting in asked)]
    # The bag's readers are on the nodes' interpreter, and not on this one.
    command = [ExecutableInPackage("mpt", "mpt_ros").perform(context), *play, "--list"]
    found = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.split()
    arguments = [*play, "--rate", given["rate"], "--wait", "60", *["--loop"] * (given["loop"].lower() == "true")]
    return [
        *(
            SetLaunchConfiguration(name, value)
            for name, value in (FORCED | dict(w.split("=", 1) for w in found)).items()
        ),
        Node(package="mpt_ros", executable="mpt", arguments=arguments, output="screen", on_exit=Shutdown()),
    ]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("bag", description="The recording."),
            DeclareLaunchArgument("rate", default_value="1", description="Times real time."),
            DeclareLaunchArgument("loop", default_value="false", description="Play it over and over."),
            OpaqueFunction(function=player),
            IncludeLaunchDescription(PythonLaunchDescriptionSource(str(Path(__file__).with_name("robot.launch.py")))),
        ]
    )
