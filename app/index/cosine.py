"""How `robust` and `classic` weigh colour against pattern."""

import numpy as np

from app.arrays import Doubles, Floats
from app.features import Descriptor
from app.features.fitted.colour import MONOCHROME_LENGTH

COLOUR_KNEE = 0.03
"""Beyond about this distance, a difference of colour counts by its logarithm.

Two shots of a material mostly agree closely in colour, and now and then, in glare or the dark, not at all.
So close agreement is worth much, and one more step of disagreement little.
"""


def split(descriptor: Descriptor, vectors: Floats) -> tuple[Floats, Floats]:
    """Views of the pattern values and of the colour values, along the last axis."""
    cut = descriptor.size - descriptor.colour_size
    return vectors[..., :cut], vectors[..., cut:]


def colour_share(colour: float) -> float:
    """Colour has no share of the distance at `colour` 0, and half at 1."""
    return colour / 2


def euclidean_scale(descriptor: Descriptor, colour: float) -> Floats:
    """A factor for each value, after which Euclidean distance orders near vectors about as `cosine` does."""
    shares = np.empty(descriptor.size, np.float32)
    of_pattern, of_colour = split(descriptor, shares)
    of_pattern[:], of_colour[:] = 1 - colour_share(colour), colour_share(colour)
    return np.sqrt(shares)


def differences(descriptor: Descriptor, queries: Floats, vectors: Floats) -> Doubles:
    """Q×N×2: half the squared difference of the patterns, and of the colours."""
    halves = [
        np.add.outer(np.vecdot(ours, ours), np.vecdot(theirs, theirs)) / 2 - ours @ theirs.T
        for ours, theirs in zip(split(descriptor, queries), split(descriptor, vectors), strict=True)
    ]
    return np.stack(halves, -1, dtype=np.float64)


def colour_gaps(descriptor: Descriptor, queries: Floats, vectors: Floats) -> Doubles:
    """Q×N, from 0 for equal colours to 2. A monochrome picture may be of any colour, so its gaps are 0."""
    ours, theirs = (split(descriptor, each)[1] for each in (queries, vectors))
    coloured = (np.linalg.norm(each, axis=1) > (1 + MONOCHROME_LENGTH) / 2 for each in (ours, theirs))
    return np.asarray((1 - ours @ theirs.T) * np.outer(*coloured), np.float64)
