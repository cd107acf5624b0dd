"""The index that any number of servers share through PostgreSQL."""

import logging
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress

import psycopg
from sqlalchemy import Connection, exc, select

from ...errors import BusyError, UnavailableError
from ...storage.database import Database
from ...storage.tables import spaces
from .. import ranking
from ..building import Builder
from ..dissimilarity import Measure
from ..interface import Hit, Query, Space
from ..local.backend import LocalIndex
from ..projection import Projection, projection_name
from ..ranking import Scored
from ..vectors import StoredVectors
from . import caches, search

log = logging.getLogger(__name__)

_REPLICA_PAUSE_SECONDS = 10


class PgvectorIndex:
    """Large collections are searched in the database; small ones in memory, caught up before each search."""

    def __init__(self, database: Database, replica: Database | None) -> None:
        self._database = database
        self._replica = replica
        self._replica_paused_until = 0.0
        self._source = StoredVectors(database)
        self._small = LocalIndex(self._source, folder=None)
        self._projections: dict[tuple[str, str], tuple[str, Projection]] = {}
        self._builder = Builder()
        self._building: psycopg.Connection | None = None
        self._closed = False
        self._prepare()

    def nearest(self, space: Space, query: Query) -> list[Hit]:
        """The k nearest materials and any that tie with the last, at exact distances."""
        if space.count < ranking.EXACT_ROWS:
            return self._small.nearest(space, query)
        self._small.forget(space.id)
        return ranking.as_hits(self._ask_replica(space, query) or self._ask_primary(space, query))

    def neighbours(self, space: Space, queries: Sequence[Query]) -> list[list[Hit]]:
        """`nearest` for many queries, from a short list of candidates for each."""
        if space.count < ranking.EXACT_ROWS:
            return self._small.neighbours(space, queries)
        self.nearest(space, queries[0])  # This asks for an index.
        self._builder.wait()
        with self._database.read() as connection:
            cache = caches.find(connection, space, projection_name(queries[0].measure))
            if cache is None:
                raise BusyError("Another server is still building the collection's index. Try again shortly.")
            projection = caches.read_projection(connection, cache)
            return list(
                map(ranking.as_hits, search.neighbours(connection, space, queries, cache, projection))
            )

    def settle(self) -> None:
        """Wait for the work that searches on this server have set off."""
        self._small.settle()
        self._builder.wait()

    def keep_only(self, space_ids: set[str]) -> None:
        """Drop the tables and the memory of other spaces, unless the database has them by now."""
        self._small.keep_only(space_ids)
        self._projections = {
            key: held for key, held in self._projections.copy().items() if key[0] in space_ids
        }
        with self._database.write("indexes") as connection:
            caches.drop_unused(connection)

    def close(self) -> None:
        """Stop background work. A half-built table is rolled back."""
        self._closed = True
        self._small.close()
        while building := self._building:
            with suppress(psycopg.Error):
                building.cancel_safe(timeout=5)
            time.sleep(0.05)
        self._builder.close()

    def _prepare(self) -> None:
        with self._database.write("indexes") as connection:
            caches.prepare(connection)

    def _ask_replica(self, space: Space, query: Query) -> Scored | None:
        if self._replica is None or time.monotonic() < self._replica_paused_until:
            return None
        try:
            with self._replica.read() as connection:
                replayed = connection.scalar(select(spaces.c.sequence).filter_by(id=space.id))
                if replayed is not None and replayed >= space.sequence:
                    return self._search(connection, space, query)
        except (UnavailableError, exc.DBAPIError) as error:
            log.warning("Searching the primary, since the read replica failed: %s", error.__cause__ or error)
            self._replica_paused_until = time.monotonic() + _REPLICA_PAUSE_SECONDS
        return None

    def _ask_primary(self, space: Space, query: Query) -> Scored:
        for _ in range(2):
            try:
                with self._database.read() as connection:
                    return self._search(connection, space, query)
            except exc.ProgrammingError as error:
                if not isinstance(error.orig, psycopg.errors.UndefinedTable):
                    raise
        # Once is a table that was replaced during the search. Twice, someone has dropped the schema.
        self._ask_for_build(space, query.measure)
        with self._database.read() as connection:
            return search.scan(connection, space, query)

    def _search(self, connection: Connection, space: Space, query: Query) -> Scored:
        if query.exact or (query.materials is not None and len(query.materials) <= search.FEW_MATERIALS):
            return search.scan(connection, space, query)
        name = projection_name(query.measure)
        cache = caches.find(connection, space, name)
        if cache is None or space.sequence - cache.sequence > caches.MAX_UNINDEXED:
            self._ask_for_build(space, query.measure)
        if cache is None:
            return search.scan(connection, space, query)
        held = self._projections.get((space.id, name))
        if held is None or held[0] != cache.name:
            held = self._projections[space.id, name] = (
                cache.name,
                caches.read_projection(connection, cache),
            )
        return search.search(connection, space, query, cache, held[1])

    def _ask_for_build(self, space: Space, measure: Measure) -> None:
        def keep_up() -> None:
            self._prepare()
            more = True
            while more:
                with self._cancellable() as connection:
                    more = caches.advance(connection, space, measure, self._check)
            self.keep_only(self._source.space_ids())  # The collection may have gone in the meantime.

        self._builder.ask((space.id, projection_name(measure)), keep_up)

    @contextmanager
    def _cancellable(self) -> Iterator[Connection]:
        """A transaction that `close` interrupts."""
        try:
            with self._database.engine.begin() as connection:
                self._building = connection.connection.driver_connection
                try:
                    self._check()
                    yield connection
                finally:
                    self._building = None
        except (exc.DBAPIError, psycopg.Error):
            self._check()
            raise

    def _check(self) -> None:
        if self._closed:
            raise CancelledError
