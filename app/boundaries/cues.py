"""What `pb` measures in a picture: oriented half-disc gradients of lightness, colour and texture."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Pixels, kernel
from ..imaging.lab import lab
from .half_discs import Votes, chi_squared, one_vote_each
from .textons import texton_map

CHANNELS = ("lightness", "green_red", "blue_yellow", "texture")
ORIENTATIONS = 8
FINE_RADIUS = 3
"""In cells of 2×2 pixels."""
COARSE_RADII = (3, 6)
"""In cells of 4×4 pixels."""

_TEXTONS = 24
_SCALES = (0.7, 2.0)
_BINS = 16
_RANGES = ((0.0, 1.0), (-0.45, 0.6), (-0.55, 0.65))
_WEIGHT = 24
"""The votes of one cell. The largest wedge has 9 cells, and must hold under 256 votes."""


class Cues(NamedTuple):
    """Gradients are √χ², which spreads the small values, in the order channel, radius, orientation."""

    colour: Floats
    """3×H×W: L*a*b* over 100."""
    fine: Floats
    """32×H/2×W/2."""
    coarse: Floats
    """64×H/4×W/4."""
    textons: Votes
    """H×W."""


def measure(pixels: Pixels) -> Cues:
    """The cues of an H×W×3 picture whose sides are multiples of 4."""
    colour = lab(pixels)
    textons = texton_map(colour[0], _TEXTONS, _SCALES)
    cells = (colour[:, ::2, ::2] + colour[:, ::2, 1::2] + colour[:, 1::2, ::2] + colour[:, 1::2, 1::2]) / 4
    votes = [_shared_votes(plane, *limits) for plane, limits in zip(cells, _RANGES, strict=True)]
    votes.append(_pool(one_vote_each(textons, _TEXTONS), _WEIGHT))
    # Most pictures use few of the colour bins.
    votes = [each[each.max(axis=(1, 2)) > 0] for each in votes]
    fine = [chi_squared(each, (FINE_RADIUS,), ORIENTATIONS, _WEIGHT) for each in votes]
    coarse = [chi_squared(_pool(each, 1), COARSE_RADII, ORIENTATIONS, _WEIGHT) for each in votes]
    return Cues(colour, _as_planes(fine), _as_planes(coarse), textons)


def _as_planes(gradients: list[Floats]) -> Floats:
    planes = np.concatenate(gradients).reshape(-1, *gradients[0].shape[2:])
    return np.sqrt(planes, out=planes)


@kernel
def _shared_votes(plane: Floats, low: float, high: float) -> Votes:
    """Split each value's votes between the two nearest bins, so that smooth shading shows no steps."""
    votes = np.zeros((_BINS, plane.shape[0], plane.shape[1]), np.uint8)
    last = (_BINS - 1) * _WEIGHT
    for y in range(plane.shape[0]):
        for x in range(plane.shape[1]):
            place = min(max(int((plane[y, x] - low) / (high - low) * last + 0.5), 0), last - 1)
            votes[place // _WEIGHT, y, x] = _WEIGHT - place % _WEIGHT
            votes[place // _WEIGHT + 1, y, x] = place % _WEIGHT
    return votes


@kernel
def _pool(votes: Votes, gain: int) -> Votes:
    """`gain` times the mean of each 2×2 block, rounded."""
    pooled = np.empty((votes.shape[0], votes.shape[1] // 2, votes.shape[2] // 2), np.uint8)
    for level in range(pooled.shape[0]):
        for y in range(pooled.shape[1]):
            upper, lower = votes[level, 2 * y], votes[level, 2 * y + 1]
            for x in range(pooled.shape[2]):
                total = upper[2 * x] + upper[2 * x + 1] + lower[2 * x] + lower[2 * x + 1]
                pooled[level, y, x] = np.uint16(total * gain + 2) >> 2
    return pooled
