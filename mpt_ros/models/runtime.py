"""Finding a model on this machine, and running it on one thread."""

from __future__ import annotations

import os
from functools import lru_cache
from pathlib import Path
from typing import Any

from mpt_ros.errors import InputError
from mpt_ros.models.catalogue import Model

MOST_SESSIONS = 8  # that are kept, which is more than the product uses at once


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "mpt_ros"


def find(model: Model) -> Path | None:
    """The model's file in MPT_MODELS, or else in the cache."""
    folders = [Path(os.environ["MPT_MODELS"])] if os.environ.get("MPT_MODELS") else []
    paths = (folder / model.file for folder in [*folders, cache_folder()])
    return next((path for path in paths if path.is_file()), None)


def require(model: Model) -> Path:
    path = find(model)
    if path is None:
        raise InputError(f"{model.file} is in neither MPT_MODELS nor {cache_folder()}. Run `mpt models`.")
    return path


def session(path: Path) -> Any:
    """Return an ONNX Runtime session that uses the calling thread alone.

    It is shared, since memory would creep if each stage that starts afresh loaded its models again.
    """
    try:
        return _session(path.resolve(), path.stat().st_mtime_ns)
    except Exception as error:  # its errors share no narrower base
        raise InputError(f"{path} is missing or is not an ONNX model. Check the path, or replace it.") from error


@lru_cache(MOST_SESSIONS)
def _session(path: Path, version: int) -> Any:
    return unshared_session(path)


def unshared_session(path: Path) -> Any:
    """Return a new session on the calling thread, for a model that is used once."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
