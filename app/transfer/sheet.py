"""Read a CSV manifest as spreadsheets really save it."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from itertools import compress, count, islice

from ..errors import InvalidRequestError, TooLargeError
from ..limits import MAX_MANIFEST_COLUMNS, MAX_MANIFEST_ROWS, MAX_MANIFEST_VALUES
from ..schemas import Metadata
from ..spreadsheets import plain_cell
from .numbers import numeric_columns

_SEPARATORS = ",;\t|"
_HEADER_WITHIN_ROWS = 50
# The first heading that a sheet has takes the role; any others are metadata.
_ROLES = {
    "file": ("file", "filename", "filepath", "path", "image", "imagefile", "picture", "photo"),
    "material": ("material", "materialname", "name", "product", "productname"),
    "region": ("imageregion",),
    "role": ("imagerole",),
    "mark": ("imagemark",),
}


@dataclass(frozen=True)
class SheetRow:
    """One row. Its texts are empty where it gives none."""

    line: int
    file: str
    material: str
    region: str
    role: str
    mark: str
    metadata: Metadata


@dataclass(frozen=True)
class _Header:
    separator: str
    row: int
    headings: list[str]
    roles: dict[str, int]

    @property
    def merit(self) -> tuple[bool, int, int, int]:
        filled = sum(map(bool, self.headings))
        return filled > 1, len(self.roles), -self.row, filled


def read_sheet(data: bytes) -> list[SheetRow]:
    """The rows under the header. Headings become metadata keys, in lower case."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InvalidRequestError(
            f'The manifest is not UTF-8 text (line {line}). Save it as "CSV UTF-8".'
        ) from None
    header = _find_header(text)
    body = _read_body(text, header)
    names = _metadata_columns(header, [cells for _, cells in body])
    # A row of units or notes names nothing, and must not make a column of numbers into text.
    naming = [cells for _, cells in body if cells.keys() & header.roles.values()]
    filled = {name: [cells[place] for cells in naming if place in cells] for place, name in names.items()}
    numbers = numeric_columns(filled, header.separator)

    def row(line: int, cells: dict[int, str]) -> SheetRow:
        file, material, region, image_role, mark = (
            cells.get(header.roles.get(role, -1), "") for role in _ROLES
        )
        texts = {names[place]: cell for place, cell in cells.items() if place in names}
        metadata = {name: numbers.get(name, {}).get(cell, cell) for name, cell in texts.items()}
        return SheetRow(line, file, material, region, image_role, mark, metadata)

    return [row(line, cells) for line, cells in body]


def _heading(cell: str) -> str:
    return " ".join(plain_cell(cell.strip()).lower().split())


def _find_header(text: str) -> _Header:
    candidates = []
    for separator in _SEPARATORS:
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        try:
            for number, cells in enumerate(islice(rows, _HEADER_WITHIN_ROWS)):
                headings = [_heading(cell) for cell in cells[: MAX_MANIFEST_COLUMNS + 1]]
                plain = [re.sub(r"[\W_]", "", heading) for heading in headings]
                places = {
                    role: [plain.index(name) for name in names if name in plain]
                    for role, names in _ROLES.items()
                }
                if roles := {role: found[0] for role, found in places.items() if found}:
                    candidates.append(_Header(separator, number, headings, roles))
        except csv.Error:
            continue
    if not candidates:
        raise InvalidRequestError(
            "The manifest has no header row. Head two columns `file` and `material`; save it as CSV UTF-8."
        )
    return max(candidates, key=lambda header: header.merit)


def _read_body(text: str, header: _Header) -> list[tuple[int, dict[int, str]]]:
    """Each row's line number, and its filled cells by column."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=header.separator, skipinitialspace=True)
    width, line, filled = len(header.headings), 0, 0
    body: list[tuple[int, dict[int, str]]] = []
    repeated = {place: heading for place, heading in enumerate(header.headings) if heading}
    unpaired_quote = text.count('"') % 2
    try:
        for number, raw in enumerate(reader):
            first, line = line + 1, reader.line_num
            texts = ((place, raw[place].strip()) for place in compress(count(), raw))
            cells = {place: plain_cell(text).replace("\r\n", "\n") for place, text in texts if text}
            filled += len(cells)
            _check_size(len(body), max(cells, default=0), filled)
            if number <= header.row or all(
                _heading(cell) == repeated.get(place) for place, cell in cells.items()
            ):
                continue
            if max(cells) >= width:
                raise InvalidRequestError(
                    f"Line {first} of the manifest has more cells than the header. "
                    f"Put quotes around text that holds {header.separator!r}."
                )
            if line > first and unpaired_quote:
                raise InvalidRequestError(
                    f"A quote on line {first} of the manifest is never closed. Close it."
                )
            body.append((first, cells))
    except csv.Error as error:
        raise InvalidRequestError(f"Line {line + 1} of the manifest cannot be read: {error}.") from error
    return body


def _check_size(row: int, column: int, cells: int) -> None:
    if column >= MAX_MANIFEST_COLUMNS or cells > MAX_MANIFEST_VALUES or row > MAX_MANIFEST_ROWS:
        raise TooLargeError(
            f"The manifest has more than {MAX_MANIFEST_ROWS:,} rows, {MAX_MANIFEST_COLUMNS:,} columns or "
            f"{MAX_MANIFEST_VALUES:,} filled cells. Split it, or delete the columns that you do not need."
        )


def _metadata_columns(header: _Header, rows: list[dict[int, str]]) -> dict[int, str]:
    used = sorted({place for cells in rows for place in cells})
    names = {
        place: header.headings[place] or f"column {place + 1}"
        for place in used
        if place not in header.roles.values()
    }
    for name, times in Counter(names.values()).items():
        if times > 1:
            raise InvalidRequestError(
                f"The manifest has {times} columns headed {name!r}. Rename all but one."
            )
    return names
