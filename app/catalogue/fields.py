"""The metadata fields that a collection's materials have."""

import json

from sqlalchemy import Connection, func, select

from ..schemas import MetadataField
from ..storage.tables import attributes
from .core import Catalogue
from .lookups import find_collection
from .metadata import HASHED

_MAX_FIELDS = 200
_MAX_VALUES = 50


def list_fields(catalogue: Catalogue, *, collection: str) -> list[MetadataField]:
    """The metadata fields in use, by name, with what they hold."""
    with catalogue.database.read() as connection:
        row = find_collection(connection, collection)
        return catalogue.answers.get(row, "fields", lambda: _fields(connection, row.key))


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
