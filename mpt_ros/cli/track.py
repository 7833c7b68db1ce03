from __future__ import annotations

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from itertools import count
from pathlib import Path

from mpt_ros.calibration.reports import calibration_file
from mpt_ros.cli.options import add_settings, existing_store, keep_apart, note_absences, settings_of
from mpt_ros.cues import FirstBox
from mpt_ros.errors import InputError
from mpt_ros.files import staged
from mpt_ros.io.speech_files import INDEX, TRACK_FILE
from mpt_ros.models import catalogue
from mpt_ros.models.fetch import ensure
from mpt_ros.tools.corrections import Corrections
from mpt_ros.tools.track import run_bag, write_tracks


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("recording", type=Path, help="a video or audio file, a bag's folder, or a .mcap, .db3 or .bag")
    parser.add_argument("--out", type=Path, metavar="CSV", help="by default a new file here, named after the recording")
    parser.add_argument("--video", type=Path, metavar="MP4", help="also write the overlay, with the sound")
    parser.add_argument("--rttm", type=Path, metavar="FILE", help="also write who spoke when")
    parser.add_argument(
        "--speech", type=_folder, metavar="DIR", help="also write each talker's audio, and utterances.csv"
    )
    parser.add_argument("--voices", type=Path, metavar="DIR", help="the voiceprints to name people by")
    parser.add_argument("--init-box", metavar="X,Y,W,H", help="a head in the first image, in pixels")
    add_settings(parser)


def run(arguments: Namespace) -> None:
    settings = settings_of(arguments)
    if settings.voices.folder:
        existing_store(settings)
    out = arguments.out or _new_name(Path(), f"{arguments.recording.resolve().stem}.tracks", ".csv")
    box = _box(arguments.init_box) if arguments.init_box else None
    for output in filter(None, (out, arguments.video, arguments.rttm)):
        if arguments.speech and TRACK_FILE.fullmatch(output.name):
            raise InputError(f"{output} would be taken for a track's audio. Choose another name.")
    index = arguments.speech / INDEX if arguments.speech else None
    keep_apart(
        [out, arguments.video, arguments.rttm, arguments.speech, index], [arguments.recording, *arguments.config]
    )
    ensure(catalogue.TRACKING)
    corrections = Corrections(settings)
    values = corrections.watching(run_bag(arguments.recording, settings, box, speech=bool(arguments.speech)))
    write_tracks(values, out, arguments.video, arguments.rttm, arguments.speech)
    if not arguments.out:
        print(f"The tracks are in {out}")
    if corrections.latest:
        path = _new_name(out.parent, f"{out.stem}.calibration", ".yaml")
        with staged(path) as draft:
            draft.write_text(calibration_file(corrections.latest))
        print(f"To have the rows before that right too, track again with --config {path}", file=sys.stderr)
    note_absences(*catalogue.TRACKING)


def _new_name(folder: Path, stem: str, suffix: str) -> Path:
    """Return that name, with a number if it is taken."""
    names = (folder / f"{stem}{f'-{number}' if number > 1 else ''}{suffix}" for number in count(1))
    return next(name for name in names if not name.exists())


def _folder(text: str) -> Path:
    if not text:
        raise ArgumentTypeError("it is empty. Name a folder.")
    return Path(text)


def _box(text: str) -> FirstBox:
    try:
        x, y, width, height = map(float, text.replace(",", " ").split())
    except ValueError:
        raise InputError(f"--init-box is {text!r}. Give four numbers: x,y,width,height.") from None
    return FirstBox((x, y, width, height))
