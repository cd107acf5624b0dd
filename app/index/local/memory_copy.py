"""One space in this process: its table, kept in step with the database, and its FAISS indexes."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ...arrays import Integers
from ...errors import DamagedError
from .. import ranking
from ..dissimilarity import Measure
from ..interface import Rows, Space, VectorSource
from ..packing import packing_of
from ..projection import projection_name
from .cache_files import CacheFiles
from .candidates import Candidates
from .table import Table

log = logging.getLogger(__name__)

_LONGEST_CATCH_UP = 100_000
"""A table further behind than this many changes is read afresh, so that they go to disk, not to memory."""
_MAX_UNINDEXED = 1024
"""Rows that an index lacks are scanned by every search."""


class View(NamedTuple):
    """A table, and the indexes of its rows by their projections' names."""

    table: Table
    indexes: dict[str, Candidates]


class MemoryCopy:
    """Searches take the current view, which never changes, while the next one is built beside them."""

    def __init__(self, space: Space, source: VectorSource, files: CacheFiles | None) -> None:
        self._space = space
        self._source = source
        self._files = files
        self._lock = threading.Lock()
        self._view: View | None = None
        self._searched: dict[str, Measure] = {}
        self.stopped = False

    def view(self, sequence: int) -> View | None:
        """A view with every change up to `sequence`. None if the space has been deleted."""
        view, touched = self._view, self._files and self._files.was_touched()
        if view and view.table.sequence >= sequence and not touched:
            return view
        with self._lock:
            if self._files and self._files.was_touched():
                self._view = None
                self._files.delete()
            if self._view is None and self._files and (table := self._files.read_table()):
                self._view = self._caught_up(View(table, {}))
            elif self._view and self._view.table.sequence < sequence:
                self._view = self._caught_up(self._view)
            if self._view is None:
                self._searched = {}
                self._view = self._read_afresh()
            return self._view

    def want(self, measure: Measure) -> None:
        """Keep an index for this measure from now on, beginning with the filed one if that is sound."""
        name = projection_name(measure)
        if name in self._searched:
            self._searched[name] = measure
            return
        with self._lock:
            view = self._view
            if view and self._files and name not in view.indexes and _is_large(view.table):
                filed = self._files.read_candidates(name, view.table)
                self._view = View(view.table, view.indexes | {name: filed}) if filed else view
            self._searched[name] = measure

    def due(self) -> Callable[[], None] | None:
        """The next piece of index building, to be run by one thread at a time."""
        view = self._view
        if view is None or self.stopped:
            return None
        table = view.table
        clutter = len(table.recent) + (len(table) - table.count) / 4
        if clutter > max(len(table.base) / 16, _MAX_UNINDEXED):  # A 16th more, or a quarter deleted.
            return partial(self._renew, table)
        for name, measure in self._wanted(table).items():
            index = view.indexes.get(name)
            if index is None:
                return partial(self._begin, table, measure)
            if len(table) - index.rows > _MAX_UNINDEXED:
                return partial(self._extend, table, index)
        return None

    def _wanted(self, table: Table) -> dict[str, Measure]:
        return self._searched.copy() if _is_large(table) else {}

    def _caught_up(self, view: View) -> View | None:
        with self._source.changes(self._space, view.table.sequence) as changes:
            if changes is None or changes.sequence - view.table.sequence > _LONGEST_CATCH_UP:
                return None
            table = view.table.after(changes)
        if table is None:
            log.warning(
                "The cached %s vectors differ from the database's: reading them again.", self._descriptor
            )
        return None if table is None else View(table, view.indexes)

    def _read_afresh(self) -> View | None:
        with self._source.changes(self._space, 0) as changes:
            if changes is None:
                return None
            table = self._stored(changes.sequence, changes.count, changes.added)
        if table.checksum != changes.checksum:
            raise DamagedError(
                f"The database's {self._descriptor} vectors are damaged. Restore a backup, "
                "or remove that descriptor from the collection and add it again."
            )
        return View(table, {})

    def _stored(self, sequence: int, count: int, batches: Callable[[], Iterator[Rows]]) -> Table:
        """A table of `count` rows: in a mapped file if it is large and the disk allows, else in memory."""

        def checked() -> Iterator[Rows]:
            for rows in batches():
                self._check()
                yield rows

        if self._files and count < ranking.EXACT_ROWS:
            self._files.delete()
        elif self._files and (table := self._files.write_table(sequence, count, checked())):
            return table
        descriptor = self._space.descriptor
        return Table.gather(sequence, count, descriptor.stored_size, packing_of(descriptor), checked())

    def _renew(self, table: Table) -> None:
        """Leave out the deleted rows, and fit new indexes to what the collection now holds."""
        alive = np.flatnonzero(table.alive)
        fresh = self._stored(table.sequence, table.count, partial(table.batches, alive))
        # From the old table, so that the two mapped files are never resident together.
        indexes = {name: self._build(table, alive, how, fresh) for name, how in self._wanted(fresh).items()}
        with self._lock:
            if self._view and self._view.table.base is table.base:
                self._view = View(replace(fresh, checksum=table.checksum), indexes)  # Searches will catch up.

    def _begin(self, table: Table, measure: Measure) -> None:
        self._adopt(table, self._build(table, np.arange(len(table.base)), measure, table))

    def _extend(self, table: Table, index: Candidates) -> None:
        self._adopt(table, index.extended(table, self._check))

    def _build(self, table: Table, rows: Integers, measure: Measure, owner: Table) -> Candidates:
        """Index some rows of `table`, which are the base of `owner`, and file the index."""
        started = time.monotonic()
        index = Candidates.build(table, rows, measure, self._check)
        if self._files:
            self._files.write_candidates(index, owner)
        seconds = time.monotonic() - started
        log.info(
            "Indexed %d %s vectors for %s in %.0f s.",
            index.rows,
            self._descriptor,
            index.projection.name,
            seconds,
        )
        return index

    def _adopt(self, table: Table, index: Candidates) -> None:
        with self._lock:
            if self._view and self._view.table.base is table.base:
                self._view = View(self._view.table, self._view.indexes | {index.projection.name: index})

    def _check(self) -> None:
        if self.stopped:
            raise CancelledError

    @property
    def _descriptor(self) -> str:
        return self._space.descriptor.name


def _is_large(table: Table) -> bool:
    return len(table.base) >= ranking.EXACT_ROWS
