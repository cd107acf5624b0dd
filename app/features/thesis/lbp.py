"""Histograms of local binary patterns (Ojala, Pietikäinen and Mäenpää, 2002).

Neighbours lie on a grid of 1/256 px, so that interpolating 8-bit pixels is exact in single precision.
A neighbour that equals the centre therefore always counts as 1, on every processor.
"""

from functools import cache
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats, Integers, kernel
from ..picture import Picture
from .planes import raw_planes

Patterns = Literal["all", "u2", "riu2"]
PLANE_SIZES: dict[Patterns, int] = {"all": 512, "u2": 243, "riu2": 18}
_BLOCK = 2048
"""About so many pixels are coded at a time, which keeps them in the first-level cache."""


class Circle(NamedTuple):
    """Neighbours, anticlockwise from the right, and the histogram's bin for each code."""

    radius: int
    corners: Integers
    """P×2: the (row, column) of the pixel above and left of each neighbour."""
    weights: Floats
    """P×4: the bilinear weights of that pixel and those right, below, and both."""
    bins: NDArray[np.uint8]
    size: int


def _bins(points: int, patterns: Patterns) -> Integers:
    codes = np.arange(1 << points)
    if patterns == "all":
        return codes
    turned = codes >> 1 | (codes & 1) << (points - 1)
    uniform = np.bitwise_count(codes ^ turned) <= 2
    if patterns == "u2":
        return np.asarray(np.where(uniform, uniform.cumsum() - 1, uniform.sum()), np.int64)
    return np.asarray(np.where(uniform, np.bitwise_count(codes), points + 1), np.int64)


@cache
def _circle(points: int, radius: int, patterns: Patterns) -> Circle:
    angles = 2 * np.pi * np.arange(points) / points
    places = np.rint(256 * radius * np.stack([-np.sin(angles), np.cos(angles)], 1)) / 256
    corners = np.minimum(np.floor(places), radius - 1)
    down, right = (places - corners).T
    weights = np.stack([(1 - down) * (1 - right), (1 - down) * right, down * (1 - right), down * right], 1)
    bins = _bins(points, patterns)
    size = int(bins.max()) + 1
    return Circle(radius, corners.astype(np.int64), weights.astype(np.float32), bins.astype(np.uint8), size)


@kernel
def _code(values: Floats, start: int, width: int, circle: Circle, codes: NDArray[np.uint32]) -> None:
    """Fill `codes` with the patterns of consecutive pixels of a flattened plane, from `start` on."""
    centres = values[start:]
    codes[:] = 0
    for point in range(len(circle.corners)):
        corner = start + circle.corners[point, 0] * width + circle.corners[point, 1]
        upper, lower, bit = values[corner:], values[corner + width :], np.uint32(1 << point)
        first, second = circle.weights[point, 0], circle.weights[point, 1]
        third, fourth = circle.weights[point, 2], circle.weights[point, 3]
        if max(first, second, third, fourth) == 1:
            neighbours = values[corner + int(second + fourth) + int(third + fourth) * width :]
            for at in range(len(codes)):
                codes[at] |= bit if neighbours[at] >= centres[at] else np.uint32(0)
        else:
            for at in range(len(codes)):
                value = (
                    first * upper[at] + second * upper[at + 1] + third * lower[at] + fourth * lower[at + 1]
                )
                codes[at] |= bit if value >= centres[at] else np.uint32(0)


@kernel
def _histograms(planes: Floats, circle: Circle) -> Floats:
    """C×size: the share of each bin, among the pixels whose circle lies inside the plane."""
    count, height, width = planes.shape
    radius, bins = circle.radius, circle.bins
    rows, columns, step = height - 2 * radius, width - 2 * radius, max(1, _BLOCK // width)
    shares = np.empty((count, circle.size), np.float32)
    codes = np.empty(step * width, np.uint32)
    for plane in range(count):
        # Neighbouring pixels often share a bin. Two tallies let their increments overlap.
        even, odd = np.zeros(circle.size, np.uint32), np.zeros(circle.size, np.uint32)
        for top in range(0, rows, step):
            block, start = min(step, rows - top), (top + radius) * width + radius
            _code(planes[plane].reshape(-1), start, width, circle, codes[: block * width - 2 * radius])
            for row in range(block):
                line = codes[row * width :]
                for at in range(columns // 2):
                    even[bins[line[2 * at]]] += 1
                    odd[bins[line[2 * at + 1]]] += 1
                if columns % 2:
                    even[bins[line[columns - 1]]] += 1
        for at in range(circle.size):
            shares[plane, at] = (even[at] + odd[at]) / (rows * columns)
    return shares


def _grey_levels(picture: Picture) -> Floats:
    return np.rint(raw_planes(picture, True))


def lbp(picture: Picture, *, grey: bool, patterns: Patterns) -> Floats:
    """Histograms that each sum to 1, plane by plane. Unchanged by the gain and offset of each plane.

    `all` is LBP 8,1 then LBP 8,3. `u2` and `riu2` are LBP 16,2 with one last bin for the patterns of more
    than two transitions; `riu2` counts only the ones, and so is also unchanged by quarter turns.
    """
    planes = picture.shared(_grey_levels) if grey else picture.shared(raw_planes, False)
    circles = ((8, 1), (8, 3)) if patterns == "all" else ((16, 2),)
    return np.concatenate([_histograms(planes, _circle(*circle, patterns)) for circle in circles], 1).ravel()
