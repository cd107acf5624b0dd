"""Turn the cells of a sheet's metadata columns into text, numbers and lists."""

import html
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from ...errors import InvalidRequestError
from ...schemas import Metadata
from ..products import Notes
from . import numbers
from .cells import Cell, Row
from .columns import Columns, text_of
from .exported import exported_value
from .numbers import Reading

_USUAL_MARK = {",": ".", ";": ","}
"""The decimal mark that goes with a separator."""
_CODES = re.compile(
    r"\b(sku|code|barcode|ean|gtin|upc|mpn|isbn|id|key|handle|number|no|ref|reference)\b", re.IGNORECASE
)
_AMOUNTS = re.compile(r"price|cost|stock|qty|quantity|weight", re.IGNORECASE)
_ZERO_PADDED_OR_LONG = re.compile(r"0\d+|\d{16,}")
_MARKUP = re.compile(r"<(style|script)\b[^<]*|</?[a-zA-Z!][^<>]*>|\\n")
_EXAMPLES = 3


def split_list(text: str) -> list[str]:
    """The items of a cell such as `indoor, matt`. WooCommerce writes a comma within one as `\\,`."""
    items = (item.strip().replace("\\,", ",") for item in re.split(r"(?<!\\),|[;|\n]", text))
    return list(dict.fromkeys(filter(None, items)))


class Values:
    """The value of each distinct cell of each metadata column. Whatever is odd is reported to `notes`."""

    def __init__(self, columns: Columns, rows: Sequence[Row], notes: Notes) -> None:
        self._columns, self._notes, self._rows = columns, notes, rows
        cells: dict[int, Counter[Cell]] = {place: Counter() for place in columns.fields}
        for row in rows:
            for place in row.cells.keys() & cells.keys():
                cells[place][row.cells[place]] += 1
        self._values = {place: {cell: self._text(place, cell) for cell in cells[place]} for place in cells}
        readings = {place: found for place in cells if (found := self._numbers(place, cells[place]))}
        proven = {place: _proven_marks(found) for place, found in readings.items()}
        everywhere = set().union(*proven.values())
        for place, found in readings.items():
            marks = proven[place] or everywhere
            self._values[place] |= {
                cell: self._settle(place, cell, reading, marks) for cell, reading in found.items()
            }

    def of(self, row: Row) -> Metadata:
        """A row's metadata. An empty cell gives no field."""
        fields = self._columns.fields
        return {
            fields[place]: self._values[place][cell] for place, cell in row.cells.items() if place in fields
        }

    def _text(self, place: int, cell: Cell) -> Any:
        columns = self._columns
        if columns.layout == "export":
            return exported_value(cell, json_numbers=columns.table.separator == ",")
        text = text_of(cell)
        if columns.uses[place] == "list":
            return split_list(text)
        if columns.layout != "sheet" and columns.fields[place].endswith("description"):
            return " ".join(html.unescape(_MARKUP.sub(" ", text)).split())
        return text.removeprefix("'") if text[1:].isdigit() else text  # Shopify guards codes so.

    def _numbers(self, place: int, cells: Counter[Cell]) -> dict[Cell, Reading]:
        """The reading of each cell that is to be a number."""
        field, values = self._columns.fields[place], self._values[place]
        texts = {cell: str(cell).strip() for cell in cells if isinstance(values[cell], str)}
        if shortened := [cell for cell, text in texts.items() if numbers.SHORTENED.fullmatch(text)]:
            lost = "cells that Excel has shortened. Format the column as text, and enter them again"
            self._report(place, "shortened_code", shortened, lost)
        found = {
            cell: reading
            for cell, text in texts.items()
            if (
                reading := numbers.read(text)
                if isinstance(cell, str)
                else Reading({".": cell, ",": cell}, "")
            )
        }
        if self._columns.layout == "export" or not found:
            return found
        odd = [cell for cell in texts if cell not in found]
        if odd and not _AMOUNTS.search(field):
            are_codes = _CODES.search(field.replace("_", " ")) or any(
                _ZERO_PADDED_OR_LONG.fullmatch(values[cell]) for cell in odd
            )
            if are_codes or sum(cells[cell] for cell in found) < len(odd):
                return {}
        if odd:
            self._report(
                place,
                "not_a_number",
                odd,
                "cells that are not numbers. They stay text, and no range finds them",
            )
        currencies = {reading.currency: cell for cell, reading in found.items() if reading.currency}
        if len(currencies) > 1:
            self._report(
                place,
                "mixed_currencies",
                list(currencies.values()),
                "several currencies, which are not converted",
            )
        return found

    def _settle(self, place: int, cell: Cell, reading: Reading, marks: set[str]) -> numbers.Number:
        """`1.250` could be 1.25 or 1250. Other cells settle it, or else the currency or the separator."""
        if not reading.is_doubtful:
            return next(iter(reading.by_mark.values()))
        if len(marks) == 1:
            return reading.by_mark[next(iter(marks))]
        usual = _USUAL_MARK.get(self._columns.table.separator, "")
        if reading.currency.endswith(("$", "£")) and "," in str(cell):
            return reading.by_mark["."]
        if usual and usual in str(cell) and not reading.currency:
            return reading.by_mark[usual]
        one, other = sorted(reading.by_mark.values())
        raise InvalidRequestError(
            f"In the sheet's column {self._columns.fields[place]!r}, {cell} could mean {one} or {other}. "
            "Save the column without thousands marks, or with a number of decimals other than three."
        )

    def _report(self, place: int, code: str, cells: Sequence[Cell], what: str) -> None:
        def example(cell: Cell) -> str:
            line = next(row.line for row in self._rows if row.cells.get(place) == cell)
            return f"{str(cell)[:40]!r} on line {line}"

        examples = ", ".join(map(example, cells[:_EXAMPLES]))
        more = f", and {len(cells) - _EXAMPLES:,} others" if len(cells) > _EXAMPLES else ""
        self._notes.warn(f"column {self._columns.fields[place]}", code, f"It has {what}: {examples}{more}.")


def _proven_marks(readings: dict[Cell, Reading]) -> set[str]:
    return {mark for reading in readings.values() if len(reading.by_mark) == 1 for mark in reading.by_mark}
