"""Make a collection of generated materials. Nothing here writes to a collection that was there before."""

import io
import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from sqlalchemy import select

from ... import schemas
from ...catalogue.collections import create_collection, delete_collection
from ...catalogue.core import Catalogue
from ...catalogue.uploads import Upload, add_image
from ...errors import ConflictError, NotFoundError
from ...storage.tables import collections, images
from . import pictures
from .recipes import RECIPES

_NAME = "demo"
_FILENAME = "generated-by-texturefind.jpg"
"""Every demo picture has it, which tells the demo from a user's collection of the same name."""
_FIND = (
    select(collections.c.name)
    .where(
        collections.c.name.startswith(_NAME),
        select(images)
        .where(images.c.collection_key == collections.c.key, images.c.filename == _FILENAME)
        .exists(),
    )
    .order_by(collections.c.key)
)
_making = threading.Lock()


def get_demo(catalogue: Catalogue) -> schemas.Demo:
    """The demo's collection, if there is one, and its sample photos."""
    with catalogue.database.read() as connection:
        return _present(connection.scalars(_FIND).first())


def make_demo(catalogue: Catalogue) -> tuple[schemas.Demo, bool]:
    """The demo, and whether it had to be made."""
    with _making:
        if (existing := get_demo(catalogue)).collection:
            return existing, False
        name = _new_collection(catalogue)

        def add(material: str) -> None:
            recipe, file = RECIPES[material], catalogue.workers.run(pictures.catalogue_picture, material)
            upload = Upload(
                material,
                {"kind": recipe.kind, "finish": recipe.finish, "price": recipe.price},
                None,
                _FILENAME,
            )
            add_image(catalogue, collection=name, file=io.BytesIO(file), upload=upload)

        try:
            with ThreadPoolExecutor(catalogue.settings.threads) as pool:
                list(pool.map(add, RECIPES))
        except Exception:
            delete_collection(catalogue, name=name)  # Or half a demo would pass for a whole one.
            raise
        return _present(name), True


def read_sample(catalogue: Catalogue, *, name: str) -> bytes:
    """A sample photo, as a JPEG."""
    if name not in pictures.SAMPLES:
        raise NotFoundError(f"There is no sample {name!r}. Use one of {', '.join(pictures.SAMPLES)}.")
    return catalogue.workers.run(pictures.sample_photo, name)


def _new_collection(catalogue: Catalogue) -> str:
    names = itertools.chain([_NAME], (f"{_NAME}-{number}" for number in itertools.count(2)))
    while True:
        with suppress(ConflictError):
            return create_collection(catalogue, new=schemas.CollectionCreate(name=next(names))).name


def _present(collection: str | None) -> schemas.Demo:
    samples = [
        schemas.DemoSample(name=name, title=sample.title, materials=list(sample.materials))
        for name, sample in pictures.SAMPLES.items()
    ]
    return schemas.Demo(collection=collection, samples=samples)
