"""The cells of the product's own CSV export, which keep each value's type through a spreadsheet.

Numbers, lists, objects, booleans and null are written as JSON. Text is written as it is, with an apostrophe
in front if it would otherwise be run as a formula, or be read as something else.
"""

import json
import re
from contextlib import suppress
from typing import Any

from ...spreadsheets import safe_cell
from . import numbers
from .cells import Cell

_JSON_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,400})(\.[0-9]+)?(e[-+][0-9]+)?")
_WORDS = {"true": True, "false": False, "null": None}


def exported_cell(value: object) -> Cell:
    """The cell for a value of metadata."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value
    if not isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    return f"'{value}" if _needs_guard(value) else value


def exported_value(cell: Cell, *, json_numbers: bool) -> Any:
    """The inverse of `exported_cell`.

    Numbers in a spreadsheet's own style are left as text, for the caller.
    """
    if not isinstance(cell, str):
        return str(cell)
    if cell.startswith("'") and _needs_guard(cell[1:]):
        return cell[1:]
    if cell.lower() in _WORDS:
        return _WORDS[cell.lower()]
    if cell.startswith(("[", "{")) or (json_numbers and _JSON_NUMBER.fullmatch(cell)):
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
    return cell


def _needs_guard(text: str) -> bool:
    bare = text.lstrip("'")
    return bool(
        not bare[:1].strip()
        or safe_cell(bare) != bare
        or bare.startswith(("[", "{"))
        or bare.lower() in _WORDS
        or _JSON_NUMBER.fullmatch(bare)
        or numbers.read(bare.strip())
    )
