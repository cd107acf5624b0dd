"""Find the header and the rows of a sheet, as spreadsheets really save it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice

from ...errors import InvalidRequestError
from ...limits import MAX_MANIFEST_COLUMNS
from ..listing import is_picture_name
from .cells import SEPARATORS, Cell, Row, check_size, csv_rows, csv_text, workbook_sheets
from .headings import USES, plain

_HEADER_WITHIN_ROWS = 50
_PEEKED_CHARACTERS = 1_000_000

_Merit = tuple[bool, int, int, int]


@dataclass(frozen=True)
class Table:
    """A sheet's headings, as they were written, and the rows under them."""

    headings: list[str]
    rows: list[Row]
    separator: str
    """Empty for a workbook."""


def read_table(data: bytes) -> Table:
    """Read a CSV or `.xlsx` file. Title rows, empty rows and repeated headers are left out."""
    return _of_workbook(data) if data.startswith(b"PK\3\4") else _of_csv(csv_text(data))


def _of_csv(text: str) -> Table:
    candidates = []
    for separator in SEPARATORS:
        first: list[Row] = []
        with suppress(InvalidRequestError):  # With another separator, quotes need not pair up.
            first.extend(islice(csv_rows(text[:_PEEKED_CHARACTERS], separator), _HEADER_WITHIN_ROWS))
        if header := _header_among(first):
            candidates.append((*header, separator))
    if not candidates:
        raise _no_header()
    _, row, separator = max(candidates, key=lambda candidate: candidate[0])
    table = _table(row, csv_rows(text, separator), separator)
    if (
        len(rows := table.rows) > 1
        and not text.endswith(("\n", "\r"))
        and rows[-1].width < min(each.width for each in rows[:-1])
    ):
        raise InvalidRequestError(
            f"The sheet ends in the middle of line {rows[-1].line}, so it seems to be cut off. "
            "Export it again."
        )
    return table


def _of_workbook(data: bytes) -> Table:
    found = {}
    for title, rows in workbook_sheets(data).items():
        first = list(islice(rows, _HEADER_WITHIN_ROWS))
        if header := _header_among(first):
            found[title] = header[0][:2], header[1], chain(first, rows)
    if not found:
        raise _no_header()
    best = max(merit for merit, _, _ in found.values())
    titles = [title for title in found if found[title][0] == best]
    if len(titles) > 1:
        raise InvalidRequestError(
            f"The worksheets {titles[0]!r} and {titles[1]!r} could both be the products. Hide all but one."
        )
    return _table(*found[titles[0]][1:], "")


def _no_header() -> InvalidRequestError:
    return InvalidRequestError("The sheet has no header row. Head two columns `file` and `name`.")


def _header_among(rows: list[Row]) -> tuple[_Merit, Row] | None:
    """The row with the most known headings or, if none has any, the first of the fullest."""
    candidates = []
    for row in rows:
        texts = [str(cell) for cell in islice(row.cells.values(), MAX_MANIFEST_COLUMNS + 1)]
        if any(map(is_picture_name, texts)):  # The products have begun.
            break
        uses = {USES.get(plain(text)) for text in texts} - {None}
        if uses or len(texts) > 1:
            candidates.append(((len(texts) > 1, len(uses), 0 if uses else len(texts), -row.line), row))
    return max(candidates, key=lambda candidate: candidate[0], default=None)


def _folded(cell: Cell) -> str:
    return str(cell).strip().lower()


def _table(header: Row, rows: Iterator[Row], separator: str) -> Table:
    check_size(0, max(header.cells), 0)
    repeated = {place: _folded(cell) for place, cell in header.cells.items()}
    body: list[Row] = []
    filled, last = 0, max(header.cells)
    for row in rows:
        if row.line <= header.line or all(
            _folded(cell) == repeated.get(place) for place, cell in row.cells.items()
        ):
            continue
        filled, last = filled + len(row.cells), max(last, *row.cells)
        check_size(len(body), last, filled)
        if separator and last >= header.width:
            raise InvalidRequestError(
                f"Line {row.line} of the sheet has more cells than the header. "
                f"Put quotes around text that holds {separator!r}."
            )
        body.append(row)
    return Table([str(header.cells.get(place, "")) for place in range(last + 1)], body, separator)
