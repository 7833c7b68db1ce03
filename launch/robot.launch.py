"""Everything on a robot: the tracker's nodes, with RViz and robot_state_publisher if they are wanted."""

from pathlib import Path

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, OpaqueFunction
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.actions import Node

from mpt_ros.nodes.bringup.plan import resolve, tracker_arguments

HERE = Path(__file__).parent


def extras(context: LaunchContext) -> list[Node]:
    given = context.launch_configurations
    options, settings = resolve(tracker_arguments(given))
    shared = {"namespace": options.namespace or None, "output": "screen"}
    clock = {"use_sim_time": options.use_sim_time}
    nodes = []
    if given["urdf"]:
        import xacro
        from launch_ros.parameter_descriptions import ParameterValue

        description = ParameterValue(xacro.process_file(str(Path(given["urdf"]).expanduser())).toxml(), value_type=str)
        parameters = [clock, {"robot_description": description, "frame_prefix": settings.frame_prefix}]
        nodes.append(
            Node(package="robot_state_publisher", executable="robot_state_publisher", parameters=parameters, **shared)
        )
    if given["rviz"].lower() == "true":
        has_no_tf = settings.array.is_described or (settings.camera.device and not given["urdf"])
        frame = settings.fixed_frame or (settings.array.parent if has_no_tf else f"{settings.frame_prefix}odom")
        arguments = ["-d", str(HERE.parent / "rviz/mpt.rviz"), "-f", frame]
        nodes.append(Node(package="rviz2", executable="rviz2", arguments=arguments, parameters=[clock], **shared))
    return nodes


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
