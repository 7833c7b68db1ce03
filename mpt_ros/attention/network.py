"""Running the perception attention network (MPT eq. 8), and the file that holds it."""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from mpt_ros.cues import EQUAL_WEIGHT
from mpt_ros.errors import InputError
from mpt_ros.geometry.pose import Array
from mpt_ros.models import runtime
from mpt_ros.settings import Settings

Network = Callable[[Array], Array]  # (tracklets, maps, side, side) to (tracklets, maps)
SHIPPED = Path(__file__).with_name("default.onnx")
FORMAT = 1  # of the weights' file
METADATA_KEY = "mpt_ros.attention"


def map_settings(settings: Settings) -> dict[str, Any]:
    """The settings that change what the maps look like, so that weights fit only their own."""
    stgcf = {f"stgcf.{name}": getattr(settings.stgcf, name) for name in ("maps", "history", "columns", "rows")}
    return stgcf | {"visual.backbone": Path(settings.visual.backbone).name}


def describe(path: Path) -> dict[str, Any]:
    """A weights file's `format`, `settings`, `backbone` and `labels`."""
    text = runtime.session(path).get_modelmeta().custom_metadata_map.get(METADATA_KEY)
    if text is None:
        raise InputError(f"{path} holds no attention network. Name a file that `mpt train` wrote.")
    description: dict[str, Any] = json.loads(text)
    if description["format"] > FORMAT:
        raise InputError(
            f"{path} has format {description['format']}, and this version reads {FORMAT}. Upgrade mpt_ros."
        )
    return description


def weights_path(settings: Settings) -> Path | None:
    name = settings.attention.weights
    return None if name == "equal" else SHIPPED if name == "default" else Path(name).expanduser()


def constant(acoustic: float, visual: float) -> Network:
    return lambda maps: np.tile(
        np.array([*[acoustic] * (maps.shape[1] - 2), visual, visual], np.float32), (len(maps), 1)
    )


def load_network(settings: Settings) -> Network:
    path = weights_path(settings)
    if path is None:
        return constant(EQUAL_WEIGHT, EQUAL_WEIGHT)
    made_for = describe(path)["settings"]
    for name, value in map_settings(settings).items():
        if made_for[name] != value:
            raise InputError(
                f"The attention weights {path.name} were made for {name}={made_for[name]!r}, but it is {value!r}. "
                "Set it back, run `mpt train` with these settings, or set attention.weights to equal."
            )
    session = runtime.session(path)
    return lambda maps: session.run(None, {"input": maps})[0]
