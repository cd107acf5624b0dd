"""The exact dissimilarities. Each maps vectors to points, then compares points."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from app.arrays import Doubles, Floats, kernel
from app.errors import InvalidRequestError
from app.features import Descriptor
from app.index import cosine
from app.index.statistics import Statistics

KL_SMOOTHING = np.float32(1e-5)


@kernel
def _absolute(query: Floats, points: Floats) -> Doubles:
    sums = np.empty(len(points))
    for row in range(len(points)):
        total = np.float32(0)
        for column in range(len(query)):
            total += abs(query[column] - points[row, column])
        sums[row] = total
    return sums


@kernel
def _squared(query: Floats, points: Floats) -> Doubles:
    sums = np.empty(len(points))
    for row in range(len(points)):
        total = np.float32(0)
        for column in range(len(query)):
            difference = query[column] - points[row, column]
            total += difference * difference
        sums[row] = total
    return sums


def _fractional(query: Floats, points: Floats) -> Doubles:
    return np.asarray((np.abs(points - query) ** np.float32(0.2)).sum(1, dtype=np.float64) ** 5)


def _fuzzy_contrast(query: Floats, points: Floats) -> Doubles:
    truths = query.sum(dtype=np.float64) + points.sum(1, dtype=np.float64)
    return np.asarray(len(query) - truths / 2 + 3.5 * _absolute(query, points))


def _kullback_leibler(query: Floats, points: Floats) -> Doubles:
    return np.asarray(((query - points) * np.exp(query)).sum(1, dtype=np.float64).clip(0))


def _standardised(vectors: Floats, measure: "Measure") -> Floats:
    return (vectors - measure.statistics.mean) / measure.statistics.deviation


def _truths(vectors: Floats, measure: "Measure") -> Floats:
    return (1 + np.tanh(_standardised(vectors, measure) / 2)) / 2  # the logistic function, with no overflow


def _cosine_points(vectors: Floats, measure: "Measure") -> Floats:
    return cosine.embed(vectors, measure.descriptor, measure.statistics, measure.colour or 0)


@dataclass(frozen=True)
class _Metric:
    embed: Callable[[Floats, "Measure"], Floats]
    compare: Callable[[Floats, Floats], Doubles]


_METRICS = {
    "l1": _Metric(lambda vectors, _: vectors, _absolute),
    "l0.2": _Metric(lambda vectors, _: vectors, _fractional),
    "fc3": _Metric(_truths, _fuzzy_contrast),
    "l1_scaled": _Metric(_standardised, _absolute),
    "l2_scaled": _Metric(_standardised, lambda query, points: np.sqrt(_squared(query, points))),
    "kl": _Metric(lambda vectors, _: np.log(vectors + KL_SMOOTHING), _kullback_leibler),
    "cosine": _Metric(_cosine_points, lambda query, points: _squared(query, points) / 2),
}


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

    def embed(self, vectors: Floats) -> Floats:
        """The points that `compare` takes, one for each of N×size vectors."""
        points = _METRICS[self.metric].embed(vectors, self)
        return np.require(points, np.float32, "CW")

    def compare(self, queries: Floats, points: Floats) -> Doubles:
        """Q×N dissimilarities between embedded queries and embedded stored vectors."""
        return np.array([_METRICS[self.metric].compare(query, points) for query in queries])

    def distances(self, queries: Floats, vectors: Floats) -> Doubles:
        """Q×N dissimilarities, from each query to each stored vector."""
        return self.compare(self.embed(queries), self.embed(vectors))
