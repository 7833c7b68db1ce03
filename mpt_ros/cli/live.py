from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from mpt_ros.cli.options import add_settings, existing_store, note_absences, settings_of
from mpt_ros.models import catalogue
from mpt_ros.models.fetch import ensure
from mpt_ros.tools.live import show_live


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--camera", metavar="NAME", help="a webcam's path or part of its name; by default the first")
    parser.add_argument("--microphone", metavar="NAME", help="part of an input's name; by default the system's")
    parser.add_argument("--voices", type=Path, metavar="DIR", help="the voiceprints to name people by")
    add_settings(parser)


def run(arguments: Namespace) -> None:
    devices = {"camera.device": arguments.camera, "audio.device": arguments.microphone}
    arguments.set += [f"{name}={device}" for name, device in devices.items() if device]
    settings = settings_of(arguments)
    if settings.voices.folder:
        existing_store(settings)
    ensure(catalogue.TRACKING)
    persons = {person.person_id for people in show_live(settings) for person in people.people}
    print(f"Tracked {len(persons)} {'person' if len(persons) == 1 else 'people'}. Nothing was stored.")
    note_absences(*catalogue.TRACKING)
