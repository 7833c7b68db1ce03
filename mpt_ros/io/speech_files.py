"""The folder that `mpt track --speech` writes: TRACK.wav for each track that spoke, and utterances.csv."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

import numpy as np
import soundfile

from mpt_ros.cues import BLOCK_TIME, JUMP_BACK, JUMP_FORWARD, RATE, SECOND, Sound, Utterance, Value
from mpt_ros.errors import InputError
from mpt_ros.files import private_drafts
from mpt_ros.geometry.pose import Array
from mpt_ros.io.stamps import seconds_text
from mpt_ros.io.tracks_csv import as_text, probability_text

INDEX = "utterances.csv"
COLUMNS = ("start", "end", "track", "person", "name", "x", "y", "z", "offset", "facing")
LONGEST = 36  # hours, which fit in a WAV file's 4 GB
TRACK_FILE = re.compile(r"\d+\.wav")


@dataclass
class _Span:
    """A stretch of the recording in which the clock didn't jump."""

    start: int
    end: int
    offset: int  # ns from the files' beginning to its start


class SpeechFiles:
    def __init__(self, folder: Path, index: TextIO) -> None:
        self._folder = folder
        self._rows = csv.writer(index, lineterminator="\n")
        self._rows.writerow(COLUMNS)
        self._spans: list[_Span] = []
        self._tracks: set[int] = set()

    def take(self, value: Value) -> None:
        if isinstance(value, Sound):
            self._note_time(value.stamp)
        elif isinstance(value, Utterance):
            self._add(value)

    def finish(self) -> None:
        """Make every file as long as the recording's audio."""
        if not self._spans:
            raise InputError("The recording has no audio, and so no speech to write. Leave out --speech.")
        for track in self._tracks:
            self._write(track, self._length() * RATE // SECOND - 1, np.zeros(1))

    def _length(self) -> int:
        return sum(span.end - span.start for span in self._spans)

    def _note_time(self, stamp: int) -> None:
        if self._spans and -JUMP_BACK <= stamp - self._spans[-1].end <= JUMP_FORWARD:
            self._spans[-1].end = stamp
        else:
            self._spans.append(_Span(stamp - BLOCK_TIME, stamp, self._length()))
        if self._spans[-1].offset + stamp - self._spans[-1].start > LONGEST * 3600 * SECOND:
            raise InputError(f"A WAV file can't hold more than {LONGEST} hours. Split the recording.")

    def _add(self, utterance: Utterance) -> None:
        person = utterance.person
        span = next(span for span in reversed(self._spans) if span.start < utterance.end <= span.end)
        offset = span.offset + utterance.start - span.start
        first = round(offset * RATE / SECOND)
        self._write(person.id, max(first, 0), utterance.samples[max(-first, 0) :])
        self._rows.writerow(
            [
                seconds_text(utterance.start),
                seconds_text(utterance.end),
                person.id,
                person.person_id,
                as_text(person.name),
                *(f"{value:.4f}" for value in person.position),
                f"{max(offset, 0) / SECOND:.3f}",
                probability_text(utterance.facing),
            ]
        )

    def _write(self, track: int, first: int, samples: Array) -> None:
        """What is skipped reads as silence, and takes no room on most file systems."""
        path = self._folder / f"{track}.wav"
        if track not in self._tracks:
            self._tracks.add(track)
            soundfile.write(path, np.zeros(1), RATE, "PCM_16")
        with soundfile.SoundFile(path, "r+") as file:
            file.seek(first)
            file.write(samples)


@contextmanager
def open_speech(folder: Path) -> Iterator[SpeechFiles]:
    """The files appear together or not at all, in the place of those of an earlier run."""
    earlier = _earlier_run(folder)
    with private_drafts(folder) as drafts:
        with (drafts / INDEX).open("w", encoding="utf-8", newline="") as index:
            yield SpeechFiles(drafts, index)
        for path in earlier:
            path.unlink(missing_ok=True)


def _earlier_run(folder: Path) -> set[Path]:
    """Return the files that an earlier run left there. Refuse to replace any other."""
    ours = set()
    index = folder / INDEX
    if index.is_file():
        lines = index.read_text("utf-8", errors="replace").splitlines() or [""]
        heading, *rows = (line.split(",") for line in lines)  # the first columns are numbers
        if heading[:3] == list(COLUMNS[:3]):
            ours = {index, *(folder / f"{row[2]}.wav" for row in rows if len(row) > 2 and row[2].isdigit())}
    for path in sorted(folder.glob("*")):
        if path not in ours and (path == index or TRACK_FILE.fullmatch(path.name)):
            raise InputError(f"{path} is not from --speech, and would be taken for a track's. Name another folder.")
    return ours
