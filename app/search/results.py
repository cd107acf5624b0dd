"""From ranked materials to the results that a caller is shown."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import select

from ..access.fields import shown
from ..catalogue.core import Catalogue
from ..catalogue.images import CUSTOMERS_PHOTO
from ..catalogue.metadata import flatten, indexed
from ..limits import MAX_RESULTS
from ..schemas import Grant, Result
from ..storage.tables import Record, images
from .scope import SearchOptions


class Ranked(NamedTuple):
    """A material's best image, with the material's name, key and metadata."""

    row: Record
    distance: float
    confidence: float | None = None


def depths(options: SearchOptions) -> Iterator[int]:
    """How many materials to rank, and then how many more if they are too few groups."""
    depth = options.k
    while options.group_by and depth < MAX_RESULTS:
        yield (depth := min(6 * depth, MAX_RESULTS))
    if depth == options.k:
        yield depth


def one_of_each_group(ranked: Sequence[Ranked], options: SearchOptions) -> list[Ranked]:
    """The first k, leaving out any whose `group_by` value has come before. One with no value stands alone."""
    if not options.group_by:
        return list(ranked[: options.k])
    groups: dict[object, Ranked] = {}
    for each in ranked:
        values = [value for field, value in flatten(each.row.metadata) if field == options.group_by]
        groups.setdefault(
            frozenset(indexed(value) for value in values if value not in (None, "")) or each.row.id, each
        )
    return list(groups.values())[: options.k]


def as_results(catalogue: Catalogue, ranked: Sequence[Ranked], public: Grant | None) -> list[Result]:
    """Results, with only what a `public` key may see."""
    results = []
    for row, distance, confidence in ranked:
        image_id = _own_picture(catalogue, row.material_key) if row.filename == CUSTOMERS_PHOTO else row.id
        if image_id is None and public:
            continue
        results.append(
            Result(
                material=row.name,
                key=row.shop_key if not public or "key" in public.fields else None,
                image_id=image_id or row.id,
                distance=distance,
                confidence=confidence,
                metadata=shown(row.metadata, public.fields) if public else row.metadata,
            )
        )
    return results


def _own_picture(catalogue: Catalogue, material_key: int) -> str | None:
    """The shop's first picture of a material, which stands in for a customer's."""
    own = select(images.c.id).where(
        images.c.material_key == material_key, images.c.filename != CUSTOMERS_PHOTO
    )
    with catalogue.database.read() as connection:
        return connection.scalars(own.order_by(images.c.position, images.c.key)).first()
