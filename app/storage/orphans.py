"""Keep the stored files in step with the database, through any crash.

A file is declared an orphan before it is written, and the transaction that stores its owner adopts it.
The transaction that deletes an owner releases its files. `sweep` deletes the orphans that are due.
"""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import ColumnElement, Connection, delete, exists, insert, select, update

from ..errors import UnavailableError
from .database import Database
from .files import Files, original_name, thumbnail_name
from .tables import held_files, images, orphan_files

StoredFile = tuple[str, str | None]
"""A file's name and, for an original, its digest."""

_WRITING_SECONDS = 3600
_BATCH = 200


def original_file(sha256: str) -> StoredFile:
    """The original with this content."""
    return original_name(sha256), sha256


def files_of(image_id: str, sha256: str) -> list[StoredFile]:
    """The files that an image owns."""
    return [original_file(sha256), (thumbnail_name(image_id), None)]


def _declare(connection: Connection, files: Iterable[StoredFile], due: float) -> list[int]:
    rows = [{"name": name, "sha256": sha256, "due": due} for name, sha256 in files]
    return list(connection.scalars(insert(orphan_files).returning(orphan_files.c.key), rows)) if rows else []


@contextmanager
def writing(database: Database, files: list[StoredFile]) -> Iterator[list[int]]:
    """Declare files that are about to be written. Gives the keys to `adopt`."""
    if not files:
        yield []
        return
    with database.write("files") as connection:
        keys = _declare(connection, files, time.time() + _WRITING_SECONDS)
    try:
        yield keys
    except BaseException:
        with suppress(UnavailableError), database.write("files") as connection:
            connection.execute(update(orphan_files).where(orphan_files.c.key.in_(keys)).values(due=0))
        raise


def adopt(connection: Connection, keys: list[int]) -> None:
    """Mark written files as owned, if this transaction commits."""
    if connection.execute(delete(orphan_files).where(orphan_files.c.key.in_(keys))).rowcount < len(keys):
        raise UnavailableError("Storing the file took too long, and it was cleared away. Send it again.")


def release(connection: Connection, files: Iterable[StoredFile]) -> None:
    """Mark files for deletion, if this transaction commits."""
    _declare(connection, files, due=0)


def hold(connection: Connection, holder: str, collection_key: int, files: Iterable[StoredFile]) -> None:
    """Keep files until `let_go`, whether or not an image owns them."""
    if rows := [{"name": name, "sha256": sha256} for name, sha256 in files]:
        connection.execute(insert(held_files).values(holder=holder, collection_key=collection_key), rows)


def let_go(connection: Connection, which: ColumnElement[bool]) -> None:
    """End the holds that meet a condition on `held_files`, and `release` their files."""
    ended = delete(held_files).where(which).returning(held_files.c.name, held_files.c.sha256)
    release(connection, [(name, sha256) for name, sha256 in connection.execute(ended)])


def abandon_writes(database: Database) -> None:
    """Give up all files being written. Only for the store's one process, as it starts."""
    with database.write("files") as connection:
        connection.execute(update(orphan_files).values(due=0))


def sweep(database: Database, files: Files) -> bool:
    """Delete a batch of orphaned files, and say whether more may be due."""
    now = time.time()
    other = orphan_files.alias()
    owned = exists().where(images.c.sha256 == orphan_files.c.sha256)
    held = exists().where(held_files.c.name == orphan_files.c.name)
    being_written = exists().where(other.c.name == orphan_files.c.name, other.c.due > now)
    due = select(orphan_files.c.key, orphan_files.c.name, owned | held | being_written)
    due = due.where(orphan_files.c.due <= now).limit(_BATCH)
    with database.read() as connection:
        if not connection.execute(due).first():
            return False
    with database.write("files") as connection:
        rows = connection.execute(due).all()
        files.delete([name for _, name, wanted in rows if not wanted])
        connection.execute(delete(orphan_files).where(orphan_files.c.key.in_([row.key for row in rows])))
    return len(rows) == _BATCH
