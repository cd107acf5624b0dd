"""Statistics of a complex steerable pyramid (Portilla and Simoncelli, 2000).

Covariances are given as deviations and correlation coefficients, and kurtosis as its square root, so that
every value is bounded. A band meets its parent at the parent's resolution.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import scipy.fft
from numpy.typing import ArrayLike

from app.arrays import Doubles, Floats, Integers, kernel
from app.features.picture import Picture
from app.features.thesis.planes import Complexes, centred_planes, colours
from app.features.thesis.products import add_products

SCALES = ANGLES = 4
_REACH = 3
_LAGS = np.array([(down, across) for down in range(_REACH + 1) for across in range(-_REACH, _REACH + 1)])[
    _REACH:
]
"""The distinct half of a 7×7 neighbourhood, from (0, 0) on."""
_QUIET = 1e-6
"""Added to a variance before dividing by it, so that an empty band has correlations of 0."""
_PAIRS = np.triu_indices(ANGLES, 1)
PLANE_SIZE = (
    7
    + (SCALES + 1) * (2 + len(_LAGS))
    + SCALES * (ANGLES * (1 + len(_LAGS)) + len(_PAIRS[0]))
    + (SCALES - 1) * 3 * ANGLES**2
)


class Level(NamedTuple):
    """Gains on the part of the spectrum that one level keeps, in the order of an FFT."""

    rows: Integers
    columns: Integers
    low: Floats
    bands: Floats
    """4×h×w, each on one half of the plane, so that responses are complex."""


@lru_cache(maxsize=4)
def _levels(height: int, width: int) -> list[Level]:
    levels = []
    for scale in range(SCALES + 1):
        rows, columns = (
            scipy.fft.ifftshift(np.arange(n) - n // 2) for n in (height >> scale, width >> scale)
        )
        down, across = (2 * rows / len(rows))[:, None].astype("f4"), (2 * columns / len(columns)).astype("f4")
        radius = np.maximum(np.hypot(down, across), 1e-9)
        low = np.sin(np.pi / 2 * (-np.log2(radius)).clip(0, 1))
        ring = low * np.cos(np.pi / 2 * (-np.log2(2 * radius)).clip(0, 1))
        turns = [(math.cos(math.pi * n / ANGLES), math.sin(math.pi * n / ANGLES)) for n in range(ANGLES)]
        facing = np.array([(across * cosine + down * sine) / radius for cosine, sine in turns]).clip(0)
        levels.append(Level(rows, columns, low, facing * facing * facing * (ring * (4 / math.sqrt(5)))))
    return levels


@kernel
def _shape(values: Floats) -> tuple[float, float, float]:
    """The deviation, the skewness and the root of the kurtosis of centred values."""
    second = third = fourth = 0.0
    for at in range(len(values)):
        value = np.float64(values[at])
        second, third, fourth = second + value**2, third + value**3, fourth + value**4
    variance = second / len(values) + _QUIET
    skewness = third / len(values) / variance**1.5
    return math.sqrt(second / len(values)), skewness, math.sqrt(fourth / len(values)) / variance


@kernel
def _autocorrelation(plane: Floats, lags: Integers) -> Doubles:
    """The deviation of a centred periodic plane, then its correlation with itself at each lag but 0."""
    height, width = plane.shape
    pitch = width + 2 * _REACH
    spaced, wrapped = (
        np.zeros(height * pitch, np.float32),
        np.zeros((height + _REACH + 1) * pitch, np.float32),
    )
    for row in range(height + _REACH):
        source, target = plane[row % height], wrapped[row * pitch :]
        for at in range(width):
            target[_REACH + at] = source[at]
        for at in range(_REACH):
            target[at], target[_REACH + width + at] = source[width - _REACH + at], source[at]
        target = spaced[row % height * pitch :]
        for at in range(width):
            target[at] = source[at]
    shifts, sums = np.empty(len(lags), np.int64), np.zeros(len(lags))
    for lag in range(len(lags)):
        shifts[lag] = lags[lag, 0] * pitch + lags[lag, 1] + _REACH
    add_products(spaced, wrapped, shifts, len(spaced), sums)
    for lag in range(1, len(lags)):
        sums[lag] /= sums[0] + _QUIET * plane.size
    sums[0] = math.sqrt(sums[0] / plane.size)
    return sums


def _correlations(first: Floats, second: Floats) -> Floats:
    """A×B correlation coefficients between A×h×w and B×h×w planes."""
    first, second = (planes.reshape(len(planes), -1) for planes in (first, second))
    count = first.shape[1]
    first, second = (rows - rows.mean(1, keepdims=True) for rows in (first, second))
    one, two = (np.sqrt(np.vecdot(rows, rows) + _QUIET * count) for rows in (first, second))
    return np.asarray(np.vecdot(first[:, None], second) / np.outer(one, two))


def _family(child: Complexes, parent: Complexes) -> list[Floats]:
    """Magnitudes against the parent's, and real parts against the parent with its phase doubled."""
    child, magnitudes = child[:, ::2, ::2], np.abs(parent)
    doubled = parent * parent * (1 / (magnitudes + 1e-9))
    parts = np.concatenate([doubled.real, doubled.imag])
    return [_correlations(np.abs(child), magnitudes), _correlations(child.real, parts)]


def _plane_values(plane: Floats, mean: float) -> Floats:
    offset = float(plane.mean())
    plane = plane - offset
    spectrum = scipy.fft.fft2(plane, norm="forward")
    levels = _levels(*plane.shape)
    high = math.sqrt(np.vdot(spectrum, spectrum * (1 - levels[0].low ** 2)).real)
    pixels = (mean + offset + np.array([0, plane.min(), plane.max()]), _shape(plane.ravel()), [high])
    values: list[ArrayLike] = [*pixels]
    child = None
    for scale, level in enumerate(levels):
        kept = spectrum.take(level.rows, 0).take(level.columns, 1) if scale else spectrum
        half = np.s_[:, : kept.shape[1] // 2 + 1]
        low = np.asarray(
            scipy.fft.irfft2(kept[half] * level.low[half], kept.shape, norm="forward"), np.float32
        )
        values += [_shape(low.ravel())[1:], _autocorrelation(low, _LAGS)]
        if scale == SCALES:
            break
        bands = np.asarray(
            scipy.fft.ifft2(1j * kept * level.bands, norm="forward", overwrite_x=True), np.complex64
        )
        magnitudes = np.abs(bands)
        means = magnitudes.mean((1, 2))
        magnitudes -= means[:, None, None]
        values += [means, *(_autocorrelation(magnitude, _LAGS) for magnitude in magnitudes)]
        values += [
            _correlations(magnitudes, magnitudes)[_PAIRS],
            *([] if child is None else _family(child, bands)),
        ]
        child = bands
    return np.concatenate(values, axis=None, dtype=np.float32)


def steerable(picture: Picture) -> Floats:
    """726 statistics of each of red, green and blue, cut at the right and below to a multiple of 16 px."""
    planes = picture.shared(centred_planes, False)
    height, width = (side >> SCALES << SCALES for side in planes.shape[1:])
    means = picture.shared(colours).mean
    return np.concatenate(
        [_plane_values(*pair) for pair in zip(planes[:, :height, :width], means, strict=True)]
    )
