"""Every material of a collection, in memory, for ordering what words have found."""

from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection, func, select

from ..arrays import Floats, Integers, Mask
from ..catalogue.core import Catalogue
from ..features import palette
from ..storage.tables import Record, images, materials


class Roster(NamedTuple):
    """Materials in order of key, each with its first searched picture."""

    keys: Integers
    images: Integers
    palettes: Floats
    brevity: Floats
    """From 0 to 1. Shorter names come first, and equally long ones in natural order."""

    def having(self, keys: Integers) -> Mask:
        """Which of the materials are among these."""
        return np.isin(self.keys, keys, kind="table" if len(keys) and np.ptp(keys) < 10**7 else None)


def roster_of(catalogue: Catalogue, connection: Connection, collection: Record) -> Roster:
    """The roster at this revision of the collection."""
    return catalogue.rosters.get(collection, "roster", lambda: _read(connection, collection.key))


def _read(connection: Connection, collection_key: int) -> Roster:
    pictures = (
        select(materials.c.key, images.c.key, func.length(materials.c.name), images.c.palette)
        .join_from(materials, images)
        .where(materials.c.collection_key == collection_key)
        .order_by(materials.c.sort_key, images.c.role != "surface", images.c.position, images.c.key)
    )
    rows = connection.execute(pictures).all()
    numbers = np.array([row[:3] for row in rows], np.int64).reshape(-1, 3)
    keys, first = np.unique(numbers[:, 0], return_index=True)
    brevity = np.lexsort((first, numbers[first, 2])).argsort() / max(1, len(keys))
    return Roster(
        keys,
        numbers[first, 1],
        palette.unpack([rows[at].palette for at in first]),
        brevity.astype(np.float32),
    )
