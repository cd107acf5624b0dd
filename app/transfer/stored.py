"""What a collection holds, as far as a plan needs to know."""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from sqlalchemy import Column, Connection, Select, select

from ..schemas import Metadata
from ..storage.tables import Record, images, materials
from .products import Picture

_VALUES_A_QUERY = 5000
_IMAGES = select(
    *(
        images.c[name]
        for name in (
            "material_key",
            "id",
            "source",
            "filename",
            "sha256",
            "region",
            "role",
            "role_chosen",
            "mark",
            "position",
            "fault_code",
        )
    )
)


class StoredImage(NamedTuple):
    """An image, and what it would take to add it again."""

    id: str
    picture: Picture
    is_damaged: bool


class Stored(NamedTuple):
    """A material with its images."""

    key: int
    name: str
    shop_key: str
    metadata: Metadata
    images: list[StoredImage]

    @property
    def is_handmade(self) -> bool:
        """Whether no import has had a part in it."""
        return not self.shop_key and all(image.picture.source == "" for image in self.images)


def picture_of(image: Record) -> Picture:
    """From a row of `images`."""
    role = image.role if image.role_chosen else ""
    return Picture(
        image.source, image.filename, image.sha256, None, image.region, role, image.mark, image.position
    )


def among(
    connection: Connection,
    statement: "Select[*tuple[Any, ...]]",
    column: Column[Any],
    values: Collection[Any],
) -> Iterator[Record]:
    """The rows of a statement whose `column` has one of any number of values."""
    ordered = sorted(values)
    for start in range(0, len(ordered), _VALUES_A_QUERY):
        yield from connection.execute(statement.where(column.in_(ordered[start : start + _VALUES_A_QUERY])))


def keys_like(
    connection: Connection,
    collection_key: int,
    names: Collection[str],
    shop_keys: Collection[str],
    digests: Collection[str],
) -> set[int]:
    """The materials that have one of these names, keys or pictures."""
    own = select(materials.c.key).filter_by(collection_key=collection_key)
    found = {row.key for row in among(connection, own, materials.c.name, names)}
    found |= {row.key for row in among(connection, own, materials.c.shop_key, shop_keys)}
    shown = among(
        connection, select(images.c.material_key, images.c.collection_key), images.c.sha256, digests
    )
    return found | {row.material_key for row in shown if row.collection_key == collection_key}


def read_stored(
    connection: Connection, collection_key: int, keys: Collection[int] | None = None
) -> dict[int, Stored]:
    """A collection's materials: those with these keys, or else all."""
    rows = select(materials.c.key, materials.c.name, materials.c.shop_key, materials.c.metadata).order_by(
        materials.c.key
    )
    pictures = _IMAGES.order_by(images.c.key)
    if keys is None:
        found: Iterator[Record] = iter(
            connection.execute(rows.where(materials.c.collection_key == collection_key))
        )
    else:
        found = among(connection, rows, materials.c.key, keys)
    stored = {key: Stored(key, name, shop_key or "", metadata, []) for key, name, shop_key, metadata in found}
    for row in among(connection, pictures, images.c.material_key, stored):
        stored[row.material_key].images.append(StoredImage(row.id, picture_of(row), bool(row.fault_code)))
    return stored
