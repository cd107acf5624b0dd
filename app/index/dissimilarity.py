"""Exact distances between vectors, by the metric and the weight of colour that a user chose."""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import reduce
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..arrays import Doubles, Floats, Integers
from ..errors import InvalidRequestError
from ..features.descriptor import STEP, Descriptor
from . import cosine
from .metrics import COSINE_WITH_COLOUR, METRICS, Metric, metrics_of
from .packing import Packed
from .scanning import scan_of
from .statistics import Statistics

_QUERIES_AT_ONCE = 64


def read_only(array: Packed) -> NDArray[Any]:
    """One layout, as in a mapped file, so that each kernel is compiled once for floats and once for steps."""
    view = np.ascontiguousarray(array, np.int16 if array.dtype == np.int16 else np.float32).view()
    view.flags.writeable = False
    return view


@dataclass(frozen=True)
class Measure:
    """One dissimilarity between vectors of one descriptor, with the statistics that it scales by."""

    descriptor: Descriptor
    metric: str
    statistics: Statistics
    colour: float | None
    """The weight of colour, from 0 to 1. None if it cannot be weighed."""

    @classmethod
    def choose(
        cls,
        descriptor: Descriptor,
        statistics: Statistics,
        metric: str | None = None,
        colour: float | None = None,
    ) -> Self:
        """Check a user's choice, and fill in the descriptor's defaults."""
        metric = metric or descriptor.metric
        if metric not in (offered := metrics_of(descriptor)):
            raise InvalidRequestError(
                f"{descriptor.name} has no metric {metric!r}. Use one of: {', '.join(offered)}."
            )
        if metric not in METRICS:
            raise InvalidRequestError(f"There is no metric {metric!r}. Use one of: {', '.join(METRICS)}.")
        if metric == "cosine" and descriptor.colour is not None:
            return cls(descriptor, metric, statistics, descriptor.colour if colour is None else colour)
        if colour is not None:
            raise InvalidRequestError(
                f"{descriptor.name} with {metric} cannot weigh colour. "
                "Leave `colour` out, or search by robust or classic with their cosine metric."
            )
        return cls(descriptor, metric, statistics, None)

    @property
    def definition(self) -> Metric:
        """The metric's row."""
        return METRICS[self.metric] if self.colour is None else COSINE_WITH_COLOUR

    @property
    def is_calibrated(self) -> bool:
        """Whether its results have a `confidence`."""
        return self.colour is not None and bool(self.descriptor.calibration)

    def distances(self, queries: Floats, vectors: Packed, rows: Integers | None = None) -> Doubles:
        """Q×N dissimilarities, from each query to each row of `vectors`, or to those in `rows`.

        A row is one vector, or a stored image's several vectors end to end. The nearest of those counts.
        """
        shift, scale = self.definition.scaling(self.statistics)
        queries = (self._checked(queries) - shift) * scale
        if packed := vectors.dtype == np.int16:
            shift, scale = shift / STEP, scale * STEP
        rows = np.arange(len(vectors)) if rows is None else rows
        each = self.descriptor.stored_vectors if vectors.shape[1] == self.descriptor.stored_size else 1
        single = self._checked(vectors.reshape(each * len(vectors), vectors.shape[1] // each))
        places = rows if each == 1 else np.column_stack([each * rows + at for at in range(each)]).ravel()
        shade_start = self.descriptor.size - self.descriptor.shade_size
        colour = shade_start - self.descriptor.colour_size, shade_start, cosine.colour_share(self.colour or 0)
        scan = scan_of(self.definition, packed)
        found = scan(read_only(queries), single, places, read_only(shift), read_only(scale), *colour)
        return reduce(np.minimum, (found[:, at::each] for at in range(each)))

    def fill(self, matrix: NDArray[Any], queries: Floats, vectors: Floats, pool: Executor) -> None:
        """Write the `distances` of many queries into a Q×N matrix, with a pool's threads."""

        def fill_rows(start: int) -> None:
            part = slice(start, start + _QUERIES_AT_ONCE)
            matrix[part] = self.distances(queries[part], vectors)

        list(pool.map(fill_rows, range(0, len(queries), _QUERIES_AT_ONCE)))

    def _checked(self, vectors: Packed) -> NDArray[Any]:
        if vectors.shape[1:] != (self.descriptor.size,):  # The kernels check no bounds.
            raise ValueError(f"{self.descriptor.name} takes N×{self.descriptor.size}, not {vectors.shape}.")
        return read_only(vectors)
