"""At start, bring stored collections in line with this release, its fit and its settings."""

import logging
import time

from sqlalchemy import Connection, bindparam, select, update

from ..features import why_unavailable
from ..index.spaces import answering, descriptor_names, spaces_of
from ..names import name_columns, sort_key
from ..storage import tables
from ..storage.tables import Record, collections, materials
from . import backfill, words
from .core import Catalogue
from .descriptors import set_descriptors
from .lookups import editing

log = logging.getLogger(__name__)

_PATIENCE_SECONDS = 30


def bring_up_to_date(catalogue: Catalogue) -> None:
    """Load what the collections need, retry their unreadable pictures, and queue what they lack."""
    with catalogue.database.read() as connection:
        rows = connection.execute(select(collections).where(~collections.c.deleted)).all()
        stored = {row.key: descriptor_names(spaces_of(connection, row.key, any_fit=True)) for row in rows}
    for row in rows:
        names = list(
            dict.fromkeys(
                [*(catalogue.settings.descriptors if row.follows_defaults else ()), *stored[row.key]]
            )
        )
        for name in filter(why_unavailable, names):
            log.warning(
                "%s is unavailable, so %r answers without it. %s", name, row.name, why_unavailable(name)
            )
        with editing(catalogue, row.key) as connection:
            _index_names(connection, row)
            words.index_the_rest(connection, row.key)
            set_descriptors(connection, row.key, names, stand_in=True)
            backfill.retry(connection, row.key)
    catalogue.drop_unused_indexes()


def await_stand_ins(catalogue: Catalogue) -> None:
    """Give the collections that have nothing to answer with yet a short while to get it."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    busy = select(tables.jobs.c.collection_key).where(tables.jobs.c.kind == "fill", tables.UNFINISHED)
    while catalogue.settings.run_jobs and time.monotonic() < deadline:
        with catalogue.database.read() as connection:
            if all(answering(spaces_of(connection, key)) for key in connection.scalars(busy).all()):
                return
        time.sleep(0.1)


def _index_names(connection: Connection, collection: Record) -> None:
    """Older formats kept only the names themselves."""
    if not collection.sort_key:
        this = update(collections).where(collections.c.key == collection.key)
        connection.execute(this.values(sort_key=sort_key(collection.name)))
    bare = select(materials.c.key, materials.c.name).filter_by(collection_key=collection.key, sort_key="")
    while rows := connection.execute(bare.limit(10_000)).all():
        values = [{"material": row.key} | name_columns(row.name) for row in rows]
        connection.execute(update(materials).where(materials.c.key == bindparam("material")), values)
