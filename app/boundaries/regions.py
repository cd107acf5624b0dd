"""Close a soft boundary map into a hierarchy of regions.

Arbeláez, Maire, Fowlkes and Malik (2011), "Contour detection and hierarchical image segmentation": take the
watershed's basins, then keep joining the two regions whose shared border is weakest on average. Drawing each
border at the strength where it went gives an ultrametric contour map: any threshold leaves closed regions.
"""

from dataclasses import dataclass

import higra
import numpy as np
from numpy.typing import NDArray

from app.arrays import Doubles, Floats, Integers, kernel

Labels = NDArray[np.int32]
"""H×W region numbers."""


@dataclass(frozen=True)
class Hierarchy:
    """Basins, and the strength up to which each two neighbours stay apart."""

    basins: Labels
    cracks: Integers
    """2×N: flat places of the pixels on either side of each step from one basin to another."""
    levels: Doubles
    """N strengths."""

    def contours(self) -> Floats:
        """H×W: each border's level, on the pixels above it or to its left."""
        drawn = np.zeros(self.basins.size, np.float32)
        np.maximum.at(drawn, self.cracks[0], self.levels.astype(np.float32))
        return drawn.reshape(self.basins.shape)


def hierarchy(strength: Floats) -> Hierarchy:
    """The hierarchy of an H×W map whose ridges are boundaries."""
    basins, count = _basins(np.pad(strength, 1, constant_values=np.inf))
    cracks = borders(basins)
    if count == 1:
        return Hierarchy(basins, cracks, np.empty(0))
    sides = basins.ravel()[cracks].astype(np.int64)
    pairs, arc, lengths = np.unique(
        sides.min(axis=0) * count + sides.max(axis=0), return_inverse=True, return_counts=True
    )
    means = np.bincount(arc, strength.ravel()[cracks].max(axis=0)) / lengths
    graph = higra.UndirectedGraph(count)
    graph.add_edges(*np.divmod(pairs, count))
    tree, levels = higra.binary_partition_tree_average_linkage(graph, means, lengths.astype(np.float64))
    return Hierarchy(basins, cracks, levels[tree.lowest_common_ancestor(*graph.edge_list())][arc])


def borders(labels: Labels) -> Integers:
    """2×N: the flat places of each pixel and of its right or lower neighbour, where their labels differ."""
    width = labels.shape[1]
    across = np.flatnonzero(np.diff(labels, axis=1, append=labels[:, -1:]) != 0)
    down = np.flatnonzero(labels[:-1] != labels[1:])
    return np.array([np.r_[across, down], np.r_[across + 1, down + width]])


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
