"""Read images' originals, never trusting the disk.

An original is checked against its digest, and a fault is recorded on its images until it is repaired.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import Connection, bindparam, func, select, update

from ..errors import DamagedError, NotFoundError, TexturefindError, UnavailableError
from ..storage.files import original_name
from ..storage.tables import Record, collections, images
from .core import Catalogue
from .lookups import editing

_FAULT_COUNT = select(func.count()).where(
    images.c.collection_key == bindparam("collection"), images.c.fault_code > ""
)


def count_faults(connection: Connection, collection_key: int) -> int:
    """How many of a collection's images have an original that is known to be unreadable."""
    return int(connection.execute(_FAULT_COUNT, {"collection": collection_key}).scalar_one())


def fault_columns(error: TexturefindError | None) -> dict[str, str]:
    """Values for an image's row that record a fault, or clear one."""
    return {"fault_code": error.code if error else "", "fault_detail": str(error or "")}


def named(image: Record, error: DamagedError) -> DamagedError:
    """A fault of an image's original, with the picture that it is of and the cure."""
    return DamagedError(
        f"{error} It is the picture {image.filename or image.id!r}. Upload it again, or delete it."
    )


@contextmanager
def reading(catalogue: Catalogue, image: Record) -> Iterator[None]:
    """Record any damage that is found in the original of this row of `images`."""
    try:
        yield
    except DamagedError as error:
        fault = named(image, error)
        with catalogue.database.read() as connection:
            now = connection.execute(
                select(images).join(collections).where(images.c.key == image.key, ~collections.c.deleted)
            ).first()
        if now is None:
            raise NotFoundError("The image has just been deleted.") from None
        if not now.fault_code:
            with suppress(UnavailableError), editing(catalogue, image.collection_key) as connection:
                connection.execute(
                    update(images).where(images.c.key == image.key).values(fault_columns(fault))
                )
        raise fault from error


def read(catalogue: Catalogue, image: Record) -> bytes:
    """The bytes that were uploaded."""
    with reading(catalogue, image):
        return b"".join(catalogue.files.checked(image.sha256))


def stream(catalogue: Catalogue, image: Record) -> Iterator[bytes]:
    """`read` in pieces. The file is checked beforehand, so that a reply can still be an error."""
    with reading(catalogue, image):
        if fault := catalogue.files.fault_of(image.sha256):
            raise DamagedError(fault)
    return catalogue.files.stream(original_name(image.sha256))
