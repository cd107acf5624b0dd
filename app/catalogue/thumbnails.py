"""Thumbnails. One size is stored, as a cache: if it is missing or damaged, it is made again."""

import math
import threading
from contextlib import suppress

from cachetools import LRUCache, cached
from sqlalchemy import select

from .. import caches
from ..arrays import Pixels
from ..errors import DamagedError, NotFoundError, UnavailableError
from ..features.picture import WORKING_AREA, read_whole
from ..imaging.decode import decode
from ..imaging.encode import to_jpeg
from ..imaging.region import Region
from ..storage import orphans
from ..storage.files import thumbnail_name
from ..storage.tables import Record, images
from .core import Catalogue
from .lookups import editing
from .originals import read

STORED_SIZE = math.isqrt(WORKING_AREA)
_REMEMBERED_BYTES = 64_000_000


def stored_thumbnail(pixels: Pixels) -> bytes:
    """The file to store for a picture at working size."""
    return caches.sealed(to_jpeg(pixels))


def read_thumbnail(catalogue: Catalogue, image: Record) -> bytes:
    """A small JPEG of the picture, or of the region that was uploaded."""
    name = thumbnail_name(image.id)
    with suppress(DamagedError):
        if jpeg := caches.unsealed(catalogue.files.read(name)):
            return jpeg
    with catalogue.workers.spare_core():
        pixels = read_whole(read(catalogue, image), Region.parse(image.region) if image.region else None)
    with (
        suppress(UnavailableError, NotFoundError),
        orphans.writing(catalogue.database, [(name, None)]) as declared,
    ):
        catalogue.files.write(name, stored_thumbnail(pixels), durable=False)
        with editing(catalogue, image.collection_key) as connection:
            orphans.adopt(connection, declared)
            if not connection.scalar(select(images.c.key).where(images.c.key == image.key)):
                orphans.release(connection, [(name, None)])
    return to_jpeg(pixels)


def resized(catalogue: Catalogue, image: Record, size: int) -> bytes:
    """A thumbnail of about `size`² pixels. Nothing is enlarged."""
    return read_thumbnail(catalogue, image) if size == STORED_SIZE else _other_size(catalogue, image, size)


@cached(LRUCache(_REMEMBERED_BYTES, len), key=lambda _, image, size: (image.id, size), lock=threading.Lock())
def _other_size(catalogue: Catalogue, image: Record, size: int) -> bytes:
    if size < STORED_SIZE:
        return to_jpeg(decode(read_thumbnail(catalogue, image), size**2).pixels)
    with catalogue.workers.spare_core():
        region = Region.parse(image.region) if image.region else None
        return to_jpeg(decode(read(catalogue, image), size**2, region, trim=True).pixels)
