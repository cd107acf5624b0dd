"""A frozen map from vectors to short points whose Euclidean distances order them roughly as a metric does.

Compressed codes and graph indexes need Euclidean space, which L1, L0.2, FC3 and KL are not. A projection only
chooses candidates, so it may go on using the statistics of the day it was fitted.
"""

from dataclasses import asdict, dataclass
from typing import Self

import numpy as np
import safetensors.numpy

from ..arrays import Floats
from . import cosine
from .dissimilarity import Measure
from .metrics import COSINE_WITH_COLOUR, METRICS

VERSION = 2
"""Raise it whenever a stored projection, or an index of its points, would be read differently."""
SAMPLE = 20_000
"""More vectors than this add nothing to a fit."""
_KEPT_VARIANCE = 0.97
_FEWEST_AXES, _MAX_AXES = 32, 256


@dataclass(frozen=True)
class Projection:
    """`curve((vector − shift) · scale) @ axes − centre`, where the axes are principal ones."""

    name: str
    shift: Floats
    scale: Floats
    axes: Floats
    centre: Floats

    @classmethod
    def fit(cls, measure: Measure, sample: Floats) -> Self:
        """Fit to N stored images. The points have a multiple of 16 values, each of about unit variance."""
        metric = measure.definition
        shift, scale = measure.statistics.mean, np.reciprocal(2 * measure.statistics.deviation)
        if metric.curve_takes_raw_values:
            shift, scale = np.zeros_like(shift), np.ones_like(scale)
        elif measure.colour is not None:
            scale = cosine.euclidean_scale(measure.descriptor, _rounded(measure.colour))
        weights = measure.statistics.deviation ** (metric.deviation_power / 2)
        bent = metric.curve((mean_vectors(sample, len(shift)) - shift) * scale) * weights
        mean = bent.mean(0)
        bent -= mean
        variances, axes = np.linalg.eigh(bent.T @ bent / len(bent))
        variances, axes = variances[::-1].clip(1e-30), axes[:, ::-1]
        needed = np.searchsorted(variances.cumsum(), _KEPT_VARIANCE * variances.sum()) + 1
        size = int(np.clip(-(-needed // 16) * 16, _FEWEST_AXES, _MAX_AXES))
        # A random rotation spreads the variance evenly, so that every value deserves the same few bits.
        rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(size, size))).Q
        axes = axes[:, :size] @ rotation[: len(axes)] / max(np.sqrt(variances.sum() / size), 1e-6)
        parts = shift, scale, axes * weights[:, None], mean @ axes
        return cls(projection_name(measure), *(np.ascontiguousarray(part, np.float32) for part in parts))

    @classmethod
    def from_bytes(cls, name: str, data: bytes) -> Self:
        """The inverse of `to_bytes`."""
        return cls(name, **safetensors.numpy.load(data))

    def to_bytes(self) -> bytes:
        """The arrays, as safetensors."""
        return safetensors.numpy.save({key: part for key, part in asdict(self).items() if key != "name"})

    @property
    def size(self) -> int:
        """How many values a point has."""
        return len(self.centre)

    def points(self, vectors: Floats) -> Floats:
        """One point for each of N stored images or queries, within the range of half precision."""
        curve = METRICS.get(self.name, COSINE_WITH_COLOUR).curve
        vectors = mean_vectors(vectors, len(self.shift))
        return (curve((vectors - self.shift) * self.scale) @ self.axes - self.centre).clip(-1e4, 1e4)

    def target(self, shots: Floats) -> Floats:
        """The one point to search from: the least mean squared distance to several is at their mean."""
        return np.asarray(self.points(shots).mean(0))


def mean_vectors(rows: Floats, size: int) -> Floats:
    """An image's several vectors lie close together, so their mean serves to find it as a candidate."""
    return rows if rows.shape[1] == size else rows.reshape(len(rows), -1, size).mean(1)


def projection_name(measure: Measure) -> str:
    """Measures with one name share a projection, and so an index."""
    return measure.metric if measure.colour is None else f"{measure.metric}-{_rounded(measure.colour):g}"


def _rounded(colour: float) -> float:
    """The nearest of five weights, which is near enough to choose candidates by."""
    return round(4 * colour) / 4
