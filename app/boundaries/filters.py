"""Brightness, Gaussian smoothing and Sobel derivatives. Pictures are mirrored beyond their edges."""

import numpy as np

from ..arrays import Floats, Pixels, kernel


def brightness(pixels: Pixels) -> Floats:
    """The Rec. 601 luma of an H×W×3 picture: H×W, from 0 to 1."""
    red, green, blue = pixels.transpose(2, 0, 1)
    luma: Floats = red * np.float32(0.299 / 255) + green * np.float32(0.587 / 255)
    luma += blue * np.float32(0.114 / 255)
    return luma


def smooth(plane: Floats, sigma: float) -> Floats:
    """An H×W plane convolved with a Gaussian that is cut off at 3σ."""
    reach = int(3 * sigma + 0.5)
    taps = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    return _convolve(np.pad(plane, reach, "symmetric"), (taps / taps.sum()).astype(np.float32))


def sobel_gradient(plane: Floats) -> Floats:
    """The slopes of an H×W plane per pixel, rightward and downward: 2×H×W."""
    return _sobel(np.pad(plane, 1, "symmetric"))


@kernel
def _convolve(padded: Floats, taps: Floats) -> Floats:
    result = np.zeros((padded.shape[0] - len(taps) + 1, padded.shape[1] - len(taps) + 1), np.float32)
    line = np.empty(padded.shape[1], np.float32)
    for y in range(result.shape[0]):
        line[:] = 0
        for tap in range(len(taps)):
            for x in range(len(line)):
                line[x] += taps[tap] * padded[y + tap, x]
        for tap in range(len(taps)):
            for x in range(result.shape[1]):
                result[y, x] += taps[tap] * line[x + tap]
    return result


@kernel
def _sobel(padded: Floats) -> Floats:
    result = np.empty((2, padded.shape[0] - 2, padded.shape[1] - 2), np.float32)
    eighth, quarter = np.float32(1 / 8), np.float32(1 / 4)
    for y in range(result.shape[1]):
        above, level, below = padded[y], padded[y + 1], padded[y + 2]
        for x in range(result.shape[2]):
            falling, rising = below[x + 2] - above[x], above[x + 2] - below[x]
            result[0, y, x] = eighth * (falling + rising) + quarter * (level[x + 2] - level[x])
            result[1, y, x] = eighth * (falling - rising) + quarter * (below[x + 1] - above[x + 1])
    return result
