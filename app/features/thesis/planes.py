"""The planes that descriptors start from: red, green and blue, grey, or the principal colour axes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...arrays import Doubles, Floats, Pixels, kernel
from ..picture import Picture

Complexes = NDArray[np.complex64]

_LUMA = np.array([[77, 150, 29]]) / 256
"""Rec. 601, in 256ths: the grey of 8-bit pixels is then exact in `float32`."""
_EMPTY = 1e-9
"""An axis with this share of the first one's variance holds only rounding error."""
_EXACT_RUN = 32768
"""So many products of two bytes fit in 32 bits."""


@dataclass(frozen=True)
class Colours:
    """The mean (3) and the covariance (3×3) of a picture's pixels."""

    mean: Doubles
    covariance: Doubles


@kernel
def _colour_moments(pixels: Pixels) -> tuple[Doubles, Doubles]:
    values = pixels.reshape(-1)
    count = len(values) // 3
    mean, covariance = np.zeros(3), np.zeros((3, 3))
    for start in range(0, count, _EXACT_RUN):
        run = values[3 * start : 3 * (start + _EXACT_RUN)]
        r = g = b = rr = gg = bb = rg = rb = gb = np.int32(0)
        for at in range(len(run) // 3):
            red, green, blue = np.int32(run[3 * at]), np.int32(run[3 * at + 1]), np.int32(run[3 * at + 2])
            r, g, b = np.int32(r + red), np.int32(g + green), np.int32(b + blue)
            rr, gg, bb = np.int32(rr + red * red), np.int32(gg + green * green), np.int32(bb + blue * blue)
            rg, rb, gb = np.int32(rg + red * green), np.int32(rb + red * blue), np.int32(gb + green * blue)
        sums, products = (r, g, b), (rr, rg, rb, rg, gg, gb, rb, gb, bb)
        for row in range(3):
            mean[row] += sums[row]
            for column in range(3):
                covariance[row, column] += products[3 * row + column]
    # Taking whole numbers off first keeps the sums exact, so that a flat plane has no variance at all.
    for row in range(3):
        for column in range(3):
            first, second = mean[row] // count, mean[column] // count
            first_rest, second_rest = mean[row] - first * count, mean[column] - second * count
            whole = np.int64(covariance[row, column]) - np.int64(first * mean[column] + second * first_rest)
            covariance[row, column] = (whole - first_rest * second_rest / count) / count
    for row in range(3):
        mean[row] = mean[row] // count + mean[row] % count / count
    return mean, covariance


@kernel
def project(pixels: Pixels, origin: Doubles, axes: Doubles) -> Floats:
    """C×H×W: the pixels less `origin` (3), along each of C×3 `axes`."""
    height, width, _ = pixels.shape
    planes = np.empty((len(axes), height, width), np.float32)
    values = pixels.reshape(-1)
    red_origin, green_origin, blue_origin = (
        np.float32(origin[0]),
        np.float32(origin[1]),
        np.float32(origin[2]),
    )
    for axis in range(len(axes)):
        plane = planes[axis].reshape(-1)
        red, green, blue = np.float32(axes[axis, 0]), np.float32(axes[axis, 1]), np.float32(axes[axis, 2])
        for at in range(len(plane)):
            plane[at] = (
                red * (np.float32(values[3 * at]) - red_origin)
                + green * (np.float32(values[3 * at + 1]) - green_origin)
                + blue * (np.float32(values[3 * at + 2]) - blue_origin)
            )
    return planes


def colours(picture: Picture) -> Colours:
    """The moments of the picture's colours."""
    return Colours(*_colour_moments(picture.pixels))


def _axes(grey: bool) -> Doubles:
    return _LUMA if grey else np.eye(3)


def raw_planes(picture: Picture, grey: bool) -> Floats:
    """1×H×W or 3×H×W, from 0 to 255."""
    return project(picture.pixels, np.zeros(3), _axes(grey))


def centred_planes(picture: Picture, grey: bool) -> Floats:
    """1×H×W or 3×H×W, each with a mean of 0."""
    return project(picture.pixels, picture.shared(colours).mean, _axes(grey))


def inverse_deviations(picture: Picture, grey: bool) -> Doubles:
    """The factor that brings each centred plane to a deviation of 1, or 0 for a flat plane."""
    axes = _axes(grey)
    variances = (axes @ picture.shared(colours).covariance * axes).sum(1)
    return np.asarray((variances > _EMPTY) / np.sqrt(np.maximum(variances, _EMPTY)))


def principal_planes(picture: Picture) -> Floats:
    """The Karhunen–Loève transform: centred pixels along their principal axes, strongest first.

    Empty axes after the first are left out, so a grey picture gives 1×H×W and most others 3×H×W.
    """
    moments = picture.shared(colours)
    variances, axes = np.linalg.eigh(moments.covariance)
    weakest, middle, strongest = variances.tolist()
    filled = 1 + (middle > _EMPTY * strongest) + (weakest > _EMPTY * strongest)
    return project(picture.pixels, moments.mean, axes.T[::-1][:filled].copy())
