"""Run the parts that are named, or all. Some need the benchmark's recordings, which MPT_SHARED leads to."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

import numpy as np
import rclpy

from benchmarks import commands, live, maps, misleading, pipeline, scaling, services, sight, speech, voices
from benchmarks.timing import cost
from mpt_ros.attention.network import load_network
from mpt_ros.cues import RESPONSE_SIDE
from mpt_ros.evaluation.tables import table
from mpt_ros.models import catalogue
from mpt_ros.settings import Settings

SHARED = Path(os.environ.get("MPT_SHARED", "../shared"))
BENCH = SHARED / "bench"
SCENES = Path(".scenes")
FITTING = SCENES / "fitting"
CHAT = SCENES / "chat-2"
READERS = ("reader3242", "reader1737", "reader32", "reader3526", "reader1970", "reader460", "reader1867")
SCRATCH = tempfile.TemporaryDirectory()


def show(heading: list[str], rows: Iterable[list[str]]) -> None:
    print(table(heading, list(rows)), end="\n\n", flush=True)


@cache
def household() -> Path:
    """Build the benchmark's scenes, and return a folder in which their voices are enrolled."""
    subprocess.run([sys.executable, "-B", BENCH / "scenes.py", SCENES], check=True, stdout=subprocess.DEVNULL)
    for reader in READERS:
        reading = SHARED / f"data/voices/enrol/{reader}.flac"
        enrol = [*commands.MPT, "enroll", reader, str(reading), "--voices", SCRATCH.name]
        subprocess.run(enrol, check=True, stdout=subprocess.DEVNULL)
    return Path(SCRATCH.name)


def show_parts() -> None:
    show(["Microphones", "Maps, ms a frame", "Plain loop over pairs", "pyroomacoustics SRP"], maps.rows())
    network = load_network(Settings())
    stack = np.zeros((1, 7, RESPONSE_SIDE, RESPONSE_SIDE), np.float32)
    print(f"The attention network takes {cost(lambda: [network(stack) for _ in range(1000)]):.2f} ms a tracklet.\n")
    show(["CPU s a second, by", "", "", "", ""], scaling.rows())
    show(["Microphones", "Two talkers, CPU s a second", "Echo cancellation", "Both"], speech.rows())
    show(["Voices", "speaker_id while one talks, CPU s a second"], voices.rows())
    show(["Two people, CPU s a second", "Without lips and bodies", "With", "Added"], sight.rows())


def show_commands() -> None:
    show(["Command", "Input (s)", "CPU (s)", "Peak memory (MB)"], commands.rows())


def show_services() -> None:
    show(["Wait (ms)", "5 voices", "499 voices"], services.rows())


def show_pipeline() -> None:
    face_model = SHARED / "models" / catalogue.FACES.source
    show([CHAT.name, "CPU s a second"], pipeline.rows(CHAT / "bag", household(), face_model))


def show_live() -> None:
    heading = [CHAT.name, "Poses a second", "Cores", "Memory (MB)", "p95 latency (ms)", "Within 10°"]
    show(heading, live.rows(BENCH, CHAT, household()))


def show_misleading() -> None:
    stories = ["chat*", "stroll*"]
    build = [BENCH / "scenes.py", FITTING, *stories, "--catalogue", Path(__file__).with_name("fitting.yaml")]
    subprocess.run([sys.executable, "-B", *map(str, build)], check=True)
    bags = sorted(scene / "bag" for story in stories for scene in FITTING.glob(story))
    show(["Wrongly corrected, by voices that", "With lips", "Without"], misleading.rows(bags))


def show_accuracy() -> None:
    options = ["--words", "--seeds", "3", "--mpt", " ".join(commands.MPT)]
    subprocess.run([sys.executable, "-B", BENCH / "run.py", SCENES, *options], check=True)


SIMULATED: dict[str, Callable[[], None]] = {"parts": show_parts, "commands": show_commands, "services": show_services}
RECORDED: dict[str, Callable[[], None]] = {
    "pipeline": show_pipeline,
    "live": show_live,
    "accuracy": show_accuracy,
    "misleading": show_misleading,
}


def main(names: list[str]) -> None:
    parts = SIMULATED | RECORDED
    if unknown := set(names) - set(parts):
        sys.exit(f"There is no part {', '.join(sorted(unknown))}. Choose from {', '.join(parts)}.")
    rclpy.init(args=[])
    for name in names or parts:
        if name in RECORDED and not BENCH.is_dir():
            print(f"The benchmark's recordings are not in {SHARED}, so `{name}` is left out.")
        else:
            parts[name]()


main(sys.argv[1:])
