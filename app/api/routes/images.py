"""Stored images."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import Field

from ...catalogue import corrections, images, uploads
from ...catalogue.metadata import parse_object
from ...limits import MAX_PAGE_ITEMS
from ...schemas import Image, ImageUpdate, Page, Role, Vectors
from .. import downloads
from ..inputs import (
    MULTIPART,
    Asker,
    CollectionName,
    File,
    OpenCatalogue,
    PageWanted,
    RegionOption,
    optional_text,
)
from ..rules import Body, Permission, Reach, needs

router = APIRouter(prefix="/collections/{name}/images", tags=["images"])
_SIZES = (128, 256, 384, 512, 768)


class UploadForm(RegionOption):
    """A picture of a material."""

    file: File
    material: str = Field(description="Its name. A new name makes a new material.", examples=["Oak 12"])
    metadata: str = optional_text('A JSON object to merge into the material\'s, such as `{"kind": "wood"}`.')
    role: Role | None = Field(
        None, description="A `display` picture is shown and never searched. Left out, the service decides."
    )


@router.post("", status_code=201, responses={200: {"model": Image, "description": "It was stored already"}})
@needs(Permission.WRITE, Body.PICTURES)
def upload_image(
    catalogue: OpenCatalogue,
    name: CollectionName,
    form: Annotated[UploadForm, Form(media_type=MULTIPART)],
    response: Response,
) -> Image:
    """Add a picture. When the reply arrives, it is searchable and safe on disk."""
    metadata = parse_object(form.metadata, "metadata") if form.metadata else {}
    upload = uploads.Upload(
        form.material, metadata, form.parsed_region(), form.file.filename or "", form.role
    )
    image, is_new = uploads.add_image(catalogue, collection=name, file=form.file.file, upload=upload)
    response.status_code = 201 if is_new else 200
    return image


@router.get("")
@needs(Permission.READ)
def list_images(
    catalogue: OpenCatalogue,
    name: CollectionName,
    paging: PageWanted,
    material: Annotated[str | None, Query(description="Only this material's.")] = None,
    sha256: Annotated[
        list[str] | None, Query(max_length=MAX_PAGE_ITEMS, description="Only these contents.")
    ] = None,
    unreadable: Annotated[bool, Query(description="Only those with a `fault`.")] = False,
) -> Page[Image]:
    """Images, in order of upload."""
    return images.list_images(
        catalogue,
        collection=name,
        material=material,
        digests=sha256 or (),
        unreadable=unreadable,
        paging=paging,
    )


@router.get("/{image_id}")
@needs(Permission.READ)
def get_image(catalogue: OpenCatalogue, name: CollectionName, image_id: str) -> Image:
    """One image's record."""
    return images.get_image(catalogue, collection=name, image_id=image_id)


@router.patch("/{image_id}")
@needs(Permission.WRITE)
def update_image(
    catalogue: OpenCatalogue, name: CollectionName, image_id: str, changes: ImageUpdate
) -> Image:
    """Move it to another material, or correct its role or the part of it that is searched."""
    return corrections.update_image(catalogue, collection=name, image_id=image_id, changes=changes)


@router.delete("/{image_id}", status_code=204)
@needs(Permission.WRITE)
def delete_image(catalogue: OpenCatalogue, name: CollectionName, image_id: str) -> None:
    """Remove it everywhere. A material goes with its last image."""
    images.delete_image(catalogue, collection=name, image_id=image_id)


@router.get("/{image_id}/file", response_class=Response, responses=downloads.documented("image/*"))
@needs(Permission.READ)
def get_original(catalogue: OpenCatalogue, name: CollectionName, image_id: str) -> Response:
    """The bytes that were uploaded."""
    image, content = images.read_original(catalogue, collection=name, image_id=image_id)
    headers = {"Cache-Control": "no-store"} | downloads.named(image.filename or image.id, "inline")
    return StreamingResponse(content, media_type=image.media_type, headers=headers)


@router.get("/{image_id}/thumbnail", response_class=Response, responses=downloads.documented("image/jpeg"))
@needs(Permission.READ, reach=Reach.LINKS, is_light=True)
def get_thumbnail(
    catalogue: OpenCatalogue,
    caller: Asker,
    request: Request,
    name: CollectionName,
    image_id: str,
    size: Annotated[
        int,
        Query(ge=1, description="About `size`² pixels: 128, 256, 384, 512 or 768. Others are rounded up."),
    ] = 256,
    token: Annotated[str, Query(description="From a result's `thumbnail_url`, in place of a key.")] = "",
) -> Response:
    """A small upright JPEG of the picture, or of the region that was uploaded, with no EXIF."""
    public = caller.grant if caller.grant.public and not token else None
    size = next((each for each in _SIZES if each >= size), _SIZES[-1])
    content = images.read_thumbnail(catalogue, collection=name, image_id=image_id, size=size, public=public)
    caching = "public, max-age=86400" if token else "private, no-cache"
    return downloads.revalidated(request, content, "image/jpeg", {"Cache-Control": caching})


@router.get("/{image_id}/descriptors")
@needs(Permission.READ)
def get_vectors(catalogue: OpenCatalogue, name: CollectionName, image_id: str) -> Vectors:
    """The vector of its surface, by each descriptor. A `display` picture has none."""
    return images.read_vectors(catalogue, collection=name, image_id=image_id)
