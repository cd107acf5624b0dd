"""Find a collection, and take its turn to write."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, bindparam, select, update

from ..errors import NotFoundError
from ..names import tidy
from ..storage.tables import Record, collections
from .core import Catalogue

_BY_NAME = select(collections).where(collections.c.name == bindparam("name"), ~collections.c.deleted)
_BY_KEY = select(collections).where(collections.c.key == bindparam("collection"), ~collections.c.deleted)
_COUNT = (
    update(collections)
    .where(collections.c.key == bindparam("collection"))
    .values(
        material_count=collections.c.material_count + bindparam("materials"),
        image_count=collections.c.image_count + bindparam("images"),
        metadata_revision=collections.c.metadata_revision + bindparam("revisions"),
    )
)


def find_collection(connection: Connection, name: str) -> Record:
    """The collection's row."""
    row = connection.execute(_BY_NAME, {"name": tidy(name)}).first()
    if row is None:
        raise NotFoundError(f"There is no collection {name!r}. Create it, or see GET /collections.")
    return row


def collection_by_key(connection: Connection, key: int) -> Record:
    """The row of a collection that was there a moment ago, under whatever name it has now."""
    row = connection.execute(_BY_KEY, {"collection": key}).first()
    if row is None:
        raise NotFoundError("The collection has just been deleted.")
    return row


def collection_key(catalogue: Catalogue, name: str) -> int:
    """The key of the collection with this name."""
    with catalogue.database.read() as connection:
        return int(find_collection(connection, name).key)


@contextmanager
def editing(catalogue: Catalogue, key: int) -> Iterator[Connection]:
    """The one transaction at a time that may change a collection."""
    with catalogue.database.write(f"collection {key}") as connection:
        collection_by_key(connection, key)
        yield connection


def count(
    connection: Connection, key: int, *, materials: int = 0, images: int = 0, revisions: int = 0
) -> None:
    """Add to a collection's counters."""
    connection.execute(
        _COUNT, {"collection": key, "materials": materials, "images": images, "revisions": revisions}
    )
