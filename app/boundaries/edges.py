"""The two classical edge detectors, as thin H×W maps from 0 to 1."""

import numpy as np

from ..arrays import Floats, Integers, kernel
from .filters import smooth, sobel_gradient

_FAINT = 0.02
"""A picture whose steepest slope is under this (5 grey levels a pixel) is not stretched to reach 1."""
_NOISE = 1e-5
_LOW_TO_HIGH = 0.4


def sobel(grey: Floats) -> Floats:
    """The size of the Sobel gradient where it peaks across the edge, as a share of the largest."""
    ridges = _ridges(sobel_gradient(grey))
    ridges /= max(ridges.max(), _FAINT)
    return ridges


def canny(grey: Floats, sigma: float = 2) -> Floats:
    """The highest upper threshold at which Canny's (1986) detector keeps each pixel.

    The lower threshold is 0.4 of the upper. So `canny(grey) >= t` is one classical run of the detector.
    """
    ridges = sobel(smooth(grey, sigma))
    on_ridge = np.flatnonzero(ridges > 0)
    return _hysteresis(ridges, on_ridge[np.argsort(-ridges.ravel()[on_ridge])])


@kernel
def _ridges(gradient: Floats) -> Floats:
    """The gradient's size, or 0 where it is larger one step ahead or behind. The outermost pixels are 0."""
    _, height, width = gradient.shape
    size, result = np.empty((height, width), np.float32), np.zeros((height, width), np.float32)
    for y in range(height):
        for x in range(width):
            size[y, x] = np.sqrt(gradient[0, y, x] ** 2 + gradient[1, y, x] ** 2)
    for y in range(height - 2):
        above, level, below = size[y], size[y + 1], size[y + 2]
        for x in range(width - 2):
            across, down = gradient[0, y + 1, x + 1], gradient[1, y + 1, x + 1]
            # Each step lands between a straight neighbour and a diagonal one.
            sideways, falling = abs(across) > abs(down), across * down > 0
            share = min(abs(across), abs(down)) / max(abs(across), abs(down), np.float32(_NOISE))
            east, south, west, north = level[x + 2], below[x + 1], level[x], above[x + 1]
            straight = (east, west) if sideways else (south, north)
            slanted = (above[x + 2], below[x]) if sideways else (below[x], above[x + 2])
            diagonal = (below[x + 2], above[x]) if falling else slanted
            ahead = straight[0] + share * (diagonal[0] - straight[0])
            behind = straight[1] + share * (diagonal[1] - straight[1])
            here = level[x + 1]
            result[y + 1, x + 1] = here * ((here >= ahead) & (here > behind) & (here > _NOISE))
    return result


@kernel
def _hysteresis(ridges: Floats, strongest_first: Integers) -> Floats:
    """Spread each ridge pixel's strength along its ridge, as far as the lower threshold allows."""
    width = ridges.shape[1]
    own, kept = ridges.ravel(), ridges.copy().ravel()
    # A ring buffer in which a pixel waits at most once at a time.
    queue, waiting = np.empty(len(strongest_first) + 1, np.int64), np.zeros(len(own), np.bool_)
    for seed in strongest_first:
        queue[0], head, tail = seed, 0, int(kept[seed] == own[seed])
        while head != tail:
            at, head = queue[head], (head + 1) % len(queue)
            waiting[at] = False
            for step in (-width - 1, -width, -width + 1, -1, 1, width - 1, width, width + 1):
                offered = min(kept[at], own[at + step] / np.float32(_LOW_TO_HIGH))
                if offered > kept[at + step]:
                    kept[at + step] = offered
                    if not waiting[at + step]:
                        queue[tail], tail = at + step, (tail + 1) % len(queue)
                        waiting[at + step] = True
    return kept.reshape(ridges.shape)
