"""Descriptors of pictures that are not stored."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Response
from pydantic import Field

from ...catalogue.downloads import advance
from ...schemas import DescriptorInfo, Distances, Download, Vectors
from ...search import unstored
from .. import downloads
from ..inputs import MULTIPART, File, OpenCatalogue, Options, RegionOption
from ..rules import Body, Permission, Reach, needs

router = APIRouter(tags=["descriptors"])


class _DescriptorOption(Options):
    descriptor: list[str] = Field([], examples=[[]], description="One or more. Default: the server's list.")

    def names(self) -> list[str]:
        return [name for field in self.descriptor for name in field.replace(",", " ").split()]


class DescribeForm(_DescriptorOption, RegionOption):
    """One picture."""

    file: File


class CompareForm(_DescriptorOption):
    """Two pictures."""

    file: list[File]


class PreviewForm(Options):
    """One picture."""

    file: File


@router.get("/descriptors")
@needs(Permission.READ, reach=Reach.LIMITED)
async def list_descriptors() -> list[DescriptorInfo]:
    """Each descriptor's size and metrics, and what it is invariant to."""
    return unstored.list_descriptors()


@router.post("/descriptors/{descriptor}/download")
@needs(Permission.WRITE)
def download_network(
    descriptor: str,
    retry: Annotated[bool, Query(description="Begin again if the last attempt failed.")] = False,
) -> Download:
    """Fetch an optional descriptor's network. Ask again until it is `ready`, then add it to a collection."""
    return advance(descriptor, retry=retry)


@router.post("/describe")
@needs(Permission.READ, Body.PICTURES, reach=Reach.LIMITED)
def describe(catalogue: OpenCatalogue, form: Annotated[DescribeForm, Form(media_type=MULTIPART)]) -> Vectors:
    """A picture's vectors. Nothing is stored."""
    return unstored.describe(
        catalogue, file=form.file.file, descriptors=form.names(), region=form.parsed_region()
    )


@router.post("/compare")
@needs(Permission.READ, Body.PICTURES, reach=Reach.LIMITED)
def compare(catalogue: OpenCatalogue, form: Annotated[CompareForm, Form(media_type=MULTIPART)]) -> Distances:
    """How unlike two pictures are, under every metric. Nothing is stored."""
    return unstored.compare(catalogue, files=[upload.file for upload in form.file], descriptors=form.names())


@router.post("/preview", response_class=Response, responses=downloads.documented("image/jpeg"))
@needs(Permission.READ, Body.PICTURES, reach=Reach.LIMITED)
def preview(catalogue: OpenCatalogue, form: Annotated[PreviewForm, Form(media_type=MULTIPART)]) -> Response:
    """A JPEG of a picture as the service sees it, for formats that a browser cannot show.

    The header `Picture-Size` has the whole upright picture's `width,height`, which regions refer to.
    """
    content, (width, height) = unstored.preview(catalogue, file=form.file.file)
    return Response(content, media_type="image/jpeg", headers={"Picture-Size": f"{width},{height}"})
