"""Check users' JSON, and flatten it into the values that filters match."""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

from ..errors import InvalidRequestError, TooLargeError
from ..limits import MAX_METADATA_BYTES, MAX_METADATA_DEPTH
from ..schemas import Metadata

_LONGEST_INDEXED = 200
HASHED = "#"
"""Begins an indexed value that was too long to keep. No JSON text does."""


def parse_object(text: str, what: str) -> Metadata:
    """Read a JSON object from a form field."""
    try:
        value = json.loads(text)
    except RecursionError:
        raise _too_deep(what) from None
    except ValueError as error:
        raise InvalidRequestError(f"The {what} is not valid JSON: {error}.") from error
    if not isinstance(value, dict):
        raise InvalidRequestError(f'The {what} must be a JSON object, such as {{"kind": "tile"}}.')
    return checked(value, what)


def checked(value: Metadata, what: str = "metadata") -> Metadata:
    """The same object, if it is within the limits and can be written as JSON again."""
    level: list[Any] = [value]
    for _ in range(MAX_METADATA_DEPTH):
        parts = (item.values() if isinstance(item, dict) else item for item in level)
        level = [each for part in parts for each in part if isinstance(each, dict | list)]
    if level:
        raise _too_deep(what)
    try:
        size = len(json.dumps(value, allow_nan=False, ensure_ascii=False).encode())
    except ValueError as error:
        raise InvalidRequestError(f"The {what} holds NaN, infinity or broken Unicode. Remove it.") from error
    if size > MAX_METADATA_BYTES:
        raise TooLargeError(f"The {what} has {size:,} bytes, over the limit of {MAX_METADATA_BYTES:,}.")
    return value


def _too_deep(what: str) -> TooLargeError:
    return TooLargeError(f"The {what} is nested more than {MAX_METADATA_DEPTH} levels deep. Flatten it.")


def flatten(value: object, field: str = "") -> Iterator[tuple[str, object]]:
    """Each plain value with its field. Nested keys are joined by dots; a list gives each of its items."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from flatten(inner, f"{field}.{key}" if field else key)
    elif isinstance(value, list):
        for inner in value:
            yield from flatten(inner, field)
    else:
        yield field, value


def as_number(value: object) -> float | None:
    """The value as a range filter sees it."""
    if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e308:
        return float(value)
    return None


def indexed(value: object) -> str:
    """A field or a plain value as the index holds it: equal exactly when the values are, so 1 and 1.0 too."""
    text = json.dumps(
        int(value) if isinstance(value, float) and value.is_integer() else value, ensure_ascii=False
    )
    return text if len(text) <= _LONGEST_INDEXED else HASHED + hashlib.sha256(text.encode()).hexdigest()
