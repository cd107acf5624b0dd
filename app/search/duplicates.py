"""Find the materials of a collection that are probably the same."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sqlalchemy import func, select

from ..catalogue.core import Catalogue
from ..catalogue.pages import Paging
from ..errors import InvalidRequestError
from ..index.interface import Query
from ..index.vectors import to_matrix
from ..schemas import Duplicate, Page
from ..storage import tables
from ..storage.tables import Record, images, materials
from .confidence import same_material
from .ranking import in_scope, look_up, require_unchanged, stored_vectors
from .scope import Scope, SearchOptions

_MATERIALS_A_BATCH = 250
_NEIGHBOURS = 10
_IMAGES_A_MATERIAL = 16
_ODDS = 0.02
"""That two near materials are one, before looking: a catalogue has far more look-alikes than twins."""


def list_duplicates(
    catalogue: Catalogue, *, collection: str, descriptor: str | None, least_confidence: float, paging: Paging
) -> Page[Duplicate]:
    """Each pair once, likeliest first. A page covers `paging.limit` materials, so it may be empty."""

    def work(scope: Scope) -> Page[Duplicate]:
        if not scope.measure.is_calibrated:
            raise InvalidRequestError(
                f"{scope.measure.descriptor.name} cannot tell how likely two pictures are to be one "
                "material. "
                "Pass robust or classic as `descriptor`, adding it to the collection if need be."
            )
        scope = replace(scope, measure=replace(scope.measure, colour=1))  # A colourway is no duplicate.
        with catalogue.database.read() as connection:
            own = select(materials.c.key).where(materials.c.collection_key == scope.collection.key)
            page, cursor = paging.rows(connection, own, materials.c.key)
        best: dict[tuple[str, str], Duplicate] = {}
        for start in range(0, len(page), _MATERIALS_A_BATCH):
            shown = _images(catalogue, scope, [row.key for row in page[start : start + _MATERIALS_A_BATCH]])
            for pair in _pairs(catalogue, scope, shown):
                best[pair.materials] = min(
                    best.get(pair.materials, pair), pair, key=lambda each: each.distance
                )
        require_unchanged(catalogue, scope)
        likely = (pair for pair in best.values() if pair.confidence >= least_confidence)
        return Page(items=sorted(likely, key=lambda pair: (pair.distance, pair.materials)), next=cursor)

    return in_scope(catalogue, collection, SearchOptions(descriptor=descriptor), work)


def _images(catalogue: Catalogue, scope: Scope, material_keys: Sequence[int]) -> Sequence[Record]:
    """The first searched images of these materials, with their vectors."""
    place = func.row_number().over(partition_by=images.c.material_key, order_by=images.c.key)
    own = select(images.c.key, images.c.id, images.c.material_key, place.label("place"))
    first = own.where(images.c.material_key.in_(material_keys), images.c.role == "surface").subquery()
    data = select(tables.vectors.c.data).filter_by(image_key=first.c.key, space_key=scope.space.key)
    name = select(materials.c.name).filter_by(key=first.c.material_key)
    wanted = select(first, name.scalar_subquery().label("name"), data.scalar_subquery().label("data"))
    with catalogue.database.read() as connection:
        return [
            row for row in connection.execute(wanted.where(first.c.place <= _IMAGES_A_MATERIAL)) if row.data
        ]


def _pairs(catalogue: Catalogue, scope: Scope, shown: Sequence[Record]) -> Iterator[Duplicate]:
    """Each image with its neighbours among the materials that were added after its own."""
    size, counts = scope.measure.descriptor.size, Counter(image.material_key for image in shown)
    queries = [
        Query(to_matrix([image.data])[:, :size], scope.measure, _NEIGHBOURS, exclude=image.material_key)
        for image in shown
    ]
    later = [
        [hit for hit in hits if hit.material > image.material_key]
        for image, hits in zip(
            shown, catalogue.index.neighbours(scope.space, queries) if shown else [], strict=True
        )
    ]
    found = look_up(catalogue, scope.space, list({hit.image: hit for hits in later for hit in hits}.values()))
    for image, query, near in zip(shown, queries, later, strict=True):
        if hits := [hit for hit in near if hit.image in found]:
            odds = _ODDS / counts[image.material_key]  # Each image is one more chance of a fluke.
            probabilities = same_material(
                scope.measure, query.vectors, stored_vectors(scope, hits, found), odds
            )
            assert probabilities is not None
            for hit, probability in zip(hits, probabilities.tolist(), strict=True):
                other = found[hit.image]
                yield Duplicate(
                    materials=(image.name, other.name),
                    image_ids=(image.id, other.id),
                    distance=hit.distance,
                    confidence=probability,
                )
