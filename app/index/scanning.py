"""The loop that applies a metric to many stored vectors."""

from collections.abc import Callable
from functools import cache

import numpy as np

from ..arrays import Doubles, Floats, Integers, kernel
from .metrics import Context, Metric, identity, unscaled
from .packing import Packed

_BLOCK_VALUES = 4096
"""Stored vectors become points a block at a time. This many values fit in the processor's first cache."""

Scan = Callable[[Floats, Packed, Integers, Floats, Floats, int, int, float], Doubles]


@cache
def scan_of(metric: Metric, packed: bool) -> Scan:
    """A kernel that gives the Q×R distances from Q scaled queries to R chosen rows of stored vectors.

    It is compiled for one metric, so that the link and the formula are inlined.
    """
    link, formula = metric.link, metric.formula
    are_points = not packed and metric.scaling is unscaled and link is identity

    def scan(
        queries: Floats,
        vectors: Packed,
        rows: Integers,
        shift: Floats,
        scale: Floats,
        colour_start: int,
        shade_start: int,
        colour_share: float,
    ) -> Doubles:
        size, out = len(shift), np.empty((len(queries), len(rows)))
        targets = np.empty_like(queries)
        for shot in range(len(queries)):
            for at in range(size):
                targets[shot, at] = link(queries[shot, at])
        step = max(1, _BLOCK_VALUES // size)
        points = np.empty((step, size), np.float32)
        for start in range(0, len(rows), step):
            count = min(step, len(rows) - start)
            for place in range(0 if are_points else count):
                row = rows[start + place]
                for at in range(size):
                    points[place, at] = link((np.float32(vectors[row, at]) - shift[at]) * scale[at])
            for shot in range(len(queries)):
                target, context = (
                    targets[shot],
                    Context(queries[shot], colour_start, shade_start, colour_share),
                )
                for place in range(count):
                    point = vectors[rows[start + place]] if are_points else points[place]
                    out[shot, start + place] = formula(target, point, context)
        return out

    # Numba names machine code after its function, and two cached kernels of one name would be mixed up.
    scan.__qualname__ = f"scan_{formula.__name__}_{link.__name__}_{are_points}"
    return kernel(scan)
