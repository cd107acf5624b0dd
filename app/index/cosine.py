"""How `robust` and `classic` weigh colour against pattern."""

import numpy as np

from app.arrays import Doubles, Floats
from app.features import Descriptor
from app.features.fitted import shade
from app.features.fitted.colour import MONOCHROME_LENGTH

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
_SHADE_SCALE = (2, 7, 4, 0)
"""With these factors, Euclidean distance follows the shade terms for a difference of about 15 units."""


def colour_share(colour: float) -> float:
    """Colour has no share of the distance at `colour` 0, and half at 1."""
    return colour / 2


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
    pattern, colour = (np.square(ours[part] - theirs[part]).sum(-1).min(-1) / 2 for part in (0, 1))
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
