"""The index of a single server: exact scans while a collection is small, then FAISS and re-ranking."""

import threading
from collections.abc import Sequence
from concurrent.futures import CancelledError
from pathlib import Path

import numpy as np

from app.arrays import Floats, Integers
from app.errors import UnavailableError
from app.features import lookup
from app.index import cosine, ranking
from app.index.cache_files import CacheFiles, clear_unfinished, delete_folder
from app.index.dissimilarity import Measure
from app.index.interface import Hit, Query, Space, VectorSource
from app.index.mirror import Mirror, View
from app.index.packing import pack, packing_of
from app.index.ranking import Scored
from app.index.sketch import mean_vectors, sketch_name
from app.index.statistics import statistics
from app.index.table import BATCH, Table
from app.index.upkeep import Upkeep

_SCAN_ROWS = 65_536
_DEEPEST_SHARE = 1 / 8
"""Re-ranking more of the rows than this would cost about as much as scanning them all."""


class LocalIndex:
    """Mirrors the spaces that are searched. With no `folder` it keeps no files."""

    def __init__(self, source: VectorSource, folder: Path | None) -> None:
        self._source = source
        self._folder = folder
        self._lock = threading.Lock()
        self._mirrors: dict[str, Mirror] = {}
        self._upkeep = Upkeep()
        self._closed = False
        if folder:
            clear_unfinished(folder)

    def nearest(self, space: Space, query: Query) -> list[Hit]:
        """The k nearest materials and any that tie with the last, at exact distances."""
        mirror = self._mirror(space)
        try:
            if mirror.view(space.sequence) and not query.exact:
                mirror.want(query.measure)
            view = mirror.view(space.sequence)
        except CancelledError:
            return self.nearest(space, query)  # The mirror was forgotten while it was being filled.
        if view is None:
            self.keep_only(set())
            return []
        if mirror.due():
            self._upkeep.ask(space.id, lambda: self._keep_up(mirror))
        return ranking.as_hits(_search(view, query))

    def neighbours(self, space: Space, queries: Sequence[Query]) -> list[list[Hit]]:
        """`nearest` for many queries at once, from a short list of candidates for each."""
        measure, shots = queries[0].measure, np.concatenate([query.vectors for query in queries])
        self.nearest(space, queries[0])  # This brings the mirror up to date, and asks for an index.
        if space.count >= ranking.EXACT_ROWS:
            self.settle()
        if (view := self._mirror(space).view(space.sequence)) is None:
            return [[] for _ in queries]
        table, index = view.table, view.indexes.get(sketch_name(measure))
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
        self._upkeep.wait()

    def keep_only(self, space_ids: set[str]) -> None:
        """Drop the memory and the files of other spaces, unless the database has them by now."""
        with self._lock:
            held = set(self._mirrors)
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
            if mirror := self._mirrors.pop(space_id, None):
                mirror.stopped = True

    def close(self) -> None:
        """Stop background work."""
        with self._lock:
            self._closed = True
        for space_id in list(self._mirrors):
            self.forget(space_id)
        self._upkeep.close()

    def _mirror(self, space: Space) -> Mirror:
        with self._lock:
            if self._closed:
                raise UnavailableError("The server is shutting down. Try again shortly.")
            if space.id not in self._mirrors:
                files = CacheFiles(self._folder / space.id, space.descriptor) if self._folder else None
                self._mirrors[space.id] = Mirror(space, self._source, files)
            return self._mirrors[space.id]

    def _keep_up(self, mirror: Mirror) -> None:
        try:
            while job := mirror.due():
                job()
        finally:
            if mirror.stopped:
                self.keep_only(set())  # It may have written a file since its folder was deleted.


def _search(view: View, query: Query) -> Scored:
    table, index = view.table, view.indexes.get(sketch_name(query.measure))
    allowed = table.allowed(query.materials)
    count = table.count if query.materials is None else int(np.count_nonzero(allowed))
    if index and not query.exact and count >= ranking.EXACT_ROWS:
        bits = table.alive_bits if query.materials is None else np.packbits(allowed, bitorder="little")
        target = index.sketch.target(query.vectors)

        def candidates(depth: int) -> tuple[Scored, Floats]:
            rows, rough = index.nearest(target, depth, bits, count / len(table))
            return table.score(query, rows), rough

        unindexed = table.score(query, np.flatnonzero(allowed[index.rows :]) + index.rows)
        if found := ranking.rerank(query, candidates, unindexed, most=int(count * _DEEPEST_SHARE)):
            return found
    every = np.flatnonzero(allowed)
    parts = (table.score(query, every[start : start + _SCAN_ROWS]) for start in range(0, count, _SCAN_ROWS))
    return ranking.leaders(parts, query.k)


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
    for descriptor in map(lookup, ("classic", "robust")):  # One of each packing.
        keys, vectors = np.arange(2), np.zeros((2, descriptor.size), np.float32)
        table = Table.of(0, keys, keys, pack(vectors, packing_of(descriptor)))
        measure = Measure.choose(descriptor, statistics(descriptor.name))
        _search(View(table, {}), Query(vectors, measure, 1, keys))
