"""The `mpt` command. Each subcommand is a module with `add_arguments` and `run`, imported when it is used."""

from __future__ import annotations

import argparse
import importlib
import keyword
import logging
import os
import signal
import sys
from collections.abc import Sequence

from mpt_ros.errors import REFUSED, InputError

COMMANDS = {
    "track": "Track a bag, a video or an audio file, and write tracks.csv.",
    "live": "Track this computer's camera and microphone, in a window.",
    "run": "Start the nodes without ros2 launch.",
    "pause": "Stop the nodes' listening, looking and moving, or resume it.",
    "record": "Record just the topics that the nodes would read.",
    "play": "Publish a bag's sensors and TF, with /clock.",
    "enroll": "Store a voiceprint, or add to one.",
    "identify": "Say whose voice each recording is.",
    "voices": "List the stored voiceprints, or forget some.",
    "demo": "Run the nodes on a simulated robot, and write a video of it.",
    "simulate": "Publish a simulated robot, or write its scene as a bag.",
    "doctor": "Say what is wrong with the live topics or a bag, and how to fix it.",
    "calibrate": "Find the array's rotation, its channel order and the sensors' offsets.",
    "train": "Train the attention network on unlabelled recordings.",
    "fit": "Fit the tracker's constants to scenes whose truth is known.",
    "background": "Train the background model of voices.",
    "evaluate": "Run an experiment, and print its table.",
    "import": "Turn a sequence of a corpus into a scene for `mpt evaluate`.",
    "models": "Download and convert the pretrained models.",
    "microphone": "Publish a sound card. Launch files use this.",
    "camera": "Publish a webcam. Launch files use this.",
    "node": "Run stages in one ROS node. Launch files use this.",
}
SIMULATION = ("matplotlib", "motmetrics", "piper_tts", "pyroomacoustics", "skimage")
EXTRAS = {"torch": "train"} | dict.fromkeys(SIMULATION, "sim")
ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")
INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    os.environ.update(dict.fromkeys(ONE_THREAD, "1"))  # before NumPy and OpenCV start their pools
    os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")
    log = logging.getLogger("mpt_ros")
    log.handlers = [logging.StreamHandler()]
    log.level = logging.WARNING
    log.propagate = False
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # unwind, so that no partial output stays
    try:
        return _dispatch(list(sys.argv[1:] if argv is None else argv))
    except InputError as error:
        print(f"mpt: {error}", file=sys.stderr)
        return REFUSED
    except OSError as error:
        print(f"mpt: {error}. Check the path, its permissions and the free space.", file=sys.stderr)
        return REFUSED
    except ModuleNotFoundError as error:
        package = str(error.name).partition(".")[0]
        remedy = "Run `make install` again."
        if extra := EXTRAS.get(package):
            remedy = f"It is in the extra {extra}: run `make install EXTRAS={extra}`, or `pip install '.[{extra}]'`."
        print(f"mpt: {error.name} is not installed. {remedy}", file=sys.stderr)
        return REFUSED
    except KeyboardInterrupt:
        return INTERRUPTED


def _dispatch(words: list[str]) -> int:
    split = words.index("--ros-args") if "--ros-args" in words else len(words)
    parser = argparse.ArgumentParser(prog="mpt", description="Who is speaking, and where.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if words[:1] == [name]:
            module = importlib.import_module(f"mpt_ros.cli.{name}{'_' * keyword.iskeyword(name)}")
            module.add_arguments(command)
            command.set_defaults(run=module.run, ros_arguments=words[split:])
    arguments = parser.parse_args(words[:split])
    return arguments.run(arguments) or 0
