"""Check that the database agrees with itself and with the stored files. It can run while serving."""

import hashlib
from collections.abc import Iterator

import numpy as np
from sqlalchemy import Connection, exc, exists, func, select

from app.catalogue.indexing import Surveyed
from app.catalogue.store import tables, vectors
from app.catalogue.store.database import Database, existing_database
from app.catalogue.store.files import Files
from app.catalogue.store.tables import Record, collections, images, loose_files, materials, spaces
from app.catalogue.upkeep.copying import owned_files
from app.errors import NotFoundError
from app.index.checksum import MODULUS, checksum
from app.index.statistics import Moments
from app.settings import Settings

_OWN_FOLDERS = ("originals/", "thumbnails/", "imports/")


def check(settings: Settings) -> list[str]:
    """A sentence for each fault. It reads every vector and every original."""
    try:
        with existing_database(settings) as database:
            with database.read() as connection:
                faults = list(_sqlite_faults(connection)) if database.is_sqlite else []
                faults = faults or list(_row_faults(connection))
            return faults + list(_file_faults(database, Files(settings.data_dir, settings.files_url)))
    except exc.DatabaseError as error:
        return [f"The database is damaged: {error.orig}."]


def _sqlite_faults(connection: Connection) -> Iterator[str]:
    for (finding,) in connection.exec_driver_sql("PRAGMA integrity_check"):
        if finding != "ok":
            yield f"The database is damaged: {finding}."
    for table, _, owner, _ in connection.exec_driver_sql("PRAGMA foreign_key_check"):
        yield f"A row of {table} belongs to a row of {owner} that is gone."


def _row_faults(connection: Connection) -> Iterator[str]:
    for collection in connection.execute(select(collections)).all():
        for table, counted in ((materials, collection.material_count), (images, collection.image_count)):
            found = connection.scalar(select(func.count()).where(table.c.collection_key == collection.key))
            if found != counted:
                yield f"{collection.name!r} has {found} {table.name}, but counts {counted}."
        for space in connection.execute(
            select(spaces).where(spaces.c.collection_key == collection.key)
        ).all():
            yield from _space_faults(connection, collection, space)
    bare = select(materials.c.name).where(~exists().where(images.c.material_key == materials.c.key))
    yield from (f"The material {name!r} has no image." for name in connection.scalars(bare))


def _space_faults(connection: Connection, collection: Record, space: Record) -> Iterator[str]:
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
    searched = images.c.role == "surface", images.c.surveyed != Surveyed.NOT_YET
    own = tables.vectors.c.image_key == images.c.key, tables.vectors.c.space_key == space.key
    bare = select(func.count()).where(
        images.c.collection_key == collection.key, *searched, ~exists().where(*own)
    )
    if agrees and space.ready and (lacking := connection.scalar(bare)):
        yield f"{lacking} images of {collection.name!r} have no {space.descriptor} vector. {cure}"


def _file_faults(database: Database, files: Files) -> Iterator[str]:
    """A server may add and delete meanwhile, so a fault counts only if both looks show it."""
    present = {name for name in files.names() if name.startswith(_OWN_FOLDERS)}
    with database.read() as connection:
        owned = owned_files(connection)
        strays = present - owned.keys() - set(connection.scalars(select(loose_files.c.name)))
    suspects = {name: fault for name, sha256 in owned.items() if (fault := _file_fault(files, name, sha256))}
    with database.read() as connection:
        owned = owned_files(connection) if suspects or strays else {}
    for name, fault in suspects.items():
        if name in owned and _file_fault(files, name, owned[name]):
            yield fault
    for name in sorted(strays - owned.keys()):
        if not _file_fault(files, name, None):
            yield f"Nothing refers to the file {name}. It can be deleted."


def _file_fault(files: Files, name: str, sha256: str | None) -> str | None:
    try:
        if sha256 is None:
            files.open(name).close()
        elif hashlib.sha256(files.read(name)).hexdigest() != sha256:
            return f"The file {name} is damaged. Copy it from a backup."
    except NotFoundError:
        return f"The file {name} is missing. Copy it from a backup."
    return None
