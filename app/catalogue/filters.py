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
from ..storage.tables import Record, attributes, materials
from .core import Catalogue
from .metadata import as_number, checked, indexed

_BOUNDS = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}


def allowed(catalogue: Catalogue, connection: Connection, collection: Record, wanted: Metadata) -> Integers:
    """The sorted keys of the materials that meet every condition of a filter that has at least one."""
    question = json.dumps(wanted, sort_keys=True)
    return catalogue.answers.get(collection, question, lambda: _allowed(connection, collection.key, wanted))


def check(wanted: Metadata) -> None:
    """Refuse a filter that is not valid."""
    if len(wanted) > MAX_FILTER_FIELDS:
        raise TooLargeError(f"A filter may name at most {MAX_FILTER_FIELDS} fields.")
    for field, test in checked(wanted, "filter").items():
        _conditions(field, test)


def _allowed(connection: Connection, collection_key: int, wanted: Metadata) -> Integers:
    check(wanted)

    def having(field: str, conditions: list[ColumnElement[bool]]) -> Integers:
        own = select(attributes.c.material_key).filter_by(collection_key=collection_key, field=indexed(field))
        return np.unique(np.fromiter(connection.scalars(own.where(*conditions)), np.int64))

    tests = {field: _conditions(field, test) for field, test in wanted.items()}
    passing = [having(field, required) for field, (required, _) in tests.items() if required]
    if not passing:
        everyone = select(materials.c.key).filter_by(collection_key=collection_key).order_by(materials.c.key)
        passing = [np.fromiter(connection.scalars(everyone), np.int64)]
    keys = reduce(lambda left, right: np.intersect1d(left, right, assume_unique=True), passing)
    for field, (_, forbidden) in tests.items():
        for condition in forbidden:
            keys = np.setdiff1d(keys, having(field, [condition]), assume_unique=True)
    return keys


def _conditions(field: str, test: object) -> tuple[list[ColumnElement[bool]], list[ColumnElement[bool]]]:
    """What one of the field's values must meet, and what none of them may."""
    required: list[ColumnElement[bool]] = []
    forbidden: list[ColumnElement[bool]] = []
    for name, operand in (test if isinstance(test, dict) and test else {"in": [test]}).items():
        if name in _BOUNDS and (number := as_number(operand)) is not None:
            required.append(_BOUNDS[name](attributes.c.number, number))
        elif name == "exists" and isinstance(operand, bool):
            (required if operand else forbidden).append(
                attributes.c.value.not_in([indexed(None), indexed("")])
            )
        elif name in ("in", "not_in", "ne"):
            (required if name == "in" else forbidden).append(
                _one_of(field, [operand] if name == "ne" else operand)
            )
        else:
            raise _invalid(field)
    return required, forbidden


def _one_of(field: str, choices: object) -> ColumnElement[bool]:
    if not isinstance(choices, list) or any(isinstance(choice, dict | list) for choice in choices):
        raise _invalid(field)
    if len(choices) > MAX_FILTER_CHOICES:
        raise TooLargeError(f"The filter on {field!r} may list at most {MAX_FILTER_CHOICES} values.")
    return attributes.c.value.in_([indexed(choice) for choice in choices])


def _invalid(field: str) -> InvalidRequestError:
    return InvalidRequestError(
        f"The filter on {field!r} must be a plain value, or an object with: a list under in or not_in; "
        "a value under ne; numbers under gt, gte, lt or lte; or true or false under exists. "
        'Reach into nested metadata with dots, as in "size.width".'
    )
