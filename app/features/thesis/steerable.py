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

from ...arrays import Doubles, Floats, Integers, kernel
from ..picture import Picture
from .planes import Complexes, centred_planes, colours
from .products import add_products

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

    low: Floats
    """1×h×w."""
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
        levels.append(Level(low[None], facing * facing * facing * (ring * (4 / math.sqrt(5)))))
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


@kernel
def _filtered(spectrum: Complexes, gains: Floats) -> Complexes:
    """The lowest h×w frequencies of a spectrum, times each of N×h×w gains."""
    count, height, width = gains.shape
    filtered, middle = np.empty((count, height, width), np.complex64), (width + 1) // 2
    for band in range(count):
        for row in range(height):
            line = spectrum[row if 2 * row < height else row - height]
            for start, source in ((0, line[:middle]), (middle, line[middle - width :])):
                target, gain = filtered[band, row, start:], gains[band, row, start:]
                for at in range(len(source)):
                    target[at] = complex(gain[at] * source[at].real, gain[at] * source[at].imag)
    return filtered


@kernel
def _parts(bands: Complexes) -> tuple[Floats, Floats, Floats]:
    """The magnitudes (4×h×w), the odd parts (4×h×w), and both parts with the phase doubled (8×h×w)."""
    count, height, width = bands.shape
    parts = np.empty((4 * count, height, width), np.float32)
    for band in range(count):
        values, magnitudes, odd = bands[band].ravel(), parts[band].ravel(), parts[count + band].ravel()
        cosines, sines = parts[2 * count + band].ravel(), parts[3 * count + band].ravel()
        for at in range(len(values)):
            # The filters are odd, so the paper's response is this one turned by a quarter.
            real, imaginary = -values[at].imag, values[at].real
            magnitude = np.sqrt(real * real + imaginary * imaginary)
            scale = np.float32(1) / (magnitude + np.float32(1e-9))
            magnitudes[at], odd[at] = magnitude, real
            cosines[at] = (real * real - imaginary * imaginary) * scale
            sines[at] = (real + real) * imaginary * scale
    return parts[:count], parts[count : 2 * count], parts[2 * count :]


@kernel
def _centre(planes: Floats) -> Doubles:
    """Take each plane's mean off it, and return the means."""
    means = np.empty(len(planes))
    for plane in range(len(planes)):
        values, total = planes[plane].ravel(), 0.0
        for at in range(len(values)):
            total += values[at]
        means[plane] = mean = np.float32(total / len(values))
        for at in range(len(values)):
            values[at] -= mean
    return means


@kernel
def _correlations(first: Floats, second: Floats) -> Doubles:
    """A×B correlation coefficients between A×h×w and B×h×w centred planes."""
    coefficients, quiet = np.empty((len(first), len(second))), _QUIET * first[0].size
    for row in range(len(first)):
        for column in range(len(second)):
            ones, twos = first[row].ravel(), second[column].ravel()
            cross = one = two = np.float32(0)
            for at in range(len(ones)):
                cross, one, two = (
                    cross + ones[at] * twos[at],
                    one + ones[at] * ones[at],
                    two + twos[at] * twos[at],
                )
            coefficients[row, column] = cross / math.sqrt((one + quiet) * (two + quiet))
    return coefficients


def _with_parent(child: Floats, parent: Floats) -> Doubles:
    sampled = child[:, ::2, ::2].copy()
    _centre(sampled)
    return _correlations(sampled, parent)


def _plane_values(plane: Floats, origin: float) -> Floats:
    plane = plane.copy()
    mean = origin + _centre(plane[None])[0]
    spectrum = np.asarray(scipy.fft.fft2(plane, norm="forward"), np.complex64)
    levels = _levels(*plane.shape)
    high = math.sqrt(np.vdot(spectrum, _filtered(spectrum, 1 - levels[0].low ** 2)).real)
    values: list[ArrayLike] = [[mean, mean + plane.min(), mean + plane.max()], _shape(plane.ravel()), high]
    for level in levels:
        half = _filtered(spectrum, level.low)[0, :, : level.low.shape[2] // 2 + 1]
        low = np.asarray(scipy.fft.irfft2(half, level.low.shape[1:], norm="forward"), np.float32)
        values += [_shape(low.ravel())[1:], _autocorrelation(low, _LAGS)]
    child: tuple[Floats, Floats] | None = None
    for level in levels[:SCALES]:
        bands = scipy.fft.ifft2(_filtered(spectrum, level.bands), norm="forward", overwrite_x=True)
        magnitudes, odd, doubled = _parts(np.asarray(bands, np.complex64))
        values += [_centre(magnitudes), *(_autocorrelation(magnitude, _LAGS) for magnitude in magnitudes)]
        values.append(_correlations(magnitudes, magnitudes)[_PAIRS])
        if child:
            _centre(doubled)
            values += [_with_parent(child[0], magnitudes), _with_parent(child[1], doubled)]
        child = magnitudes, odd
    return np.concatenate(values, axis=None, dtype=np.float32)


def steerable(picture: Picture) -> Floats:
    """726 statistics of each of red, green and blue, cut at the right and below to a multiple of 16 px."""
    planes = picture.shared(centred_planes, False)
    height, width = (side >> SCALES << SCALES for side in planes.shape[1:])
    means = picture.shared(colours).mean
    return np.concatenate(
        [_plane_values(*pair) for pair in zip(planes[:, :height, :width], means, strict=True)]
    )
