"""Create, change and delete collections."""

import time
import uuid
from collections.abc import Sequence
from datetime import UTC, datetime

import numpy as np
from sqlalchemy import Connection, delete, insert, select, update
from sqlalchemy.exc import IntegrityError

from app.catalogue import filling, jobs
from app.catalogue.access import collection_key, editing, find_collection
from app.catalogue.core import Catalogue
from app.catalogue.names import checked_name
from app.catalogue.pages import Paging
from app.catalogue.spaces import (
    STAND_IN_SIGN,
    answering,
    descriptor_name,
    descriptor_names,
    spaces_of,
    uses_network,
)
from app.catalogue.store import loose
from app.catalogue.store.tables import Record, collections, images, spaces
from app.errors import ConflictError
from app.features import lookup, warm_up
from app.index.statistics import Moments
from app.schemas import Collection, CollectionCreate, CollectionUpdate, Page


def create_collection(catalogue: Catalogue, *, new: CollectionCreate) -> Collection:
    """Make an empty collection."""
    name = checked_name(new.name, "collection")
    descriptors = _usable(catalogue, new.descriptors or catalogue.settings.descriptors)
    values = {"name": name, "follows_defaults": new.descriptors is None, "created": time.time()}
    counters = {"material_count": 0, "image_count": 0, "metadata_revision": 0}
    with catalogue.database.write("collections") as connection:
        try:
            row = connection.execute(
                insert(collections).values(values | counters).returning(collections)
            ).one()
        except IntegrityError:
            raise _taken(name) from None
        _set_descriptors(connection, row.key, descriptors)
        return _present(connection, row)


def get_collection(catalogue: Catalogue, *, name: str) -> Collection:
    """One collection."""
    with catalogue.database.read() as connection:
        return _present(connection, find_collection(connection, name))


def list_collections(catalogue: Catalogue, *, paging: Paging) -> Page[Collection]:
    """Collections, by name."""
    with catalogue.database.read() as connection:
        return paging.page(
            connection, select(collections), collections.c.name, lambda row: _present(connection, row)
        )


def update_collection(catalogue: Catalogue, *, name: str, changes: CollectionUpdate) -> Collection:
    """Rename a collection, or change its descriptors."""
    key = collection_key(catalogue, name)
    descriptors = _usable(catalogue, changes.descriptors or ())
    this = update(collections).where(collections.c.key == key)
    with editing(catalogue, key) as connection:
        if changes.name is not None:
            name = checked_name(changes.name, "collection")
            try:
                connection.execute(this.values(name=name))
            except IntegrityError:
                raise _taken(name) from None
        if descriptors:
            connection.execute(this.values(follows_defaults=False))
            _set_descriptors(connection, key, descriptors)
        reply = _present(connection, find_collection(connection, name))
    catalogue.new_tasks.set()
    catalogue.drop_unused_indexes()
    return reply


def delete_collection(catalogue: Catalogue, *, name: str) -> None:
    """Remove a collection with its pictures, jobs and indexes."""
    key = collection_key(catalogue, name)
    with editing(catalogue, key) as connection:
        jobs.cancel_all(connection, key)
        owned = select(images.c.id, images.c.sha256).where(images.c.collection_key == key)
        for batch in connection.execute(owned).partitions(1000):
            loose.release(connection, [file for image in batch for file in loose.files_of(*image)])
        connection.execute(delete(collections).where(collections.c.key == key))
    catalogue.drop_unused_indexes()
    catalogue.sweep()


def bring_up_to_date(catalogue: Catalogue) -> None:
    """At start: load what the collections need beyond the defaults, and fill in new defaults and versions."""
    defaults = catalogue.settings.descriptors
    with catalogue.database.read() as connection:
        rows = connection.execute(select(collections)).all()
        stored = {name for row in rows for name in descriptor_names(spaces_of(connection, row.key))}
    _usable(catalogue, sorted(stored - set(defaults)))
    for row in rows:
        with editing(catalogue, row.key) as connection:
            names = [*(defaults if row.follows_defaults else ()), *spaces_of(connection, row.key)]
            _set_descriptors(connection, row.key, descriptor_names(names))
    catalogue.drop_unused_indexes()


def _usable(catalogue: Catalogue, names: Sequence[str]) -> list[str]:
    """Each name once, having made sure that it is known and that its weights can be had."""
    unique = list(dict.fromkeys(names))
    catalogue.workers.run(warm_up, unique)
    return unique


def _set_descriptors(connection: Connection, key: int, names: Sequence[str]) -> None:
    before = spaces_of(connection, key)
    kept = {}
    for space, row in before.items():
        name, this = descriptor_name(space), spaces.c.key == row.key
        descriptor = lookup(name)
        stands_in = row.ready and descriptor.previous and row.version == descriptor.previous.version
        if name not in names or not (stands_in or row.version == descriptor.version):
            connection.execute(delete(spaces).where(this))
            continue
        space_name = f"{name}{STAND_IN_SIGN}{row.version}" if stands_in else name
        connection.execute(
            update(spaces).where(this).values(descriptor=space_name, position=names.index(name))
        )
        kept[space_name] = row
    for position, name in enumerate(names):
        if name in kept:
            continue
        descriptor = lookup(name)
        connection.execute(
            insert(spaces).values(
                collection_key=key,
                id=uuid.uuid4().hex,
                descriptor=name,
                version=descriptor.version,
                position=position,
                ready=False,
                sequence=0,
                vector_count=0,
                moments=Moments.of(np.empty((0, descriptor.stored_size), np.float32)).to_bytes(),
            )
        )
    more_is_due = not kept.keys() >= set(names) or uses_network(before) != uses_network(names)
    filling.schedule(connection, key, restart=more_is_due)


def _present(connection: Connection, row: Record) -> Collection:
    stored = spaces_of(connection, row.key)
    return Collection(
        name=row.name,
        descriptors=descriptor_names(stored),
        default_descriptor=next(iter(answering(stored)), None),
        filling=[name for name, space in stored.items() if not space.ready],
        materials=row.material_count,
        images=row.image_count,
        created=datetime.fromtimestamp(row.created, UTC),
    )


def _taken(name: str) -> ConflictError:
    return ConflictError(f"There is already a collection {name!r}. Use it, or choose another name.")
