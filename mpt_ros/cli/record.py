from __future__ import annotations

import os
import shutil
from argparse import ArgumentParser, Namespace
from pathlib import Path

from mpt_ros.errors import InputError
from mpt_ros.nodes.bringup.plan import resolve, tf_remappings
from mpt_ros.settings.loading import parse_assignments


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignments", nargs="*", metavar="NAME:=VALUE", help="as `mpt run` takes them")
    parser.add_argument(
        "--bag", type=Path, metavar="DIR", help="the folder to write. By default it is named by the time."
    )
    parser.add_argument("--list", action="store_true", help="only print the topics")


def run(arguments: Namespace) -> None:
    from mpt_ros.nodes.hosting.lifetime import ros
    from mpt_ros.nodes.tools.topics import input_topics

    options, settings = resolve(parse_assignments(arguments.assignments, ":="))
    if not arguments.list and shutil.which("ros2") is None:
        raise InputError("Recording needs `ros2 bag`. Source your ROS installation first.")
    remappings = [("__ns", options.namespace or "/"), *tf_remappings(options)]
    rules = [word for old, new in remappings for word in ("-r", f"{old}:={new}")]
    with ros(["--ros-args", *arguments.ros_arguments[1:], *rules]) as stop:
        topics = input_topics(settings, stop)
    if arguments.list:
        print("\n".join(topics))
    elif not stop.is_set():
        output = ["--output", str(arguments.bag.expanduser())] if arguments.bag else []
        os.execvp("ros2", ["ros2", "bag", "record", *output, "--topics", *topics])
