"""Stored vectors, with the sums and the change numbers that go with them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from sqlalchemy import Connection, bindparam, delete, insert, select, update

from ..arrays import Floats
from ..storage.database import Database
from ..storage.tables import removals, spaces, vectors
from .checksum import MODULUS, checksum
from .interface import Changes, Rows, Space
from .spaces import descriptor_of
from .statistics import Moments, statistics

REMEMBERED_CHANGES = 100_000
"""Removals are remembered for this many changes. An index further behind starts again."""
_BATCH = 4096

_SPACE = select(spaces).where(spaces.c.key == bindparam("space"))
_UPDATE_SPACE = update(spaces).where(spaces.c.key == bindparam("space"))
_ROWS = select(vectors.c.image_key, vectors.c.material_key, vectors.c.data, vectors.c.sequence)
_ADDED = (
    _ROWS.where(vectors.c.space_key == bindparam("space"), vectors.c.sequence > bindparam("after"))
    .where(vectors.c.sequence <= bindparam("until"))
    .order_by(vectors.c.sequence)
    .limit(_BATCH)
)
_REMOVED = select(removals.c.image_key).where(
    removals.c.space_key == bindparam("space"), removals.c.sequence > bindparam("after")
)
_COUNTERS = select(spaces.c.sequence, spaces.c.vector_count, spaces.c.checksum).where(
    spaces.c.id == bindparam("id")
)


def read_space(connection: Connection, space_key: int) -> Space:
    """A space as it is now."""
    row = connection.execute(_SPACE, {"space": space_key}).one()
    moments = Moments.from_bytes(row.vector_count, row.moments)
    descriptor = descriptor_of(row.descriptor)
    return Space(row.key, row.id, descriptor, moments.count, row.sequence, statistics(descriptor, moments))


def to_matrix(blobs: Sequence[bytes]) -> Floats:
    """N×stored size, from N values of `vectors.data`."""
    return np.frombuffer(bytearray().join(blobs), "<f4").reshape(len(blobs), -1)


def to_rows(found: Sequence[Sequence[Any]]) -> Rows:
    """From one or more records that begin with an image's key, a material's key and data."""
    images, materials, blobs, *_ = zip(*found, strict=True)
    return Rows(np.array(images, np.int64), np.array(materials, np.int64), to_matrix(blobs))


def add(connection: Connection, space_key: int, rows: Rows) -> None:
    """Store one or more new vectors. The caller holds the collection's write transaction."""
    first = _account(connection, space_key, rows, adding=True)
    values = zip(rows.images.tolist(), rows.materials.tolist(), rows.vectors.astype("<f4"), strict=True)
    connection.execute(
        insert(vectors),
        [
            {
                "space_key": space_key,
                "sequence": sequence,
                "image_key": image,
                "material_key": material,
                "data": vector.tobytes(),
            }
            for sequence, (image, material, vector) in enumerate(values, first)
        ],
    )


def remove(connection: Connection, space_key: int, image_keys: Sequence[int]) -> None:
    """Remove these images' vectors. The caller holds the collection's write transaction."""
    for start in range(0, len(image_keys), _BATCH):
        chosen = vectors.c.space_key == space_key, vectors.c.image_key.in_(image_keys[start : start + _BATCH])
        found = connection.execute(delete(vectors).where(*chosen).returning(*_ROWS.selected_columns)).all()
        if not found:
            continue
        first = _account(connection, space_key, to_rows(found), adding=False)
        numbered = enumerate(found, first)
        connection.execute(
            insert(removals),
            [
                {"space_key": space_key, "sequence": number, "image_key": row.image_key}
                for number, row in numbered
            ],
        )
        forgotten = removals.c.sequence < first - REMEMBERED_CHANGES
        connection.execute(delete(removals).where(removals.c.space_key == space_key, forgotten))


def _account(connection: Connection, space_key: int, rows: Rows, adding: bool) -> int:
    """Update the space's sums, and return the first of the change numbers that these rows take."""
    space = connection.execute(_SPACE, {"space": space_key}).one()
    before, change = Moments.from_bytes(space.vector_count, space.moments), Moments.of(rows.vectors)
    after = before + change if adding else before - change
    values = {
        "sequence": space.sequence + change.count,
        "vector_count": after.count,
        "moments": after.to_bytes(),
    }
    total = (space.checksum + (1 if adding else -1) * checksum(rows)) % MODULUS
    connection.execute(_UPDATE_SPACE, {"space": space_key, "checksum": total, **values})
    return int(space.sequence) + 1


def batches(connection: Connection, space_key: int, after: int, until: int = 2**62) -> Iterator[Rows]:
    """The vectors still stored that were added after change number `after`, and no later than `until`."""
    while found := connection.execute(_ADDED, {"space": space_key, "after": after, "until": until}).all():
        yield to_rows(found)
        if len(found) < _BATCH:
            return
        after = found[-1].sequence


class StoredVectors:
    """The database as an index's `VectorSource`."""

    def __init__(self, database: Database) -> None:
        self._database = database

    @contextmanager
    def changes(self, space: Space, after: int) -> Iterator[Changes | None]:
        """All changes after number `after`, as of one moment. None if the space has been deleted."""
        with self._database.read() as connection:
            now = connection.execute(_COUNTERS, {"id": space.id}).first()
            if now is None:
                yield None
                return
            removed = connection.scalars(_REMOVED, {"space": space.key, "after": after}) if after else ()
            added = partial(batches, connection, space.key, after)
            yield Changes(now.sequence, now.vector_count, now.checksum, np.fromiter(removed, np.int64), added)

    def space_ids(self) -> set[str]:
        """The ids of all spaces."""
        with self._database.read() as connection:
            return set(connection.scalars(select(spaces.c.id)))
