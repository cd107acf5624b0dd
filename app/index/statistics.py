"""Each feature's mean and deviation over a collection, from sums that can be kept in a database."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..arrays import Doubles, Floats, Integers
from ..features.descriptor import MAX_VALUE, Descriptor

ENOUGH_PICTURES = 30
"""From this many pictures on, the statistics are the collection's own."""
_LEAST_DEVIATION = 0.01
"""As a share of the prior's, so that a feature that is constant here cannot drown the others."""
_ROUNDING = 1e-6
_UNIT = 2.0**20
_LIMB = 2.0**16


@dataclass(frozen=True)
class Statistics:
    """μ and σ of each feature."""

    mean: Floats
    deviation: Floats


@dataclass(frozen=True)
class Moments:
    """Sums of values and of their squares, in fixed point.

    Integer sums are exact, so neither the order of uploads nor any number of deletes leaves a trace.
    A value q is split as high·2¹⁶ + low, which keeps the squares of 100 million vectors within 64 bits.
    """

    count: int
    sums: Integers
    """4×size: Σq, Σhigh², Σhigh·low, Σlow²."""

    @classmethod
    def of(cls, vectors: Floats) -> Self:
        """The moments of N×size vectors; N may be 0."""
        fixed = np.rint(vectors.astype(np.float64).clip(-MAX_VALUE, MAX_VALUE) * _UNIT)
        high = np.rint(fixed / _LIMB)
        low = fixed - high * _LIMB
        terms = (fixed, high * high, high * low, low * low)
        return cls(len(vectors), np.stack([term.astype(np.int64).sum(0) for term in terms]))

    @classmethod
    def from_bytes(cls, count: int, data: bytes) -> Self:
        """The inverse of `to_bytes`."""
        return cls(count, np.frombuffer(data, "<i8").reshape(4, -1))

    def to_bytes(self) -> bytes:
        """The sums, as little-endian 64-bit integers."""
        return self.sums.astype("<i8").tobytes()

    def __add__(self, other: "Moments") -> "Moments":
        return Moments(self.count + other.count, self.sums + other.sums)

    def __sub__(self, other: "Moments") -> "Moments":
        return Moments(self.count - other.count, self.sums - other.sums)


def statistics(descriptor: Descriptor, moments: Moments | None = None) -> Statistics:
    """A collection's statistics. Below 30 pictures they are shrunk toward the descriptor's prior, if any.

    Of an image with several vectors, the first counts.
    """
    if moments is None or moments.count == 0:
        return (
            Statistics(*descriptor.prior()) if descriptor.prior else _alone(*np.zeros((2, descriptor.size)))
        )
    total, high_high, high_low, low_low = moments.sums[:, : descriptor.size] / moments.count
    own_mean = total / _UNIT
    own_variance = (high_high * _LIMB**2 + 2 * high_low * _LIMB + low_low) / _UNIT**2 - own_mean**2
    if not descriptor.prior:
        return _alone(own_mean, np.sqrt(own_variance.clip(0)))
    prior_mean, prior_deviation = descriptor.prior()
    share = min(1, (1 - 1 / moments.count) / (1 - 1 / ENOUGH_PICTURES))  # By degrees of freedom.
    mean = share * own_mean + (1 - share) * prior_mean
    variance = share * own_variance.clip(0) + (1 - share) * prior_deviation**2
    deviation = np.maximum(np.sqrt(variance), _LEAST_DEVIATION * prior_deviation)
    return Statistics(mean.astype(np.float32), deviation.astype(np.float32))


def statistics_of(descriptor: Descriptor, vectors: Floats) -> Statistics:
    """The statistics of a collection that holds these vectors. A user's own may be of any magnitude."""
    if descriptor.prior or not len(vectors):
        return statistics(descriptor, Moments.of(vectors))
    return _alone(vectors.mean(0, np.float64), vectors.std(0, np.float64))


def _alone(mean: Doubles, deviation: Doubles) -> Statistics:
    """With no prior to go by, a value that does not vary is left unscaled."""
    varies = deviation > _ROUNDING * np.abs(mean)
    return Statistics(mean.astype(np.float32), np.where(varies, deviation, 1).astype(np.float32))
