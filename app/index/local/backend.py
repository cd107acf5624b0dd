"""The index of a single server: exact scans while a collection is small, then FAISS and re-ranking."""

import threading
from collections.abc import Sequence
from concurrent.futures import CancelledError
from pathlib import Path

import numpy as np

from ...arrays import Floats, Integers
from ...errors import UnavailableError
from ...features import all_descriptors
from .. import cosine, ranking
from ..building import Builder
from ..dissimilarity import Measure
from ..interface import Hit, Query, Space, VectorSource
from ..metrics import metrics_of
from ..packing import pack, packing_of
from ..projection import mean_vectors, projection_name
from ..ranking import Scored
from ..statistics import statistics
from .cache_files import CacheFiles, clear_unfinished, delete_folder
from .memory_copy import MemoryCopy, View
from .table import BATCH, Table

_SCAN_ROWS = 65_536
_DEEPEST_SHARE = 1 / 8
"""Re-ranking more of the rows than this would cost about as much as scanning them all."""


class LocalIndex:
    """Keeps in memory the spaces that are searched. With no `folder` it keeps no files."""

    def __init__(self, source: VectorSource, folder: Path | None) -> None:
        self._source = source
        self._folder = folder
        self._lock = threading.Lock()
        self._copies: dict[str, MemoryCopy] = {}
        self._builder = Builder()
        self._closed = False
        if folder:
            clear_unfinished(folder)

    def nearest(self, space: Space, query: Query) -> list[Hit]:
        """The k nearest materials and any that tie with the last, at exact distances."""
        copy = self._copy_of(space)
        try:
            if copy.view(space.sequence) and not query.exact:
                copy.want(query.measure)
            view = copy.view(space.sequence)
        except CancelledError:
            return self.nearest(space, query)  # the copy was forgotten while it was being filled.
        if view is None:
            self.keep_only(set())
            return []
        if copy.due():
            self._builder.ask(space.id, lambda: self._keep_up(copy))
        return ranking.as_hits(_search(view, query))

    def neighbours(self, space: Space, queries: Sequence[Query]) -> list[list[Hit]]:
        """`nearest` for many queries at once, from a short list of candidates for each."""
        measure, shots = queries[0].measure, np.concatenate([query.vectors for query in queries])
        self.nearest(space, queries[0])  # This brings the copy up to date, and asks for an index.
        if space.count >= ranking.EXACT_ROWS:
            self.settle()
        if (view := self._copy_of(space).view(space.sequence)) is None:
            return [[] for _ in queries]
        table, index = view.table, view.indexes.get(projection_name(measure))
        rest = np.arange(index.rows if index else 0, len(table))
        lists = _nearest_rows(table, rest[table.alive[rest]], measure, shots)
        if index:
            lists = np.hstack([lists, index.neighbours(shots, ranking.SHORT_LIST)])
        found = []
        for query, rows in zip(queries, lists, strict=True):
            scored = table.score(query, rows[(rows >= 0) & table.alive[rows]])
            hits = ranking.as_hits(scored.take(ranking.best_places(scored, query.k)))
            crowded_out = len(hits) < query.k // 2 and table.count > ranking.SHORT_LIST
            found.append(self.nearest(space, query) if crowded_out else hits)
        return found

    def settle(self) -> None:
        """Wait for the work that searches have set off."""
        self._builder.wait()

    def keep_only(self, space_ids: set[str]) -> None:
        """Drop the memory and the files of other spaces, unless the database has them by now."""
        with self._lock:
            held = set(self._copies)
        if self._folder:
            held |= {path.name for path in self._folder.glob("*")}
        if doubtful := held - space_ids:
            for space_id in doubtful - self._source.space_ids():
                self.forget(space_id)
                if self._folder:
                    delete_folder(self._folder / space_id)

    def forget(self, space_id: str) -> None:
        """Let go of a space's memory."""
        with self._lock:
            if copy := self._copies.pop(space_id, None):
                copy.stopped = True

    def close(self) -> None:
        """Stop background work."""
        with self._lock:
            self._closed = True
        for space_id in list(self._copies):
            self.forget(space_id)
        self._builder.close()

    def _copy_of(self, space: Space) -> MemoryCopy:
        with self._lock:
            if self._closed:
                raise UnavailableError("The server is shutting down. Try again shortly.")
            if space.id not in self._copies:
                files = CacheFiles(self._folder / space.id, space.descriptor) if self._folder else None
                self._copies[space.id] = MemoryCopy(space, self._source, files)
            return self._copies[space.id]

    def _keep_up(self, copy: MemoryCopy) -> None:
        try:
            while job := copy.due():
                job()
        finally:
            if copy.stopped:
                self.keep_only(set())  # It may have written a file since its folder was deleted.


def _search(view: View, query: Query) -> Scored:
    table, index = view.table, view.indexes.get(projection_name(query.measure))
    allowed = table.allowed(query.materials)
    count = table.count if query.materials is None else int(np.count_nonzero(allowed))
    if index and not query.exact and count >= ranking.EXACT_ROWS:
        bits = table.alive_bits if query.materials is None else np.packbits(allowed, bitorder="little")
        target = index.projection.target(query.vectors)

        def candidates(depth: int) -> tuple[Scored, Floats]:
            rows, approximate = index.nearest(target, depth, bits, count / len(table))
            return table.score(query, rows), approximate

        unindexed = table.score(query, np.flatnonzero(allowed[index.rows :]) + index.rows)
        if found := ranking.rerank(query, candidates, unindexed, most=int(count * _DEEPEST_SHARE)):
            return found
    every = np.flatnonzero(allowed)
    parts = (table.score(query, every[start : start + _SCAN_ROWS]) for start in range(0, count, _SCAN_ROWS))
    return ranking.top_k(parts, query.k)


def _nearest_rows(table: Table, rows: Integers, measure: Measure, shots: Floats) -> Integers:
    """For each shot, a short list of these rows by the Euclidean stand-in for `cosine`."""
    scale = cosine.euclidean_scale(measure.descriptor, measure.colour or 0)
    lists, gaps = np.empty((len(shots), 0), np.int64), np.empty((len(shots), 0), np.float32)
    for part in np.split(rows, range(BATCH, len(rows), BATCH)) if len(rows) else ():
        points = mean_vectors(next(table.batches(part)).vectors, len(scale)) * scale
        gaps = np.hstack([gaps, np.square(points).sum(1) - 2 * (shots * scale) @ points.T])
        lists = np.hstack([lists, np.broadcast_to(part, (len(shots), len(part)))])
        kept = gaps.argpartition(min(ranking.SHORT_LIST, gaps.shape[1] - 1), axis=1)[:, : ranking.SHORT_LIST]
        lists, gaps = np.take_along_axis(lists, kept, 1), np.take_along_axis(gaps, kept, 1)
    return lists


def warm_up() -> None:
    """Compile the kernels, so that no search has to."""
    for descriptor in {
        (row.metric, row.stepped, row.colour): row for row in all_descriptors().values()
    }.values():
        keys, vectors = np.arange(2), np.zeros((2, descriptor.size), np.float32)
        table = Table.of(0, keys, keys, pack(vectors, packing_of(descriptor)))
        for metric in metrics_of(descriptor):
            measure = Measure.choose(descriptor, statistics(descriptor), metric)
            _search(View(table, {}), Query(vectors, measure, 1, keys))
