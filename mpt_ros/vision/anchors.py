"""The places from which the BlazeFace family of detectors measures its boxes."""

from __future__ import annotations

import numpy as np

from mpt_ros.geometry.pose import Array


def cell_centres(side: int, stride: int) -> Array:
    """Return the (x, y) of each cell of a square grid, row by row. All are in pixels."""
    rows, columns = np.indices((side // stride, side // stride))
    cells = np.column_stack([columns.ravel(), rows.ravel()])
    return (cells + 0.5) * stride
