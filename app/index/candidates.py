"""FAISS's part: an inverted file of 4-bit codes of a table's sketched vectors, read by SIMD look-ups."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self, cast

import faiss
import numpy as np
from numpy.typing import NDArray

from app.arrays import Floats, Integers
from app.index.dissimilarity import Measure
from app.index.sketch import SAMPLE, Sketch
from app.index.table import Table

_PROBES = 160
"""Of 2√N cells, so a search reads about 80√N codes."""
_DEPTH_FOR_PROBES = 2048
"""A search for more candidates than this also reads more cells."""
_PROBES_FOR_NEIGHBOURS = 12
_POINTS_A_CELL = 32
_ROUNDS = 6


@dataclass(frozen=True)
class Candidates:
    """An index of a table's first `rows` rows, by row number. It never changes, so it needs no lock.

    The slow methods call `check` every fraction of a second, which may raise to stop them.
    """

    sketch: Sketch
    index: faiss.IndexIVF

    @classmethod
    def build(cls, table: Table, rows: Integers, measure: Measure, check: Callable[[], None]) -> Self:
        """Index these ascending rows of a table, numbering them from 0."""
        faiss.omp_set_num_threads(1)
        count = len(rows)
        cells = max(1, min(round(2 * math.sqrt(count)), count // _POINTS_A_CELL))
        shuffled = np.random.default_rng(0).permutation(rows)
        sample = np.concatenate([batch.vectors for batch in table.batches(np.sort(shuffled[:SAMPLE]))])
        sketch = Sketch.fit(measure, sample)
        sample = np.concatenate([*_points(sketch, table, np.sort(shuffled[: cells * _POINTS_A_CELL]), check)])
        means = faiss.Kmeans(sketch.size, cells, niter=1, min_points_per_centroid=1)
        for _ in range(_ROUNDS):
            check()
            means.train(sample, init_centroids=means.centroids)
        codes = sketch.size if sketch.size <= 128 else sketch.size // 2
        index = faiss.IndexIVFPQFastScan(means.index, sketch.size, cells, codes, 4)
        index.pq.cp.min_points_per_centroid = 1
        index.train(sample)
        return cls(sketch, index)._filled(table, rows, check)

    @classmethod
    def from_bytes(cls, name: str, data: memoryview) -> Self:
        """The inverse of `to_bytes`."""
        cut = 8 + int.from_bytes(data[:8])
        index = faiss.deserialize_index(np.frombuffer(data[cut:], np.uint8))
        return cls(Sketch.from_bytes(name, data[8:cut].tobytes()), cast("faiss.IndexIVF", index))

    def to_bytes(self) -> bytes:
        """The sketch's length, the sketch, and the index."""
        sketch = self.sketch.to_bytes()
        return b"".join([len(sketch).to_bytes(8), sketch, faiss.serialize_index(self.index).data])

    @property
    def rows(self) -> int:
        """How many rows it holds."""
        return int(self.index.ntotal)

    def extended(self, table: Table, check: Callable[[], None]) -> "Candidates":
        """A copy that holds all of the table's rows. FAISS cannot add to an index that is being searched."""
        faiss.omp_set_num_threads(1)
        copy = cast("faiss.IndexIVF", faiss.clone_index(self.index))
        return Candidates(self.sketch, copy)._filled(table, np.arange(self.rows, len(table)), check)

    def _filled(self, table: Table, rows: Integers, check: Callable[[], None]) -> Self:
        for points in _points(self.sketch, table, rows, check):
            self.index.add(points)
        return self

    def nearest(
        self, target: Floats, depth: int, allowed: NDArray[np.uint8] | None, share: float
    ) -> tuple[Integers, Floats]:
        """Up to `depth` rows, nearest first, and their rough squared distances.

        `allowed` has a bit for each row, and `share` of them are set.
        """
        faiss.omp_set_num_threads(1)  # The setting is each thread's own.
        probes = _PROBES * math.sqrt(max(1, depth / _DEPTH_FOR_PROBES)) / share
        options = faiss.SearchParametersIVF()
        options.nprobe = min(math.ceil(probes), self.index.nlist)
        if allowed is not None:
            selector = faiss.IDSelectorBitmap(len(allowed), faiss.swig_ptr(allowed))
            options.sel = selector  # A bare pointer: the name keeps it alive.
        rough, rows = self.index.search(target[None], depth, params=options)
        return rows[rows >= 0], rough[rows >= 0]

    def neighbours(self, vectors: Floats, depth: int) -> Integers:
        """Q×`depth` rows from the few cells nearest to each vector. Where they have fewer, the rest is −1."""
        faiss.omp_set_num_threads(1)
        options = faiss.SearchParametersIVF()
        options.nprobe = min(_PROBES_FOR_NEIGHBOURS, self.index.nlist)
        return np.asarray(self.index.search(self.sketch.points(vectors), depth, params=options)[1])


def _points(sketch: Sketch, table: Table, rows: Integers, check: Callable[[], None]) -> Iterator[Floats]:
    for batch in table.batches(rows):
        check()
        yield sketch.points(batch.vectors)
