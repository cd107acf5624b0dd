"""Rankings."""

from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response
from pydantic import Field

from ...access.callers import Caller
from ...errors import InvalidRequestError
from ...history.recorder import Asked
from ...imaging.region import Mark, Point
from ...schemas import Duplicate, Page, Ranking, Scene
from ...search import duplicates, photos, scenes, similar, words
from ...search.scope import SearchOptions
from ..inputs import (
    MULTIPART,
    Asker,
    CollectionName,
    File,
    OpenCatalogue,
    PageWanted,
    RankingOptions,
    RegionOption,
    optional_text,
)
from ..replies import link_thumbnails, remember
from ..rules import Body, Permission, Reach, needs

router = APIRouter(prefix="/collections/{name}", tags=["search"])


class _Remembered(RankingOptions):
    remember: bool = Field(True, description="Whether the search goes into the history.")
    second_opinion: bool = Field(True, description="Ask `siglip` too, if it is stored. Slower, and surer.")

    def search_options(self, caller: Caller) -> SearchOptions:
        return replace(super().search_options(caller), second_opinion=self.second_opinion)


class SearchForm(_Remembered, RegionOption):
    """Shots of one material, words, or both."""

    file: list[File] = Field([])
    point: str = optional_text("`x,y` in pixels of the upright picture: search the surface there.")

    def parsed_mark(self) -> Mark | None:
        """The point or the region, if one was given."""
        if self.point and self.region:
            raise InvalidRequestError("Give a `point` or a `region`, not both.")
        return Point.parse(self.point) if self.point else self.parsed_region()


class IdentifyForm(_Remembered):
    """A photo of several materials, such as a room or a sample board."""

    file: File


class SimilarOptions(RankingOptions):
    """One material."""

    material: str = optional_text("Its name.")
    key: str = optional_text("Or its key, SKU or handle.")


@router.post("/search")
@needs(Permission.READ, Body.PICTURES, reach=Reach.PUBLIC)
def search_by_pictures(
    catalogue: OpenCatalogue,
    caller: Asker,
    request: Request,
    response: Response,
    name: CollectionName,
    form: Annotated[SearchForm, Form(media_type=MULTIPART)],
) -> Ranking:
    """Which material is in this photo, or fits these words? Each comes once, by its best image."""
    files = [(upload.filename or "", upload.file) for upload in form.file]
    mark, options = form.parsed_mark(), form.search_options(caller)
    if files:
        ranking = photos.search(catalogue, collection=name, files=files, mark=mark, options=options)
    elif mark:
        raise InvalidRequestError("A `point` or a `region` needs a photo. Send it as `file`.")
    else:
        ranking = words.search(catalogue, collection=name, options=options)
    link_thumbnails(request, name, [ranking])
    if form.remember:
        asked = Asked(files[0][1] if files else None, form.parsed_region(), ranking.surface, options.text)
        remember(request, response, name, asked, ranking if files else words.judged(ranking))
    return ranking


@router.post("/identify")
@needs(Permission.READ, Body.PICTURES, reach=Reach.PUBLIC)
def identify(
    catalogue: OpenCatalogue,
    caller: Asker,
    request: Request,
    response: Response,
    name: CollectionName,
    form: Annotated[IdentifyForm, Form(media_type=MULTIPART)],
) -> Scene:
    """Find each large surface of a photo, and search each. The largest comes first."""
    scene = scenes.identify(
        catalogue, collection=name, file=form.file.file, options=form.search_options(caller)
    )
    link_thumbnails(request, name, scene.regions)
    if form.remember and scene.regions:
        remember(
            request,
            response,
            name,
            Asked(form.file.file, None, scene.regions[0], form.text),
            scene.regions[0],
        )
    return scene


@router.get("/images/{image_id}/similar")
@needs(Permission.READ, reach=Reach.PUBLIC)
def find_similar(
    catalogue: OpenCatalogue,
    caller: Asker,
    request: Request,
    name: CollectionName,
    image_id: str,
    options: Annotated[RankingOptions, Query()],
) -> Ranking:
    """Rank the other materials by a stored image."""
    ranking = similar.like_image(
        catalogue, collection=name, image_id=image_id, options=options.search_options(caller)
    )
    link_thumbnails(request, name, [ranking])
    return ranking


@router.get("/similar")
@needs(Permission.READ, reach=Reach.PUBLIC)
def find_substitutes(
    catalogue: OpenCatalogue,
    caller: Asker,
    request: Request,
    name: CollectionName,
    options: Annotated[SimilarOptions, Query()],
) -> Ranking:
    """Rank the other materials by one that is named."""
    ranking = similar.like_material(
        catalogue,
        collection=name,
        material=options.material,
        shop_key=options.key,
        options=options.search_options(caller),
    )
    link_thumbnails(request, name, [ranking])
    return ranking


@router.get("/duplicates")
@needs(Permission.READ)
def list_duplicates(
    catalogue: OpenCatalogue,
    name: CollectionName,
    paging: PageWanted,
    descriptor: Annotated[
        str | None, Query(description="A calibrated one. Default: the collection's first.")
    ] = None,
    confidence: Annotated[float, Query(ge=0, le=1, description="The least that a pair must have.")] = 0.9,
) -> Page[Duplicate]:
    """Pairs of materials that are probably the same. A page covers `limit` materials, so it may be empty."""
    return duplicates.list_duplicates(
        catalogue, collection=name, descriptor=descriptor, least_confidence=confidence, paging=paging
    )
