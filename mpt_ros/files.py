"""Output that appears whole or not at all."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mpt_ros.errors import InputError

PARTIAL = ".partial-"  # begins the name of a folder in which a draft is written


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which replaces `path`, with its mode, only if the block ends without an error."""
    path = path.resolve()
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a regular file. Name a file to write.")
    try:
        folder = Path(tempfile.mkdtemp(prefix=PARTIAL, dir=path.parent))
    except OSError as error:
        raise InputError(f"Can't write in {path.parent}: {error.strerror}. Choose another folder.") from error
    try:
        draft = folder / path.name
        yield draft
        with draft.open("rb") as file:
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        shutil.rmtree(folder)


@contextmanager
def private_drafts(folder: Path) -> Iterator[Path]:
    """Yield a folder to fill. If the block ends without an error, its files move to `folder`, for their owner alone."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Name one.")
    is_new = not folder.exists()
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
        drafts = Path(tempfile.mkdtemp(prefix=PARTIAL, dir=folder))
    except OSError as error:
        raise InputError(f"Can't write in {folder}: {error.strerror}. Choose another folder.") from error
    try:
        yield drafts
        for draft in list(drafts.iterdir()):
            draft.chmod(0o600)
            draft.replace(folder / draft.name)
    finally:
        shutil.rmtree(drafts)
        if is_new and not any(folder.iterdir()):
            folder.rmdir()


@contextmanager
def staged_folder(path: Path) -> Iterator[Path]:
    """Yield a folder to fill, which becomes the new folder `path` only if the block ends without an error."""
    if path.exists():
        raise InputError(f"{path} exists already. Name a new folder.")
    with tempfile.TemporaryDirectory(prefix=PARTIAL, dir=path.parent) as folder:
        draft = Path(folder) / "draft"
        draft.mkdir()
        yield draft
        draft.rename(path)
