"""The files that a database needs."""

from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from tempfile import SpooledTemporaryFile

from sqlalchemy import Connection, select

from app.catalogue.jobs import UNFINISHED
from app.catalogue.store import loose
from app.catalogue.store.files import Files, archive_name
from app.catalogue.store.tables import images, jobs

_AT_ONCE = 8
_MOST_BYTES_IN_MEMORY = 20_000_000


def owned_files(connection: Connection) -> dict[str, str | None]:
    """The name of every file that a row needs, with its digest if it is an original."""
    rows = connection.execute(select(images.c.id, images.c.sha256))
    owned = dict(file for row in rows for file in loose.files_of(*row))
    waiting = connection.scalars(select(jobs.c.id).where(jobs.c.kind == "import", UNFINISHED))
    return owned | dict.fromkeys(map(archive_name, waiting))


def copy_files(connection: Connection, source: Files, target: Files) -> None:
    """Copy every file that this database needs."""

    def copy(name: str) -> None:
        with SpooledTemporaryFile(_MOST_BYTES_IN_MEMORY) as content:
            for piece in source.stream(name):
                content.write(piece)
            content.seek(0)
            target.write(name, content)

    names = iter(owned_files(connection))
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        while batch := list(islice(names, 1000)):
            list(pool.map(copy, batch))
