"""Keep the history within its limits."""

import time

from sqlalchemy import ColumnElement, Connection, and_, delete, false, or_, select, update

from ..catalogue.core import Catalogue
from ..catalogue.lookups import editing
from ..limits import MAX_HISTORY_DAYS, MAX_SEARCH_PHOTOS, MAX_SEARCHES
from ..storage import orphans
from ..storage.tables import Record, collections, held_files, searches

DAY = 86_400
_HAS_PHOTO = searches.c.photo_mark.is_not(None)


def expire(catalogue: Catalogue) -> None:
    """Delete the searches and photos that are too old, or too many."""
    with catalogue.database.read() as connection:
        live = connection.execute(select(collections).where(~collections.c.deleted)).all()
        due = [(row.key, *_due(connection, row)) for row in live]
        due = [
            each for each in due if connection.scalar(select(searches.c.key).where(or_(*each[1:])).limit(1))
        ]
    for key, rows, photos in due:
        with editing(catalogue, key) as connection:
            drop_photos(connection, rows | photos)
            connection.execute(delete(searches).where(rows))


def drop_photos(connection: Connection, which: ColumnElement[bool]) -> None:
    """Delete the photos of the searches that meet a condition."""
    orphans.let_go(connection, held_files.c.holder.in_(select(searches.c.id).where(which, _HAS_PHOTO)))
    connection.execute(update(searches).where(which, _HAS_PHOTO).values(photo_mark=None))


def _due(connection: Connection, collection: Record) -> tuple[ColumnElement[bool], ColumnElement[bool]]:
    own = searches.c.collection_key == collection.key

    def past(days: float, most: int, *among: ColumnElement[bool]) -> ColumnElement[bool]:
        newest = select(searches.c.key).where(own, *among).order_by(searches.c.key.desc())
        last = connection.scalar(newest.offset(most).limit(1))
        return and_(
            own,
            *among,
            (searches.c.created < time.time() - days * DAY) | (searches.c.key <= last if last else false()),
        )

    return past(MAX_HISTORY_DAYS, MAX_SEARCHES), past(collection.photo_days, MAX_SEARCH_PHOTOS, _HAS_PHOTO)
