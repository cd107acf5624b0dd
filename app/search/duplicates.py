"""Find the materials of a collection that are probably the same."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import select

from app.catalogue.core import Catalogue
from app.catalogue.pages import Paging
from app.catalogue.store import tables
from app.catalogue.store.tables import Record, images, materials
from app.catalogue.store.vectors import to_matrix
from app.errors import InvalidRequestError
from app.index.interface import Query
from app.schemas import Duplicate, Page
from app.search.confidence import same_material
from app.search.ranking import look_up, stored_vectors
from app.search.scope import Scope, SearchOptions, open_scope

_NEIGHBOURS = 10
_IMAGES_A_MATERIAL = 16
_ODDS = 0.02
"""That two near materials are one, before looking: a catalogue has far more look-alikes than twins."""


def list_duplicates(
    catalogue: Catalogue, *, collection: str, descriptor: str | None, least_confidence: float, paging: Paging
) -> Page[Duplicate]:
    """Each pair once, likeliest first. A page covers `paging.limit` materials, so it may be empty."""
    scope = open_scope(catalogue, collection, SearchOptions(descriptor=descriptor))
    if scope.measure.colour is None:
        raise InvalidRequestError(
            f"{scope.measure.descriptor.name} cannot tell how likely two pictures are to be one material. "
            "Pass robust or classic as `descriptor`, adding it to the collection if need be."
        )
    scope = replace(scope, measure=replace(scope.measure, colour=1))  # A colourway is no duplicate.
    with catalogue.database.read() as connection:
        own = select(materials.c.key, materials.c.name).where(
            materials.c.collection_key == scope.collection.key
        )
        page, cursor = paging.rows(connection, own, materials.c.key)
    pairs = [
        pair
        for material in page
        for pair in catalogue.workers.run(_pairs, catalogue, scope, material, least_confidence)
    ]
    return Page(items=sorted(pairs, key=lambda pair: (pair.distance, pair.materials)), next=cursor)


def _pairs(
    catalogue: Catalogue, scope: Scope, material: Record, least_confidence: float
) -> Sequence[Duplicate]:
    """This material's likely twins among those that were added after it."""
    stored = select(images.c.id, tables.vectors.c.data).join(tables.vectors).order_by(images.c.key)
    stored = stored.where(
        images.c.material_key == material.key, tables.vectors.c.space_key == scope.space.key
    )
    with catalogue.database.read() as connection:
        own = connection.execute(stored.limit(_IMAGES_A_MATERIAL)).all()
    best: dict[int, Duplicate] = {}
    for image in own:
        shot = to_matrix([image.data])[:, : scope.measure.descriptor.size]
        query = Query(shot, scope.measure, _NEIGHBOURS, exclude=material.key)
        hits = [hit for hit in catalogue.index.nearest(scope.space, query) if hit.material > material.key]
        found = look_up(catalogue, scope.space, hits)
        hits = [hit for hit in hits if hit.image in found]
        odds = _ODDS / len(own)  # Each image is one more chance of a fluke.
        chances = same_material(scope.measure, shot, stored_vectors(scope, hits, found), odds)
        assert chances is not None
        for hit, chance in zip(hits, chances, strict=True):
            if hit.material not in best or hit.distance < best[hit.material].distance:
                best[hit.material] = Duplicate(
                    materials=(material.name, found[hit.image].name),
                    image_ids=(image.id, found[hit.image].id),
                    distance=hit.distance,
                    confidence=chance,
                )
    return [pair for pair in best.values() if pair.confidence >= least_confidence]
