"""Textons: k-means clusters of the responses to a bank of oriented Sobel-Gaussian filters.

The filter at angle θ is cos θ times the horizontal one plus sin θ times the vertical one (Freeman and
Adelson, 1991). Over any bank of evenly spaced angles, the squared distance between two pixels' responses is
therefore a constant times that between their horizontal and vertical responses. Clustering those two at
each scale gives the textons of the whole bank, however many angles it has.
"""

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, kernel
from .filters import smooth, sobel_gradient

_SAMPLE = 4096
_ROUNDS = 12
_CHUNK = 512


def filter_responses(grey: Floats, scales: tuple[float, ...]) -> Floats:
    """The horizontal and vertical response at each Gaussian σ, times σ: 2·scales×H×W."""
    return np.concatenate([np.float32(sigma) * sobel_gradient(smooth(grey, sigma)) for sigma in scales])


def texton_map(grey: Floats, count: int, scales: tuple[float, ...]) -> NDArray[np.uint8]:
    """Each pixel's texton, from 0 to count − 1. The clusters are the picture's own, and seeded."""
    responses = filter_responses(grey, scales).reshape(2 * len(scales), -1)
    generator = np.random.default_rng(0)
    sample = responses.take(generator.integers(grey.size, size=_SAMPLE), axis=1)
    centres = _spread_centres(sample, count, generator)
    for _ in range(_ROUNDS):
        nearest = _nearest(sample, centres)
        members = np.bincount(nearest, minlength=count)
        totals = np.stack([np.bincount(nearest, values, count) for values in sample], axis=1)
        centres[members > 0] = totals[members > 0] / members[members > 0, None]
    return _nearest(responses, centres).reshape(grey.shape)


def _spread_centres(sample: Floats, count: int, generator: np.random.Generator) -> Floats:
    """k-means++: draw each centre with a probability that grows as its squared distance from the others."""
    centres = np.empty((count, len(sample)), np.float32)
    distances = np.full(sample.shape[1], 1e6, np.float32)
    for index, draw in enumerate(generator.random(count)):
        reached = distances.cumsum()
        centres[index] = sample[:, reached.searchsorted(np.float32(draw) * reached[-1])]
        distances = np.minimum(distances, np.square(sample - centres[index, :, None]).sum(axis=0))
    return centres


@kernel
def _nearest(points: Floats, centres: Floats) -> NDArray[np.uint8]:
    """For each column of `points`, the nearest row of `centres`. Both hold pairs of responses."""
    labels = np.empty(points.shape[1], np.uint8)
    distance, least = np.empty(_CHUNK, np.float32), np.empty(_CHUNK, np.float32)
    best = np.zeros(_CHUNK, np.int32)
    for first in range(0, len(labels), _CHUNK):
        size = min(_CHUNK, len(labels) - first)
        least[:] = np.inf
        distance[:] = 0
        for centre in range(len(centres)):
            for axis in range(0, len(points), 2):
                across, down = points[axis, first:], points[axis + 1, first:]
                u, v = centres[centre, axis], centres[centre, axis + 1]
                for x in range(size):
                    distance[x] += (across[x] - u) * (across[x] - u) + (down[x] - v) * (down[x] - v)
            for x in range(_CHUNK):
                best[x] += (centre - best[x]) * (distance[x] < least[x])
                least[x] = min(distance[x], least[x])
                distance[x] = 0
        for x in range(size):
            labels[first + x] = best[x]
    return labels
