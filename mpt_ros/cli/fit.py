from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from mpt_ros.cli.options import add_settings, bounded, require_scenes, settings_of
from mpt_ros.errors import InputError
from mpt_ros.models import catalogue
from mpt_ros.models.fetch import ensure


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("scenes", type=Path, nargs="*", metavar="SCENE", help="a folder with bag and truth.csv")
    parser.add_argument("--simulate", type=bounded(0, 1000), default=0, metavar="N", help="add N simulated scenes")
    parser.add_argument("--rounds", type=bounded(1, 1000), default=20, help="each tracks every scene twice")
    add_settings(parser)


def run(arguments: Namespace) -> None:
    settings = settings_of(arguments)
    if not arguments.scenes and not arguments.simulate:
        raise InputError("There is nothing to fit on. Name a scene, or give --simulate N.")
    require_scenes(arguments.scenes)
    ensure(catalogue.TRACKING)

    from mpt_ros.evaluation.fitting import fit

    print(fit(arguments.scenes, arguments.simulate, arguments.rounds, settings))
    print("\nThe constants are in mpt_ros/tracking/models.py.")
