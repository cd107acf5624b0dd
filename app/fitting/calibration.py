"""Calibrate confidence on searches among materials that the fit has not seen. NumPy only."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from app.arrays import Doubles, Floats, Integers, Mask
from app.features.fitted import colour
from app.index import confidence, cosine

_TIGHTEST = 0.6
"""Pictures from one source share a look, which shrinks every distance among them. Each catalogue's
distances are scaled by a random factor from this to 1, so that confidence does not rest on their scale."""
_SIZES = (1, 2, 3, 6, 12, 24, 50, 100, 200, confidence.LARGEST_CATALOGUE)
_QUERIES = 12
"""Of present materials in each catalogue, and as many of absent ones."""


@dataclass(frozen=True)
class Searches:
    """The nearest candidates of many searches. Short lists are padded with rows that are not `listed`."""

    terms: Doubles
    listed: Mask
    right: Mask
    present: Mask
    """Whether each search's material is in its catalogue."""

    def chances(self, coefficients: Doubles) -> Doubles:
        """searches×candidates."""
        return confidence.chances(np.where(self.listed, self.terms @ coefficients, -np.inf))


def _splits(
    patterns: Integers, count: int, random: np.random.Generator
) -> Iterator[tuple[Integers, Integers]]:
    """Catalogues, and materials left out of them: of one family, of any, or mostly the user's maps."""
    for trial in range(count):
        order = random.permutation(len(patterns))
        size = _SIZES[trial % len(_SIZES)]
        kind = random.random()
        if kind < 0.3:
            order = np.roll(np.arange(len(patterns)), order[0])[: 2 * size]
        elif kind < 0.9:
            order = order[patterns[order] < 0]
        distinct = random.permutation(order[np.unique(patterns[order], return_index=True)[1]])
        size = min(size, len(distinct) // 2)
        if size:
            yield distinct[:size], distinct[size:]


def search(points: Floats, patterns: Integers, count: int = 1500, seed: int = 0) -> Searches:
    """Search `count` catalogues drawn from materials×shots×size points, each material's first shot stored."""
    random = np.random.default_rng(seed)
    parts = []
    for stored, absent in _splits(patterns, count, random):
        asked = np.concatenate([random.choice(stored, _QUERIES), random.choice(absent, _QUERIES)])
        queries, catalogue = points[asked, random.integers(1, points.shape[1], len(asked))], points[stored, 0]
        distances = ((queries**2).sum(1)[:, None] + (catalogue**2).sum(1)) / 2 - queries @ catalogue.T
        distances *= random.uniform(_TIGHTEST, 1)
        nearest = distances.argsort(1)[:, : confidence.RIVALS]
        terms = confidence.evidence(np.take_along_axis(distances, nearest, 1).astype(np.float64), len(stored))
        padding = ((0, 0), (0, confidence.RIVALS - nearest.shape[1]))
        right = stored[nearest] == asked[:, None]
        masks = (np.pad(mask, padding) for mask in (np.ones_like(right), right))
        parts.append((np.pad(terms, (*padding, (0, 0))), *masks, np.isin(asked, stored)))
    return Searches(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def fit_coefficients(searches: Searches) -> Doubles:
    """The coefficients of greatest likelihood, with a slight pull to 0 in case no search went wrong."""

    def cost(coefficients: Doubles) -> tuple[float, Doubles]:
        chances = searches.chances(coefficients)
        outcome = np.where(searches.right.any(1), (chances * searches.right).sum(1), 1 - chances.sum(1))
        slope = np.einsum("sc,sct->t", chances - searches.right, searches.terms)
        total = 0.005 * coefficients @ coefficients - np.log(outcome.clip(1e-12)).sum()
        return total / len(outcome), (slope + 0.01 * coefficients) / len(outcome)

    return np.asarray(minimize(cost, np.zeros(searches.terms.shape[-1]), jac=True).x)


def calibrate(vectors: Floats, patterns: Integers, count: int = 1500) -> Doubles:
    """One row of coefficients for each of `confidence.COLOURS`."""
    spaces = (cosine.blend(vectors, colour.SIZE, weight) for weight in confidence.COLOURS)
    return np.array([fit_coefficients(search(points, patterns, count)) for points in spaces])
