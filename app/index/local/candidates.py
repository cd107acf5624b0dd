"""FAISS's part: an inverted file of 4-bit codes of a table's projected vectors, read by SIMD look-ups."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self, cast

import faiss
import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats, Integers
from ..dissimilarity import Measure
from ..projection import SAMPLE, Projection
from .table import Table

_PROBES = 160
"""Of 2√N inverted lists, so a search reads about 80√N codes."""
_DEPTH_FOR_PROBES = 2048
"""A search for more candidates than this also reads more lists."""
_PROBES_FOR_NEIGHBOURS = 12
_POINTS_A_LIST = 32
_ROUNDS = 6


@dataclass(frozen=True)
class Candidates:
    """An index of a table's first `rows` rows, by row number. It never changes, so it needs no lock.

    The slow methods call `check` every fraction of a second, which may raise to stop them.
    """

    projection: Projection
    index: faiss.IndexIVF

    @classmethod
    def build(cls, table: Table, rows: Integers, measure: Measure, check: Callable[[], None]) -> Self:
        """Index these ascending rows of a table, numbering them from 0."""
        faiss.omp_set_num_threads(1)
        count = len(rows)
        lists = max(1, min(round(2 * math.sqrt(count)), count // _POINTS_A_LIST))
        shuffled = np.random.default_rng(0).permutation(rows)
        sample = np.concatenate([batch.vectors for batch in table.batches(np.sort(shuffled[:SAMPLE]))])
        projection = Projection.fit(measure, sample)
        sample = np.concatenate(
            [*_points(projection, table, np.sort(shuffled[: lists * _POINTS_A_LIST]), check)]
        )
        means = faiss.Kmeans(projection.size, lists, niter=1, min_points_per_centroid=1)
        for _ in range(_ROUNDS):
            check()
            means.train(sample, init_centroids=means.centroids)
        codes = projection.size if projection.size <= 128 else projection.size // 2
        index = faiss.IndexIVFPQFastScan(means.index, projection.size, lists, codes, 4)
        index.pq.cp.min_points_per_centroid = 1
        index.train(sample)
        return cls(projection, index)._filled(table, rows, check)

    @classmethod
    def from_bytes(cls, name: str, data: memoryview) -> Self:
        """The inverse of `to_bytes`."""
        cut = 8 + int.from_bytes(data[:8])
        index = faiss.deserialize_index(np.frombuffer(data[cut:], np.uint8))
        return cls(Projection.from_bytes(name, data[8:cut].tobytes()), cast("faiss.IndexIVF", index))

    def to_bytes(self) -> bytes:
        """The projection's length, the projection, and the index."""
        projection = self.projection.to_bytes()
        return b"".join([len(projection).to_bytes(8), projection, faiss.serialize_index(self.index).data])

    @property
    def rows(self) -> int:
        """How many rows it holds."""
        return int(self.index.ntotal)

    def extended(self, table: Table, check: Callable[[], None]) -> "Candidates":
        """A copy that holds all of the table's rows. FAISS cannot add to an index that is being searched."""
        faiss.omp_set_num_threads(1)
        copy = cast("faiss.IndexIVF", faiss.clone_index(self.index))
        return Candidates(self.projection, copy)._filled(table, np.arange(self.rows, len(table)), check)

    def _filled(self, table: Table, rows: Integers, check: Callable[[], None]) -> Self:
        for points in _points(self.projection, table, rows, check):
            self.index.add(points)
        return self

    def nearest(
        self, target: Floats, depth: int, allowed: NDArray[np.uint8] | None, share: float
    ) -> tuple[Integers, Floats]:
        """Up to `depth` rows, nearest first, and their approximate squared distances.

        `allowed` has a bit for each row, and `share` of them are set.
        """
        faiss.omp_set_num_threads(1)  # The setting is each thread's own.
        probes = _PROBES * math.sqrt(max(1, depth / _DEPTH_FOR_PROBES)) / share
        options = faiss.SearchParametersIVF()
        options.nprobe = min(math.ceil(probes), self.index.nlist)
        if allowed is not None:
            selector = faiss.IDSelectorBitmap(len(allowed), faiss.swig_ptr(allowed))
            options.sel = selector  # A bare pointer: the name keeps it alive.
        approximate, rows = self.index.search(target[None], depth, params=options)
        return rows[rows >= 0], approximate[rows >= 0]

    def neighbours(self, vectors: Floats, depth: int) -> Integers:
        """Q×`depth` rows from the few inverted lists nearest to each vector.

        Where they have fewer, the rest is −1.
        """
        faiss.omp_set_num_threads(1)
        options = faiss.SearchParametersIVF()
        options.nprobe = min(_PROBES_FOR_NEIGHBOURS, self.index.nlist)
        return np.asarray(self.index.search(self.projection.points(vectors), depth, params=options)[1])


def _points(
    projection: Projection, table: Table, rows: Integers, check: Callable[[], None]
) -> Iterator[Floats]:
    for batch in table.batches(rows):
        check()
        yield projection.points(batch.vectors)
