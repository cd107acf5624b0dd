"""The JSON manifest, which says exactly what a ZIP or folder holds."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, FailFast, Field, ValidationError

from ..errors import InvalidRequestError, TooLargeError
from ..limits import MAX_MANIFEST_ROWS, MAX_MANIFEST_VALUES
from ..schemas import Metadata, Role

MANIFEST_FILE = "manifest.json"
SHEET_FILE = "manifest.csv"


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class ManifestImage(_Strict):
    """A file of the archive, as an image."""

    file: str
    region: str | None = None
    filename: str | None = None
    """The name that it was first uploaded under."""
    role: Role | None = None
    """Only if a user chose it."""
    mark: str | None = None
    source: str | None = None
    """In an export: where it was imported from. Empty if it was added by hand."""


class ManifestMaterial(_Strict):
    """A material. With no images, it only brings metadata to one that exists."""

    name: str
    key: str | None = None
    metadata: Metadata = {}
    images: Annotated[list[ManifestImage], FailFast()] = []


class Manifest(_Strict):
    """Format 3. Format 2 has no `key` or `source`, and format 1 no `role` or `mark` either."""

    format: Literal[1, 2, 3] = 3
    descriptors: list[str] | None = None
    sheet_sha256: str | None = None
    """Of the CSV that was exported with it, so that an edit there is never silently ignored."""
    materials: Annotated[list[ManifestMaterial], FailFast()] = Field(max_length=MAX_MANIFEST_ROWS)


def read_manifest(data: bytes) -> Manifest:
    """Check and read a manifest file."""
    # Counted roughly, before parsing, since each value takes a hundred times its bytes in memory.
    objects = data.count(b"{") + data.count(b"[")
    if objects > 4 * MAX_MANIFEST_ROWS or objects + data.count(b",") > MAX_MANIFEST_VALUES:
        raise TooLargeError(
            f"{MANIFEST_FILE} has more than {4 * MAX_MANIFEST_ROWS:,} objects and lists, or "
            f"{MAX_MANIFEST_VALUES:,} values. Split it."
        )
    try:
        return Manifest.model_validate_json(data)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the file"
        raise InvalidRequestError(
            f"{MANIFEST_FILE} is not a texturefind manifest ({place}: {first['msg']}). Correct or remove it."
        ) from None
