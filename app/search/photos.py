"""Search by photos."""

import math
from collections.abc import Sequence
from typing import IO, NamedTuple

import numpy as np

from ..arrays import Floats
from ..catalogue.core import Catalogue
from ..errors import TexturefindError, TooLargeError
from ..imaging.region import Mark, Point
from ..index.interface import Query
from ..limits import MAX_PUBLIC_SHOTS, MAX_SHOTS
from ..schemas import Ranking, Surface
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
    second: Floats | None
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
    if len(files) > (most := MAX_PUBLIC_SHOTS if options.public else MAX_SHOTS):
        raise TooLargeError(f"A search takes at most {most} pictures, not {len(files)}.")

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
        seconds = [shot.second for shot in shots if shot.second is not None]
        return rank(catalogue, scope, together, second=np.stack(seconds) if seconds else None).model_copy(
            update=where
        )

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
    second = chosen.for_opinion(scope.opinion.descriptor) if scope.opinion else None
    return _Shot(chosen.query(scope.measure.descriptor), second, outlined, others[:_MAX_OTHER_SURFACES])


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
            each.vector(scope.measure.descriptor)[None],
            scope.measure,
            1,
            scope.visible,
            exact=scope.options.exact,
        )
        distance = min((hit.distance for hit in nearest(catalogue, scope, query)), default=0)
        return distance - _PROMINENCE_WEIGHT * math.log(shares[each.surface] + 1e-3)

    return min((Described(survey, surface) for surface in shares), key=cost)
