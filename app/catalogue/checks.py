"""Check that the database agrees with itself and with the stored files. It can run while serving."""

from collections.abc import Iterator

import numpy as np
from sqlalchemy import Connection, exists, func, select

from ..errors import DamagedError
from ..index import vectors
from ..index.checksum import MODULUS, checksum
from ..index.statistics import Moments
from ..settings import Settings
from ..storage import integrity, tables
from ..storage.database import (
    Database,
)
from ..storage.files import Files
from ..storage.tables import Record, collections, images, materials, spaces
from .indexing import Surveyed


def check(settings: Settings) -> list[str]:
    """A sentence for each fault. It reads every vector and every original, and changes nothing."""
    try:
        with integrity.readable(settings) as database:
            integrity.require_sound(database)
            files = Files(settings.data_dir, settings.files_url)
            return [*row_faults(database), *integrity.file_faults(database, files)]
    except DamagedError as error:
        return [str(error)]


def row_faults(database: Database) -> list[str]:
    """Where counters and checksums disagree with the rows. A database of an older format is not looked at."""
    with database.read() as connection:
        return list(_row_faults(connection)) if database.is_current() else []


def _row_faults(connection: Connection) -> Iterator[str]:
    for collection in connection.execute(select(collections).where(~collections.c.deleted)).all():
        for table, counted in ((materials, collection.material_count), (images, collection.image_count)):
            found = connection.scalar(select(func.count()).where(table.c.collection_key == collection.key))
            if found != counted:
                yield f"{collection.name!r} has {found} {table.name}, but counts {counted}."
        stored = connection.execute(select(spaces).where(spaces.c.collection_key == collection.key)).all()
        for space in stored:
            yield from _space_faults(
                connection, collection, space, Surveyed.wanted(each.descriptor for each in stored)
            )
        bare = select(materials.c.name).where(
            materials.c.collection_key == collection.key,
            ~exists().where(images.c.material_key == materials.c.key),
        )
        yield from (f"The material {name!r} has no image." for name in connection.scalars(bare))


def _space_faults(
    connection: Connection, collection: Record, space: Record, surveyed: Surveyed
) -> Iterator[str]:
    left = Moments.from_bytes(space.vector_count, space.moments)
    hashes = 0
    try:
        for rows in vectors.batches(connection, space.key, after=0):
            left -= Moments.of(np.nan_to_num(rows.vectors))
            hashes += checksum(rows)
        agrees = not left.count and not left.sums.any() and hashes % MODULUS == space.checksum
    except ValueError:  # A vector of the wrong length.
        agrees = False
    cure = "Remove it from the collection and add it again."
    if not agrees:
        yield f"The {space.descriptor} vectors of {collection.name!r} do not match their sums. {cure}"
    searched = images.c.role == "surface", images.c.surveyed == surveyed
    own = tables.vectors.c.image_key == images.c.key, tables.vectors.c.space_key == space.key
    bare = select(func.count()).where(
        images.c.collection_key == collection.key, *searched, ~exists().where(*own)
    )
    if agrees and space.ready and (lacking := connection.scalar(bare)):
        yield f"{lacking} images of {collection.name!r} have no {space.descriptor} vector. {cure}"
