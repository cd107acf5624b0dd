"""The metadata fields that a collection's materials have."""

import json

from sqlalchemy import Connection, func, select

from ..limits import MAX_MANIFEST_COLUMNS
from ..names import folded
from ..schemas import MetadataField
from ..storage.tables import attributes
from .core import Catalogue
from .lookups import find_collection
from .metadata import HASHED, indexed

_MAX_FIELDS = 200
_MAX_VALUES = 50


def list_fields(catalogue: Catalogue, *, collection: str) -> list[MetadataField]:
    """The metadata fields in use, by name, with what they hold."""
    with catalogue.database.read() as connection:
        row = find_collection(connection, collection)
        return catalogue.answers.get(row, "fields", lambda: _fields(connection, row.key))


def find_values(catalogue: Catalogue, *, collection: str, field: str, text: str) -> list[str]:
    """The words in a field that have `text` in them, in any letter case. Those that equal it come first."""

    def folded_values() -> list[tuple[str, str]]:
        own = select(attributes.c.value).distinct().filter_by(collection_key=row.key, field=indexed(field))
        values = map(json.loads, connection.scalars(own.where(attributes.c.value.startswith('"'))))
        return sorted((folded(value), value) for value in values)

    with catalogue.database.read() as connection:
        row, wanted = find_collection(connection, collection), folded(text)
        found = [
            pair for pair in catalogue.answers.get(row, ("values", field), folded_values) if wanted in pair[0]
        ]
    return [value for _, value in sorted(found, key=lambda pair: pair[0] != wanted)[:_MAX_VALUES]]


def field_names(connection: Connection, collection_key: int) -> list[str]:
    """The fields in use, found by one step along the index for each."""
    following = select(func.min(attributes.c.field)).where(attributes.c.collection_key == collection_key)
    found = ['"']  # Each is a JSON string, unless it was too long to keep.
    while len(found) <= MAX_MANIFEST_COLUMNS and (
        field := connection.scalar(following.where(attributes.c.field > found[-1]))
    ):
        if field.startswith(HASHED):
            break
        found.append(field)
    return [json.loads(field) for field in found[1:]]


def _fields(connection: Connection, collection_key: int) -> list[MetadataField]:
    own = attributes.c.collection_key == collection_key
    bounds = select(attributes.c.field, func.min(attributes.c.number), func.max(attributes.c.number))
    bounds = bounds.where(own, ~attributes.c.field.startswith(HASHED)).group_by(attributes.c.field)
    # Stored numbers are JSON that begins with a minus or a digit. This way the index alone gives the answer.
    is_text = ((attributes.c.value < "-") | (attributes.c.value > ":")) & ~attributes.c.value.startswith(
        HASHED
    )
    values = select(attributes.c.value).where(own, is_text).group_by(attributes.c.value)
    values = values.order_by(func.count().desc(), attributes.c.value).limit(_MAX_VALUES)
    return [
        MetadataField(
            name=json.loads(field),
            values=[
                json.loads(value) for value in connection.scalars(values.where(attributes.c.field == field))
            ],
            least=least,
            most=most,
        )
        for field, least, most in connection.execute(
            bounds.order_by(attributes.c.field).limit(_MAX_FIELDS)
        ).all()
    ]
