"""The sums of products that a Markov model is fitted from, without building its design matrix.

Read a plane row after row as one ring of values. Over every position on the ring, the sum of products of
two neighbours depends only on the lag between them, and there are far fewer lags than pairs: 27 against
120 for a causal model. The few positions whose window runs over an edge are then taken off again.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Doubles, Floats, Integers, kernel
from .products import add_products

OFFSETS = (
    *((0, -1), (-1, 0), (-1, -1), (-1, 1), (0, -2), (-2, 0), (-1, -2)),
    *((-1, 2), (-2, -1), (-2, 1), (-2, -2), (-2, 2), (0, -3), (-3, 0)),
)
"""The causal neighbours, as (row, column)."""
NEIGHBOURS = len(OFFSETS)
_REACH = 3
RIDGE_WINDOWS = 10
"""The ridge weighs as much as this many windows of white noise with the picture's own colours."""
_ROUNDING = 2e-6
"""As a share of a plane's energy, more than the usual error of the sums."""


class Window(NamedTuple):
    """The pixels that a model reads. Its terms are the 14 regressors, then the pixel itself."""

    taps: Integers
    """15×(1 or 2)×2: the (row, column) of the pixels that are added to make each term."""
    lags: Integers
    """L×2: the differences between taps, each pointing forward along the ring. The first is (0, 0)."""
    lag_of: Integers
    """For [term, tap, term, tap], the lag from the first to the second; -n is lag n backward."""


def window(symmetric: bool) -> Window:
    """The causal window, or the one whose regressors are sums of opposite neighbours."""
    causal = np.array([*OFFSETS, (0, 0)])
    taps = np.stack([causal, -causal] if symmetric else [causal], 1)
    differences = taps[None, None] - taps[:, :, None, None]
    lags, index = np.unique(differences.reshape(-1, 2), axis=0, return_inverse=True)
    middle = len(lags) // 2
    return Window(taps + _REACH, lags[middle:].copy(), index.reshape(differences.shape[:-1]) - middle)


@kernel
def _rings(planes: Floats) -> Floats:
    """Each plane as one row, followed by as much of its own start as a window can reach."""
    count, height, width = planes.shape
    rings = np.empty((count, (height + 2 * _REACH + 1) * width), np.float32)
    for plane in range(count):
        values, ring, tail = planes[plane].reshape(-1), rings[plane], rings[plane, height * width :]
        for at in range(len(values)):
            ring[at] = values[at]
        for at in range(len(tail)):
            tail[at] = values[at]
    return rings


@kernel
def _edge_terms(rings: Floats, height: int, width: int, taps: Integers) -> Floats:
    """(15·C)×N: every term, at each of the N positions whose window does not lie inside the plane."""
    count, side = len(rings), 2 * _REACH
    inner_rows = height - (side if taps.shape[1] == 2 else _REACH)
    bottom = (height - inner_rows) * width
    terms = np.zeros((len(taps) * count, bottom + side * inner_rows), np.float32)
    columns = np.empty((2 * side, height), np.float32)
    for plane in range(count):
        ring = rings[plane]
        for row in range(height):
            for column in range(2 * side):
                columns[column, row] = ring[(row + 1) * width - side + column]
        for term in range(len(taps)):
            values = terms[term * count + plane]
            for tap in range(taps.shape[1]):
                down, across = taps[term, tap, 0], taps[term, tap, 1]
                source = ring[(inner_rows + down) * width + across :]
                for at in range(bottom):
                    values[at] += source[at]
                for column in range(side):
                    source, target = columns[column + across, down:], values[bottom + column * inner_rows :]
                    for at in range(inner_rows):
                        target[at] += source[at]
    return terms


@kernel
def _ring_moments(correlations: Doubles, lag_of: Integers) -> Doubles:
    """The lower triangle of the terms' products over the whole ring, from C×C×L correlations."""
    count, size = len(correlations), len(lag_of) * len(correlations)
    sums = np.zeros((size, size))
    for term in range(len(lag_of)):
        for other in range(term + 1):
            for tap in range(lag_of.shape[1]):
                for other_tap in range(lag_of.shape[1]):
                    lag = lag_of[term, tap, other, other_tap]
                    for one in range(count):
                        for two in range(count):
                            value = correlations[one, two, lag] if lag >= 0 else correlations[two, one, -lag]
                            sums[term * count + one, other * count + two] += value
    return sums


@kernel
def moments(planes: Floats, shape: Window) -> Doubles:
    """The lower triangle of V = Σ xxᵀ over the windows inside C×H×W planes, with its ridge.

    x[term·C + plane] holds the terms of one window.
    """
    count, height, width = planes.shape
    rings = _rings(planes)
    shifts = np.empty(len(shape.lags), np.int64)
    for lag in range(len(shifts)):
        shifts[lag] = shape.lags[lag, 0] * width + shape.lags[lag, 1]
    correlations = np.zeros((count, count, len(shifts)))
    for one in range(count):
        for two in range(count):
            add_products(rings[one], rings[two], shifts, height * width, correlations[one, two])
    sums = _ring_moments(correlations, shape.lag_of)

    edges = _edge_terms(rings, height, width, shape.taps)
    (size, length), taps = edges.shape, shape.taps.shape[1]
    starts, excess = np.empty(size, np.int64), np.zeros((size, size))
    for row in range(size):
        starts[row] = row * length
        add_products(edges[row], edges.reshape(-1), starts[: row + 1], length, excess[row])
        for column in range(row + 1):
            # The pixel is its own opposite, so a symmetric window has counted it twice.
            repeats = (taps if row >= size - count else 1) * (taps if column >= size - count else 1)
            sums[row, column] = (sums[row, column] - excess[row, column]) / repeats
        plane = row % count
        for other in range(plane + 1):
            sums[row, row - plane + other] += RIDGE_WINDOWS * correlations[plane, other, 0] / (height * width)
        sums[row, row] += _ROUNDING * correlations[plane, plane, 0] + 1e-12
    return sums
