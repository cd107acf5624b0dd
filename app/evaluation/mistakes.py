"""Which materials a method takes for which, and the pictures that show why."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, Integers
from .results import Confusion
from .samples import Sample

_PAIRS = 10


class Mistakes:
    """Counts of [true material, named material], gathered over the viewpoints."""

    def __init__(self) -> None:
        self._queries: Counter[str] = Counter()
        self._wrong: Counter[tuple[str, str]] = Counter()
        self._nearest: dict[tuple[str, str], tuple[float, str, str]] = {}

    def add(self, samples: Sequence[Sample], distances: Floats, confusion: Integers) -> None:
        """Add one viewpoint. Its samples are sorted by material, and `distances` is [stored, query]."""
        names, starts = np.unique([sample.material for sample in samples], return_index=True)
        materials, spans = names.tolist(), list(map(slice, starts, [*starts[1:], len(samples)]))
        self._queries.update(dict(zip(materials, confusion.sum(1).tolist(), strict=True)))
        for true, named in np.argwhere(confusion * ~np.eye(len(confusion), dtype=bool)).tolist():
            pair, block = (materials[true], materials[named]), distances[spans[named], spans[true]]
            stored, query = divmod(int(block.argmin()), block.shape[1])
            found = (
                float(block[stored, query]),
                samples[starts[true] + query].name,
                samples[starts[named] + stored].name,
            )
            self._wrong[pair] += int(confusion[true, named])
            self._nearest[pair] = min(found, self._nearest.get(pair, found))

    def worst(self) -> list[Confusion]:
        """The pairs that take the largest share of a material's queries."""
        shares = {pair: 100 * count / self._queries[pair[0]] for pair, count in self._wrong.items()}
        ranked = sorted(shares, key=lambda pair: -shares[pair])[:_PAIRS]
        return [Confusion(*pair, shares[pair], self._nearest[pair][1:]) for pair in ranked]
