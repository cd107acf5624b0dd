"""The loops behind every dissimilarity.

A vector becomes a point by `link((vector − shift) · scale)`, and points are compared value by value.
The logarithm, the logistic function and the fifth root are spelt out in arithmetic, to about one part
in a million, because a call to the C library would keep a loop from being vectorised.
"""

from typing import NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from app.arrays import Doubles, Floats, Integers, kernel
from app.features.fitted.shade import BLUE_YELLOW, GREEN_RED, LIGHTNESS, MONOCHROME
from app.index.cosine import (
    BLUE_YELLOW_SHARE,
    CHROMA_KNEE,
    CHROMA_WEIGHT,
    COLOUR_KNEE,
    COLOUR_WEIGHT,
    LIGHTNESS_KNEE,
    LIGHTNESS_WEIGHT,
    UNKNOWN_CHROMA,
)
from app.index.packing import Packed

UNCHANGED, IDENTITY, LOGISTIC, LOGARITHM = range(4)
"""Links. `UNCHANGED` promises that the shift is 0 and the scale 1, so that a vector is its own point."""
ABSOLUTE, EUCLIDEAN, PATTERN_AND_COLOUR, FRACTIONAL, FUZZY_CONTRAST, KULLBACK_LEIBLER = range(6)
"""Comparisons."""

_f32 = np.float32
_ONE = _f32(1)
_OCTAVE = 1 << 23
"""Doubling a float32 adds this much to its bits, read as an integer."""
_ONE_BITS = 127 * _OCTAVE
_ROOT_HALF_BITS = int(_f32(0.5**0.5).view(np.int32))
_LN2 = _f32(np.log(2))
_CACHE_LINE = 64
_COLOUR_UNIT = np.log1p(1 / COLOUR_KNEE)


class Comparison(NamedTuple):
    """One of the comparisons. `PATTERN_AND_COLOUR` gives the colour and shade values their own share."""

    kind: int
    colour_size: int
    shade_size: int
    colour_share: float


def _emit_prefetch(_context: object, builder: ir.IRBuilder, _types: object, values: list[ir.Value]) -> None:
    pointer, whole = ir.IntType(8).as_pointer(), ir.IntType(32)
    signature = ir.FunctionType(ir.VoidType(), [pointer, whole, whole, whole])
    function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], signature)
    for_reading, into_level_two, as_data = whole(0), whole(2), whole(1)
    builder.call(function, [builder.inttoptr(values[0], pointer), for_reading, into_level_two, as_data])


_prefetch = intrinsic(lambda _context, address: (types.void(types.intp), _emit_prefetch))
"""Ask for the memory at an address without waiting for it."""


@kernel
def _from_bits(bits: int | np.float32) -> np.float32:
    return np.int32(bits).view(np.float32)


@kernel
def _bits(value: np.float32) -> np.int32:
    return _f32(value).view(np.int32)


@kernel
def _logistic(value: np.float32) -> np.float32:
    """exp(−value) is a power of two, times Taylor's series for the rest."""
    octaves = np.minimum(np.maximum(value / -_LN2, _f32(-60)), _f32(60))
    whole = np.rint(octaves)
    rest = (octaves - whole) * _LN2
    series = _f32(1 / 24) + rest * (_f32(1 / 120) + rest * _f32(1 / 720))
    series = _ONE + rest * (_ONE + rest * (_f32(1 / 2) + rest * (_f32(1 / 6) + rest * series)))
    return _f32(_ONE / (_ONE + series * _from_bits(whole * _f32(_OCTAVE) + _f32(_ONE_BITS))))


@kernel
def _logarithm(value: np.float32) -> np.float32:
    """A positive value is a power of two times a rest near 1, and ln rest = 2 artanh((rest−1)/(rest+1))."""
    octaves = np.int32(_bits(value) - _ROOT_HALF_BITS) >> 23
    rest = _from_bits(int(_bits(value) - (octaves << 23)))
    ratio = (rest - _ONE) / (rest + _ONE)
    square = ratio * ratio
    series = _f32(2) + square * (_f32(2 / 3) + square * (_f32(2 / 5) + square * _f32(2 / 7)))
    return _f32(_f32(np.int32(octaves)) * _LN2 + ratio * series)


@kernel
def _fifth_root(value: np.float32) -> np.float32:
    """The bits give g ≈ value^(−1/5) to 4%. The root is value·g⁴·(1 − miss)^(−4/5), a binomial series."""
    guess = _from_bits(_f32(1.2 * (_ONE_BITS - 0.055 * _OCTAVE)) - _f32(0.2) * _f32(_bits(value)))
    rough = value * (guess * guess) * (guess * guess)
    miss = _ONE - rough * guess
    series = _f32(0.6128640) + miss * (_f32(0.5924352) + miss * _f32(0.5755085))
    series = _f32(0.72) + miss * (_f32(0.672) + miss * (_f32(0.6384) + miss * series))
    return _f32(rough * (_ONE + miss * (_f32(0.8) + miss * series)))


@kernel
def embed(vectors: Packed, rows: Integers, shift: Floats, scale: Floats, link: int, points: Floats) -> None:
    """Write the points of the chosen rows of `vectors` into the first rows of `points`."""
    for place, row in enumerate(rows):
        if link == LOGISTIC:
            for column in range(len(shift)):
                points[place, column] = _logistic(
                    (_f32(vectors[row, column]) - shift[column]) * scale[column]
                )
        elif link == LOGARITHM:
            for column in range(len(shift)):
                points[place, column] = _logarithm(
                    (_f32(vectors[row, column]) - shift[column]) * scale[column]
                )
        else:
            for column in range(len(shift)):
                points[place, column] = (_f32(vectors[row, column]) - shift[column]) * scale[column]


@kernel
def _squared_distance(query: Floats, points: Packed, row: int, start: int, stop: int) -> np.float32:
    total = _f32(0)
    for column in range(np.uint64(start), np.uint64(stop)):  # Unsigned, or it would not be vectorised.
        difference = query[column] - points[row, column]
        total += difference * difference
    return total


@kernel
def _shade_terms(query: Floats, points: Packed, row: int, start: int) -> float:
    lightness = (query[start + LIGHTNESS] - points[row, start + LIGHTNESS]) ** 2
    chroma = (query[start + GREEN_RED] - points[row, start + GREEN_RED]) ** 2
    chroma += (BLUE_YELLOW_SHARE * (query[start + BLUE_YELLOW] - points[row, start + BLUE_YELLOW])) ** 2
    if abs(query[start + MONOCHROME] - points[row, start + MONOCHROME]) > 0.5:
        chroma = min(chroma, UNKNOWN_CHROMA**2)
    return float(
        CHROMA_WEIGHT * _logarithm(_f32(1 + chroma / CHROMA_KNEE**2))
        + LIGHTNESS_WEIGHT * _logarithm(_f32(1 + lightness / LIGHTNESS_KNEE**2))
    )


@kernel
def _compare(
    query: Floats, weights: Floats, points: Packed, rows: Integers, comparison: Comparison, out: Doubles
) -> None:
    size = len(query)
    kind, colour_size, shade_size, share = comparison
    shade_start = size - shade_size
    colour_start = shade_start - colour_size
    for place in range(len(out)):
        row = rows[place]
        total = _f32(0)
        if kind == ABSOLUTE:
            for column in range(size):
                total += abs(query[column] - points[row, column])
            out[place] = total
        elif kind == FRACTIONAL:
            for column in range(size):
                total += _fifth_root(abs(query[column] - points[row, column]))
            out[place] = np.float64(total) ** 5
        elif kind == FUZZY_CONTRAST:
            for column in range(size):
                ours, theirs = query[column], points[row, column]
                total += _ONE - min(ours, theirs) + _f32(3) * abs(ours - theirs)
            out[place] = total
        elif kind == KULLBACK_LEIBLER:
            for column in range(size):
                total += (query[column] - points[row, column]) * weights[column]
            out[place] = max(total, _f32(0))
        elif kind == EUCLIDEAN:
            out[place] = np.sqrt(_squared_distance(query, points, row, 0, size))
        else:
            pattern = _squared_distance(query, points, row, 0, colour_start) / 2
            colour = _squared_distance(query, points, row, colour_start, shade_start) / 2
            bent = _logarithm(_f32(1 + colour / COLOUR_KNEE)) / _COLOUR_UNIT
            if shade_size:
                bent = COLOUR_WEIGHT * bent + _shade_terms(query, points, row, shade_start)
            out[place] = (1 - share) * pattern + share * bent


@kernel
def distances(
    queries: Floats,
    vectors: Packed,
    rows: Integers,
    shift: Floats,
    scale: Floats,
    link: int,
    comparison: Comparison,
) -> Doubles:
    """Q×R dissimilarities from points to the chosen rows of `vectors`, embedded a few at a time in cache."""
    out = np.empty((len(queries), len(rows)))
    weights = np.empty(queries.shape, np.float32)
    for shot in range(len(queries) if comparison.kind == KULLBACK_LEIBLER else 0):
        for column in range(len(shift)):
            weights[shot, column] = np.exp(queries[shot, column])
    step = max(1, 4096 // len(shift))
    points = np.empty((step, len(shift)), np.float32)
    places = np.arange(step)
    for start in range(0, len(rows), step):
        chosen, coming = rows[start : start + step], rows[start + step : start + 2 * step]
        if len(coming) and coming[-1] - coming[0] != len(coming) - 1:  # The processor foresees only runs.
            for row in coming:
                for offset in range(0, vectors.strides[0] + _CACHE_LINE, _CACHE_LINE):
                    _prefetch(vectors.ctypes.data + row * vectors.strides[0] + offset)
        if link != UNCHANGED:
            embed(vectors, chosen, shift, scale, link, points)
        for shot in range(len(queries)):
            part = out[shot, start : start + step]
            if link == UNCHANGED:
                _compare(queries[shot], weights[shot], vectors, chosen, comparison, part)
            else:
                _compare(queries[shot], weights[shot], points, places, comparison, part)
    return out
