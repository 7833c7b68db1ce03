"""truth.csv: where each person really was, and whether they spoke, in the benchmark's columns."""

from __future__ import annotations

import csv
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

import numpy as np

from mpt_ros.cues import SECOND
from mpt_ros.errors import InputError
from mpt_ros.geometry.camera import View
from mpt_ros.geometry.pose import Array
from mpt_ros.io.stamps import seconds_text

COLUMNS = ("t", "person", "name", "speaking", "x", "y", "z", "u", "v", "radius", "array_x", "array_y")
HEAD_RADIUS = 0.144  # m: half the diagonal of a head


@dataclass(frozen=True, eq=False)
class Truth:
    stamp: int
    person: int
    name: str
    speaking: bool
    position: Array
    pixel: Array | None  # None while the mouth is outside the image
    radius: float  # HEAD_RADIUS in pixels
    array: Array  # x and y


def truth_of(
    stamp: int, person: int, name: str, speaking: bool, mouth: Array, view: View | None, array: Array
) -> Truth:
    pixel = None
    radius = 0.0
    if view and view.camera.contains(projected := view.project(mouth[None])[0]):
        pixel = projected
        radius = view.camera.fy * HEAD_RADIUS / view.pose.to_child(mouth)[2]
    return Truth(stamp, person, name, speaking, mouth, pixel, radius, array[:2])


def write_truth(path: Path, truths: Iterable[Truth]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = csv.writer(file, lineterminator="\n")
        rows.writerow(COLUMNS)
        for truth in truths:
            seen = ["", "", ""] if truth.pixel is None else np.round([*truth.pixel, truth.radius], 2).tolist()
            who = [truth.person, truth.name, int(truth.speaking)]
            rows.writerow([seconds_text(truth.stamp), *who, *truth.position.round(4), *seen, *truth.array.round(4)])


def read_truth(path: Path) -> list[Truth]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        rows = csv.DictReader(file)
        try:
            if missing := [column for column in COLUMNS if column not in (rows.fieldnames or ())]:
                raise InputError(f"{path} has no column {missing[0]}. Its first line must be {','.join(COLUMNS)}.")
            truths = [_parse(row) for row in rows]
        except (ArithmeticError, KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"{path}, line {rows.line_num}, is not a row of {','.join(COLUMNS)}. Correct it."
            ) from error
    if not truths:
        raise InputError(f"{path} has no rows. Give a scene with its truth.")
    return truths


def _parse(row: dict[str, str]) -> Truth:
    def numbers(*keys: str) -> Array:
        return np.array([float(row[key]) for key in keys])

    who = int(row["person"]), row["name"], bool(int(row["speaking"]))
    seen = numbers("u", "v") if row["u"] else None, float(row["radius"] or 0)
    return Truth(int(Decimal(row["t"]) * SECOND), *who, numbers("x", "y", "z"), *seen, numbers("array_x", "array_y"))
