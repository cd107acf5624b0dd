"""Connections and transactions, on SQLite or PostgreSQL."""

import hashlib
import os
import sqlite3
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import resources
from pathlib import Path

import alembic.command
import alembic.config
import alembic.util
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, func, make_url, select

from ..errors import (
    DamagedError,
    InvalidRequestError,
    NotFoundError,
    StorageFullError,
    UnavailableError,
)
from ..settings import Settings
from .files import FILES_FOLDER

SQLITE_FILE = "catalogue.sqlite3"
DIGEST_FILE = "catalogue.digest"
"""A backup has this digest of its database, until it is opened for writing."""
_POSTGRES_WRITERS = 8
"""Writers wait for their locks on a connection, so this many may try, and the other connections stay free."""


def sqlite_url(folder: Path) -> URL:
    """The database of a data folder."""
    return URL.create("sqlite", database=str(folder / SQLITE_FILE))


class Database:
    """Any number of readers, each on a snapshot; writers take turns."""

    def __init__(self, url: str | URL) -> None:
        url = make_url(url)
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.engine = _sqlite_engine(url) if self.is_sqlite else _postgres_engine(url)
        # SQLite's own lock is polled with sleeps; threads of one process hand this one over at once.
        self._writers = threading.Semaphore(1 if self.is_sqlite else _POSTGRES_WRITERS)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A transaction that sees one moment of the database."""
        with _translated(), self.engine.connect() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ", postgresql_readonly=True)
            yield connection

    @contextmanager
    def write(self, subject: str) -> Iterator[Connection]:
        """A transaction, durable on exit, that no other writer of the same `subject` overlaps."""
        with _translated(), self._writers, self.engine.begin() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                number = int.from_bytes(hashlib.sha256(subject.encode()).digest()[:8], signed=True)
                connection.execute(select(func.pg_advisory_xact_lock(number)))
            yield connection

    def ping(self) -> None:
        """Raise unless the database answers."""
        with self.read() as connection:
            connection.exec_driver_sql("SELECT 1")

    def migrate(self) -> None:
        """Bring the tables up to this release's format."""
        config = _migrations()
        with self.write("schema") as connection:
            config.attributes["connection"] = connection
            try:
                alembic.command.upgrade(config, "head")
            except alembic.util.CommandError as error:
                raise UnavailableError(
                    f"The database was written by a newer texturefind ({error}). Upgrade this one."
                ) from error
            except exc.ProgrammingError as error:
                if getattr(error.orig, "sqlstate", None) not in ("42501", "3F000"):
                    raise
                user = self.engine.url.username or "USER"
                raise UnavailableError(
                    "The database user may not create or change tables. "
                    "Make it the owner of the database and "
                    f'of any tables, or as a superuser run: GRANT USAGE, CREATE ON SCHEMA public TO "{user}"'
                ) from error

    def copy_to(self, folder: Path) -> None:
        """Copy one moment of a SQLite database into another folder."""
        with self.read() as connection, closing(sqlite3.connect(folder / SQLITE_FILE)) as copy:
            source = connection.connection.driver_connection
            assert source is not None
            source.backup(copy)

    def is_current(self) -> bool:
        """Whether the tables have this release's format."""
        with self.read() as connection:
            stored = MigrationContext.configure(connection).get_current_revision()
        return stored == ScriptDirectory.from_config(_migrations()).get_current_head()

    def close(self) -> None:
        """Close every connection."""
        self.engine.dispose()


def _migrations() -> alembic.config.Config:
    config = alembic.config.Config()
    config.set_main_option(
        "script_location", str(resources.files("texturefind.migrations")).replace("%", "%%")
    )
    return config


def open_database(settings: Settings) -> Database:
    """The database that the settings name. The data folder is made if need be, for its owner only."""
    if sys.platform == "win32":
        raise UnavailableError("The texturefind service does not run on Windows. Use WSL or Docker.")
    folder = settings.data_dir
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if settings.database_url:
        return Database(settings.database_url.get_secret_value())
    _has_database(folder)
    if (folder / DIGEST_FILE).exists():
        (folder / DIGEST_FILE).unlink()
    return Database(sqlite_url(folder))


def read_only_database(folder: Path) -> Database:
    """A data folder's database, in whatever format it has. The folder may be read-only, or be served."""
    require_catalogue(folder)
    path = folder / SQLITE_FILE
    if Path(f"{path}-wal").exists():
        options = {"mode": "ro"}
    elif is_writable(folder) and not (folder / DIGEST_FILE).exists():
        return Database(sqlite_url(folder))  # A server may start meanwhile. Closing removes the files made.
    else:
        options = {"immutable": "1"}
    return Database(URL.create("sqlite", database=path.resolve().as_uri(), query=options | {"uri": "true"}))


def is_writable(folder: Path) -> bool:
    """Whether a server could be using this data folder."""
    return all(
        os.access(path, os.W_OK) and path.stat().st_mode & 0o222 for path in (folder, folder / SQLITE_FILE)
    )


def require_catalogue(folder: Path) -> None:
    """A mistyped folder is an error, not a new empty catalogue."""
    if not _has_database(folder):
        raise NotFoundError(f"There is no catalogue in {folder}. Give its folder as --data-dir.")


def _has_database(folder: Path) -> bool:
    path = folder / SQLITE_FILE
    if path.is_file() and path.stat().st_size:
        return True
    if any((folder / FILES_FOLDER).glob("originals/*/*")):
        raise DamagedError(
            f"{folder} holds pictures, but its database {SQLITE_FILE} is missing. Restore a backup."
        )
    return False


@contextmanager
def migrated_database(settings: Settings, *, create: bool = False) -> Iterator[Database]:
    """The database, in today's format. Without `create`, a data folder must hold one already."""
    if not (create or settings.database_url):
        require_catalogue(settings.data_dir)
    with closing(open_database(settings)) as database:
        database.migrate()
        yield database


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except (exc.DBAPIError, exc.TimeoutError, sqlite3.Error) as error:
        cause = getattr(error, "orig", None) or error
        name, state = getattr(cause, "sqlite_errorname", ""), getattr(cause, "sqlstate", None)
        if name == "SQLITE_FULL" or state == "53100":
            raise StorageFullError("The database's disk is full. Free some space and try again.") from error
        if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            raise DamagedError(f"The database is damaged ({cause}). Restore a backup.") from error
        if not isinstance(
            error, exc.OperationalError | exc.InterfaceError | exc.TimeoutError | sqlite3.Error
        ):
            raise
        reason = f" ({cause})" if name else ""  # PostgreSQL's messages name hosts; they go to the log.
        raise UnavailableError(f"The database is not available{reason}. Try again shortly.") from error


def _sqlite_engine(url: URL) -> Engine:
    options = {"isolation_level": None, "timeout": 60}  # `read` and `write` begin their own transactions.
    engine = create_engine(url, connect_args=options, pool_size=16, max_overflow=-1, pool_use_lifo=True)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        for pragma in (
            "journal_mode=WAL",
            "synchronous=FULL",
            "foreign_keys=ON",
            "journal_size_limit=67108864",
        ):
            connection.execute(f"PRAGMA {pragma}")

    return engine


def _postgres_engine(url: URL) -> Engine:
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise InvalidRequestError("TEXTUREFIND_DATABASE_URL must begin with postgresql://, or be left unset.")
    try:
        return create_engine(
            url.set(drivername="postgresql+psycopg"),
            # A transaction pooler may hand each transaction another connection, without its statements.
            connect_args={"connect_timeout": 5, "prepare_threshold": None},
            pool_pre_ping=True,
            pool_size=8,
            max_overflow=16,
        )
    except ModuleNotFoundError as error:
        raise UnavailableError('PostgreSQL needs its drivers: run pip install ".[postgres]".') from error
