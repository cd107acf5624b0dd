"""Split a picture into a few large pieces, each likely to show one material."""

import heapq
from pathlib import Path

import numpy as np

from app.arrays import Floats, Pixels
from app.boundaries.filters import smooth
from app.boundaries.pb import WEIGHTS, combine
from app.boundaries.regions import Labels, arcs_between, watershed

MOST_PIECES = 32
SMALLEST_PIECE = 0.015
"""As a share of the picture."""
_CHEAP = 0.05


def split(pixels: Pixels, weights: Path = WEIGHTS) -> tuple[Labels, Floats]:
    """Connected pieces numbered from 0, and the H×W strength of boundaries that they came from."""
    strength = combine(pixels, weights)[1]
    basins, count = watershed(smooth(strength, 1.5))
    return _grow(basins, count, strength), strength


def _grow(basins: Labels, count: int, strength: Floats) -> Labels:
    """Keep joining the two neighbours with the least (strength of their border) × √(their reduced area).

    The area term, as in Ward's clustering, joins a wall's bricks to each other before it joins any of them to
    the large floor beside them, even if the mortar is the stronger line.
    """
    areas = (np.bincount(basins.ravel()) / basins.size).tolist()
    arcs = arcs_between(basins, strength)
    borders: list[dict[int, tuple[float, float]]] = [{} for _ in range(count)]
    for one, other, length, mean in zip(*arcs.sides.tolist(), arcs.lengths, arcs.strengths, strict=True):
        borders[one][other] = borders[other][one] = float(length * mean), float(length)

    def offer(one: int, other: int) -> tuple[float, int, int]:
        total, length = borders[one][other]
        return total / length / (1 / areas[one] + 1 / areas[other]) ** 0.5, one, other

    queue = sorted(offer(one, other) for one, other in arcs.sides.T.tolist())
    # A joined region takes a new number, so that offers made for its parts are seen to be stale.
    parent, left = list(range(count)), count
    while queue:
        cost, one, other = heapq.heappop(queue)
        stale = parent[one] != one or parent[other] != other
        if stale or (
            cost > _CHEAP and left <= MOST_PIECES and min(areas[one], areas[other]) >= SMALLEST_PIECE
        ):
            continue
        parent[one] = parent[other] = joined = len(parent)
        parent.append(joined)
        areas.append(areas[one] + areas[other])
        borders.append({})
        left -= 1
        for neighbour in (borders[one].keys() | borders[other].keys()) - {one, other}:
            first, second = (borders[neighbour].pop(part, (0, 0)) for part in (one, other))
            borders[joined][neighbour] = borders[neighbour][joined] = (
                first[0] + second[0],
                first[1] + second[1],
            )
            heapq.heappush(queue, offer(joined, neighbour))
    for region in reversed(range(len(parent))):
        parent[region] = parent[parent[region]]
    return np.unique(parent[:count], return_inverse=True)[1].astype(np.int32)[basins]
