"""Running a LiteRT (TensorFlow Lite) model on one thread."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mpt_ros.errors import InputError

STDERR = 2


class LiteModel:
    """A model that takes one image."""

    def __init__(self, path: Path) -> None:
        try:
            self._interpreter, self._lock = _load(path)
        except ValueError as error:
            raise InputError(f"{path} is not a LiteRT model. Delete it, and run `mpt models`.") from error
        self._input = self._interpreter.get_input_details()[0]["index"]
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]

    def __call__(self, image: NDArray[np.float32]) -> list[NDArray[np.float32]]:
        with self._lock:
            self._interpreter.set_tensor(self._input, image[None])
            self._interpreter.invoke()
            return [self._interpreter.get_tensor(output)[0] for output in self._outputs]


@cache
def _load(path: Path) -> tuple[Any, Lock]:
    """Return the interpreter that the whole process shares, as it does ONNX's sessions, and its lock."""
    from ai_edge_litert.interpreter import Interpreter

    with _quiet():
        interpreter = Interpreter(str(path), num_threads=1)
        interpreter.allocate_tensors()
    return interpreter, Lock()


@contextmanager
def _quiet() -> Iterator[None]:
    """LiteRT announces its delegate on the process's standard error, and has no setting against that."""
    saved = os.dup(STDERR)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), STDERR)
        yield
    finally:
        os.dup2(saved, STDERR)
        os.close(saved)
