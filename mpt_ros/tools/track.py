"""The whole graph on a recording."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

from mpt_ros.cues import SECOND, FirstBox, People, Picture, Sound, Stamped, Utterance, Value, VisualCues
from mpt_ros.drawing.overlay import SIZE, Overlay
from mpt_ros.errors import InputError
from mpt_ros.files import staged
from mpt_ros.io.recording import open_file
from mpt_ros.io.rttm import open_rttm
from mpt_ros.io.speech_files import open_speech
from mpt_ros.io.tracks_csv import TracksWriter
from mpt_ros.io.video import open_video
from mpt_ros.pipeline.graph import Graph
from mpt_ros.settings import Settings

BATCH = 24  # blocks and images that are read at a time, which is half a second
BATCH_PIXELS = 4_000_000  # at which a batch ends sooner, as its images wait in memory
KEPT_SIGHTS = 16  # as images may be ahead of the steps


def run_bag(path: Path, settings: Settings, first_box: FirstBox | None = None, speech: bool = False) -> Iterator[Value]:
    """Yield every value of the graph as it is made: Sound, Picture, the cues, People and, if asked, Utterances."""
    graph = Graph(settings, is_wanted=lambda port: speech and port is Utterance)
    with open_file(path, settings) as feed:
        yield from feed.obeying(graph.run_batches(_batches(_with_box(feed, first_box) if first_box else feed)))


def track(path: Path, settings: Settings | None = None) -> Iterator[People]:
    """Yield the people at each step of a bag, a video or an audio file."""
    return (value for value in run_bag(path, settings or Settings()) if isinstance(value, People))


def utterances(path: Path, settings: Settings | None = None) -> Iterator[Utterance]:
    """Yield each utterance of a recording, as it ends."""
    return (value for value in run_bag(path, settings or Settings(), speech=True) if isinstance(value, Utterance))


def _batches(values: Iterable[Value]) -> Iterator[list[Value]]:
    batch: list[Value] = []
    pixels = 0
    for value in values:
        batch.append(value)
        if isinstance(value, Picture):
            pixels += math.prod(value.source_size)
        if len(batch) == BATCH or pixels >= BATCH_PIXELS:
            yield batch
            batch = []
            pixels = 0
    yield batch


def _with_box(inputs: Iterable[Stamped], box: FirstBox) -> Iterator[Value]:
    waiting = True
    for value in inputs:
        if waiting and isinstance(value, Picture):
            box.check(value.source_size)
            waiting = False
            yield box
        yield value
    if waiting:
        raise InputError("A first box needs images, and the recording has none. Leave out --init-box.")


def write_tracks(
    values: Iterable[Value], out: Path, video: Path | None = None, rttm: Path | None = None, speech: Path | None = None
) -> None:
    """Write the outputs whole, or not at all."""
    with ExitStack() as stack:
        voices = stack.enter_context(open_speech(speech)) if speech else None  # first, as the others may go in it
        draft = stack.enter_context(staged(out))
        rows = TracksWriter(stack.enter_context(draft.open("w", encoding="utf-8", newline="")))
        film = stack.enter_context(open_video(video, SIZE)) if video else None
        turns = stack.enter_context(open_rttm(rttm)) if rttm else None
        overlay = Overlay()
        sights: deque[VisualCues] = deque(maxlen=KEPT_SIGHTS)
        has_steps = False
        for value in values:
            image = overlay.take(value) if film else None
            if voices:
                voices.take(value)
            if isinstance(value, Sound) and film:
                film.hear(value.stamp, value.samples[value.alive.argmax()])
            elif isinstance(value, VisualCues):
                sights.append(value)
            elif isinstance(value, People):
                has_steps = True
                rows.write(value, _sight_at(value, sights))
                if turns:
                    turns.add(value)
                if film and image is not None:
                    film.write(value.stamp, image)
        if not has_steps:
            raise InputError("The recording is too short to track. Record at least a second.")
        if voices:
            voices.finish()


def _sight_at(people: People, sights: deque[VisualCues]) -> VisualCues | None:
    """Return the newest image's cues of the second up to a step."""
    for sight in reversed(sights):
        if 0 <= people.stamp - sight.stamp < SECOND and sight.frame == people.frame:
            return sight
    return None
