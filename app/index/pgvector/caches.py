"""Tables of projected vectors with an HNSW index. They are caches, in a schema that can be dropped."""

import uuid
from collections.abc import Callable, Iterable
from typing import NamedTuple

from pgvector import HalfVector
from sqlalchemy import Connection, exc, func, inspect, select, text

from ...errors import UnavailableError
from ...storage import tables
from .. import projection, vectors
from ..dissimilarity import Measure
from ..interface import Rows, Space
from ..projection import Projection, projection_name

SCHEMA = "texturefind_index"
MAX_UNINDEXED = 256
"""Vectors that a table lacks are fetched by every search."""
_STEP = 1000
_GRAPH_BYTES = 2_000_000_000
"""A build takes up to this much of the server's memory, or its `maintenance_work_mem` if that is more."""
_OLDEST_PGVECTOR = (0, 8)

_CATALOGUE = f"""
    CREATE TABLE {SCHEMA}.caches (
        space_id text, kind text, PRIMARY KEY (space_id, kind),
        name text NOT NULL, sequence bigint NOT NULL, renew_at bigint NOT NULL,
        version integer NOT NULL, sketch bytea NOT NULL
    )"""
_THIS = "space_id = :space_id AND kind = :kind"


class Cache(NamedTuple):
    """A table of the points of one space under one projection, with every change up to `sequence`."""

    name: str
    sequence: int
    renew_at: int
    """The change at which the projection is to be fitted again."""


def prepare(connection: Connection) -> None:
    """Create the extension and the schema, unless they are there."""
    version = text("SELECT extversion FROM pg_extension WHERE extname = 'vector'")
    try:
        connection.execute(text("CREATE EXTENSION IF NOT EXISTS vector"))
    except (exc.ProgrammingError, exc.NotSupportedError) as error:
        raise UnavailableError(
            "The database lacks pgvector, and texturefind could not add it. Install pgvector 0.8 or later "
            "on the server, and as a superuser run CREATE EXTENSION vector in this database."
        ) from error
    found = connection.execute(version).scalar_one()
    if tuple(map(int, found.split(".")[:2])) < _OLDEST_PGVECTOR:
        raise UnavailableError(
            f"pgvector {found} is too old. Install 0.8, and run ALTER EXTENSION vector UPDATE."
        )
    if _is_prepared(connection):
        return
    try:
        if not inspect(connection).has_schema(SCHEMA):
            connection.execute(text(f"CREATE SCHEMA {SCHEMA}"))
        connection.execute(text(_CATALOGUE))
    except exc.ProgrammingError as error:
        raise UnavailableError(
            f"The database user may not create the schema {SCHEMA}. Make it the database's owner, "
            f"or run CREATE SCHEMA {SCHEMA} AUTHORIZATION with its name."
        ) from error


def _is_prepared(connection: Connection) -> bool:
    return inspect(connection).has_table("caches", SCHEMA)


def find(connection: Connection, space: Space, kind: str) -> Cache | None:
    """The table to search, if one has been built that this release can read."""
    usable = f"{_THIS} AND version = :version AND to_regclass(name) IS NOT NULL"
    values = {"space_id": space.id, "kind": kind, "version": projection.VERSION}
    rows = connection.execute(
        text(f"SELECT name, sequence, renew_at FROM {SCHEMA}.caches WHERE {usable}"), values
    )
    return next((Cache(*row) for row in rows.all()), None)


def read_projection(connection: Connection, cache: Cache) -> Projection:
    """The map from vectors to a table's points."""
    statement = text(f"SELECT kind, sketch FROM {SCHEMA}.caches WHERE name = :name")
    return Projection.from_bytes(*connection.execute(statement, {"name": cache.name}).one())


def advance(connection: Connection, space: Space, measure: Measure, check: Callable[[], None]) -> bool:
    """Build the table, or take it one step on, unless another server is at it. Say whether more is due."""
    turn = func.pg_try_advisory_xact_lock(
        func.hashtextextended(f"index {space.id} {projection_name(measure)}", 0)
    )
    if not connection.scalar(select(turn)):
        return False
    counters = select(tables.spaces.c.sequence, tables.spaces.c.vector_count).filter_by(id=space.id)
    now = connection.execute(counters).first()
    if now is None or not now.vector_count:
        return False
    cache = find(connection, space, projection_name(measure))
    if (
        cache is None
        or now.sequence >= cache.renew_at
        or now.sequence - cache.sequence > now.vector_count / 2
    ):
        _build(connection, space, measure, now.sequence, now.vector_count, check)
        return True
    if now.sequence - cache.sequence <= MAX_UNINDEXED:
        return False
    _extend(connection, space, cache, now.sequence)
    return True


def _build(
    connection: Connection,
    space: Space,
    measure: Measure,
    sequence: int,
    count: int,
    check: Callable[[], None],
) -> None:
    """In one transaction, so that searches see the old table or the whole new one."""
    own = tables.vectors.c.space_key == space.key
    chosen = select(tables.vectors.c.image_key).where(own).order_by(func.random()).limit(projection.SAMPLE)
    sample = connection.scalars(
        select(tables.vectors.c.data).where(own, tables.vectors.c.image_key.in_(chosen))
    )
    fitted = Projection.fit(measure, vectors.to_matrix(sample.all()))
    name = f"{SCHEMA}.points_{uuid.uuid4().hex}"
    # The graph is built many times faster if it fits in memory. Parallel workers would put it in
    # /dev/shm, of which a container has only 64 MB.
    setting = text("SELECT pg_size_bytes(current_setting('maintenance_work_mem'))")
    granted = max(connection.execute(setting).scalar_one(), _GRAPH_BYTES)
    megabytes = max(64, min(count * (2 * fitted.size + 900), granted) // 2**20)
    for statement in (
        f"CREATE TABLE {name} (image_key bigint, material_key bigint, point halfvec({fitted.size}))",
        f"SET LOCAL maintenance_work_mem = '{megabytes}MB'",
        "SET LOCAL max_parallel_maintenance_workers = 0",
        "SET LOCAL statement_timeout = 0",
    ):
        connection.execute(text(statement))
    for rows in vectors.batches(connection, space.key, 0, sequence):
        check()
        _copy(connection, name, fitted, [rows])
    for statement in (
        f"ALTER TABLE {name} ADD PRIMARY KEY (image_key)",
        f"CREATE INDEX ON {name} (material_key)",
        f"CREATE INDEX ON {name} USING hnsw (point halfvec_l2_ops) WITH (m = 16, ef_construction = 100)",
        f"ANALYZE {name}",
    ):
        check()
        connection.execute(text(statement))
    values = {"space_id": space.id, "kind": projection_name(measure)}
    _drop(connection, _THIS, values)
    connection.execute(
        text(
            f"INSERT INTO {SCHEMA}.caches VALUES (:space_id, :kind, :name, :now, :renew, :version, :sketch)"
        ),
        values
        | {"name": name, "now": sequence, "renew": sequence + 3 * count}
        | {"version": projection.VERSION, "sketch": fitted.to_bytes()},
    )


def _extend(connection: Connection, space: Space, cache: Cache, latest: int) -> None:
    until = min(latest, cache.sequence + _STEP)
    values = {"name": cache.name, "space": space.key, "after": cache.sequence, "until": until}
    # The row is locked before the table, as in `_drop`, so that the two cannot deadlock.
    moved = connection.execute(
        text(f"UPDATE {SCHEMA}.caches SET sequence = :until WHERE name = :name"), values
    )
    if not moved.rowcount:
        return
    # A removal that the database has forgotten leaves a point behind. Searches pass over it, and it goes
    # here if its image is described again.
    changed = " UNION ALL ".join(
        f"SELECT image_key FROM {table} WHERE space_key = :space AND sequence > :after AND sequence <= :until"
        for table in ("removals", "vectors")
    )
    connection.execute(text(f"DELETE FROM {cache.name} WHERE image_key IN ({changed})"), values)
    added = vectors.batches(connection, space.key, cache.sequence, until)
    _copy(connection, cache.name, read_projection(connection, cache), added)


def _copy(connection: Connection, name: str, fitted: Projection, batches: Iterable[Rows]) -> None:
    for rows in batches:
        points = (HalfVector(point).to_binary() for point in fitted.points(rows.vectors))
        cursor = connection.connection.cursor()
        with cursor.copy(f"COPY {name} FROM STDIN (FORMAT BINARY)") as copy:
            copy.set_types(["bigint", "bigint", "bytea"])  # Binary values carry no type: these are halfvec.
            for row in zip(rows.images.tolist(), rows.materials.tolist(), points, strict=True):
                copy.write_row(row)


def drop_unused(connection: Connection) -> None:
    """Drop the tables of the spaces that are gone."""
    if _is_prepared(connection):
        _drop(connection, "space_id NOT IN (SELECT id FROM spaces)", {})


def _drop(connection: Connection, condition: str, values: dict[str, str]) -> None:
    names = connection.scalars(text(f"DELETE FROM {SCHEMA}.caches WHERE {condition} RETURNING name"), values)
    for name in names.all():
        connection.execute(text(f"DROP TABLE IF EXISTS {name}"))
