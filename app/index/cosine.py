"""How `robust` and `classic` weigh colour against pattern."""

import numpy as np

from ..arrays import Doubles, Floats, inlined
from ..features import Descriptor
from ..features.fitted import shade
from ..features.fitted.colour import MONOCHROME_LENGTH
from .fast_math import logarithm

COLOUR_KNEE = 0.03
"""Beyond about this distance, a difference of colour counts by its logarithm.

Two shots of a material mostly agree closely in colour, and now and then, in glare or the dark, not at all.
So close agreement is worth much, and one more step of disagreement little.
"""
CHROMA_KNEE, LIGHTNESS_KNEE = 1.3 / shade.UNIT, 5 / shade.UNIT
"""The same for the two sides of a shade: its chroma, and its L*."""
BLUE_YELLOW_SHARE = 0.55
"""A difference in b* counts this much beside one in a*, since warm and cool light move b* far more."""
UNKNOWN_CHROMA = 3 / shade.UNIT
"""A monochrome picture may be of any hue, so its chroma counts as no further than this from any other."""
COLOUR_WEIGHT, CHROMA_WEIGHT, LIGHTNESS_WEIGHT = 0.7, 0.11, 0.025
"""How a descriptor with shade values shares out the weight of colour."""
_COLOUR_UNIT = np.log1p(1 / COLOUR_KNEE)
_SHADE_SCALE = (1, 3.5, 2, 0)
"""With these factors, Euclidean distance follows the shade terms for a difference of about 30 units."""


PATTERN, COLOUR, CHROMA = range(3)
"""Where each is among the `differences`."""


def colour_share(colour: float) -> float:
    """Colour has no share of the distance at `colour` 0, and half at 1."""
    return colour / 2


@inlined
def squared_distance(query: Floats, point: Floats, start: int, stop: int) -> np.float32:
    """Σ (q − p)² over a range of the values."""
    total = np.float32(0)
    for at in range(np.uint64(start), np.uint64(stop)):  # Unsigned, or it would not be vectorised.
        difference = query[at] - point[at]
        total += difference * difference
    return total


@inlined
def colour_distance(query: Floats, point: Floats, colour_start: int, shade_start: int) -> float:
    """How unlike two vectors are in their colour values and, if they have any, their shade values."""
    apart = squared_distance(query, point, colour_start, shade_start) / 2
    colour = logarithm(np.float32(1 + apart / COLOUR_KNEE)) / _COLOUR_UNIT
    if shade_start == len(query):
        return float(colour)
    lightness = (query[shade_start + shade.LIGHTNESS] - point[shade_start + shade.LIGHTNESS]) ** 2
    chroma = (query[shade_start + shade.GREEN_RED] - point[shade_start + shade.GREEN_RED]) ** 2
    chroma += (
        BLUE_YELLOW_SHARE * (query[shade_start + shade.BLUE_YELLOW] - point[shade_start + shade.BLUE_YELLOW])
    ) ** 2
    if abs(query[shade_start + shade.MONOCHROME] - point[shade_start + shade.MONOCHROME]) > 0.5:
        chroma = min(chroma, UNKNOWN_CHROMA**2)
    return float(
        COLOUR_WEIGHT * colour
        + CHROMA_WEIGHT * logarithm(np.float32(1 + chroma / CHROMA_KNEE**2))
        + LIGHTNESS_WEIGHT * logarithm(np.float32(1 + lightness / LIGHTNESS_KNEE**2))
    )


def euclidean_scale(descriptor: Descriptor, colour: float) -> Floats:
    """A factor for each value, after which Euclidean distance orders near vectors about as `cosine` does."""
    scale, share = np.empty(descriptor.size, np.float32), colour_share(colour)
    parts = descriptor.split(scale)
    parts.pattern[:], parts.colour[:] = np.sqrt(1 - share), np.sqrt(share)
    parts.shade[:] = np.sqrt(share) * np.array(_SHADE_SCALE[: descriptor.shade_size])
    return scale


def differences(descriptor: Descriptor, queries: Floats, vectors: Floats) -> Doubles:
    """Q×N×3, from Q queries to N stored images: their differences in pattern, colour and chroma.

    The first two are half the squared differences, and the pattern is that of the image's nearest vector.
    The third is the logarithmic term that `cosine` has, or 0 for a descriptor with no shade values.
    """
    ours = descriptor.split(queries[:, None, None])
    theirs = descriptor.split(
        vectors.reshape(len(vectors), vectors.shape[1] // descriptor.size, descriptor.size)
    )
    pairs = (ours.pattern, theirs.pattern), (ours.colour, theirs.colour)
    pattern, colour = (np.square(one - other).sum(-1).min(-1) / 2 for one, other in pairs)
    chroma = np.zeros_like(pattern)
    if descriptor.shade_size:
        gaps = (ours.shade - theirs.shade)[:, :, 0]
        chroma = np.hypot(gaps[..., shade.GREEN_RED], BLUE_YELLOW_SHARE * gaps[..., shade.BLUE_YELLOW])
        chroma = np.where(abs(gaps[..., shade.MONOCHROME]) > 0.5, chroma.clip(0, UNKNOWN_CHROMA), chroma)
    return np.stack([pattern, colour, np.log1p((chroma / CHROMA_KNEE) ** 2)], -1, dtype=np.float64)


def colour_gaps(descriptor: Descriptor, queries: Floats, vectors: Floats) -> Doubles:
    """Q×N, from 0 for equal colours to 2. A monochrome picture may be of any colour, so its gaps are 0."""
    ours, theirs = (descriptor.split(each).colour for each in (queries, vectors))
    coloured = (np.linalg.norm(each, axis=1) > (1 + MONOCHROME_LENGTH) / 2 for each in (ours, theirs))
    return np.asarray((1 - ours @ theirs.T) * np.outer(*coloured), np.float64)
