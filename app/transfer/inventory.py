"""The files that a source holds, by digest.

The command makes the list of a folder; the service, that of a ZIP.
"""

import hashlib
from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import Annotated, NamedTuple

from pydantic import BaseModel, FailFast, Field, ValidationError

from ..errors import InvalidRequestError, TooLargeError
from ..limits import MAX_MANIFEST_ROWS
from ..schemas import Failure, Use
from .listing import Listed, Listing
from .manifest import MANIFEST_FILE, SHEET_FILE, read_manifest


class Entry(NamedTuple):
    """A file's path or URL, and its digest.

    If it could not be read, the digest is empty and `fault` says why.
    """

    path: str
    sha256: Annotated[str, Field(pattern="^([0-9a-f]{64})?$")]
    fault: Failure | None = None
    place: Annotated[int | None, Field(ge=0)] = None
    """Where it is in the ZIP that the service holds."""


class Inventory(BaseModel):
    """The `listing` of a plan."""

    files: Annotated[list[Entry], FailFast()] = []
    urls: Annotated[list[Entry], FailFast()] = []


class Choices(BaseModel):
    """How the user wants a source to be imported."""

    sync: bool = False
    allow_removals: int = 0
    columns: dict[str, Use] = {}
    include: list[str] = []
    exclude: list[str] = []
    material: str = ""
    undo: bool = False

    def wants(self, path: str) -> bool:
        """Whether `include` and `exclude` let a file in.

        A pattern may match any folder or ending of its path.
        """
        if not (self.include or self.exclude):
            return True
        padded = f"/{path.partition('?')[0].lower()}/"

        def matches(patterns: list[str]) -> bool:
            return any(fnmatchcase(padded, f"*/{pattern.lower().strip('/')}/*") for pattern in patterns)

        return (not self.include or matches(self.include)) and not matches(self.exclude)


def read_inventory(data: bytes) -> Inventory:
    """Check a listing that a client sent."""
    if (
        data.count(b"[") + data.count(b"{") > 2 * MAX_MANIFEST_ROWS
        or data.count(b",") > 8 * MAX_MANIFEST_ROWS
    ):
        raise TooLargeError(
            f"The listing has more than {MAX_MANIFEST_ROWS:,} files. Import the folder in parts."
        )
    try:
        sent = Inventory.model_validate_json(data)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the file"
        raise InvalidRequestError(f"The listing is not valid ({place}: {first['msg']}). See /docs.") from None
    if any(entry.place is not None for entry in (*sent.files, *sent.urls)):
        raise InvalidRequestError('An entry of the listing is [path, sha256], or [path, "", fault].')
    return sent


def separate_sheet(
    listing: Listing, read: Callable[[Listed], bytes], given: bytes | None
) -> tuple[bytes | None, list[Listed]]:
    """The sheet or manifest that counts, and the other files.

    One that is `given` goes before any at the top.
    """
    top = {file.parts[0].lower(): file for file in listing.files if len(file.parts) == 1}
    sheets = {name: file for name, file in top.items() if file.is_sheet}
    others = [file for file in listing.files if not file.is_sheet and file != top.get(MANIFEST_FILE)]
    if given is not None:
        return given, others
    if len(sheets) > 1 and SHEET_FILE not in sheets:
        raise InvalidRequestError(f"There are {len(sheets)} sheets. Give the right one as the manifest.")
    chosen = sheets.get(SHEET_FILE) or next(iter(sheets.values()), None)
    sheet = read(chosen) if chosen else None
    if MANIFEST_FILE not in top:
        return sheet, others
    manifest = read(top[MANIFEST_FILE])
    if sheet is not None and hashlib.sha256(sheet).hexdigest() != read_manifest(manifest).sheet_sha256:
        raise InvalidRequestError(
            f"The CSV differs from the one exported with {MANIFEST_FILE}. Remove whichever should not count."
        )
    return manifest, others
