from __future__ import annotations

from argparse import ArgumentParser, Namespace

from mpt_ros.cli.options import be_talkative
from mpt_ros.pipeline.stages import COMPOSED, STAGES, select


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("stages", nargs="+", choices=list(STAGES))


def run(arguments: Namespace) -> None:
    from mpt_ros.nodes.hosting import lifetime
    from mpt_ros.nodes.hosting.host import Host
    from mpt_ros.nodes.parts.by_stage import parts_of

    be_talkative()
    stages = arguments.stages
    name = stages[0] if len(stages) == 1 else COMPOSED
    lifetime.run(lambda: Host(name, select(*stages), parts_of(stages)), arguments.ros_arguments)
