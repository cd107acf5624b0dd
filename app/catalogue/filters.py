"""Find the materials that a metadata filter allows."""

import json
import operator
from functools import reduce

import numpy as np
from sqlalchemy import ColumnElement, Connection, select

from ..arrays import Integers
from ..errors import InvalidRequestError, TooLargeError
from ..limits import MAX_FILTER_CHOICES, MAX_FILTER_FIELDS
from ..schemas import Metadata
from ..storage.tables import Record, attributes
from .core import Catalogue
from .metadata import as_number, indexed

_BOUNDS = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}


def allowed(catalogue: Catalogue, connection: Connection, collection: Record, wanted: Metadata) -> Integers:
    """The sorted keys of the materials that meet every condition of a filter that has at least one."""
    question = json.dumps(wanted, sort_keys=True)
    return catalogue.answers.get(collection, question, lambda: _allowed(connection, collection.key, wanted))


def _allowed(connection: Connection, collection_key: int, wanted: Metadata) -> Integers:
    if len(wanted) > MAX_FILTER_FIELDS:
        raise TooLargeError(f"A filter may name at most {MAX_FILTER_FIELDS} fields.")
    keys = select(attributes.c.material_key).where(attributes.c.collection_key == collection_key)
    statements = [
        keys.where(attributes.c.field == indexed(field), *_conditions(field, test))
        for field, test in wanted.items()
    ]
    found = (np.unique(np.fromiter(connection.scalars(statement), np.int64)) for statement in statements)
    return reduce(lambda left, right: np.intersect1d(left, right, assume_unique=True), found)


def _conditions(field: str, test: object) -> list[ColumnElement[bool]]:
    tests = test if isinstance(test, dict) and test else {"in": [test]}
    return [_condition(field, name, operand) for name, operand in tests.items()]


def _condition(field: str, name: str, operand: object) -> ColumnElement[bool]:
    if name in _BOUNDS and (number := as_number(operand)) is not None:
        bound: ColumnElement[bool] = _BOUNDS[name](attributes.c.number, number)
        return bound
    if (
        name == "in"
        and isinstance(operand, list)
        and not any(isinstance(one, dict | list) for one in operand)
    ):
        if len(operand) > MAX_FILTER_CHOICES:
            raise TooLargeError(f"The filter on {field!r} may list at most {MAX_FILTER_CHOICES} values.")
        return attributes.c.value.in_([indexed(choice) for choice in operand])
    raise InvalidRequestError(
        f'The filter on {field!r} must be a plain value, {{"in": [values]}}, or numbers under gt, gte, lt '
        'or lte. Reach into nested metadata with dots, as in "size.width".'
    )
