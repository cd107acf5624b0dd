"""What a source says that the catalogue should hold."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ..errors import TexturefindError
from ..names import printable
from ..schemas import Column, Failure, Layout, Metadata
from ..storage.tables import LAST_POSITION


@dataclass(slots=True)
class Picture:
    """A picture of a product. Until its file has been found, it has only what the sheet says of it."""

    source: str | None
    """The path or URL that it comes from, as `images.source` will have it."""
    filename: str = ""
    sha256: str = ""
    place: int | None = None
    """Where it is in the import's ZIP. Otherwise it is among the stored originals, or has to be sent."""
    region: str = ""
    role: str = ""
    mark: str = ""
    position: int = LAST_POSITION

    @property
    def identity(self) -> tuple[str, str]:
        """No material has two images with the same."""
        return self.sha256, self.region

    @property
    def label(self) -> str:
        """What to call it in a message."""
        return self.source or self.filename


@dataclass(slots=True)
class Product:
    """A material as a source has it."""

    name: str
    key: str
    metadata: Metadata
    pictures: list[Picture] = field(default_factory=list)
    line: int = 0
    """Where a sheet lists it. A product that no sheet lists has 0."""
    is_published: bool = True
    is_named: bool = True
    """Otherwise its name is only a file's, and a material with its key keeps the name that it has."""
    lacks_pictures: bool = False
    """Whether one could not be had. Its material then loses none."""
    is_skipped: bool = False
    """Whether it is faulty or excluded. Its material is then neither changed nor removed."""

    @property
    def label(self) -> str:
        """What to call it in a message."""
        return self.name or self.key or f"line {self.line}"


@dataclass
class Notes:
    """What could not be imported, and what may not be as it was meant."""

    failures: list[Failure] = field(default_factory=list)
    warnings: list[Failure] = field(default_factory=list)

    def fail(self, what: str, error: TexturefindError) -> None:
        """Report that a file or a row is left out."""
        self.failures.append(
            Failure(file=printable(what[:500]), code=error.code, detail=printable(str(error)))
        )

    @contextmanager
    def reporting(self, what: str) -> Iterator[None]:
        """`fail` on an error, and go on."""
        try:
            yield
        except TexturefindError as error:
            self.fail(what, error)

    def warn(self, what: str, code: str, detail: str) -> None:
        """Report something that the user need not act on."""
        self.warnings.append(Failure(file=printable(what[:500]), code=code, detail=printable(detail[:1000])))

    def merge(self, product: Product, metadata: Metadata, where: str) -> None:
        """Add another row's fields to a product's, and report those that disagree."""
        for name, value in metadata.items():
            if (before := product.metadata.get(name, value)) != value:
                detail = f"{name!r} of {product.label!r} is {before!r} on an earlier row; {value!r} is kept."
                self.warn(where, "conflicting_rows", detail)
        product.metadata.update(metadata)


@dataclass
class Source:
    """A folder, a sheet or a manifest, read as products."""

    layout: Layout
    products: list[Product] = field(default_factory=list)
    columns: list[Column] = field(default_factory=list)
    fields: frozenset[str] = frozenset()
    """Those that it decides: a listed product that has no value for one loses it."""
    names_pictures: bool = False
    """Whether it says which pictures a product has, so that folders do not."""
    descriptors: list[str] | None = None
    other_maps: set[str] = field(default_factory=set)
    """The digests of a PBR library's maps that are not colour."""
    downloads: list[str] = field(default_factory=list)
    notes: Notes = field(default_factory=Notes)
    refusal: str | None = None
