"""Check a database's structure, and its stored files. This can run while a server uses them."""

import hashlib
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import select

from .. import caches
from ..errors import DamagedError
from ..settings import Settings
from .copying import explained, owned_files
from .database import (
    DIGEST_FILE,
    SQLITE_FILE,
    Database,
    migrated_database,
    open_database,
    read_only_database,
    require_catalogue,
)
from .files import Files
from .tables import orphan_files

_OWN_FOLDERS = ("originals/", "thumbnails/", "imports/", "searches/")


@contextmanager
def readable(settings: Settings) -> Iterator[Database]:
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


def require_sound(database: Database) -> None:
    """Raise `DamagedError` if a SQLite database's structure is broken."""
    if database.is_sqlite:
        with database.read() as connection:
            findings = [
                each
                for each in connection.exec_driver_sql("PRAGMA integrity_check").scalars()
                if each != "ok"
            ]
            unowned = connection.exec_driver_sql("PRAGMA foreign_key_check").all()
        for finding in findings + [
            f"a row of {table} has lost its row of {owner}" for table, _, owner, _ in unowned
        ]:
            raise DamagedError(f"The database is damaged ({finding}). Restore a backup.")


def file_faults(database: Database, files: Files) -> Iterator[str]:
    """A sentence for each file that is missing, damaged or unowned.

    A server may add and delete meanwhile, so a fault counts only if both looks show it.
    """
    present = {name for name in files.names() if name.startswith(_OWN_FOLDERS)}
    with database.read() as connection:
        owned = owned_files(connection)
        strays = present - owned.keys() - set(connection.scalars(select(orphan_files.c.name)))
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
