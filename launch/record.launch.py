"""Record just what `mpt track`, `train`, `calibrate` and `doctor` read."""

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction

from mpt_ros.nodes.bringup.plan import launch_arguments, recorded_topics, tracker_arguments


def recorder(context: LaunchContext) -> list[ExecuteProcess]:
    given = context.launch_configurations
    output = ["--output", given["bag"]] if given["bag"] else []
    return [
        ExecuteProcess(
            cmd=["ros2", "bag", "record", *output, *recorded_topics(tracker_arguments(given))], output="screen"
        )
    ]


def generate_launch_description() -> LaunchDescription:
    described = {name: launch_arguments()[name] for name in ("namespace", "params_file", "audio_topic", "image_topic")}
    described["bag"] = "The folder to write. Empty names it by the time."
    declared = [DeclareLaunchArgument(name, default_value="", description=text) for name, text in described.items()]
    return LaunchDescription([*declared, OpaqueFunction(function=recorder)])
