"""Read a source as products whose pictures have digests."""

from collections.abc import Callable, Collection
from dataclasses import replace

from ..catalogue.metadata import checked
from ..errors import InvalidRequestError, NotFoundError, TexturefindError
from ..imaging.region import Region, parse_mark
from ..names import checked_name, folded, sort_key
from .inventory import Choices, Entry, Inventory
from .listing import Listed, digest_in
from .manifest import read_manifest
from .pbr import folder_materials
from .pictures import Finder, StoredFinder, cannot_change, found_as, is_url, path_of
from .products import Picture, Product, Source
from .sheets.reading import read_sheet

_NO_DOWNLOAD = (
    "The service fetches nothing. Add the picture's file, or import with the command, which downloads it."
)


def read_source(
    sheet: bytes | None,
    inventory: Inventory,
    choices: Choices,
    known_fields: Collection[str],
    stored: Callable[[], StoredFinder],
) -> Source:
    """The products of a sheet or manifest, or else of the folders.

    `stored` is called only if the sheet names a picture that did not come with it.
    """
    reader = _Reader(Finder(inventory), choices, stored)
    if sheet is not None and sheet.lstrip().startswith(b"{"):
        reader.read_manifest(sheet)
    elif sheet is not None:
        reader.source = read_sheet(sheet, choices.columns, known_fields)
        reader.find_listed()
    reader.add_folders()
    return reader.finished()


class _Reader:
    def __init__(self, finder: Finder, choices: Choices, stored: Callable[[], StoredFinder]) -> None:
        self._finder, self._choices, self._stored = finder, choices, stored
        self._used: set[Listed] = set()
        self.source = Source("folders")

    def read_manifest(self, data: bytes) -> None:
        manifest = read_manifest(data)
        self.source = Source("manifest", descriptors=manifest.descriptors, names_pictures=True)
        for line, material in enumerate(manifest.materials, 1):
            product = Product(material.name, material.key or "", material.metadata, line=line)
            for image in material.images:
                wanted = Picture(
                    image.file,
                    image.filename or "",
                    region=image.region or "",
                    role=image.role or "",
                    mark=image.mark or "",
                )
                if picture := self._find(product, wanted):
                    product.pictures.append(
                        replace(picture, source=image.source) if manifest.sheet_sha256 else picture
                    )
            self.source.products.append(product)
        if self._choices.sync:
            self.source.fields = frozenset(
                name for material in manifest.materials for name in material.metadata
            )

    def find_listed(self) -> None:
        for product in self.source.products:
            product.pictures = [
                replace(each, source=name)
                for each in product.pictures
                for name in self._finder.split(each.label)
            ]
        self._finder.expect(picture.label for product in self.source.products for picture in product.pictures)
        for product in self.source.products:
            wanted, product.pictures = product.pictures, []
            for each in wanted:
                if picture := self._find(product, each):
                    is_exported = self.source.layout == "export" and digest_in(picture.label)
                    product.pictures.append(replace(picture, source=None) if is_exported else picture)
            if not product.name and wanted:
                path = path_of((product.pictures or wanted)[0].label)
                parts = path.split("/")[-1:] if is_url(wanted[0].label) else path.split("/")
                product.name, product.is_named = Listed(0, tuple(parts)).default_material, not product.key

    def _find(self, product: Product, wanted: Picture) -> Picture | None:
        """The picture with its digest. If it cannot be had or is not wanted, the product is marked so."""
        try:
            file = self._finder.file(wanted.label)
            self._used.update([file] if file else ())
            if not product.is_published:
                return None
            if not self._choices.wants(file.path if file else path_of(wanted.label)):
                product.is_skipped = not product.pictures
                return None
            wanted = _checked_picture(wanted)
            picture = _read(wanted, self._finder.entry(file), file) if file else self._elsewhere(wanted)
        except TexturefindError as error:
            self.source.notes.fail(wanted.label, error)
            product.lacks_pictures = True
            return None
        product.is_skipped = False
        return picture

    def _elsewhere(self, wanted: Picture) -> Picture:
        entry = self._finder.downloaded(wanted.label)
        if entry and entry.sha256:
            return found_as(wanted, entry, None)
        known = self._stored().find(wanted)
        if is_url(wanted.label) and not entry and not (known and cannot_change(wanted.label)):
            self.source.downloads.append(wanted.label)
        if known and entry and entry.fault:
            self.source.notes.warn(
                wanted.label, entry.fault.code, f"{entry.fault.detail} The stored picture stays."
            )
        if known:
            return known
        if entry:
            return _read(wanted, entry, None)
        raise NotFoundError(
            _NO_DOWNLOAD
            if is_url(wanted.label)
            else "The sheet names this file, but it is not there. Add it, or correct the name."
        )

    def add_folders(self) -> None:
        """Give the files that no row names to the products that name none, or to products of their own."""
        source, notes = self.source, self.source.notes
        names, companions = folder_materials(
            [file for file in self._finder.listing.files if file not in self._used]
        )
        source.other_maps = {self._finder.entry(file).sha256 for file in companions}
        if companions:
            notes.warn(
                companions[0].path,
                "other_maps",
                f"Of a PBR library, only the colour maps are imported. "
                f"{len(companions):,} other files are skipped.",
            )
        bare = [
            product
            for product in source.products
            if not (product.pictures or product.lacks_pictures or product.is_skipped)
        ]
        described = {
            folded(name): product for product in bare for name in (product.key, product.name) if name
        }
        exact = {product.name: product for product in bare}
        for file, name in sorted(names.items(), key=lambda item: sort_key(item[0].path)):
            name = self._choices.material or name
            product = exact.get(name) or described.get(folded(name))
            if product is None and source.names_pictures:
                if self._choices.wants(file.path):
                    notes.warn(file.path, "no_row", "No row names this file, so it is skipped.")
                continue
            if product is None:
                source.products.append(product := exact.setdefault(name, Product(name, "", {})))
                if source.layout != "folders":
                    notes.warn(
                        file.path, "no_row", f"The sheet has no row for it; its path suggests {name!r}."
                    )
            self._add_file(product, file)

    def _add_file(self, product: Product, file: Listed) -> None:
        if not self._choices.wants(file.path):
            product.is_skipped = not product.pictures
            return
        try:
            product.pictures.append(_read(Picture(file.path), self._finder.entry(file), file))
            product.is_skipped = False
        except TexturefindError as error:
            self.source.notes.fail(file.path, error)
            product.lacks_pictures = True

    def finished(self) -> Source:
        """Check the products, and join those without a key that have one name."""
        source = self.source
        joined: dict[tuple[str, str], Product] = {}
        if hidden := [product.label for product in source.products if not product.is_published]:
            source.notes.warn(
                hidden[0],
                "unpublished",
                f"{len(hidden):,} unpublished, and left out: {', '.join(hidden[:20])}.",
            )
        for product in filter(lambda product: product.is_published, source.products):
            product.is_named &= bool(product.name)
            try:
                product.key = product.key and checked_name(product.key, "key")
                product.name = checked_name(product.name or product.key)
                checked(product.metadata)
            except TexturefindError as error:
                source.notes.fail(product.label, error)
                product.is_skipped = True
            first = joined.setdefault((product.key, "" if product.key else product.name), product)
            if first is not product and not product.is_skipped:
                source.notes.merge(first, product.metadata, f"line {product.line}")
                first.pictures += product.pictures
                first.lacks_pictures |= product.lacks_pictures
        source.products = list(joined.values())
        for product in source.products:
            distinct: dict[tuple[str, str], Picture] = {}
            for picture in product.pictures:
                picture.position = len(distinct)
                distinct.setdefault(picture.identity, picture)
            product.pictures = list(distinct.values())
        source.downloads = list(dict.fromkeys(source.downloads))
        return source


def _read(wanted: Picture, entry: Entry, file: Listed | None) -> Picture:
    if not entry.sha256:
        error = TexturefindError(entry.fault.detail if entry.fault else "The file could not be read.")
        error.code = entry.fault.code if entry.fault else "unreadable"
        raise error
    return found_as(wanted, entry, file)


def _checked_picture(picture: Picture) -> Picture:
    if not (picture.region or picture.role or picture.mark):
        return picture
    if (role := picture.role.lower()) not in ("", "auto", "surface", "display"):
        raise InvalidRequestError(
            f"An image role is surface or display, not {picture.role!r}. Correct it, or leave it empty."
        )
    region = str(Region.parse(picture.region)) if picture.region else ""
    return replace(
        picture, region=region, role=role.replace("auto", ""), mark=str(parse_mark(picture.mark) or "")
    )
