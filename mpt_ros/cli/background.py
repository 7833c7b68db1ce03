from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from mpt_ros.cli.options import keep_apart
from mpt_ros.files import staged
from mpt_ros.identity.background import shipped
from mpt_ros.io.audio_files import read_voice
from mpt_ros.models import catalogue
from mpt_ros.models.fetch import ensure
from mpt_ros.settings import Settings
from mpt_ros.training.background import train_background


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("audio", type=Path, nargs="+", metavar="AUDIO", help="one recording for each person")
    parser.add_argument("--out", type=Path, required=True, metavar="NPZ")
    parser.add_argument("--new-mixtures", action="store_true", help="refit the GMMs too, which stored prints rest on")


def run(arguments: Namespace) -> None:
    keep_apart([arguments.out], arguments.audio)
    ensure([catalogue.SPEECH, catalogue.VOICE])
    with staged(arguments.out) as draft:
        recordings = [read_voice(path, Settings()) for path in sorted(arguments.audio)]
        train_background(recordings, None if arguments.new_mixtures else shipped().mixtures).save(draft)
