"""From exact distances to the best materials, and how deep into an index's candidates to go for them."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from ..arrays import Doubles, Floats, Integers
from .interface import Hit, Query, Rows

EXACT_ROWS = 20_000
"""Collections and filters with fewer vectors than this are scanned in full."""
SHORT_LIST = 48
"""How many candidates `VectorIndex.neighbours` takes."""
_CANDIDATES_A_RESULT = 8
_DEEPEST_FOR_REACH = 16_000


class Scored(NamedTuple):
    """Images with their materials and exact distances."""

    images: Integers
    materials: Integers
    distances: Doubles

    def take(self, places: Integers) -> "Scored":
        """These entries alone."""
        return Scored(self.images[places], self.materials[places], self.distances[places])


_NOTHING = Scored(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))


def score(query: Query, rows: Rows) -> Scored:
    """Each row's mean distance from the query's shots."""
    return Scored(rows.images, rows.materials, query.measure.distances(query.vectors, rows.vectors).mean(0))


def joined(parts: Iterable[Scored]) -> Scored:
    """The parts, end to end."""
    return Scored(*map(np.concatenate, zip(_NOTHING, *parts, strict=True)))


def best_places(scored: Scored, k: int) -> Integers:
    """Where the best image is of each of the k nearest materials, and of any that tie with the last.

    They come nearest first. Of a material's equally good images the oldest counts.
    """
    images, materials, distances = scored
    enough = 4 * k
    while True:
        limit = np.partition(distances, enough)[enough] if enough < len(distances) else np.inf
        near = np.flatnonzero(distances <= limit)
        near = near[np.lexsort((images[near], distances[near]))]
        best = near[np.sort(np.unique(materials[near], return_index=True)[1])]
        if len(best) >= k:
            return np.asarray(best[distances[best] <= distances[best[k - 1]]])
        if enough >= len(distances):
            return best
        enough *= 8


def top_k(parts: Iterable[Scored], k: int) -> Scored:
    """The best images of the k nearest materials, holding only one of the parts at a time."""
    kept = joined(part.take(best_places(part, k)) for part in parts)
    return kept.take(best_places(kept, k))


def as_hits(scored: Scored) -> list[Hit]:
    """One hit for each entry."""
    return list(map(Hit, *(column.tolist() for column in scored)))


def rerank(
    query: Query, candidates: Callable[[int], tuple[Scored, Floats]], unindexed: Scored, most: int
) -> Scored | None:
    """The top k among an index's candidates and the vectors that it lacks. None if `most` are too few.

    `candidates(depth)` gives up to `depth` of them in the index's order, scored, and the index's own
    squared distances. That order is trusted once each of the top k comes from near its top; until then the
    depth grows. So the depth follows the query, the metric and the number of images of a material.
    """
    oversampling = query.measure.definition.oversampling
    depth = max(oversampling.spare + _CANDIDATES_A_RESULT * query.k, query.enough or 0)
    while depth <= most:
        found, approximate = candidates(depth)
        scored = joined([unindexed, found])
        best = best_places(scored, query.k)
        if len(best) < query.k or len(found.images) < depth // 2:
            depth *= 4
            continue
        needed = int(oversampling.margin * (best.max() - len(unindexed.images)))
        cramped = approximate[-1] < oversampling.reach * approximate[query.k] and 2 * depth <= min(
            most, _DEEPEST_FOR_REACH
        )
        if query.enough or (needed <= len(found.images) and not cramped):
            return scored.take(best)
        depth = max(2 * depth, needed + depth // 4)
    return None
