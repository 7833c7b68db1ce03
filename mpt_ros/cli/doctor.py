from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from mpt_ros.cli.options import add_settings, bounded, settings_of
from mpt_ros.tools.doctor import examine_bag


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("bag", type=Path, nargs="?", help="without one, it watches the live topics")
    parser.add_argument("--seconds", type=bounded(5.0, 600.0), default=7.0, help="how long to watch")
    add_settings(parser)


def run(arguments: Namespace) -> int:
    settings = settings_of(arguments)
    if arguments.bag:
        findings = examine_bag(arguments.bag, settings, arguments.seconds)
    else:
        from mpt_ros.nodes.hosting.lifetime import ros
        from mpt_ros.nodes.tools.doctor import examine_live

        with ros(arguments.ros_arguments) as stop:
            findings = examine_live(settings, arguments.seconds, stop)
        if stop.is_set():  # what it has seen so far would pass for faults
            raise KeyboardInterrupt
    for finding in sorted(findings, key=lambda finding: finding.is_fault):
        print("FAULT" if finding.is_fault else "ok   ", finding.text)
    return int(any(finding.is_fault for finding in findings))
