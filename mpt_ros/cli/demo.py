from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from mpt_ros.cli.options import be_talkative
from mpt_ros.models import catalogue
from mpt_ros.models.fetch import ensure


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, default=Path(), metavar="DIR", help="where demo.mp4 goes")


def run(arguments: Namespace) -> None:
    from mpt_ros.nodes.tools.demo import run_demo

    be_talkative()
    ensure(catalogue.TRACKING)
    arguments.out.mkdir(parents=True, exist_ok=True)
    print(run_demo(arguments.out / "demo.mp4"))
    print(f"Wrote {arguments.out / 'demo.mp4'}")
