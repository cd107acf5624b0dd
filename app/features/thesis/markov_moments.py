"""The sums of products that a Markov model is fitted from, without building its design matrix.

Read a plane row after row as one ring of values. Over every position on the ring, the sum of products of
two neighbours depends only on the lag between them, and there are far fewer lags than pairs: 27 against
120 for a causal model. The few positions whose window runs over an edge are then taken off again.
"""

from typing import NamedTuple

import numpy as np

from app.arrays import Doubles, Floats, Integers, kernel

OFFSETS = (
    *((0, -1), (-1, 0), (-1, -1), (-1, 1), (0, -2), (-2, 0), (-1, -2)),
    *((-1, 2), (-2, -1), (-2, 1), (-2, -2), (-2, 2), (0, -3), (-3, 0)),
)
"""The causal neighbours, as (row, column)."""
NEIGHBOURS = len(OFFSETS)
_REACH = 3
_BLOCK = 2048
"""So many products are summed in single precision; the blocks are summed in double."""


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
def _add_products(first: Floats, second: Floats, shifts: Integers, length: int, sums: Doubles) -> None:
    """sums[n] += Σ first[i]·second[i + shifts[n]] for i below `length`. Nine shifts share each load."""
    last = len(shifts) - 1
    for start in range(0, length, _BLOCK):
        block = first[start : min(start + _BLOCK, length)]
        for n in range(0, len(shifts), 9):
            row0, row1 = second[start + shifts[n] :], second[start + shifts[min(n + 1, last)] :]
            row2, row3 = (
                second[start + shifts[min(n + 2, last)] :],
                second[start + shifts[min(n + 3, last)] :],
            )
            row4, row5 = (
                second[start + shifts[min(n + 4, last)] :],
                second[start + shifts[min(n + 5, last)] :],
            )
            row6, row7 = (
                second[start + shifts[min(n + 6, last)] :],
                second[start + shifts[min(n + 7, last)] :],
            )
            row8 = second[start + shifts[min(n + 8, last)] :]
            sum0 = sum1 = sum2 = sum3 = sum4 = sum5 = sum6 = sum7 = sum8 = np.float32(0)
            for at in range(len(block)):
                value = block[at]
                sum0, sum1, sum2 = sum0 + value * row0[at], sum1 + value * row1[at], sum2 + value * row2[at]
                sum3, sum4, sum5 = sum3 + value * row3[at], sum4 + value * row4[at], sum5 + value * row5[at]
                sum6, sum7, sum8 = sum6 + value * row6[at], sum7 + value * row7[at], sum8 + value * row8[at]
            nine = (sum0, sum1, sum2, sum3, sum4, sum5, sum6, sum7, sum8)
            for lane in range(min(9, len(shifts) - n)):
                sums[n + lane] += nine[lane]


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
def moments(planes: Floats, shape: Window, ridge: float) -> Doubles:
    """The lower triangle of V = Σ xxᵀ over the windows inside C×H×W planes; x[term·C + plane].

    `ridge` times each plane's energy is added to the diagonal. With two taps a term, the pixel itself is
    counted twice, like its neighbours.
    """
    count, height, width = planes.shape
    rings = _rings(planes)
    shifts = np.empty(len(shape.lags), np.int64)
    for lag in range(len(shifts)):
        shifts[lag] = shape.lags[lag, 0] * width + shape.lags[lag, 1]
    correlations = np.zeros((count, count, len(shifts)))
    for one in range(count):
        for two in range(count):
            _add_products(rings[one], rings[two], shifts, height * width, correlations[one, two])
    sums = _ring_moments(correlations, shape.lag_of)

    edges = _edge_terms(rings, height, width, shape.taps)
    size, length = edges.shape
    starts, excess = np.empty(size, np.int64), np.zeros((size, size))
    for row in range(size):
        starts[row] = row * length
        _add_products(edges[row], edges.reshape(-1), starts[: row + 1], length, excess[row])
        for column in range(row + 1):
            sums[row, column] -= excess[row, column]
        energy = correlations[row % count, row % count, 0]
        sums[row, row] += (ridge * energy + 1e-12) * shape.taps.shape[1] ** 2
    return sums
