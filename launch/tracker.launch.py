"""The tracker's nodes. `mpt run` takes the same arguments, and starts the same list."""

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node

from mpt_ros.nodes.bringup.plan import launch_arguments, plan, tracker_arguments


def nodes(context: LaunchContext) -> list[Node]:
    return [
        Node(
            package="mpt_ros",
            executable="mpt",
            name=node.name,
            exec_name=node.name,
            namespace=node.namespace or None,
            arguments=node.arguments,
            ros_arguments=node.ros_arguments,
            output="screen",
            respawn=True,
            respawn_delay=0.2,
        )
        for node in plan(tracker_arguments(context.launch_configurations))
    ]


def generate_launch_description() -> LaunchDescription:
    declared = [
        DeclareLaunchArgument(name, default_value="", description=description)
        for name, description in launch_arguments().items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=nodes)])
