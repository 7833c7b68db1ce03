"""A folder of voiceprints, one file each, that only its owner can read."""

from __future__ import annotations

import fcntl
import hashlib
import json
import os
import shutil
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from mpt_ros.errors import InputError
from mpt_ros.files import PARTIAL, staged
from mpt_ros.identity.mixture import Mixture
from mpt_ros.identity.voiceprint import Embedding, Voiceprint, clean_name, spelling

FORMAT = 2
SUFFIX = ".voiceprint"
MAX_VOICES = 500
_IN_USE: WeakValueDictionary[object, Voiceprint] = WeakValueDictionary()


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.expanduser()

    def _files(self) -> list[Path]:
        return sorted(self.folder.glob(f"*{SUFFIX}"))

    def _path(self, name: str) -> Path:
        return self.folder / (hashlib.sha256(name.encode(errors="replace")).hexdigest()[:16] + SUFFIX)

    def state(self) -> object:
        """Something that changes whenever the voiceprints do."""
        return self.folder.stat().st_mtime_ns if self.folder.exists() else None

    def load(self) -> tuple[list[Voiceprint], list[str]]:
        """The voiceprints by name, and what is wrong with each file that isn't one."""
        prints: dict[str, Voiceprint] = {}
        faults = []
        for path in self._files():
            try:
                found = read(path)
            except FileNotFoundError:  # it has just been forgotten
                continue
            except InputError as error:
                faults.append(str(error))
            else:
                if found.name not in prints or path == self._path(found.name):  # the other is a copy
                    prints[found.name] = found
        return [prints[name] for name in sorted(prints)], faults

    @contextmanager
    def _locked(self) -> Iterator[None]:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor = os.open(self.folder, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            for leftover in self.folder.glob(f"{PARTIAL}*/*{SUFFIX}"):  # of a crash
                shutil.rmtree(leftover.parent)
            yield
            os.fsync(descriptor)
        finally:
            os.close(descriptor)

    def update(self, name: str, change: Callable[[Voiceprint | None, Sequence[Voiceprint]], Voiceprint]) -> Voiceprint:
        """Replace a name's voiceprint by what `change` makes of it, or of None, and of all the prints."""
        with self._locked():
            path = self._path(name)
            prints, _ = self.load()
            old = read(path) if path.exists() else next((each for each in prints if each.name == name), None)
            if old is None and len(prints) >= MAX_VOICES:
                raise InputError(f"{self.folder} holds {MAX_VOICES} voices, which is the limit. Forget some first.")
            new = change(old, prints)
            with staged(path) as draft:
                write(draft, new)
            return new

    def forget(self, *names: str) -> None:
        """Delete the voiceprints of all those names or of none, even damaged ones, and any copies in the folder."""
        with self._locked():
            for path in {path for name in names for path in self._files_of(spelling(name))}:
                path.unlink()

    def rename(self, name: str, new_name: str) -> None:
        """The new file is whole before the old one goes."""
        name = spelling(name)
        new_name = clean_name(new_name)
        with self._locked():
            paths = self._files_of(name)
            if self._path(new_name).exists() or any(_name_in(path) == new_name for path in self._files()):
                raise InputError(f"{new_name} is enrolled already. Choose another name, or forget that voice first.")
            old = self._path(name) if self._path(name) in paths else paths[0]
            with staged(self._path(new_name)) as draft:
                write(draft, replace(read(old), name=new_name))
            for path in paths:
                path.unlink()

    def _files_of(self, name: str) -> list[Path]:
        paths = [path for path in self._files() if path == self._path(name) or _name_in(path) == name]
        if not paths:
            raise InputError(f"No voice is enrolled as {name[:80]!r} in {self.folder}. `mpt voices` lists them.")
        return paths


def _name_in(path: Path) -> str | None:
    try:
        return read(path).name
    except (InputError, FileNotFoundError):
        return None


def write(path: Path, voice: Voiceprint) -> None:
    """Write a NumPy archive of plain arrays, with a JSON header as bytes."""
    described = {key: {"model": each.model, "seconds": each.seconds} for key, each in voice.embeddings.items()}
    header = json.dumps({"format": FORMAT, "name": voice.name, "seconds": voice.seconds, "embeddings": described})
    arrays: dict[str, Any] = {
        f"embedding.{key}": each.mean.astype(np.float32) for key, each in voice.embeddings.items()
    }
    arrays |= {f"paper.{key}": value for key, value in vars(voice.paper).items()}
    with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        np.savez(file, header=np.frombuffer(header.encode(), np.uint8), **arrays)


def _parse(path: Path) -> Voiceprint:
    with path.open("rb") as handle, np.load(handle, allow_pickle=False) as file:
        header = json.loads(file["header"].tobytes())
        if header["format"] > FORMAT:
            raise InputError(f"{path} has format {header['format']}, and this version reads {FORMAT}. Upgrade mpt_ros.")
        # Format 1 calls an embedding an aspect, and counts its segments, which were a second apart.
        kind, length = ("aspect", "segments") if header["format"] == 1 else ("embedding", "seconds")
        embeddings = {
            key: Embedding(described["model"], file[f"{kind}.{key}"], float(described[length]))
            for key, described in header[f"{kind}s"].items()
        }
        paper = Mixture(file["paper.weights"], file["paper.means"], file["paper.variances"])
        return Voiceprint(header["name"], float(header["seconds"]), embeddings, paper)


def read(path: Path) -> Voiceprint:
    """A print that is still in use isn't read again until its file changes, as 500 would hold up tracking."""
    try:
        status = path.stat()
        version = path, status.st_ino, status.st_ctime_ns, status.st_size
        voice = _IN_USE[version] = _IN_USE.get(version) or _parse(path)
        return voice
    except FileNotFoundError:
        raise
    except PermissionError as error:
        raise InputError(f"{path} belongs to another user. Run as that user, or change its owner.") from error
    except (OSError, EOFError, KeyError, TypeError, ValueError, RuntimeError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} is damaged. Restore it from a backup, or delete it and enrol again.") from error
