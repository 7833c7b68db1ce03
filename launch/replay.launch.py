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

from mpt_ros.nodes.bringup.extras import REPLAYED, play_arguments


def player(context: LaunchContext) -> list[SetLaunchConfiguration | Node]:
    arguments = play_arguments(context.launch_configurations)
    # The bag's readers are on the nodes' interpreter, and not on this one.
    command = [ExecutableInPackage("mpt", "mpt_ros").perform(context), *arguments, "--list"]
    listed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.split()
    configurations = REPLAYED | dict(line.split("=", 1) for line in listed)
    return [
        *(SetLaunchConfiguration(name, value) for name, value in configurations.items()),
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
