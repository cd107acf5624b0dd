"""Close a soft boundary map into a hierarchy of regions.

Arbeláez, Maire, Fowlkes and Malik (2011), "Contour detection and hierarchical image segmentation": take the
watershed's basins, then keep joining the two regions whose shared border is weakest on average. Drawing each
border at the strength where it went gives an ultrametric contour map: any threshold leaves closed regions.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Doubles, Floats, Integers, kernel
from .joining import join

Labels = NDArray[np.int32]
"""H×W region numbers."""

_FLANK = 3
_FULL_CREST = 0.05
"""A crack counts in full if the map is lower by this share `_FLANK` pixels to either side."""


class Arcs(NamedTuple):
    """The borders between regions. A crack is a step from a pixel of one region to a pixel of another."""

    sides: Integers
    """2×arcs: the regions on either side, the lower number first."""
    lengths: Doubles
    """In cracks."""
    strengths: Doubles
    """The mean along each arc."""
    cracks: Integers
    """2×cracks: the flat places of each one's pixels, the upper or left one first."""
    crack_arcs: Integers


def contour_map(strength: Floats) -> Floats:
    """The ultrametric contour map of an H×W map whose ridges are boundaries."""
    basins, count = watershed(strength)
    arcs = arcs_between(basins, strength)
    means = np.bincount(arcs.crack_arcs, _crests(strength, arcs.cracks)) / arcs.lengths
    levels = join(arcs.sides, arcs.lengths, means, count)
    drawn = np.zeros(strength.size, np.float32)
    np.maximum.at(drawn, arcs.cracks[0], levels.astype(np.float32)[arcs.crack_arcs])
    return drawn.reshape(strength.shape)


def watershed(strength: Floats) -> tuple[Labels, int]:
    """Each pixel's basin, and the number of basins."""
    return _basins(np.pad(strength, 1, constant_values=np.inf))


def arcs_between(labels: Labels, strength: Floats) -> Arcs:
    """Measure the border between each two regions that touch."""
    across = np.flatnonzero(np.diff(labels, axis=1, append=labels[:, -1:]) != 0)
    down = np.flatnonzero(labels[:-1] != labels[1:])
    cracks = np.array([np.r_[across, down], np.r_[across + 1, down + labels.shape[1]]])
    sides = labels.ravel()[cracks].astype(np.int64)
    codes = sides.min(axis=0) * labels.size + sides.max(axis=0)
    pairs, arc, lengths = np.unique(codes, return_inverse=True, return_counts=True)
    means = np.bincount(arc, strength.ravel()[cracks].max(axis=0)) / lengths
    return Arcs(np.array(np.divmod(pairs, labels.size)), lengths.astype(np.float64), means, cracks, arc)


def _crests(strength: Floats, cracks: Integers) -> Floats:
    """Each crack's strength if the map peaks across it, and down to 0 if it does not.

    This orients the watershed. Without it, the arcs that only cross the valley between two strong contours
    would take on their strength, and show as the rungs of a ladder.
    """
    near = np.array(np.unravel_index(cracks, strength.shape))
    far = near + _FLANK * (near - near[:, ::-1])
    top = strength.ravel()[cracks].max(axis=0)
    flanks = strength.ravel()[np.ravel_multi_index(tuple(far), strength.shape, "clip")].max(axis=0)
    crests: Floats = ((top - flanks) / _FULL_CREST).clip(0, top)
    return crests


@kernel
def _basins(walled: Floats) -> tuple[Labels, int]:
    """Number each pixel by the minimum that steepest descent takes it to. Level ground drains up and left."""
    height, width = walled.shape[0] - 2, walled.shape[1] - 2
    downhill = np.empty(height * width, np.int32)
    for y in range(height):
        above, level, below, row = walled[y], walled[y + 1], walled[y + 2], downhill[y * width :]
        for x in range(width):
            lowest, step = level[x + 1], 0
            lowest, step = (below[x + 1], width) if below[x + 1] < lowest else (lowest, step)
            lowest, step = (level[x + 2], 1) if level[x + 2] < lowest else (lowest, step)
            lowest, step = (level[x], -1) if level[x] <= lowest else (lowest, step)
            row[x] = y * width + x + (-width if above[x + 1] <= lowest else step)
    labels, count = np.full(height * width, -1, np.int32), 0
    for start in range(height * width):
        end = start
        while labels[end] < 0 and downhill[end] != end:
            end = downhill[end]
        if labels[end] < 0:
            labels[end], count = count, count + 1
        at = start
        while labels[at] < 0:
            labels[at], at = labels[end], downhill[at]
    return labels.reshape(height, width), count
