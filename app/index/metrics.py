"""Every metric: its formula, and what an index needs to know about it.

To add one, write its formula as an `inlined` kernel and give it a row in `METRICS`. Nothing else has to
change.

A vector becomes a *point* in two steps. It is scaled, as `(vector − shift) · scale`, and then each value goes
through the metric's `link`. The formula compares the query's point with a stored one.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, inlined
from ..features import Descriptor
from .cosine import colour_distance, squared_distance
from .fast_math import fifth_root, logarithm, logistic
from .statistics import Statistics

KL_SMOOTHING = np.float32(1e-5)
"""Added to every bin of a histogram, so that an empty bin has a logarithm."""
_f32 = np.float32

Scaling = tuple[Floats, Floats]
"""The shift and the scale of each value."""


class Context(NamedTuple):
    """What a formula may need besides the two points."""

    query_values: Floats
    """The query after scaling, before the link."""
    colour_start: int
    shade_start: int
    colour_share: float


class Oversampling(NamedTuple):
    """How many of an index's candidates are re-ranked by the exact distance."""

    spare: int = 128
    """How many to start with, besides those for each result."""
    margin: float = 5
    """Fetch more until the list is this many times as long as the place of the last of the top k."""
    reach: float = 0
    """Fetch more until the farthest is this many times as far (squared) as the k-th.

    Otherwise hundreds of near copies of one picture could fill the list and hide the true neighbours.
    """


_USUAL = Oversampling()


def unscaled(statistics: Statistics) -> Scaling:
    """Leave the values as they are."""
    return np.zeros_like(statistics.mean), np.ones_like(statistics.mean)


def standardised(statistics: Statistics) -> Scaling:
    """Give each value a mean of 0 and a deviation of 1 over the collection."""
    return statistics.mean, np.reciprocal(statistics.deviation)


def _smoothed(statistics: Statistics) -> Scaling:
    zeros, ones = unscaled(statistics)
    return zeros - KL_SMOOTHING, ones


@inlined
def identity(value: np.float32) -> np.float32:
    """The link of a metric that compares the scaled values themselves."""
    return value


@dataclass(frozen=True)
class Metric:
    """A dissimilarity between two vectors.

    Indexes find candidates by Euclidean distance, after a projection. The last four fields say how to make
    that distance follow this one, and how far to trust it.
    """

    formula: Callable[[Floats, Floats, Context], float]
    scaling: Callable[[Statistics], Scaling] = unscaled
    link: Callable[[np.float32], np.float32] = identity
    general: bool = False
    """Whether every descriptor offers it. Otherwise, only those do that name it as their default."""
    curve: Callable[[Floats], Floats] = np.arcsinh
    """Applied before the projection, so that one far value cannot outweigh the rest."""
    curve_takes_raw_values: bool = False
    """Otherwise it takes them standardised, in units of two deviations."""
    deviation_power: float = 0
    """The projection weighs a value's squared difference by this power of its deviation."""
    oversampling: Oversampling = _USUAL


@inlined
def l1(query: Floats, point: Floats, _: Context) -> float:
    """Σ |q − p|."""
    total = _f32(0)
    for at in range(len(query)):
        total += abs(query[at] - point[at])
    return float(total)


@inlined
def l2(query: Floats, point: Floats, _: Context) -> float:
    """√Σ (q − p)²."""
    return float(np.sqrt(squared_distance(query, point, 0, len(query))))


@inlined
def fractional(query: Floats, point: Floats, _: Context) -> float:
    """(Σ |q − p|^0.2)^5."""
    total = _f32(0)
    for at in range(len(query)):
        total += fifth_root(abs(query[at] - point[at]))
    return float(np.float64(total) ** 5)


@inlined
def fuzzy_contrast(query: Floats, point: Floats, _: Context) -> float:
    """Σ (1 − min(q, p) + 3·|q − p|), after Santini and Jain (1999), doi:10.1109/34.790428."""
    total = _f32(0)
    for at in range(len(query)):
        total += _f32(1) - min(query[at], point[at]) + _f32(3) * abs(query[at] - point[at])
    return float(total)


@inlined
def kullback_leibler(query: Floats, point: Floats, context: Context) -> float:
    """Σ q·(ln q − ln p). The points hold the logarithms."""
    total, shares = _f32(0), context.query_values
    for at in range(len(query)):
        total += shares[at] * (query[at] - point[at])
    return float(max(total, _f32(0)))


@inlined
def cosine(query: Floats, point: Floats, _: Context) -> float:
    """1 − q·p / (|q|·|p|). A vector of zeros is at 1 from everything."""
    product = ours = theirs = _f32(0)
    for at in range(len(query)):
        product += query[at] * point[at]
        ours += query[at] * query[at]
        theirs += point[at] * point[at]
    lengths = np.sqrt(np.float64(ours) * theirs)
    return float(max(0.0, 1 - product / lengths)) if lengths else 1.0


@inlined
def cosine_with_colour(query: Floats, point: Floats, context: Context) -> float:
    """The cosine distance of two patterns of unit length, blended with the distance of their colours."""
    pattern = squared_distance(query, point, 0, context.colour_start) / 2
    colour = colour_distance(query, point, context.colour_start, context.shade_start)
    return float((1 - context.colour_share) * pattern + context.colour_share * colour)


def _square_roots(shares: Floats) -> Floats:
    """Their Euclidean distance is Hellinger's, which KL tends to for near histograms."""
    return np.asarray(np.sqrt(shares.clip(0)))


def _unit_rows(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-30))


METRICS = {
    "l1": Metric(l1, general=True, deviation_power=1),
    # L0.2 rewards a few nearly equal values, which no projection sees, so its top k may lie far down.
    "l0.2": Metric(
        fractional, general=True, curve=np.tanh, deviation_power=0.2, oversampling=Oversampling(896, 2, 1.4)
    ),
    "fc3": Metric(fuzzy_contrast, standardised, logistic, general=True, curve=np.tanh),
    "l1_scaled": Metric(l1, standardised),
    "l2_scaled": Metric(l2, standardised, curve=np.positive),
    "kl": Metric(kullback_leibler, _smoothed, logarithm, curve=_square_roots, curve_takes_raw_values=True),
    "cosine": Metric(cosine, curve=_unit_rows, curve_takes_raw_values=True),
}
COSINE_WITH_COLOUR = Metric(cosine_with_colour, curve=np.positive, oversampling=Oversampling(256, 2))
"""What `cosine` means for a descriptor that has colour values."""


def general_metrics() -> list[str]:
    """The names of the metrics that every descriptor offers."""
    return [name for name, metric in METRICS.items() if metric.general]


def metrics_of(descriptor: Descriptor) -> list[str]:
    """The names of the metrics that a descriptor offers, its default first."""
    return list(dict.fromkeys([descriptor.metric, *general_metrics()]))
