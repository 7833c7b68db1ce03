from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from mpt_ros.cli.options import add_recordings, note_absences, settings_of
from mpt_ros.errors import InputError
from mpt_ros.identity.enrolment import enrol
from mpt_ros.identity.store import Store
from mpt_ros.io.audio_files import read_voice
from mpt_ros.models import catalogue
from mpt_ros.models.fetch import ensure


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name")
    add_recordings(parser)
    parser.add_argument("--force", action="store_true", help="even if the voice seems to be someone else's")


def run(arguments: Namespace) -> None:
    if Path(arguments.name).suffix and Path(arguments.name).is_file():
        raise InputError(f"{arguments.name} is a file, not a name. Give the person's name first, then the recordings.")
    settings = settings_of(arguments)
    ensure([catalogue.SPEECH, catalogue.VOICE])
    recordings = [read_voice(path, settings, arguments.start, arguments.end) for path in arguments.audio]
    voice = enrol(Store(arguments.voices), arguments.name, recordings, arguments.force)
    print(f"The voiceprint of {voice.name} now rests on {voice.seconds:.0f} s of speech.")
    note_absences(catalogue.VOICE)
