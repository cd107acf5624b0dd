"""Back up a SQLite installation while it serves, and restore one. A backup is itself a data folder.

Neither changes its source, or the format of the database. Damaged pictures are reported, and stop nothing.
"""

import hashlib
import tempfile
from collections.abc import Callable
from contextlib import closing, nullcontext
from pathlib import Path

from sqlalchemy import delete

from .. import caches
from ..errors import ConflictError, InvalidRequestError
from ..settings import Settings
from . import integrity
from .copying import Report, copy_files
from .database import (
    DIGEST_FILE,
    SQLITE_FILE,
    Database,
    is_writable,
    read_only_database,
    require_catalogue,
    sqlite_url,
)
from .files import Files, flush
from .locks import deletion_lock
from .tables import orphan_files

Audit = Callable[[Database], list[str]]
"""Looks through the copied database, and gives a sentence for each fault."""


def back_up(settings: Settings, target: Path, audit: Audit = lambda _: []) -> Report:
    """Copy one moment of the installation into a new folder."""
    _require_sqlite(settings)
    require_catalogue(folder := settings.data_dir)
    with deletion_lock(folder) if is_writable(folder) else nullcontext():
        report = _copy(settings, Settings(data_dir=target, files_url=None), audit)
    with (target / SQLITE_FILE).open("rb") as file:
        caches.save(target / DIGEST_FILE, hashlib.file_digest(file, "sha256").digest())
    return report


def restore(backup: Path, settings: Settings, audit: Audit = lambda _: []) -> Report:
    """Copy a backup into a data folder that is new or empty."""
    _require_sqlite(settings)
    require_catalogue(backup)
    return _copy(Settings(data_dir=backup, files_url=None), settings, audit)


def _require_sqlite(settings: Settings) -> None:
    if settings.database_url:
        raise InvalidRequestError(
            "This is for SQLite. With PostgreSQL, use pg_dump and your store's own copies."
        )


def _copy(source: Settings, target: Settings, audit: Audit) -> Report:
    folder = target.data_dir
    if folder.exists() and any(path.name != "lost+found" for path in folder.iterdir()):
        raise ConflictError(f"{folder} is not empty. Choose a new folder, so that nothing is overwritten.")
    integrity.require_as_backed_up(source.data_dir)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    # The database goes into place last, so that an unfinished copy is never taken for a catalogue.
    with tempfile.TemporaryDirectory(prefix="unfinished-", dir=folder) as name:
        staging = Path(name)
        with closing(read_only_database(source.data_dir)) as live:
            live.copy_to(staging)
        with closing(Database(sqlite_url(staging))) as database:
            integrity.require_sound(database)
            faults = audit(database)
            with database.write("files") as connection:
                connection.execute(delete(orphan_files))
                stores = Files(source.data_dir, source.files_url), Files(folder, target.files_url)
                report = copy_files(connection, *stores)
        (staging / SQLITE_FILE).rename(folder / SQLITE_FILE)
    flush(folder)
    return Report(faults + report.faults, report.notes)
