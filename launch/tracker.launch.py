"""The tracker's nodes. `mpt run` takes the same arguments, and starts the same list."""

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.events.process import ProcessExited
from launch_ros.actions import Node

from mpt_ros.errors import REFUSED
from mpt_ros.nodes.bringup.plan import launch_arguments, plan, tracker_arguments


def end_if_refused(event: ProcessExited, _: LaunchContext) -> Shutdown | None:
    """A node that refuses its settings has said why, and would only do so again."""
    return Shutdown(reason=f"{event.process_name} refused to start") if event.returncode == REFUSED else None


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
            additional_env=node.environment,
            output="screen",
            on_exit=end_if_refused,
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
