from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from mpt_ros.cli.options import be_talkative
from mpt_ros.errors import InputError
from mpt_ros.models import catalogue
from mpt_ros.models.absence import chosen
from mpt_ros.models.fetch import ensure
from mpt_ros.models.runtime import find


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--from", dest="sources", type=Path, metavar="FOLDER", help="source files that you already have"
    )


def run(arguments: Namespace) -> None:
    if arguments.sources and not arguments.sources.is_dir():
        raise InputError(f"There is no folder {arguments.sources}. Name the one that holds the files, or omit --from.")
    be_talkative()
    ensure(catalogue.TRACKING, arguments.sources, retry=True)
    for model in catalogue.TRACKING:
        print(find(model) or f"{model.file} is absent")
        if (stand_in := chosen(model)) != model:
            print(find(stand_in))
