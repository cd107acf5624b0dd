"""Work out which file shows which material, for a ZIP or a folder alike."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ..catalogue.metadata import checked
from ..errors import InvalidRequestError, TexturefindError
from ..imaging.region import Region, parse_mark
from ..names import checked_name, printable
from ..schemas import Failure, Metadata, Role
from .listing import Listed, Listing
from .manifest import MANIFEST_FILE, SHEET_FILE, Manifest, read_manifest
from .sheet import SheetRow, read_sheet


@dataclass(frozen=True)
class Entry:
    """An image to add."""

    file: Listed
    material: str
    region: str | None = None
    filename: str | None = None
    role: Role | None = None
    mark: str | None = None


@dataclass
class Plan:
    """What an import will do, and what is wrong before any picture is opened."""

    entries: list[Entry] = field(default_factory=list)
    metadata: dict[str, Metadata] = field(default_factory=dict)
    """By material. One that has no entry must exist already."""
    failures: list[Failure] = field(default_factory=list)
    warnings: list[Failure] = field(default_factory=list)
    descriptors: list[str] | None = None

    def metadata_alone(self) -> dict[str, Metadata]:
        """The metadata of the materials that have no entry."""
        shown = {entry.material for entry in self.entries}
        return {material: values for material, values in self.metadata.items() if material not in shown}

    @contextmanager
    def reporting(self, file: str) -> Iterator[None]:
        """Report an error as this file's failure, and go on."""
        try:
            yield
        except TexturefindError as error:
            self.failures.append(Failure.of(printable(file), error))

    def warn(self, file: str, code: str, detail: str) -> None:
        """Report something that does not stop a file from being imported."""
        self.warnings.append(Failure(file=printable(file), code=code, detail=detail))


def make_plan(listing: Listing, read: Callable[[Listed], bytes], sheet: bytes | None = None) -> Plan:
    """Plan by `sheet` if given, else by a manifest at the top of the listing, else by folders."""
    top = {file.parts[0].lower(): file for file in listing.files if len(file.parts) == 1}
    sheets = {name: file for name, file in top.items() if file.is_sheet}
    manifests = {*sheets.values(), top.get(MANIFEST_FILE)}
    pictures = [file for file in listing.files if file not in manifests]
    own_sheet = None if sheet is not None else _read_own_sheet(sheets, read)

    plan, covered = Plan(), None
    if MANIFEST_FILE in top and sheet is None:
        manifest = read_manifest(read(top[MANIFEST_FILE]))
        if own_sheet is not None and hashlib.sha256(own_sheet).hexdigest() != manifest.sheet_sha256:
            raise InvalidRequestError(
                f"The CSV differs from the one exported with {MANIFEST_FILE}. "
                "Remove whichever should not count."
            )
        covered = _follow_manifest(plan, listing, manifest)
    elif (sheet := own_sheet if sheet is None else sheet) is not None:
        covered = _follow_sheet(plan, listing, read_sheet(sheet), pictures)

    for file in pictures:
        if covered is None or file not in covered:
            with plan.reporting(file.path):
                plan.entries.append(Entry(file, material := checked_name(file.default_material)))
                if covered is not None and material not in plan.metadata:
                    plan.warn(
                        file.path,
                        "no_row",
                        f"The manifest has no row for it; its path suggests {material!r}.",
                    )
    return plan


def _read_own_sheet(sheets: dict[str, Listed], read: Callable[[Listed], bytes]) -> bytes | None:
    if len(sheets) > 1 and SHEET_FILE not in sheets:
        raise InvalidRequestError(f"There are {len(sheets)} CSV files. Name the right one {SHEET_FILE}.")
    chosen = sheets.get(SHEET_FILE) or next(iter(sheets.values()), None)
    return read(chosen) if chosen else None


def _region(text: str | None) -> str | None:
    return str(Region.parse(text)) if text else None


def _mark(text: str | None) -> str | None:
    return str(parse_mark(text)) if text else None


def _role(text: str) -> Role | None:
    known: dict[str, Role | None] = {"": None, "auto": None, "surface": "surface", "display": "display"}
    if text.lower() not in known:
        raise InvalidRequestError(
            f"An image role is surface or display, not {text!r}. Correct it, or leave it empty."
        )
    return known[text.lower()]


def _follow_manifest(plan: Plan, listing: Listing, manifest: Manifest) -> set[Listed]:
    plan.descriptors, covered = manifest.descriptors, set()
    for material in manifest.materials:
        if not material.images:
            with plan.reporting(material.name):
                _merge(plan, checked_name(material.name), material.metadata, material.name)
        for image in material.images:
            with plan.reporting(image.file):
                covered.add(file := listing.find(image.file))
                name, region, mark = checked_name(material.name), _region(image.region), _mark(image.mark)
                _merge(plan, name, material.metadata, image.file)
                plan.entries.append(Entry(file, name, region, image.filename, image.role, mark))
    return covered


def _follow_sheet(plan: Plan, listing: Listing, rows: list[SheetRow], pictures: list[Listed]) -> set[Listed]:
    covered = set()
    for row in rows:
        if row.file:
            with plan.reporting(row.file):
                covered.add(file := listing.find(row.file))
                name = checked_name(row.material or file.default_material)
                entry = Entry(file, name, _region(row.region), role=_role(row.role), mark=_mark(row.mark))
                _merge(plan, name, row.metadata, row.file)
                plan.entries.append(entry)
    known = plan.metadata.keys() | {file.default_material for file in pictures if file not in covered}
    for row in rows:
        if not row.file:
            with plan.reporting(where := f"manifest line {row.line}"):
                if printable(row.material) not in known:
                    raise InvalidRequestError(
                        f"The row names no file, and no picture is of {row.material!r}. Fill in its file."
                    )
                _merge(plan, checked_name(row.material), row.metadata, where)
    return covered


def _merge(plan: Plan, material: str, metadata: Metadata, where: str) -> None:
    if material in plan.metadata and (not metadata or plan.metadata[material] == metadata):
        return
    before = plan.metadata.get(material, {})
    plan.metadata[material] = checked(before | metadata)
    for key in metadata:
        if before.get(key, metadata[key]) != metadata[key]:
            detail = (
                f"{key!r} of {material!r} is {before[key]!r} on an earlier row; {metadata[key]!r} is kept."
            )
            plan.warn(where, "conflicting_rows", detail)
