"""Connections and transactions, on SQLite or PostgreSQL."""

import hashlib
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from pathlib import Path

import alembic.command
import alembic.config
import alembic.util
from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, func, make_url, select

import migrations
from app.errors import InvalidRequestError, NotFoundError, StorageFullError, UnavailableError
from app.settings import Settings

SQLITE_FILE = "catalogue.sqlite3"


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
        self._writer: AbstractContextManager[object] = threading.Lock() if self.is_sqlite else nullcontext()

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
        with _translated(), self._writer, self.engine.begin() as connection:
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
        config = alembic.config.Config()
        config.set_main_option("script_location", str(Path(migrations.__file__).parent).replace("%", "%%"))
        with self.write("schema") as connection:
            config.attributes["connection"] = connection
            try:
                alembic.command.upgrade(config, "head")
            except alembic.util.CommandError as error:
                raise UnavailableError(
                    f"The database was written by a newer texturefind ({error}). Upgrade this one."
                ) from error

    def close(self) -> None:
        """Close every connection."""
        self.engine.dispose()


def open_database(settings: Settings) -> Database:
    """The database that the settings name. The data folder is made if need be, for its owner only."""
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    url = settings.database_url
    return Database(url.get_secret_value() if url else sqlite_url(settings.data_dir))


@contextmanager
def existing_database(settings: Settings) -> Iterator[Database]:
    """The database, in today's format. A mistyped folder is an error, not a new empty catalogue."""
    if not settings.database_url and not (settings.data_dir / SQLITE_FILE).is_file():
        raise NotFoundError(f"There is no catalogue in {settings.data_dir}. Give its folder as --data-dir.")
    with closing(open_database(settings)) as database:
        database.migrate()
        yield database


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except (exc.OperationalError, exc.InterfaceError, exc.TimeoutError) as error:
        cause = getattr(error, "orig", None) or error
        codes = getattr(cause, "sqlite_errorname", None), getattr(cause, "sqlstate", None)
        if codes[0] == "SQLITE_FULL" or codes[1] == "53100":
            raise StorageFullError("The database's disk is full. Free some space and try again.") from error
        reason = f" ({cause})" if codes[0] else ""  # PostgreSQL's messages name hosts; they go to the log.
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
            connect_args={"connect_timeout": 5},
            pool_pre_ping=True,
            pool_size=8,
            max_overflow=16,
        )
    except ModuleNotFoundError as error:
        raise UnavailableError('PostgreSQL needs its drivers: run pip install ".[postgres]".') from error
