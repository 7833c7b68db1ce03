from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from mpt_ros.cli.options import add_recordings, note_absences, settings_of
from mpt_ros.errors import InputError
from mpt_ros.identity.enrolment import enrol
from mpt_ros.identity.store import Store
from mpt_ros.io.audio_files import read_voice
from mpt_ros.io.bags import METADATA
from mpt_ros.models import catalogue
from mpt_ros.models.fetch import ensure


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name")
    add_recordings(parser)
    parser.add_argument("--force", action="store_true", help="even if the voice seems to be someone else's")


def _is_recording(path: Path) -> bool:
    """A folder of someone's recordings may well have their name, so only a bag's folder counts."""
    try:
        return (bool(path.suffix) and path.is_file()) or (path / METADATA).is_file()
    except OSError:  # as for a name that is too long to be a file's
        return False


def run(arguments: Namespace) -> None:
    if _is_recording(Path(arguments.name)):
        raise InputError(f"{arguments.name} is a recording, not a name. Give the person's name before the recordings.")
    settings = settings_of(arguments)
    ensure([catalogue.SPEECH, catalogue.VOICE])
    recordings = [read_voice(path, settings, arguments.start, arguments.end) for path in arguments.audio]
    voice = enrol(Store(arguments.voices), arguments.name, recordings, arguments.force)
    print(f"The voiceprint of {voice.name} now rests on {voice.seconds:.0f} s of speech.")
    note_absences(catalogue.VOICE)
