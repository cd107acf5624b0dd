"""Rank the other materials by a stored image, or by a material's own pictures."""

from collections.abc import Callable

from sqlalchemy import Connection, select

from ..access.fields import shown
from ..arrays import Floats
from ..catalogue import originals
from ..catalogue.core import Catalogue
from ..catalogue.images import CUSTOMERS_PHOTO, find_image
from ..catalogue.indexing import survey_image
from ..catalogue.materials import find_by_key, find_material
from ..catalogue.metadata import flatten
from ..errors import InvalidRequestError, NotFoundError
from ..index import vectors
from ..schemas import Ranking
from ..storage import tables
from ..storage.tables import Record, images
from ..surfaces.describing import Described
from .ranking import in_scope, rank
from .scope import Scope, SearchOptions


def like_image(catalogue: Catalogue, *, collection: str, image_id: str, options: SearchOptions) -> Ranking:
    """Rank by one image."""
    return _like(
        catalogue, collection, options, lambda connection, key: find_image(connection, key, image_id)
    )


def like_material(
    catalogue: Catalogue, *, collection: str, material: str, shop_key: str, options: SearchOptions
) -> Ranking:
    """Rank by the first searched picture of the material with this name, or else with this key.

    A public key's filter need not pass it: what is out of stock needs substitutes most.
    """
    if bool(material) == bool(shop_key):
        raise InvalidRequestError("Name the material by `material` or by `key`.")

    def find(connection: Connection, collection_key: int) -> Record:
        row = (
            find_material(connection, collection_key, material)
            if material
            else find_by_key(connection, collection_key, shop_key)
        )
        if row and shop_key and options.public and "key" not in options.public.fields:
            # Or a private code could be told by trying it.
            visible = flatten(shown(row.metadata, options.public.fields))
            row = row if any(str(value) == shop_key.strip() for _, value in visible) else None
        if row is None:
            raise NotFoundError(f"The collection has no material with the key {shop_key!r}.")
        order = (
            images.c.filename == CUSTOMERS_PHOTO,
            images.c.role != "surface",
            images.c.position,
            images.c.key,
        )
        return connection.execute(
            select(images).filter_by(material_key=row.key).order_by(*order).limit(1)
        ).one()

    return _like(catalogue, collection, options, find)


def _like(
    catalogue: Catalogue, collection: str, options: SearchOptions, find: Callable[[Connection, int], Record]
) -> Ranking:
    def work(scope: Scope) -> Ranking:
        descriptor = scope.measure.descriptor
        with catalogue.database.read() as connection:
            image = find(connection, scope.collection.key)
            own = tables.vectors.c.image_key == image.key, tables.vectors.c.space_key == scope.space.key
            data = connection.scalar(select(tables.vectors.c.data).where(*own))

        def describe() -> Floats:
            original = originals.read(catalogue, image)
            survey, mark = survey_image(original, image.region, image.mark, network=scope.network)
            return Described(survey, survey.subject(mark)).query(descriptor)[None]

        # A display picture has no stored vectors.
        shot = vectors.to_matrix([data])[:, : descriptor.size] if data else catalogue.workers.run(describe)
        return rank(catalogue, scope, shot, exclude=image.material_key)

    return in_scope(catalogue, collection, options, work)
