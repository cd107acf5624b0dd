"""Rankings."""

from typing import Annotated

from fastapi import APIRouter, Form, Query
from pydantic import Field

from app.api.inputs import (
    MULTIPART,
    CollectionName,
    File,
    OpenCatalogue,
    PageWanted,
    RankingOptions,
    RegionOption,
)
from app.catalogue import duplicates, search
from app.schemas import Duplicate, Page, Ranking

router = APIRouter(prefix="/collections/{name}", tags=["search"])


class SearchForm(RankingOptions, RegionOption):
    """Shots of one material."""

    file: list[File] = Field(min_length=1)


@router.post("/search")
def search_by_pictures(
    catalogue: OpenCatalogue, name: CollectionName, form: Annotated[SearchForm, Form(media_type=MULTIPART)]
) -> Ranking:
    """Which material is in this photo? Each material comes once, at the distance of its best image."""
    files = [upload.file for upload in form.file]
    return search.search(
        catalogue, collection=name, files=files, region=form.parsed_region(), options=form.search_options()
    )


@router.get("/images/{image_id}/similar")
def find_similar(
    catalogue: OpenCatalogue, name: CollectionName, image_id: str, options: Annotated[RankingOptions, Query()]
) -> Ranking:
    """Rank the other materials by a stored image."""
    return search.similar(catalogue, collection=name, image_id=image_id, options=options.search_options())


@router.get("/duplicates")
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
