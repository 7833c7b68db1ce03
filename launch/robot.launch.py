"""Everything on a robot: the tracker's nodes, with RViz and robot_state_publisher if they are wanted."""

from pathlib import Path

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, OpaqueFunction
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from mpt_ros.nodes.bringup.extras import robot_nodes

HERE = Path(__file__).parent


def extras(context: LaunchContext) -> list[Node]:
    return [
        Node(
            package=node.package,
            executable=node.package,
            namespace=node.namespace or None,
            remappings=node.remappings,
            parameters=[
                {name: ParameterValue(value, value_type=type(value)) for name, value in node.parameters.items()}
            ],
            arguments=node.arguments,
            output="screen",
        )
        for node in robot_nodes(context.launch_configurations, HERE.parent / "rviz/mpt.rviz")
    ]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "rviz", default_value="false", choices=["true", "false", "True", "False"], description="Open RViz."
            ),
            DeclareLaunchArgument("urdf", default_value="", description="A URDF or xacro file to publish."),
            IncludeLaunchDescription(PythonLaunchDescriptionSource(str(HERE / "tracker.launch.py"))),
            OpaqueFunction(function=extras),
        ]
    )
