"""Calibrate confidence on searches among labelled photos. NumPy only."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Doubles, Integers
from ..features import Descriptor
from ..index.cosine import colour_share, differences
from ..index.dissimilarity import Measure
from ..index.statistics import statistics
from ..search import confidence
from .calibration import Searches, fit_both
from .labelled import LabelledSet

_CATALOGUES = 300
"""Drawn from each set."""
_QUERIES = 8
"""Of present materials in each catalogue, and as many of absent ones."""
_IMPOSTORS = 0.15
"""The share of absent queries that are given the colours of a present one, as one more wood would have."""
_MIXED = 0.25
"""The share of catalogues that also hold the other sets' materials, as a large shop holds several ranges."""


class Trial:
    """One set's queries, ready to be asked of catalogues that are drawn from it and from `others`."""

    def __init__(self, measure: Measure, own: LabelledSet, others: Sequence[LabelledSet] = ()) -> None:
        self._own = own
        stored = np.concatenate([each.stored for each in (own, *others)])
        self._names = np.concatenate([each.stored_materials for each in (own, *others)])
        self._apart = np.concatenate(
            [differences(measure.descriptor, query[None], stored) for query in own.queries]
        )
        self._by_pattern = (1 - colour_share(measure.colour or 0)) * self._apart[..., 0]
        self._by_colour = measure.distances(own.queries, stored) - self._by_pattern

    def draw(
        self, size: int, rng: np.random.Generator, *, mixed: bool = False, impostors: float = 0
    ) -> Searches:
        """Searches of a random catalogue: `size` of the set's materials and, if `mixed`, the others'."""
        own, order = self._own, rng.permutation(len(self._names))
        asked_about = rng.permutation(np.unique(own.query_materials))
        # One queried material is always stored and one never is, so that there are queries of both kinds.
        rest = rng.permutation(np.setdiff1d(own.stored_materials, asked_about[:2]))
        held = [asked_about[0], *rest[: size - 1]]
        is_own = np.isin(self._names, own.stored_materials)
        eligible = np.where(
            np.arange(len(order)) < len(own.stored), np.isin(self._names, held), mixed & ~is_own
        )
        order = order[eligible[order]]
        catalogue: Integers = order[np.unique(self._names[order], return_index=True)[1]]

        present = np.isin(own.query_materials, held)
        asked = np.concatenate([rng.choice(np.flatnonzero(kind), _QUERIES) for kind in (present, ~present)])
        dyed = np.where(rng.random(len(asked)) < impostors, np.tile(asked[:_QUERIES], 2), asked)
        distances = self._by_pattern[np.ix_(asked, catalogue)] + self._by_colour[np.ix_(dyed, catalogue)]
        nearest = catalogue[distances.argsort(1)[:, : confidence.RIVALS]]
        apart = np.dstack([self._apart[asked[:, None], nearest, :1], self._apart[dyed[:, None], nearest, 1:]])
        terms = confidence.evidence(apart)
        return Searches.padded(
            terms, self._names[nearest] == own.query_materials[asked, None], present[asked]
        )

    def draw_many(self, rng: np.random.Generator) -> Searches:
        """Searches of catalogues of every size from one material to nearly all."""
        most = len(np.unique(self._own.stored_materials)) - 1
        sizes = np.ceil(most * rng.random(_CATALOGUES) ** 2).astype(int).clip(1)
        return Searches.joined(
            [self.draw(size, rng, mixed=rng.random() < _MIXED, impostors=_IMPOSTORS) for size in sizes]
        )


def calibrate(descriptor: Descriptor, sets: Sequence[LabelledSet], seed: int = 0) -> Doubles:
    """A descriptor's table of coefficients. Each set counts the same."""

    def searches(colour: float) -> Searches:
        measure = Measure.choose(descriptor, statistics(descriptor), colour=colour)
        rng = np.random.default_rng(seed)
        trials = (Trial(measure, own, [each for each in sets if each is not own]) for own in sets)
        return Searches.joined([trial.draw_many(rng) for trial in trials])

    return fit_both(searches)
