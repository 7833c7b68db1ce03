from __future__ import annotations

import csv
import logging
import sys
from argparse import ArgumentParser, Namespace

from mpt_ros.cli.options import add_recordings, existing_store, load_voices, note_absences, settings_of
from mpt_ros.errors import REFUSED, InputError
from mpt_ros.identity.gallery import Gallery
from mpt_ros.io.audio_files import read_voice
from mpt_ros.io.tracks_csv import as_text
from mpt_ros.models import catalogue
from mpt_ros.models.fetch import ensure


def add_arguments(parser: ArgumentParser) -> None:
    add_recordings(parser)


def run(arguments: Namespace) -> int:
    """A file that can't be used is named, and the others still get their rows."""
    settings = settings_of(arguments)
    if not (prints := load_voices(existing_store(settings))):
        raise InputError(f"{arguments.voices} holds no voiceprint. Run `mpt enroll` first.")
    ensure([catalogue.SPEECH, catalogue.VOICE])
    gallery = Gallery(prints, settings.voices)
    rows = csv.writer(sys.stdout, lineterminator="\n")
    status = 0
    rows.writerow(["file", "name", "nearest", "score"])
    for path in arguments.audio:
        try:
            if (verdict := gallery.identify(read_voice(path, settings, arguments.start, arguments.end))) is None:
                raise InputError(f"{path} is silent or too short. Give a second or more of speech.")
        except InputError as error:
            logging.getLogger(__name__).error("mpt: %s", error)
            status = REFUSED
        else:
            rows.writerow([*map(as_text, (str(path), verdict.name, verdict.nearest)), f"{verdict.score:.2f}"])
    note_absences(catalogue.VOICE)
    return status
