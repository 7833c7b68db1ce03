"""Options that several subcommands share."""

from __future__ import annotations

import logging
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path

from mpt_ros.errors import InputError
from mpt_ros.identity.store import SUFFIX, Store
from mpt_ros.identity.voiceprint import Voiceprint
from mpt_ros.io.bags import is_bag
from mpt_ros.models.absence import absences
from mpt_ros.models.catalogue import Model
from mpt_ros.pipeline.stages import NODES
from mpt_ros.settings import Settings
from mpt_ros.settings.loading import load
from mpt_ros.settings.sections import absolute, namespaces_in


def add_settings(parser: ArgumentParser) -> None:
    parser.add_argument("--config", type=Path, action="append", default=[], metavar="YAML", help="a file of settings")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="one setting")
    parser.add_argument("--namespace", metavar="NS", help="whose sections to take, from a file for several robots")


def settings_of(arguments: Namespace) -> Settings:
    folder = getattr(arguments, "voices", None)
    namespace = namespace_of(arguments)
    nodes = [absolute(namespace, name) for name in NODES]
    return load(arguments.config, [*arguments.set, *([f"voices.folder={folder}"] if folder else [])], nodes)


def namespace_of(arguments: Namespace) -> str:
    """Return the one that was given, or else the only one that the files of settings are for."""
    if arguments.namespace is not None:
        return str(arguments.namespace)
    found = sorted(namespaces_in(arguments.config, NODES))
    if len(found) > 1:
        raise InputError(f"The settings are for the namespaces {', '.join(found)}. Choose one with --namespace.")
    return found[0] if found else "/"


def existing_store(settings: Settings) -> Store:
    store = Store(Path(settings.voices.folder))
    if not store.folder.is_dir():
        raise InputError(f"There is no folder of voices {store.folder}. Check the path, or run `mpt enroll` first.")
    return store


def require_scenes(folders: list[Path]) -> None:
    for folder in folders:
        if not ((folder / "bag").exists() and (folder / "truth.csv").exists()):
            raise InputError(f"{folder} is not a scene. Name a folder that has bag and truth.csv.")


def be_talkative() -> None:
    logging.getLogger("mpt_ros").setLevel(logging.INFO)


def keep_apart(outputs: list[Path | None], inputs: list[Path]) -> None:
    """Refuse an output that would replace an input, a file of a bag, a voiceprint or another output."""
    taken = [path.resolve() for path in inputs]
    for output in filter(None, outputs):
        target = output.resolve()
        if target in taken or target.suffix == SUFFIX or (is_bag(target) and not target.is_dir()):
            raise InputError(
                f"Writing {output} would overwrite a recording, a voiceprint, an input or another output. "
                "Choose another name."
            )
        taken.append(target)


def bounded(low: float, high: float) -> Callable[[str], float]:
    """An option's type: a number of `low`'s type, within limits."""

    def number(text: str) -> float:
        value = type(low)(text)
        if not low <= value <= high:
            raise ArgumentTypeError(f"{text} is out of range. Give {low:g} to {high:g}.")
        return value

    return number


def add_recordings(parser: ArgumentParser) -> None:
    parser.add_argument("audio", type=Path, nargs="+", metavar="AUDIO", help="audio or video files, or bags")
    parser.add_argument("--voices", type=Path, required=True, metavar="DIR", help="the folder of voiceprints")
    parser.add_argument("--start", type=bounded(0.0, 1e9), default=0.0, metavar="S", help="from each recording's start")
    parser.add_argument("--end", type=bounded(0.0, 1e9), default=1e9, metavar="S")
    add_settings(parser)


def note_absences(*models: Model) -> None:
    """Say which of those models were done without. Call it last, so that a refusal stays one line."""
    for notice in absences(models):
        print(notice, file=sys.stderr)


def load_voices(store: Store) -> list[Voiceprint]:
    prints, faults = store.load()
    for fault in faults:
        logging.getLogger(__name__).warning("%s", fault)
    return prints
