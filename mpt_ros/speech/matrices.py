"""Small Hermitian matrices, one for each frequency bin, as (..., rows, columns, bins).

With the bins last, each step is one long vector operation. `numpy.linalg` takes the matrices one at a time, and is
several times as slow at these sizes.
"""

from __future__ import annotations

import numpy as np

from mpt_ros.geometry.pose import Array

TINY = 1e-20  # a power that keeps digital silence from dividing by zero


def power(values: Array) -> Array:
    return np.abs(values) ** 2


def outer(first: Array, second: Array) -> Array:
    """Return x yᴴ of two (size, bins) vectors."""
    return first[:, None] * second.conj()


def mean_diagonal(matrices: Array) -> Array:
    """Return it as (..., 1, 1, bins), and never 0, so that it can divide the matrices."""
    total = np.einsum("...iib->...b", matrices.real)
    return total[..., None, None, :] / matrices.shape[-2] + TINY


def loaded(matrices: Array, loading: float) -> Array:
    """Return the matrices with that much added to their diagonals."""
    result = matrices.copy()
    np.einsum("...iib->...ib", result)[...] += loading  # a view of the diagonals
    return result


def invert(matrices: Array) -> tuple[Array, Array]:
    """Return the inverses and the log determinants, by Gauss-Jordan. Positive definite matrices need no pivoting."""
    inverse = matrices.copy()
    log_determinant = np.zeros_like(inverse[..., 0, 0, :].real)
    for k in range(inverse.shape[-2]):
        pivot = inverse[..., k, k, :].real.copy()
        column = inverse[..., :, k, :].copy()
        inverse[..., :, k, :] = 0
        inverse[..., k, k, :] = 1
        row = inverse[..., k, :, :] * (1 / pivot)[..., None, :]
        inverse -= column[..., None, :] * row[..., None, :, :]
        inverse[..., k, :, :] = row
        log_determinant += np.log(pivot)
    return inverse, log_determinant
