"""The Gaussian pyramid (Burt and Adelson, 1983)."""

import numpy as np

from ...arrays import Floats, kernel

LEVELS = 4
SMALLEST_LEVEL = 16
"""A level with a shorter side has too few pixels to fit a model to."""


@kernel
def halve(planes: Floats) -> Floats:
    """Blur C×H×W planes by [1 4 6 4 1]/16 each way, mirrored at the edges, and keep every other pixel."""
    count, height, width = planes.shape
    halved = np.empty((count, (height + 1) // 2, (width + 1) // 2), np.float32)
    line = np.empty(width + 4, np.float32)
    four, six, scale = np.float32(4), np.float32(6), np.float32(1 / 256)
    last = height - 1
    for plane in range(count):
        for row in range(halved.shape[1]):
            centre = 2 * row
            top, above = abs(centre - 2), abs(centre - 1)
            below, bottom = last - abs(last - centre - 1), last - abs(last - centre - 2)
            for at in range(width):
                line[at + 2] = (
                    planes[plane, top, at]
                    + planes[plane, bottom, at]
                    + four * (planes[plane, above, at] + planes[plane, below, at])
                    + six * planes[plane, centre, at]
                )
            line[0], line[1], line[width + 2], line[width + 3] = (
                line[4],
                line[3],
                line[width],
                line[width - 1],
            )
            for at in range(halved.shape[2]):
                outer, inner = line[2 * at] + line[2 * at + 4], line[2 * at + 1] + line[2 * at + 3]
                halved[plane, row, at] = scale * (outer + four * inner + six * line[2 * at + 2])
    return halved


@kernel
def pyramid(planes: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Four levels, finest first. One that would be under 16 px a side repeats the level before it."""
    least = min(planes.shape[1], planes.shape[2])
    second = halve(planes) if least > 2 * (SMALLEST_LEVEL - 1) else planes
    third = halve(second) if least > 4 * (SMALLEST_LEVEL - 1) else second
    fourth = halve(third) if least > 8 * (SMALLEST_LEVEL - 1) else third
    return planes, second, third, fourth
