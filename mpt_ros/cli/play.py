from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from mpt_ros.cli.options import add_settings, bounded, settings_of
from mpt_ros.io.bags import open_bag
from mpt_ros.io.topics import audio_topic, find_roles


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("bag", type=Path)
    parser.add_argument("--rate", type=bounded(0.01, 100.0), default=1.0, help="times real time")
    parser.add_argument("--loop", action="store_true")
    parser.add_argument("--wait", type=float, default=10.0, metavar="S", help="the longest wait for subscribers")
    parser.add_argument("--list", action="store_true", help="only print the settings that name its topics")
    add_settings(parser)


def run(arguments: Namespace) -> None:
    from mpt_ros.nodes.drivers.player import play
    from mpt_ros.nodes.hosting.lifetime import ros

    settings = settings_of(arguments)
    if arguments.list:
        with open_bag(arguments.bag) as bag:
            roles = find_roles(bag, settings)
            topics = {role: topic for topic, role in roles.items()}
            topics["audio"] = audio_topic(roles) or "none"
        for name, role in (("audio.topic", "audio"), ("camera.topic", "image"), ("camera.depth_topic", "depth")):
            print(f"{name}={topics.get(role, 'none')}")
        return
    with ros(arguments.ros_arguments) as stop:
        play(arguments.bag, settings, arguments.rate, arguments.loop, arguments.wait, stop)
