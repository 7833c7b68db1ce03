from __future__ import annotations

from argparse import ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--resume", action="store_true", help="activate them again")
    parser.add_argument("--namespace", default="/", metavar="NS", help="the nodes' namespace")


def run(arguments: Namespace) -> None:
    from mpt_ros.nodes.hosting.lifetime import ros
    from mpt_ros.nodes.tools.pause import switch_nodes

    with ros(arguments.ros_arguments) as stop:
        names = switch_nodes(arguments.namespace, is_active=arguments.resume, stop=stop)
    print(f"{'Active' if arguments.resume else 'Paused'}: {', '.join(names)}")
