"""The cells of a CSV file or an Excel workbook, row by row."""

import csv
import datetime
import io
import re
import zipfile
from collections.abc import Iterator
from itertools import compress, count
from typing import Any, NamedTuple

from ...errors import InvalidRequestError, TooLargeError
from ...limits import MAX_MANIFEST_BYTES, MAX_MANIFEST_COLUMNS, MAX_MANIFEST_ROWS, MAX_MANIFEST_VALUES

Cell = str | int | float
"""Only a workbook has numbers."""
SEPARATORS = ",;\t|"

_MAX_UNPACKED_BYTES = 3 * MAX_MANIFEST_BYTES
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})"')
_UNCALCULATED = re.compile(
    rb'<c r="(\w+)"(?: s="\d+")?><f(?: [^<>]*)?(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)

csv.field_size_limit(MAX_MANIFEST_BYTES)  # A product's description may hold whole pictures.


class Row(NamedTuple):
    """The filled cells of a row, by column."""

    line: int
    cells: dict[int, Cell]
    width: int
    """How many cells it was written with, filled or not."""


def check_size(rows: int, column: int, cells: int) -> None:
    """Refuse a sheet that is past the limits."""
    if column >= MAX_MANIFEST_COLUMNS or cells > MAX_MANIFEST_VALUES or rows > MAX_MANIFEST_ROWS:
        raise TooLargeError(
            f"The sheet has more than {MAX_MANIFEST_ROWS:,} rows, {MAX_MANIFEST_COLUMNS:,} columns or "
            f"{MAX_MANIFEST_VALUES:,} filled cells. Split it, or delete the columns that you do not need."
        )


def csv_text(data: bytes) -> str:
    """The text of a CSV file."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InvalidRequestError(
            f'The sheet is not UTF-8 text (line {line}). Save it as "CSV UTF-8", '
            "or as .xlsx without a password."
        ) from None


def csv_rows(text: str, separator: str) -> Iterator[Row]:
    """Each row of a CSV file. Cells keep their spaces."""
    end = "\ue000"  # It stays a row of its own only if every quote before it is closed.
    reader = csv.reader(io.StringIO(f"{text}\n{end}", newline=""), delimiter=separator, skipinitialspace=True)
    line = 0
    for raw in reader:
        first, line = line + 1, reader.line_num
        if raw == [end]:
            return
        if raw and raw[-1].endswith(end):
            raise InvalidRequestError(
                f"A quote on line {first} of the sheet is never closed. Is the file cut off?"
            )
        yield Row(
            first,
            {place: raw[place] for place in compress(count(), raw) if not raw[place].isspace()},
            len(raw),
        )


def workbook_sheets(data: bytes) -> dict[str, Iterator[Row]]:
    """The rows of each visible worksheet of an `.xlsx` file, by its title."""
    import openpyxl  # slow to import

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(member.file_size for member in archive.filelist if member.filename.endswith(".xml"))
        if size > _MAX_UNPACKED_BYTES:
            raise TooLargeError(
                f"The workbook unpacks to over {_MAX_UNPACKED_BYTES // 10**6} MB. Save it as CSV."
            )
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    except TooLargeError:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise.
        raise _unreadable() from error
    return {
        sheet.title: _worksheet_rows(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"
    }


def _unreadable() -> InvalidRequestError:
    return InvalidRequestError(
        "The sheet is not an .xlsx file, or is cut off. Save it again as .xlsx or CSV UTF-8."
    )


def _worksheet_rows(sheet: Any) -> Iterator[Row]:
    try:
        merged = _merged_down(sheet)
        above: dict[int, tuple[Cell | None, int]] = {}
        sheet.reset_dimensions()  # Some programs declare too few rows.
        for line, raw in enumerate(sheet.iter_rows(), 1):
            cells = {
                place: value
                for place, cell in enumerate(raw)
                if cell.value is not None and (value := _shown(cell)) != ""
            }
            for place, (first, last) in list(above.items()):
                if line > last:
                    del above[place]
                elif first is not None:
                    cells[place] = first
            above |= {place: (cells.get(place), last) for place, last in merged.get(line, ())}
            yield Row(line, cells, 0)
    except InvalidRequestError:
        raise
    except Exception as error:
        raise _unreadable() from error


def _merged_down(sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """The column and last line of the merged cells that begin on each line.

    Streaming, openpyxl reports neither these nor a formula that has no result, so the XML is searched for
    both.
    """
    from openpyxl.utils import column_index_from_string

    with sheet._get_source() as source:
        xml = source.read()
    if formula := _UNCALCULATED.search(xml):
        raise InvalidRequestError(
            f"The formula in cell {formula[1].decode()} has never been calculated. "
            "Open the file in Excel and save it."
        )
    merged: dict[int, list[tuple[int, int]]] = {}
    for column, first, last in _MERGED.findall(xml):
        merged.setdefault(int(first), []).append((column_index_from_string(column.decode()) - 1, int(last)))
    return merged


def _shown(cell: Any) -> Cell:
    """A cell's value, as text wherever its format changes what it means."""
    value = cell.value
    if isinstance(value, str):
        return "" if value.isspace() else value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if not isinstance(value, int | float):
        return str(value)
    if abs(value) >= 1e15:  # Excel has dropped its last digits.
        return f"{value:.14E}"
    number = float(f"{value:.15g}")
    if cell.number_format.endswith("%"):
        return f"{100 * number:.13g}%"
    if re.fullmatch("00+", cell.number_format) and number.is_integer():
        return str(int(number)).zfill(len(cell.number_format))
    return int(number) if number.is_integer() else number
