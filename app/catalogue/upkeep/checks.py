"""Check that the database agrees with itself and with the stored files. It can run while serving."""

import hashlib
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
from sqlalchemy import Connection, exists, func, select

from app import caches
from app.catalogue.indexing import Surveyed
from app.catalogue.store import tables, vectors
from app.catalogue.store.database import (
    DIGEST_FILE,
    SQLITE_FILE,
    Database,
    migrated_database,
    open_database,
    read_only_database,
    require_catalogue,
)
from app.catalogue.store.files import Files
from app.catalogue.store.tables import Record, collections, images, loose_files, materials, spaces
from app.catalogue.upkeep.copying import explained, owned_files
from app.errors import DamagedError
from app.index.checksum import MODULUS, checksum
from app.index.statistics import Moments
from app.settings import Settings

_OWN_FOLDERS = ("originals/", "thumbnails/", "imports/")


def check(settings: Settings) -> list[str]:
    """A sentence for each fault. It reads every vector and every original, and changes nothing."""
    try:
        with _readable(settings) as database:
            faults = database_faults(database)
            return faults + list(_file_faults(database, Files(settings.data_dir, settings.files_url)))
    except DamagedError as error:
        return [str(error)]


@contextmanager
def _readable(settings: Settings) -> Iterator[Database]:
    """The database itself, or a migrated copy of a data folder's older format."""
    if settings.database_url:
        with closing(open_database(settings)) as database:
            yield database
        return
    require_catalogue(settings.data_dir)
    require_as_backed_up(settings.data_dir)
    with closing(read_only_database(settings.data_dir)) as database, tempfile.TemporaryDirectory() as scratch:
        if database.is_current():
            yield database
            return
        database.copy_to(Path(scratch))
        with migrated_database(Settings(data_dir=Path(scratch), database_url=None)) as copy:
            yield copy


def require_as_backed_up(folder: Path) -> None:
    """If the folder is a backup, make sure that its database has not changed by a bit.

    SQLite would not notice.
    """
    if expected := caches.load(folder / DIGEST_FILE):
        with (folder / SQLITE_FILE).open("rb") as file:
            if hashlib.file_digest(file, "sha256").digest() != expected:
                raise DamagedError(
                    f"The database in {folder} is damaged: it has changed since the backup. "
                    f"Use another backup, or delete {DIGEST_FILE} to use it as it is."
                )


def database_faults(database: Database) -> list[str]:
    """Where a database's rows disagree. If its very structure is broken, this raises `DamagedError`."""
    with database.read() as connection:
        for finding in _sqlite_findings(connection) if database.is_sqlite else ():
            raise DamagedError(f"The database is damaged ({finding}). Restore a backup.")
        return list(_row_faults(connection)) if database.is_current() else []


def _sqlite_findings(connection: Connection) -> Iterator[str]:
    yield from (
        each for each in connection.exec_driver_sql("PRAGMA integrity_check").scalars().all() if each != "ok"
    )
    for table, _, owner, _ in connection.exec_driver_sql("PRAGMA foreign_key_check").all():
        yield f"a row of {table} belongs to a row of {owner} that is gone"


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


def _file_faults(database: Database, files: Files) -> Iterator[str]:
    """A server may add and delete meanwhile, so a fault counts only if both looks show it."""
    present = {name for name in files.names() if name.startswith(_OWN_FOLDERS)}
    with database.read() as connection:
        owned = owned_files(connection)
        strays = present - owned.keys() - set(connection.scalars(select(loose_files.c.name)))
    needed = {name: sha256 for name, sha256 in owned.items() if not name.startswith("thumbnails/")}
    suspects = [name for name, sha256 in needed.items() if _file_fault(files, name, sha256)]
    with database.read() as connection:
        owned = owned_files(connection) if suspects or strays else {}
        for name in suspects:
            if name in owned and (fault := _file_fault(files, name, owned[name])):
                yield explained(connection, fault, owned[name])
    for name in sorted(strays - owned.keys()):
        if not _file_fault(files, name, None):
            yield f"Nothing refers to the file {name}. It can be deleted."


def _file_fault(files: Files, name: str, sha256: str | None) -> str | None:
    if sha256:
        return files.fault_of(sha256)
    try:
        files.open(name).close()
    except DamagedError as error:
        return str(error)
    return None
