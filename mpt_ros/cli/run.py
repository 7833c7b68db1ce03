from __future__ import annotations

import signal
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from dataclasses import replace
from threading import Event

from mpt_ros.models import catalogue
from mpt_ros.models.fetch import ensure
from mpt_ros.nodes.bringup.plan import launch_arguments, plan
from mpt_ros.nodes.bringup.supervisor import Supervisor
from mpt_ros.settings.loading import parse_assignments


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("assignments", nargs="*", metavar="NAME:=VALUE", help="an argument below, or any setting")
    parser.formatter_class = RawDescriptionHelpFormatter
    parser.epilog = "\n".join(f"  {name:16}{text}" for name, text in launch_arguments().items())


def run(arguments: Namespace) -> int:
    nodes = plan(parse_assignments(arguments.assignments, ":="))
    nodes = [replace(node, ros_arguments=node.ros_arguments + arguments.ros_arguments[1:]) for node in nodes]
    ensure(catalogue.TRACKING)
    stop = Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    with Supervisor(nodes) as supervisor:
        return supervisor.watch(stop)
