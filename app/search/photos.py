"""Search by photos, or by a stored image."""

import math
from collections.abc import Sequence
from typing import IO, NamedTuple

import numpy as np
from sqlalchemy import select

from ..arrays import Floats
from ..catalogue import originals
from ..catalogue.core import Catalogue
from ..catalogue.images import find_image
from ..catalogue.indexing import survey_image
from ..errors import TexturefindError, TooLargeError
from ..imaging.region import Mark, Point
from ..index import vectors
from ..index.interface import Query
from ..limits import MAX_SHOTS
from ..schemas import Ranking, Surface
from ..storage import tables
from ..surfaces.describing import Described
from ..surfaces.kinds import Layout
from ..surfaces.survey import Survey
from .ranking import in_scope, nearest, rank
from .scope import Scope, SearchOptions

_MAX_CONTENDERS = 2
_CLOSE_SECOND = 0.35
"""A surface contends for the search if it is at least this share as prominent as the first."""
_PROMINENCE_WEIGHT = 0.07
"""A surface that is 1/e as prominent as another must be this much nearer to a material, to be searched."""
_MAX_OTHER_SURFACES = 6


class _Shot(NamedTuple):
    vector: Floats
    surface: Surface
    other_surfaces: list[Surface]


def search(
    catalogue: Catalogue,
    *,
    collection: str,
    files: Sequence[tuple[str, IO[bytes]]],
    mark: Mark | None,
    options: SearchOptions,
) -> Ranking:
    """Rank by one or more shots of a material, which is looked for in each unless `mark` says where.

    Each file comes with its name, so that an error can say which of several is meant.
    """
    if len(files) > MAX_SHOTS:
        raise TooLargeError(f"A search takes at most {MAX_SHOTS} pictures, not {len(files)}.")

    def work(scope: Scope) -> Ranking:
        def take(number: int) -> _Shot:
            name, file = files[number]
            try:
                return _take(catalogue, scope, file, mark)
            except TexturefindError as error:
                if len(files) > 1:
                    error.args = (f"Picture {number + 1} ({name}): {error}",)
                raise

        shots = catalogue.workers.map(take, range(len(files)))
        together = np.stack([shot.vector for shot in shots])
        where = {"surface": shots[0].surface, "other_surfaces": shots[0].other_surfaces}
        return rank(catalogue, scope, together).model_copy(update=where)

    return in_scope(catalogue, collection, options, work)


def similar(catalogue: Catalogue, *, collection: str, image_id: str, options: SearchOptions) -> Ranking:
    """Rank the other materials by a stored image."""

    def work(scope: Scope) -> Ranking:
        descriptor = scope.measure.descriptor
        with catalogue.database.read() as connection:
            image = find_image(connection, scope.collection.key, image_id)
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


def _take(catalogue: Catalogue, scope: Scope, file: IO[bytes], mark: Mark | None) -> _Shot:
    file.seek(0)
    survey = Survey.of_file(file.read(), mark, network=scope.network)
    if mark or not scope.network:
        chosen = Described(survey, survey.subject(mark))
    else:
        chosen = _likeliest(catalogue, scope, survey)
    outlined = survey.outlined(chosen.surface)
    others = [
        survey.outlined(surface)
        for surface in (survey.materials if scope.network or isinstance(mark, Point) else [])
        if surface is not chosen.surface
        and (chosen.surface is survey.whole or not surface.is_like(chosen.surface))
    ]
    return _Shot(chosen.query(scope.measure.descriptor), outlined, others[:_MAX_OTHER_SURFACES])


def _likeliest(catalogue: Catalogue, scope: Scope, survey: Survey) -> Described:
    """Of the most prominent surfaces, the one that is nearest to anything in the collection.

    The picture as a whole contends too, as far as it looks like one pattern or a patchwork.
    """
    first = survey.surfaces[0]
    shares = {each: each.prominence / first.prominence for each in survey.surfaces[:_MAX_CONTENDERS]}
    shares = {surface: share for surface, share in shares.items() if share >= _CLOSE_SECOND}
    if first is not survey.whole and survey.probability(Layout.ROOM) < 0.5 and not survey.lettered:
        shares[survey.whole] = survey.probability(Layout.TEXTURE) + survey.probability(Layout.COLLAGE)
    if len(shares) == 1 or scope.measure.colour is None:  # Other metrics have no scale to weigh against.
        return Described(survey, survey.subject())

    def cost(each: Described) -> float:
        query = Query(
            each.vector(scope.measure.descriptor)[None], scope.measure, 1, exact=scope.options.exact
        )
        distance = min((hit.distance for hit in nearest(catalogue, scope, query)), default=0)
        return distance - _PROMINENCE_WEIGHT * math.log(shares[each.surface] + 1e-3)

    return min((Described(survey, surface) for surface in shares), key=cost)
