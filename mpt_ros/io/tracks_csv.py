"""tracks.csv: a row for each confirmed track at each step."""

from __future__ import annotations

import csv
from typing import TextIO

import numpy as np

from mpt_ros.cues import People, Picture, VisualCues
from mpt_ros.geometry.pose import Array
from mpt_ros.io.stamps import seconds_text

COVARIANCE = ("cxx", "cxy", "cxz", "cyy", "cyz", "czz")
COLUMNS = ("t", "track", "x", "y", "z", "u", "v", "speaking", "name", *COVARIANCE, "has_floor", "person", "facing")
UPPER = np.triu_indices(3)


class TracksWriter:
    def __init__(self, file: TextIO) -> None:
        self._rows = csv.writer(file, lineterminator="\n")
        self._rows.writerow(COLUMNS)

    def write(self, people: People, sight: Picture | VisualCues | None) -> None:
        """`sight` gives the camera for the pixel columns."""
        positions = np.array([person.position for person in people.people])
        pixels = _source_pixels(positions, sight) if sight and people.people else [None] * len(positions)
        for person, pixel in zip(people.people, pixels, strict=True):
            self._rows.writerow(
                [
                    seconds_text(people.stamp),
                    person.id,
                    *(f"{value:.4f}" for value in person.position.tolist()),
                    *(("", "") if pixel is None else (f"{value:.2f}" for value in pixel)),
                    f"{person.speaking:.4f}",
                    as_text(person.name),
                    *(f"{value:.6g}" for value in person.covariance[UPPER].tolist()),
                    int(person.has_floor),
                    person.person_id,
                    probability_text(person.facing),
                ]
            )


def probability_text(probability: float | None) -> str:
    return "" if probability is None else f"{probability:.3f}"


def as_text(cell: str) -> str:
    """Keep a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell


def _source_pixels(positions: Array, sight: Picture | VisualCues) -> list[list[float] | None]:
    camera = sight.view.camera
    pixels = sight.view.project(positions)
    scaled = (pixels + 0.5) * sight.source_size / camera.size - 0.5
    return [
        pixel if is_inside else None for pixel, is_inside in zip(scaled.tolist(), camera.contains(pixels), strict=True)
    ]
