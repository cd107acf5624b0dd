"""An open catalogue: the parts that every use case works on."""

import logging
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field

from sqlalchemy import select

from ..errors import TexturefindError
from ..index.backends import open_index
from ..index.interface import VectorIndex
from ..jobs.workers import Workers
from ..settings import Settings
from ..storage import orphans
from ..storage.database import Database, open_database
from ..storage.files import Files
from ..storage.locks import deletion_lock, sole_use
from ..storage.tables import spaces
from .answers import Answers

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Catalogue:
    """Safe to share between threads."""

    settings: Settings
    database: Database
    files: Files
    index: VectorIndex
    workers: Workers
    answers: Answers = field(default_factory=Answers)
    rosters: Answers = field(default_factory=lambda: Answers(4))
    """Apart from the other answers, since each is large."""
    new_tasks: threading.Event = field(default_factory=threading.Event)

    def sweep(self) -> bool:
        """Delete a batch of the files that nothing owns, and say whether more may be due."""
        try:
            with deletion_lock(self.settings.data_dir, wait=False) as is_held:
                # If not, a backup is copying them, or another sweep is at work.
                return is_held and orphans.sweep(self.database, self.files)
        except (TexturefindError, OSError) as error:
            log.warning("Deleting files is put off: %s", error)
            return False

    def drop_unused_indexes(self) -> None:
        """Free the indexes of deleted collections and descriptors."""
        with self.database.read() as connection:
            in_use = set(connection.scalars(select(spaces.c.id)))
        self.index.keep_only(in_use)


@contextmanager
def open_catalogue(settings: Settings) -> Iterator[Catalogue]:
    """Open the stores, creating and migrating them as needed."""
    with ExitStack() as stack:
        database = stack.enter_context(closing(open_database(settings)))
        if database.is_sqlite:
            stack.enter_context(sole_use(settings.data_dir))
        database.migrate()
        if database.is_sqlite:
            orphans.abandon_writes(database)
        replica = None
        if settings.read_database_url:
            replica = stack.enter_context(closing(Database(settings.read_database_url.get_secret_value())))
        index = stack.enter_context(closing(open_index(database, replica, settings.data_dir)))
        workers = stack.enter_context(closing(Workers(settings.threads)))
        yield Catalogue(settings, database, Files(settings.data_dir, settings.files_url), index, workers)
