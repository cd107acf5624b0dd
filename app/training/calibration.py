"""Calibrate confidence on searches among materials that the fit has not seen. NumPy only."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from scipy.optimize import minimize

from ..arrays import Doubles, Floats, Integers, Mask
from ..features import Descriptor
from ..index.cosine import colour_gaps, differences
from ..index.dissimilarity import Measure
from ..index.statistics import statistics
from ..search import confidence

_TIGHTEST = 0.6
"""Pictures from one source share a look, which shrinks every difference of pattern among them. Each
catalogue's are scaled by a random factor from this to 1, so that confidence does not rest on their scale."""
_RANGES, _A_COLOUR = 0.5, 4
"""Simulated materials have colours of their own, but a range of woods or stones shares a few. So this share
of the catalogues is recoloured, with one colour for about every so many materials."""
_SIZES = (1, 2, 3, 6, 12, 24, 50, 100, 200, 400)
_CATALOGUES = 6000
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

    @classmethod
    def padded(cls, terms: Doubles, right: Mask, present: Mask) -> Self:
        """From the searches of one catalogue, which may hold fewer materials than a list has room for."""
        padding = ((0, 0), (0, confidence.RIVALS - right.shape[1]))
        return cls(
            np.pad(terms, (*padding, (0, 0))),
            np.pad(np.ones_like(right), padding),
            np.pad(right, padding),
            present,
        )

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """The parts, end to end."""
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def probabilities(self, coefficients: Doubles) -> Doubles:
        """searches×candidates."""
        return confidence.probabilities(np.where(self.listed, self.terms @ coefficients, -np.inf))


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


def search(measure: Measure, vectors: Floats, patterns: Integers, count: int, seed: int = 0) -> Searches:
    """Search `count` catalogues drawn from materials×shots×size vectors, storing each first shot."""
    random = np.random.default_rng(seed)
    motifs = measure.descriptor.split(vectors).pattern
    colours = vectors[..., motifs.shape[-1] :]
    parts = []
    for stored, absent in _splits(patterns, count, random):
        dyes = np.arange(len(vectors))
        if random.random() < _RANGES:
            dyes = random.choice(stored[: max(1, len(stored) // _A_COLOUR)], len(vectors))
        asked = np.concatenate([random.choice(stored, _QUERIES), random.choice(absent, _QUERIES)])
        queries, catalogue = (
            np.hstack([motifs[rows, shots], colours[dyes[rows], shots]])
            for rows, shots in ((asked, random.integers(1, vectors.shape[1], len(asked))), (stored, 0))
        )
        nearest = measure.distances(queries, catalogue).argsort(1)[:, : confidence.RIVALS]
        apart = np.take_along_axis(differences(measure.descriptor, queries, catalogue), nearest[..., None], 1)
        terms = confidence.evidence(apart * [random.uniform(_TIGHTEST, 1), 1, 1])
        parts.append(Searches.padded(terms, stored[nearest] == asked[:, None], np.isin(asked, stored)))
    return Searches.joined(parts)


def fit_coefficients(searches: Searches) -> Doubles:
    """The coefficients of greatest likelihood, with a slight pull to 0 in case no search went wrong."""

    def cost(coefficients: Doubles) -> tuple[float, Doubles]:
        probabilities = searches.probabilities(coefficients)
        outcome = np.where(
            searches.right.any(1), (probabilities * searches.right).sum(1), 1 - probabilities.sum(1)
        )
        slope = np.einsum("sc,sct->t", probabilities - searches.right, searches.terms)
        total = 0.005 * coefficients @ coefficients - np.log(outcome.clip(1e-12)).sum()
        return total / len(outcome), (slope + 0.01 * coefficients) / len(outcome)

    return np.asarray(minimize(cost, np.zeros(searches.terms.shape[-1]), jac=True).x)


def fit_both(searches_at: Callable[[float], Searches]) -> Doubles:
    """Two rows of coefficients: for a search that leaves colour out, and for one that weighs it."""
    blind, seeing = searches_at(0), searches_at(confidence.FITTED_COLOUR)
    blind.terms[..., [term.endswith(("colour", "chroma")) for term in confidence.TERMS]] = 0
    return np.array([fit_coefficients(blind), fit_coefficients(seeing)])


def calibrate(descriptor: Descriptor, vectors: Floats, patterns: Integers) -> Doubles:
    """A descriptor's table of coefficients, from simulated shots."""
    unused = statistics(descriptor)
    return fit_both(
        lambda colour: search(
            Measure.choose(descriptor, unused, colour=colour), vectors, patterns, _CATALOGUES
        )
    )


def calibrate_colourways(descriptor: Descriptor, vectors: Floats) -> Doubles:
    """How much likelier a gap in colour is between two colourways than within one: its logarithm, as a line.

    `vectors` is materials×2×shots×size. The line's intercept and slope come from a logistic regression.
    """
    gaps = np.array([[colour_gaps(descriptor, way[1:], ways[0, :1]) for way in ways] for ways in vectors])

    def cost(line: Doubles) -> float:
        within, between = (line[0] + line[1] * gaps).swapaxes(0, 1)
        return float(np.mean(np.logaddexp(0, within) + np.logaddexp(0, -between)))

    return np.asarray(minimize(cost, np.zeros(2)).x)
