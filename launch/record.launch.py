"""Record just what the nodes would read, which is what `mpt track`, `train`, `calibrate` and `doctor` need."""

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction
from launch_ros.substitutions import ExecutableInPackage

from mpt_ros.nodes.bringup.extras import record_arguments
from mpt_ros.nodes.bringup.plan import launch_arguments

ARGUMENTS = ("namespace", "namespaced_tf", "params_file", "audio_topic", "image_topic")


def recorder(context: LaunchContext) -> list[ExecuteProcess]:
    command = [ExecutableInPackage("mpt", "mpt_ros"), *record_arguments(context.launch_configurations)]
    return [ExecuteProcess(cmd=command, output="screen")]


def generate_launch_description() -> LaunchDescription:
    described = {name: launch_arguments()[name] for name in ARGUMENTS}
    described["bag"] = "The folder to write. Empty names it by the time."
    declared = [DeclareLaunchArgument(name, default_value="", description=text) for name, text in described.items()]
    return LaunchDescription([*declared, OpaqueFunction(function=recorder)])
