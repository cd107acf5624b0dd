"""The space in which `robust` and `classic` are compared."""

import numpy as np

from app.arrays import Floats
from app.features import Descriptor
from app.index.statistics import Statistics


def blend(vectors: Floats, colour_size: int, colour: float) -> Floats:
    """Scale N unit pattern vectors, and the colour vectors that end them, by their shares of the distance.

    Colour has no share at `colour` 0, and half at 1.
    """
    shares = np.full(vectors.shape[-1], 1 - colour / 2, np.float32)
    shares[len(shares) - colour_size :] = colour / 2
    return vectors * np.sqrt(shares)


def embed(vectors: Floats, descriptor: Descriptor, statistics: Statistics, colour: float) -> Floats:
    """Points whose squared Euclidean distance, halved, is the `cosine` dissimilarity, from 0 to 2.

    The collection's `statistics` play no part, so a distance means the same in every collection.
    """
    return blend(vectors, descriptor.colour_size, colour)
