"""Back up a SQLite installation while it serves, and restore one. A backup is itself a data folder."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from sqlalchemy import delete

from app.catalogue.core import deletion_lock
from app.catalogue.store.database import SQLITE_FILE, Database, existing_database, sqlite_url
from app.catalogue.store.files import Files, flush
from app.catalogue.store.tables import loose_files
from app.catalogue.upkeep.checks import check
from app.catalogue.upkeep.copying import copy_files
from app.errors import ConflictError, InvalidRequestError, UnavailableError
from app.settings import Settings


def back_up(settings: Settings, target: Path) -> None:
    """Copy one moment of the installation into a new folder."""
    _require_sqlite(settings)
    with existing_database(settings), deletion_lock(settings.data_dir):
        _copy(settings, Settings(data_dir=target, files_url=None))


def restore(backup: Path, settings: Settings) -> None:
    """Check a backup, and copy it into a data folder that is new or empty."""
    _require_sqlite(settings)
    source = Settings(data_dir=backup, files_url=None)
    if faults := check(source):
        raise InvalidRequestError(
            f"The backup is damaged: {faults[0]} Run texturefind check on it for the rest."
        )
    _copy(source, settings)


def _require_sqlite(settings: Settings) -> None:
    if settings.database_url:
        raise InvalidRequestError(
            "This is for SQLite. With PostgreSQL, use pg_dump and your store's own copies."
        )


def _copy(source: Settings, target: Settings) -> None:
    folder = target.data_dir
    if folder.exists() and any(path.name != "lost+found" for path in folder.iterdir()):
        raise ConflictError(f"{folder} is not empty. Choose a new folder, so that nothing is overwritten.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    # The database goes into place last, so that an unfinished copy is never taken for a catalogue.
    with tempfile.TemporaryDirectory(prefix="unfinished-", dir=folder) as staging:
        snapshot = Path(staging) / SQLITE_FILE
        try:
            with (
                closing(sqlite3.connect(source.data_dir / SQLITE_FILE)) as live,
                closing(sqlite3.connect(snapshot)) as copy,
            ):
                live.backup(copy)
        except sqlite3.Error as error:
            raise UnavailableError(f"The database could not be copied to {folder}: {error}.") from error
        with (
            closing(Database(sqlite_url(snapshot.parent))) as database,
            database.write("files") as connection,
        ):
            connection.execute(delete(loose_files))
            copy_files(connection, Files(source.data_dir, source.files_url), Files(folder, target.files_url))
        snapshot.rename(folder / SQLITE_FILE)
    flush(folder)
