from __future__ import annotations

from argparse import ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "Name the webcam with: --ros-args -p camera.device:=NAME"


def run(arguments: Namespace) -> None:
    from mpt_ros.nodes.drivers.camera import Webcam
    from mpt_ros.nodes.hosting import lifetime

    lifetime.run(Webcam, arguments.ros_arguments)
