"""The exact dissimilarities. Each maps vectors to points, then compares points."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from app.arrays import Doubles, Floats, Integers
from app.errors import InvalidRequestError
from app.features.descriptor import STEP, Descriptor
from app.index import cosine, kernels
from app.index.packing import Packed
from app.index.statistics import Statistics

KL_SMOOTHING = np.float32(1e-5)

_Scaling = tuple[Floats, Floats]
"""What is taken from each value, and what the rest is multiplied by."""


def _unscaled(measure: "Measure") -> _Scaling:
    return np.zeros(measure.descriptor.size, np.float32), np.ones(measure.descriptor.size, np.float32)


def _standardised(measure: "Measure") -> _Scaling:
    return measure.statistics.mean, np.reciprocal(measure.statistics.deviation)


def _smoothed(measure: "Measure") -> _Scaling:
    zeros, ones = _unscaled(measure)
    return zeros - KL_SMOOTHING, ones


class _Metric(NamedTuple):
    scaling: Callable[["Measure"], _Scaling]
    link: int
    comparison: int


_METRICS = {
    "l1": _Metric(_unscaled, kernels.UNCHANGED, kernels.ABSOLUTE),
    "l0.2": _Metric(_unscaled, kernels.UNCHANGED, kernels.FRACTIONAL),
    "fc3": _Metric(_standardised, kernels.LOGISTIC, kernels.FUZZY_CONTRAST),
    "l1_scaled": _Metric(_standardised, kernels.IDENTITY, kernels.ABSOLUTE),
    "l2_scaled": _Metric(_standardised, kernels.IDENTITY, kernels.EUCLIDEAN),
    "kl": _Metric(_smoothed, kernels.LOGARITHM, kernels.KULLBACK_LEIBLER),
    "cosine": _Metric(_unscaled, kernels.UNCHANGED, kernels.PATTERN_AND_COLOUR),
}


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
        if metric not in descriptor.metrics:
            raise InvalidRequestError(
                f"{descriptor.name} has no metric {metric!r}. Use one of: {', '.join(descriptor.metrics)}."
            )
        if metric == "cosine":
            return cls(descriptor, metric, statistics, descriptor.colour if colour is None else colour)
        if colour is not None:
            raise InvalidRequestError(
                f"{descriptor.name} with {metric} cannot weigh colour. "
                "Leave `colour` out, or search by robust or classic with their cosine metric."
            )
        return cls(descriptor, metric, statistics, None)

    @cached_property
    def _scaling(self) -> _Scaling:
        shift, scale = _METRICS[self.metric].scaling(self)
        return read_only(shift), read_only(scale)

    @cached_property
    def _comparison(self) -> kernels.Comparison:
        share = cosine.colour_share(self.colour or 0)
        sizes = self.descriptor.colour_size, self.descriptor.shade_size
        return kernels.Comparison(_METRICS[self.metric].comparison, *sizes, share)

    def embed(self, vectors: Floats) -> Floats:
        """The points that `compare` takes, one for each of N×size vectors."""
        points = np.empty(vectors.shape, np.float32)
        rows = np.arange(len(vectors))
        kernels.embed(self._checked(vectors), rows, *self._scaling, _METRICS[self.metric].link, points)
        return points

    def compare(self, queries: Floats, points: Floats) -> Doubles:
        """Q×N dissimilarities between embedded queries and embedded stored vectors."""
        shift, scale = map(read_only, _unscaled(self))
        arrays = self._checked(queries), self._checked(points), np.arange(len(points)), shift, scale
        return kernels.distances(*arrays, kernels.UNCHANGED, self._comparison)

    def distances(self, queries: Floats, vectors: Packed, rows: Integers | None = None) -> Doubles:
        """Q×N dissimilarities, from each query to each row of `vectors`, or to those in `rows`.

        A row is one vector, or a stored image's several vectors end to end. The nearest of those counts.
        """
        link, (shift, scale) = _METRICS[self.metric].link, self._scaling
        if vectors.dtype == np.int16:
            link = kernels.IDENTITY if link == kernels.UNCHANGED else link
            shift, scale = read_only(shift / STEP), read_only(scale * STEP)
        rows = np.arange(len(vectors)) if rows is None else rows
        each = self.descriptor.stored_vectors if vectors.shape[1] == self.descriptor.stored_size else 1
        single = self._checked(vectors.reshape(each * len(vectors), vectors.shape[1] // each))
        places = rows if each == 1 else np.column_stack([each * rows + at for at in range(each)]).ravel()
        points = read_only(self.embed(queries))
        found = kernels.distances(points, single, places, shift, scale, link, self._comparison)
        return reduce(np.minimum, (found[:, at::each] for at in range(each)))

    def _checked(self, vectors: Packed) -> NDArray[Any]:
        if vectors.shape[1:] != (self.descriptor.size,):  # The kernels check no bounds.
            raise ValueError(f"{self.descriptor.name} takes N×{self.descriptor.size}, not {vectors.shape}.")
        return read_only(vectors)
