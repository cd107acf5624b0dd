"""Gabor features (Manjunath and Ma, 1996) and opponent Gabor features (Jain and Healey, 1998)."""

import math

import numpy as np
import scipy.fft

from ...arrays import Doubles, Floats, kernel
from ..picture import Picture
from .gabor_bank import ANGLES, SCALES, Bank, bank
from .planes import Complexes, centred_planes, inverse_deviations

PLANE_SIZE = 2 * SCALES * ANGLES
OPPONENT_SIZE = 3 * SCALES * ANGLES + 3 * (3 * SCALES - 2) * ANGLES
STRIDES = (2, 4, 8, 8)
"""About how many pixels apart each scale's magnitude is sampled: near one wavelength, or less."""
_SILENT = 1e-10
"""A band with less energy than this holds only rounding error."""


@kernel
def _unfold(half: Complexes, width: int) -> Floats:
    """C×2×H×W, the real and imaginary parts of the centred spectrum, from a real transform's half."""
    count, height, _ = half.shape
    full = np.empty((count, 2, height, width), np.float32)
    middle = width // 2
    for plane in range(count):
        for row in range(height):
            source, mirror = (
                half[plane, (row - height // 2) % height],
                half[plane, (height // 2 - row) % height],
            )
            real, imaginary = full[plane, 0, row], full[plane, 1, row]
            for at in range(middle):
                value = mirror[np.uint64(middle - at)]
                real[at], imaginary[at] = value.real, -value.imag
            real, imaginary = real[middle:], imaginary[middle:]
            for at in range(len(real)):
                real[at], imaginary[at] = source[at].real, source[at].imag
        full[plane, 0, height // 2, middle] = 0
    return full


def spectrum(picture: Picture, grey: bool) -> Floats:
    """C×2×H×W: the centred spectrum of each plane, scaled so that its energy is the plane's variance."""
    planes = picture.shared(centred_planes, grey)
    return _unfold(np.asarray(scipy.fft.rfft2(planes, norm="forward"), np.complex64), planes.shape[2])


@kernel
def _fold(planes: Floats, filters: Bank, scale: int, rows: int, columns: int) -> Complexes:
    """C×6×rows×columns: one scale's bands, wrapped around. Their inverse transforms sample the responses."""
    folded = np.zeros((len(planes), ANGLES, rows, columns), np.complex64)
    for angle in range(ANGLES):
        for row in range(planes.shape[2]):
            run = filters.runs[scale, angle, row]
            column, left, start = run[0], run[1], run[2]
            while left:
                down, across = row % rows, column % columns
                length, gains = min(left, columns - across), filters.gains[start:]
                for plane in range(len(planes)):
                    target = folded[plane, angle, down, across:]
                    real, imaginary = planes[plane, 0, row, column:], planes[plane, 1, row, column:]
                    for at in range(length):
                        target[at] += complex(gains[at] * real[at], gains[at] * imaginary[at])
                column, left, start = column + length, left - length, start + length
    return folded


@kernel
def _magnitudes(responses: Complexes, moments: Doubles, scale: int) -> None:
    """Put the mean and the deviation of each response's magnitude in `moments[:, plane, scale, angle]`."""
    for plane in range(len(responses)):
        for angle in range(ANGLES):
            values = responses[plane, angle].reshape(-1)
            pivot = np.float32(abs(values[0]))
            total = squares = np.float32(0)
            for at in range(len(values)):
                real, imaginary = values[at].real, values[at].imag
                excess = np.sqrt(real * real + imaginary * imaginary) - pivot
                total += excess
                squares += excess * excess
            mean, power = float(total) / len(values), float(squares) / len(values)
            moments[0, plane, scale, angle] = pivot + mean
            moments[1, plane, scale, angle] = math.sqrt(max(power - mean**2, 0))


def _magnitude_moments(picture: Picture, grey: bool) -> Doubles:
    planes = picture.shared(spectrum, grey)
    count, _, height, width = planes.shape
    filters = bank(height, width)
    moments = np.empty((2, count, SCALES, ANGLES))
    for scale, stride in enumerate(STRIDES):
        rows, columns = (scipy.fft.next_fast_len(-(-side // stride), real=True) for side in (height, width))
        responses = scipy.fft.ifft2(
            _fold(planes, filters, scale, rows, columns), norm="forward", overwrite_x=True
        )
        _magnitudes(np.asarray(responses, np.complex64), moments, scale)
    return moments


def gabor(picture: Picture, *, grey: bool, normalise: bool) -> Floats:
    """The mean, then the deviation, of each response's magnitude, by plane, scale and angle: 48 a plane.

    Unchanged by an offset of each plane; with `normalise`, also by its gain.
    """
    moments = picture.shared(_magnitude_moments, grey)
    if normalise:
        moments = moments * inverse_deviations(picture, grey)[:, None, None]
    return moments.astype(np.float32).ravel()


@kernel
def _cross_energies(planes: Floats, filters: Bank) -> Doubles:
    """2×4×6×6: mean products of responses at one scale, and with the scale before, by Parseval's theorem.

    The last axis is the pair of planes: RR, GG, BB, RG, RB, GB.
    """
    sums = np.zeros((2, SCALES, ANGLES, 6))
    width = planes.shape[3]
    powers = np.empty((6, width), np.float32)
    for row in range(planes.shape[2]):
        for pair, (one, two) in enumerate(((0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2))):
            for at in range(width):
                real = planes[one, 0, row, at] * planes[two, 0, row, at]
                powers[pair, at] = real + planes[one, 1, row, at] * planes[two, 1, row, at]
        for scale in range(SCALES):
            for angle in range(ANGLES):
                run = filters.runs[scale, angle, row]
                if not run[1]:
                    continue
                gains = filters.gains[run[2] : run[2] + run[1]]
                for adjacent in range(2 if scale else 1):
                    others = filters.finer_gains[run[2] :] if adjacent else gains
                    rr = gg = bb = rg = rb = gb = np.float32(0)
                    for at in range(len(gains)):
                        weight, column = gains[at] * others[at], np.uint64(run[0] + at)
                        rr, gg = rr + weight * powers[0, column], gg + weight * powers[1, column]
                        bb, rg = bb + weight * powers[2, column], rg + weight * powers[3, column]
                        rb, gb = rb + weight * powers[4, column], gb + weight * powers[5, column]
                    for pair, total in enumerate((rr, gg, bb, rg, rb, gb)):
                        sums[adjacent, scale, angle, pair] += total
    return sums


@kernel
def _opponent_values(sums: Doubles, factors: Doubles) -> Floats:
    values = np.empty(OPPONENT_SIZE, np.float32)
    at = 0
    for plane in range(3):
        for scale in range(SCALES):
            for angle in range(ANGLES):
                values[at] = math.sqrt(sums[0, scale, angle, plane]) * factors[plane]
                at += 1
    for pair, (one, two) in enumerate(((0, 1), (0, 2), (1, 2))):
        for scale in range(SCALES):
            for other in range(max(0, scale - 1), min(SCALES, scale + 2)):
                for angle in range(ANGLES):
                    first, second = sums[0, scale, angle, one], sums[0, other, angle, two]
                    cross = sums[abs(scale - other), max(scale, other), angle, 3 + pair]
                    correlation = cross / math.sqrt(first * second) if min(first, second) > _SILENT else 0
                    values[at] = math.sqrt(max(0, 2 - 2 * correlation))
                    at += 1
    return values


def _opponent_sums(picture: Picture) -> Doubles:
    planes = picture.shared(spectrum, False)
    return _cross_energies(planes, bank(*planes.shape[2:]))


def opponent_gabor(picture: Picture, *, normalise: bool) -> Floats:
    """72 RMS responses, then 180 RMS differences of unit-energy responses of two planes, from 0 to 2.

    The differences are unchanged by the gain and offset of each plane; with `normalise`, all values are.
    """
    factors = inverse_deviations(picture, False) if normalise else np.ones(3)
    return _opponent_values(picture.shared(_opponent_sums), factors)
