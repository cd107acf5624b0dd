"""One search in one read-only transaction: pgvector's candidates, then the exact dissimilarity."""

from collections.abc import Iterator, Sequence

import numpy as np
from pgvector import HalfVector
from sqlalchemy import Connection, TextClause, text

from ...arrays import Floats, Integers
from .. import ranking, vectors
from ..interface import Query, Rows, Space
from ..projection import Projection
from ..ranking import Scored
from .caches import Cache

FEW_MATERIALS = 500
"""A filter that leaves no more than this needs no candidates."""
_DEEPEST = 20_000
_NARROW_SHARE = 0.05
"""Under a narrower filter, reading all its points is quicker than walking the graph past the others."""

_COLUMNS = "vectors.image_key, vectors.material_key, vectors.data"
_DISTANCE = "point <-> CAST(:target AS halfvec)"
_ALLOWED = "material_key = ANY(CAST(:materials AS bigint[]))"
_OF_MATERIALS = text(f"""
    SELECT {_COLUMNS} FROM images JOIN vectors ON vectors.image_key = images.key
    WHERE vectors.space_key = :space AND images.{_ALLOWED}
""").execution_options(yield_per=4096)
# ef_search is at its limit, since a narrower walk can end in the wrong cluster of materials. Without
# iterative scans it stops at that many rows, before any filter. A generic plan would not hash the filter.
_SETTINGS = text("""
    SELECT set_config('hnsw.ef_search', :breadth, true),
        set_config('hnsw.iterative_scan', 'relaxed_order', true),
        set_config('hnsw.max_scan_tuples', :tuples, true),
        set_config('hnsw.scan_mem_multiplier', '16', true),
        set_config('plan_cache_mode', 'force_custom_plan', true),
        set_config('enable_seqscan', 'off', true),
        set_config('jit', 'off', true)
""")


def scan(connection: Connection, space: Space, query: Query) -> Scored:
    """The top k among all the vectors that the query allows."""
    if query.materials is None:
        return _top_k(query, vectors.batches(connection, space.key, 0))
    found = connection.execute(_OF_MATERIALS, {"space": space.key, "materials": _literal(query.materials)})
    return _top_k(query, map(vectors.to_rows, found.partitions(4096)))


def search(
    connection: Connection, space: Space, query: Query, cache: Cache, projection: Projection
) -> Scored:
    """The top k by a table's candidates, and by the vectors added since it was last brought up to date."""
    values = {"space": space.key, "target": HalfVector(projection.target(query.vectors)).to_text()}
    distance, condition = _DISTANCE, "true"
    if query.materials is not None:
        values["materials"], condition = _literal(query.materials), _ALLOWED
        if len(query.materials) < max(ranking.EXACT_ROWS, space.count * _NARROW_SHARE):
            distance = f"({distance}) + 0"  # No index can give this order.
    statement = _candidates(cache, distance, condition)

    def candidates(depth: int) -> tuple[Scored, Floats]:
        tuples = round(2 * depth / _NARROW_SHARE)
        connection.execute(_SETTINGS, {"tuples": str(tuples), "breadth": "1000"})
        found = connection.execute(statement, values | {"depth": depth}).all()
        scored = ranking.joined([_scored(query, vectors.to_rows(found))] if found else [])
        return scored, np.array([row.approximate**2 for row in found], np.float32)

    unindexed = _top_k(query, vectors.batches(connection, space.key, cache.sequence))
    found = ranking.rerank(query, candidates, unindexed, most=min(_DEEPEST, space.count // 4))
    return found or scan(connection, space, query)


def neighbours(
    connection: Connection, space: Space, queries: Sequence[Query], cache: Cache, projection: Projection
) -> Iterator[Scored]:
    """For each query, the top k among a short list of candidates and the vectors that the table lacks."""
    statement = _candidates(cache, _DISTANCE, "material_key <> :own")
    unindexed = list(vectors.batches(connection, space.key, cache.sequence))
    connection.execute(_SETTINGS, {"tuples": str(_DEEPEST), "breadth": str(ranking.SHORT_LIST)})
    for query in queries:
        target = HalfVector(projection.target(query.vectors)).to_text()
        values = {
            "space": space.key,
            "target": target,
            "own": query.exclude or 0,
            "depth": ranking.SHORT_LIST,
        }
        found = connection.execute(statement, values).all()
        yield _top_k(query, iter([*unindexed, vectors.to_rows(found)] if found else unindexed))


def _candidates(cache: Cache, distance: str, condition: str) -> TextClause:
    # The join leaves out deleted images. `LIMIT 1` keeps it a look-up for each candidate.
    return text(f"""
        SELECT {_COLUMNS}, near.approximate
        FROM (
            SELECT image_key, {distance} AS approximate FROM {cache.name}
            WHERE {condition} ORDER BY approximate LIMIT :depth
        ) AS near, LATERAL (
            SELECT * FROM vectors WHERE image_key = near.image_key AND space_key = :space LIMIT 1
        ) AS vectors
        ORDER BY near.approximate + 0
    """)


def _top_k(query: Query, batches: Iterator[Rows]) -> Scored:
    return ranking.top_k((_scored(query, rows) for rows in batches), query.k)


def _scored(query: Query, rows: Rows) -> Scored:
    allowed = rows.materials != query.exclude
    if query.materials is not None:
        allowed &= np.isin(rows.materials, query.materials)
    return ranking.score(query, rows).take(np.flatnonzero(allowed))


def _literal(keys: Integers) -> str:
    """An array as text, which is several times quicker to send than a list."""
    return "{" + ",".join(map(str, keys.tolist())) + "}"
