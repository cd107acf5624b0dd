"""Decide which columns of a spreadsheet are numbers, and how their marks are meant."""

import re
from collections.abc import Mapping, Sequence

from ..errors import InvalidRequestError

Number = int | float
_MAX_DIGITS = 15
"""A longer row of digits is a code, and a float would not keep it."""
_SPACERS = " \u00a0\u202f\u2009'\u2019"
_FORMS = {
    mark: re.compile(
        rf"[-\u2212]?(?P<whole>0|[1-9]\d*|[1-9]\d{{0,2}}(?P<gap>[{other}{_SPACERS}])\d{{3}}(?:(?P=gap)\d{{3}})*)?"
        rf"(?:[{mark}](?P<fraction>\d+)(?P<power>[eE][-+]\d\d?)?)?",
        re.ASCII,
    )
    for mark, other in (".,", ",.")
}
_USUAL_MARK = {",": ".", ";": ","}
"""The decimal mark that goes with a separator."""


def _number(cell: str, mark: str) -> Number | None:
    form = _FORMS[mark].fullmatch(cell)
    if form is None or not (form["whole"] or form["fraction"]):
        return None
    digits = re.sub(r"\D", "", form["whole"] or "0")
    if len(digits) > _MAX_DIGITS:
        return None
    value = float(f"{digits}.{form['fraction']}{form['power'] or ''}") if form["fraction"] else int(digits)
    value = int(value) if value == int(value) and abs(value) < 10**_MAX_DIGITS else value
    return -value if cell[0] in "-\u2212" else value


def _readings(cells: Sequence[str]) -> dict[str, dict[str, Number]]:
    """For each decimal mark under which every cell is a number, what each cell is."""
    readings = {}
    for mark in _FORMS:
        values = {cell: number for cell in cells if (number := _number(cell, mark)) is not None}
        if len(values) == len(set(cells)):
            readings[mark] = values
    return readings


def numeric_columns(columns: Mapping[str, Sequence[str]], separator: str) -> dict[str, dict[str, Number]]:
    """The value of each cell, for the columns whose cells are all numbers. Pass no empty cells.

    `1.250` alone could be 1.25 or 1250. The other columns settle it, or else the separator.
    """
    readings = {name: found for name, cells in columns.items() if (found := _readings(cells))}
    proven = {mark for found in readings.values() if len(found) == 1 for mark in found}
    numeric = {}
    for name, found in readings.items():
        doubtful = [cell for cell in columns[name] if len({values[cell] for values in found.values()}) > 1]
        if not doubtful:
            numeric[name] = next(iter(found.values()))
        elif len(proven) == 1:
            numeric[name] = found[next(iter(proven))]
        elif (usual := _USUAL_MARK.get(separator)) and usual in doubtful[0]:
            numeric[name] = found[usual]
        else:
            one, other = sorted(values[doubtful[0]] for values in found.values())
            raise InvalidRequestError(
                f"In the manifest's column {name!r}, {doubtful[0]} could mean {one} or {other}. "
                "Save the column without thousands marks, or with a number of decimals other than three."
            )
    return numeric


def typed_number(text: str) -> Number | None:
    """The number that someone typed, if it is one. A lone point is a decimal mark, as in a comma CSV."""
    found = {mark: number for mark in _FORMS if (number := _number(text, mark)) is not None}
    if len(set(found.values())) > 1 and "." not in text:
        one, other = sorted(found.values())
        raise InvalidRequestError(f"{text} could mean {one} or {other}. Type one of those.")
    return next(iter(found.values()), None)
