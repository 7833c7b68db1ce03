from __future__ import annotations

from argparse import ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "Name the card with: --ros-args -p audio.device:=NAME"


def run(arguments: Namespace) -> None:
    from mpt_ros.nodes.drivers.microphone import Microphone
    from mpt_ros.nodes.hosting import lifetime

    lifetime.run(Microphone, arguments.ros_arguments)
