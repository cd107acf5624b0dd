"""Create, change and delete collections."""

import time
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from sqlalchemy import Connection, delete, insert, select, update
from sqlalchemy.exc import IntegrityError

from ..access.keys import follow_rename
from ..errors import ConflictError, ModelUnavailableError
from ..features import lookup, why_unavailable
from ..index.spaces import answering, descriptor_names, spaces_of, why_unusable
from ..jobs import queue
from ..names import checked_name, sort_key
from ..schemas import Collection, CollectionCreate, CollectionUpdate, Page
from ..storage import orphans
from ..storage.tables import Record, collections, held_files, images, materials
from .core import Catalogue
from .descriptors import set_descriptors
from .lookups import collection_by_key, collection_key, editing, find_collection
from .originals import count_faults
from .pages import Paging

_PURGED_ROWS = 200
"""So many images or materials go in one transaction, which keeps other writers waiting for a moment only."""
_PURGES_IN_A_REQUEST = 10


def create_collection(catalogue: Catalogue, *, new: CollectionCreate) -> Collection:
    """Make an empty collection."""
    name = checked_name(new.name, "collection")
    descriptors = list(dict.fromkeys(new.descriptors or catalogue.settings.descriptors))
    _require(catalogue, descriptors)
    values = {
        "name": name,
        "sort_key": sort_key(name),
        "follows_defaults": new.descriptors is None,
        "created": time.time(),
    }
    counters = {"material_count": 0, "image_count": 0, "metadata_revision": 0}
    with catalogue.database.write("collections") as connection:
        try:
            row = connection.execute(
                insert(collections).values(values | counters).returning(collections)
            ).one()
        except IntegrityError:
            raise _taken(name) from None
        set_descriptors(connection, row.key, descriptors)
        return _present(connection, row)


def get_collection(catalogue: Catalogue, *, name: str) -> Collection:
    """One collection."""
    with catalogue.database.read() as connection:
        return _present(connection, find_collection(connection, name))


def list_collections(catalogue: Catalogue, *, only: Sequence[str], paging: Paging) -> Page[Collection]:
    """Collections, by name: all, or `only` these."""
    with catalogue.database.read() as connection:
        live = select(collections).where(~collections.c.deleted)
        live = live.where(collections.c.name.in_(only)) if only else live
        return paging.page(connection, live, collections.c.sort_key, lambda row: _present(connection, row))


def update_collection(catalogue: Catalogue, *, name: str, changes: CollectionUpdate) -> Collection:
    """Change a collection's name, its descriptors, or how long it keeps the photos of searches."""
    key = collection_key(catalogue, name)
    descriptors = list(dict.fromkeys(changes.descriptors or ()))
    _require(catalogue, set(descriptors) - set(get_collection(catalogue, name=name).descriptors))
    this = update(collections).where(collections.c.key == key)
    with editing(catalogue, key) as connection:
        if changes.name is not None:
            name = checked_name(changes.name, "collection")
            follow_rename(connection, collection_by_key(connection, key).name, name)
            try:
                connection.execute(this.values(name=name, sort_key=sort_key(name)))
            except IntegrityError:
                raise _taken(name) from None
        if changes.photo_days is not None:
            connection.execute(this.values(photo_days=changes.photo_days))
        if descriptors:
            connection.execute(this.values(follows_defaults=False))
            set_descriptors(connection, key, descriptors)
        reply = _present(connection, find_collection(connection, name))
    catalogue.new_tasks.set()
    catalogue.drop_unused_indexes()
    return reply


def delete_collection(catalogue: Catalogue, *, name: str) -> None:
    """Remove a collection at once. The rows and files of a large one are cleared away in the background."""
    key = collection_key(catalogue, name)
    with editing(catalogue, key) as connection:
        queue.cancel_all(connection, key)
        freed = {"deleted": True, "name": f"deleted/{key}"}  # No user's name for a collection has a slash.
        connection.execute(update(collections).where(collections.c.key == key).values(freed))
    for _ in range(_PURGES_IN_A_REQUEST):
        if not purge(catalogue):
            break
    catalogue.sweep()


def purge(catalogue: Catalogue) -> bool:
    """Delete a batch of a deleted collection's rows, and say whether there was one."""
    with catalogue.database.read() as connection:
        key = connection.scalar(select(collections.c.key).where(collections.c.deleted).limit(1))
    if key is None:
        return False
    with catalogue.database.write(f"collection {key}") as connection:
        batch = select(images.c.key).where(images.c.collection_key == key).limit(_PURGED_ROWS)
        gone = connection.execute(
            delete(images).where(images.c.key.in_(batch)).returning(images.c.id, images.c.sha256)
        ).all()
        orphans.release(connection, [file for image in gone for file in orphans.files_of(*image)])
        batch = select(materials.c.key).where(materials.c.collection_key == key).limit(_PURGED_ROWS)
        if gone or connection.execute(delete(materials).where(materials.c.key.in_(batch))).rowcount:
            return True
        orphans.let_go(connection, held_files.c.collection_key == key)
        connection.execute(delete(collections).where(collections.c.key == key))
    catalogue.drop_unused_indexes()
    return True


def _require(catalogue: Catalogue, descriptors: Iterable[str]) -> None:
    """Make sure that each is known, and that its weights can be had."""
    rows = [lookup(name) for name in descriptors]
    for download in filter(None, (row.download for row in rows)):
        download.start(retry=True).result()
    known = [row.name for row in rows if not row.download]
    for reason in filter(None, catalogue.workers.map(why_unavailable, known)):
        raise ModelUnavailableError(reason)


def _present(connection: Connection, row: Record) -> Collection:
    stored = spaces_of(connection, row.key)
    return Collection(
        id=row.key,
        name=row.name,
        revision=row.metadata_revision,
        descriptors=descriptor_names(stored),
        default_descriptor=next(iter(answering(stored)), None),
        filling=[name for name in descriptor_names(stored) if not stored[name].ready],
        unavailable=[name for name in descriptor_names(stored) if why_unusable(name)],
        materials=row.material_count,
        images=row.image_count,
        unreadable_images=count_faults(connection, row.key),
        photo_days=row.photo_days,
        created=datetime.fromtimestamp(row.created, UTC),
    )


def _taken(name: str) -> ConflictError:
    return ConflictError(f"There is already a collection {name!r}. Use it, or choose another name.")
