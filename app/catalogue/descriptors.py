"""Keep a collection's spaces in line with its list of descriptors, and with their versions and fits."""

import logging
import uuid
from collections.abc import Sequence

import numpy as np
from sqlalchemy import Connection, delete, insert, update

from ..features import Descriptor, lookup
from ..index.spaces import (
    MODEL_FREE,
    STAND_IN_SIGN,
    answering,
    descriptor_name,
    descriptor_of,
    is_installed,
    spaces_of,
    uses_network,
)
from ..index.statistics import Moments
from ..storage.tables import Record, images, spaces
from . import backfill
from .indexing import Surveyed
from .lookups import collection_by_key

log = logging.getLogger(__name__)


def set_descriptors(
    connection: Connection, key: int, names: Sequence[str], *, stand_in: bool = False
) -> None:
    """Give a collection these descriptors, and queue the vectors that it lacks.

    With `stand_in`, the model-free descriptor is added for the time being if nothing else could answer.
    """
    before = spaces_of(connection, key, any_fit=True)
    kept = set()
    for space, row in before.items():
        this = spaces.c.key == row.key
        if space in names and not is_installed(space):
            connection.execute(update(spaces).where(this).values(position=names.index(space)))
            kept.add(space)
            continue
        if is_installed(space) and (new_name := _name_to_keep(space, row, names)):
            position = [*names, MODEL_FREE].index(descriptor_name(space))
            fingerprint = descriptor_of(new_name).fingerprint()
            connection.execute(
                update(spaces)
                .where(this)
                .values(descriptor=new_name, position=position, fingerprint=fingerprint)
            )
            kept.add(new_name)
            continue
        connection.execute(delete(spaces).where(this))
        if descriptor_name(space) in names:
            log.warning("The %s vectors are of another version or fit, and will be made again.", space)
        if descriptor_name(space) in names and uses_network([space]):  # Its fit also found the surfaces.
            own = update(images).where(images.c.collection_key == key)
            connection.execute(own.values(surveyed=Surveyed.NOT_YET))
    added = {name: position for position, name in enumerate(names) if name not in kept}
    for name, position in added.items():
        _add_space(connection, key, name, position)
    now = spaces_of(connection, key)
    unanswered = not answering(now) and uses_network(now) and collection_by_key(connection, key).image_count
    if stand_in and unanswered and MODEL_FREE not in map(descriptor_name, now):
        added[name := f"{MODEL_FREE}{STAND_IN_SIGN}{lookup(MODEL_FREE).version}"] = len(names)
        _add_space(connection, key, name, len(names))
    backfill.schedule(connection, key, restart=bool(added) or kept != before.keys())


def _name_to_keep(space: str, row: Record, wanted: Sequence[str]) -> str | None:
    """The name under which a space stays, if it does."""
    descriptor = lookup(descriptor_name(space))
    if descriptor.name not in wanted:
        stands_in = STAND_IN_SIGN in space and descriptor.name == MODEL_FREE
        return space if stands_in and _holds(row, descriptor) else None
    if _holds(row, descriptor):
        return descriptor.name
    if row.ready and descriptor.previous and _holds(row, descriptor.previous):
        return f"{descriptor.name}{STAND_IN_SIGN}{row.version}"
    return None


def _holds(row: Record, descriptor: Descriptor) -> bool:
    # Format 1 recorded no fingerprint. All its images are described again anyway.
    return bool(row.version == descriptor.version and row.fingerprint in ("", descriptor.fingerprint()))


def _add_space(connection: Connection, key: int, name: str, position: int) -> None:
    descriptor = descriptor_of(name)
    connection.execute(
        insert(spaces).values(
            collection_key=key,
            id=uuid.uuid4().hex,
            descriptor=name,
            version=descriptor.version,
            fingerprint=descriptor.fingerprint(),
            position=position,
            ready=False,
            sequence=0,
            vector_count=0,
            moments=Moments.of(np.empty((0, descriptor.stored_size), np.float32)).to_bytes(),
        )
    )
