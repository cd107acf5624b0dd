"""Rankings."""

from typing import Annotated

from fastapi import APIRouter, Form, Query
from pydantic import Field

from ...errors import InvalidRequestError
from ...imaging.region import Mark, Point
from ...schemas import Duplicate, Page, Ranking
from ...search import duplicates, photos
from ..inputs import (
    MULTIPART,
    CollectionName,
    File,
    OpenCatalogue,
    PageWanted,
    RankingOptions,
    RegionOption,
    optional_text,
)
from ..rules import Body, Permission, needs

router = APIRouter(prefix="/collections/{name}", tags=["search"])


class SearchForm(RankingOptions, RegionOption):
    """Shots of one material."""

    file: list[File] = Field(min_length=1)
    point: str = optional_text("`x,y` in pixels of the upright picture: search the surface there.")

    def parsed_mark(self) -> Mark | None:
        """The point or the region, if one was given."""
        if self.point and self.region:
            raise InvalidRequestError("Give a `point` or a `region`, not both.")
        return Point.parse(self.point) if self.point else self.parsed_region()


@router.post("/search")
@needs(Permission.READ, Body.PICTURES)
def search_by_pictures(
    catalogue: OpenCatalogue, name: CollectionName, form: Annotated[SearchForm, Form(media_type=MULTIPART)]
) -> Ranking:
    """Which material is in this photo? Each material comes once, at the distance of its best image."""
    files = [(upload.filename or "", upload.file) for upload in form.file]
    return photos.search(
        catalogue, collection=name, files=files, mark=form.parsed_mark(), options=form.search_options()
    )


@router.get("/images/{image_id}/similar")
@needs(Permission.READ)
def find_similar(
    catalogue: OpenCatalogue, name: CollectionName, image_id: str, options: Annotated[RankingOptions, Query()]
) -> Ranking:
    """Rank the other materials by a stored image."""
    return photos.similar(catalogue, collection=name, image_id=image_id, options=options.search_options())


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
