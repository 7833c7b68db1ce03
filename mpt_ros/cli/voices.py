from __future__ import annotations

import csv
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from mpt_ros.cli.options import existing_store, load_voices
from mpt_ros.io.tracks_csv import as_text
from mpt_ros.settings import Settings, VoiceSettings


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--voices", type=Path, required=True, metavar="DIR", help="the folder of voiceprints")
    change = parser.add_mutually_exclusive_group()
    change.add_argument("--forget", "--remove", action="append", default=[], metavar="NAME", help="delete a voiceprint")
    change.add_argument("--rename", nargs=2, metavar=("NAME", "NEW_NAME"), help="correct a name")


def run(arguments: Namespace) -> None:
    store = existing_store(Settings(voices=VoiceSettings(str(arguments.voices))))
    if arguments.forget:
        store.forget(*arguments.forget)
    if arguments.rename:
        store.rename(*arguments.rename)
    rows = [[as_text(voice.name), f"{voice.seconds:.1f}"] for voice in load_voices(store)]
    csv.writer(sys.stdout, lineterminator="\n").writerows([["name", "seconds"], *rows])
