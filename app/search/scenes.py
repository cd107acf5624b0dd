"""Find the material of each large surface of a photo."""

from typing import IO

from ..catalogue.core import Catalogue
from ..schemas import Findings, Scene, SceneRegion
from ..surfaces.describing import Described
from ..surfaces.surface import Surface
from ..surfaces.survey import Survey
from .ranking import in_scope, rank
from .scope import Scope, SearchOptions

MAX_REGIONS = 24


def identify(catalogue: Catalogue, *, collection: str, file: IO[bytes], options: SearchOptions) -> Scene:
    """Search each surface of a photo that looks like a material, as a tap on it would."""

    def work(scope: Scope) -> Scene:
        def read() -> tuple[Survey, list[Surface]]:
            file.seek(0)
            survey = Survey.of_file(file.read(), None, network=scope.network)
            return survey, sorted(survey.materials, key=lambda surface: -surface.area)[:MAX_REGIONS]

        def search(surface: Surface) -> SceneRegion:
            described = Described(survey, surface)
            second = described.for_opinion(scope.opinion.descriptor)[None] if scope.opinion else None
            ranking = rank(catalogue, scope, described.query(scope.measure.descriptor)[None], second=second)
            findings = {name: getattr(ranking, name) for name in Findings.model_fields}
            return SceneRegion(**dict(survey.outlined(surface)), **findings)

        survey, surfaces = catalogue.workers.run(read)
        width, height = survey.photo.size
        regions = catalogue.workers.map(search, surfaces)
        measure = scope.measure
        return Scene(
            descriptor=measure.descriptor.name,
            metric=measure.metric,
            width=width,
            height=height,
            regions=regions,
        )

    return in_scope(catalogue, collection, options, work)
