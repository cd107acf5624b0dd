"""χ² distances between the histograms of a disc's two halves, at every pixel.

Martin, Fowlkes and Malik (2004), "Learning to detect natural image boundaries using local brightness,
color, and texture cues". Three observations replace their two convolutions per bin, radius and angle:

- A disc is a ring of wedges. Turning its diameter by one step moves one wedge to each side, and a larger
  disc adds a sector to each wedge.
- A sector is a few horizontal runs, and a run is the difference of two running sums. A wedge holds under
  256 votes, so those sums may wrap around in a byte, and one instruction adds up to 64 of them.
- The two halves always add up to the disc, so every angle shares the denominators of χ².
"""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Integers, kernel

Votes = NDArray[np.uint8]
"""bins×H×W: what each pixel adds to each bin of a histogram."""

_CHUNK = 2048
"""Pixels worked on at once: enough to repay starting each loop, few enough to stay in cache."""


def one_vote_each(labels: NDArray[np.uint8], bins: int) -> Votes:
    """The votes of an H×W map in which each pixel belongs to one bin."""
    members = np.equal(labels, np.arange(bins, dtype=np.uint8)[:, None, None])
    return members.view(np.uint8)


def wedge_numbers(radius: int, orientations: int) -> Integers:
    """A square of side 2·radius + 1 that numbers the disc's wedges clockwise from east; −1 elsewhere.

    The centre belongs to no wedge. Orientation k compares wedges k … k + orientations − 1 with the rest,
    so its diameter is k·180°/orientations clockwise from horizontal.
    """
    down, right = np.mgrid[-radius : radius + 1, -radius : radius + 1]
    steps = np.floor(np.arctan2(down, right) / np.pi * orientations + 1e-9).astype(np.int64)
    squared = down**2 + right**2
    return np.where((squared > 0) & (squared <= radius**2), steps % (2 * orientations), -1)


def chi_squared(votes: Votes, radii: tuple[int, ...], orientations: int = 8, weight: int = 1) -> Floats:
    """½ Σ (g − h)² / (g + h) for the half-disc histograms g and h: radii×orientations×H×W, from 0 to 1.

    Each pixel's votes add up to `weight`. Radii must rise. The picture is mirrored beyond its edges.
    """
    reach = radii[-1] + 1
    height, width = votes.shape[1:]
    stride = width + 2 * reach
    runs, starts, areas, largest_wedge = _sectors(radii, orientations)
    if largest_wedge * weight > 255:
        raise ValueError(f"A wedge of radius {radii[-1]} holds over 255 votes. Use more orientations.")
    length = -(-height * stride // _CHUNK) * _CHUNK
    rows, columns = _mirrored(height, reach), _mirrored(width, reach)
    sums = np.zeros((len(votes), length + 2 * reach * (stride + 1)), np.uint8)
    _running_sums(np.ascontiguousarray(votes), rows, columns, sums)
    offsets = ((runs[:, :1] + reach) * stride + runs[:, 1:] + reach).astype(np.uint64)
    result = np.empty((len(radii), orientations, length), np.float32)
    scratch = (
        _aligned((2 * orientations, _CHUNK), np.uint8),
        _aligned((2, _CHUNK), np.int16),
        _aligned((_CHUNK,), np.float32),
        _aligned((len(radii), orientations, _CHUNK), np.float32),
    )
    _compare_halves(sums, offsets, starts, (1 / (areas * weight)).astype(np.float32), scratch, result)
    return result[..., : height * stride].reshape(len(radii), orientations, height, stride)[..., :width]


def _mirrored(length: int, reach: int) -> Integers:
    places = np.arange(-reach, length + reach) % (2 * length)
    return np.minimum(places, 2 * length - 1 - places)


def _aligned(shape: tuple[int, ...], dtype: type[np.generic]) -> NDArray[Any]:
    """An empty array that starts on a cache line: vectors that straddle two take twice as long."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    room = np.empty(size + 64, np.uint8)
    return room[-room.ctypes.data % 64 :][:size].view(dtype).reshape(shape)


@lru_cache(maxsize=32)
def _sectors(radii: tuple[int, ...], orientations: int) -> tuple[Integers, Integers, Integers, int]:
    """Runs (row, column before, last column); each sector's first run; disc areas; the largest wedge."""
    reach = radii[-1]
    runs: list[tuple[int, int, int]] = []
    starts, areas = [0], []
    inner = np.zeros((2 * reach + 1, 2 * reach + 1), bool)
    for radius in radii:
        numbers = np.pad(wedge_numbers(radius, orientations), reach - radius, constant_values=-1)
        for wedge in range(2 * orientations):
            rows, ends = np.nonzero(np.diff((numbers == wedge) & ~inner, prepend=False, append=False))
            runs += zip(rows[::2] - reach, ends[::2] - reach - 1, ends[1::2] - reach - 1, strict=True)
            runs += [(0, 0, 0)] * (len(runs) % 2)  # the kernel takes runs in pairs
            starts.append(len(runs))
        inner = numbers >= 0
        areas.append(inner.sum())
    return np.array(runs), np.array(starts), np.array(areas), int(np.bincount(numbers[inner]).max())


@kernel
def _running_sums(votes: Votes, rows: Integers, columns: Integers, sums: Votes) -> None:
    """Each bin's running total, modulo 256, along the padded picture laid out as one line."""
    for level in range(len(votes)):
        total = 0
        for row in range(len(rows)):
            source, target = votes[level, rows[row]], sums[level, row * len(columns) :]
            for column in range(len(columns)):
                total += source[np.uint64(columns[column])]
                target[column] = total


@kernel
def _compare_halves(
    sums: Votes,
    offsets: NDArray[np.uint64],
    starts: Integers,
    scales: Floats,
    scratch: tuple[Votes, NDArray[np.int16], Floats, Floats],
    result: Floats,
) -> None:
    radii, orientations, length = result.shape
    wedges, counts, inverse, totals = scratch
    for first in range(0, length, _CHUNK):
        totals[:] = 0
        for level in range(len(sums)):
            line = sums[level, first:]
            wedges[:] = 0
            for ring in range(radii):
                for wedge in range(2 * orientations):
                    sector = 2 * orientations * ring + wedge
                    for run in range(starts[sector], starts[sector + 1], 2):
                        # Unsigned indices spare the check for negative ones, which would stop vectorising.
                        a, b = offsets[run, 0], offsets[run, 1]
                        c, d = offsets[run + 1, 0], offsets[run + 1, 1]
                        for x in range(_CHUNK):
                            at = np.uint64(x)
                            wedges[wedge, x] += line[b + at] - line[a + at] + line[d + at] - line[c + at]
                _add_bin(wedges, scales[ring], counts[0], counts[1], inverse, totals[ring])
        for ring in range(radii):
            for angle in range(orientations):
                target = result[ring, angle, first:]
                for x in range(_CHUNK):
                    target[x] = totals[ring, angle, x]


@kernel
def _add_bin(
    wedges: Votes,
    scale: float,
    difference: NDArray[np.int16],
    whole: NDArray[np.int16],
    inverse: Floats,
    totals: Floats,
) -> None:
    """Add one bin's term of χ² at each angle. `difference`, `whole` and `inverse` are scratch space."""
    orientations = len(totals)
    difference[:] = 0
    whole[:] = 0
    for wedge in range(orientations):
        for x in range(_CHUNK):
            ahead, behind = np.int16(wedges[wedge, x]), np.int16(wedges[wedge + orientations, x])
            difference[x] += ahead - behind
            whole[x] += ahead + behind
    for x in range(_CHUNK):
        inverse[x] = scale / max(np.float32(whole[x]), np.float32(1))
    for wedge in range(orientations):
        for x in range(_CHUNK):
            gap = np.float32(difference[x])
            totals[wedge, x] += gap * gap * inverse[x]
            difference[x] -= 2 * (np.int16(wedges[wedge, x]) - np.int16(wedges[wedge + orientations, x]))
