"""Boundary maps."""

from typing import Annotated

from fastapi import APIRouter, Form, Response
from fastapi.responses import StreamingResponse
from pydantic import Field

from ...boundaries import Format, LiteOptions, Method
from ...boundaries.formats import boundary_file
from ...errors import InvalidRequestError
from .. import downloads
from ..inputs import MULTIPART, File, OpenCatalogue, Options
from ..rules import Body, Permission, Reach, needs

router = APIRouter(tags=["boundaries"])

_FILES = {
    "png": ("image/png", "inline", "boundaries.png"),
    "overlay": ("image/png", "inline", "overlay.png"),
    "npy": ("application/octet-stream", "attachment", "boundaries.npy"),
    "layers": ("application/zip", "attachment", "layers.zip"),
}


class _Choices(Options):
    file: File
    method: Method = Field("pb", description="`pb` is the best. The others are there to compare with.")
    format: Format = Field(
        "png",
        description="A grey PNG; a PNG of the lines on the photo; a NumPy array of floats; "
        "or a ZIP of the intermediate maps.",
    )


class BoundariesForm(LiteOptions, _Choices):
    """One picture."""


@router.post(
    "/boundaries",
    response_class=Response,
    responses=downloads.documented(*(media_type for media_type, _, _ in _FILES.values())),
)
@needs(Permission.READ, Body.PICTURES, reach=Reach.LIMITED)
def find_boundaries(
    catalogue: OpenCatalogue, form: Annotated[BoundariesForm, Form(media_type=MULTIPART)]
) -> Response:
    """Where does one thing end and another begin? The map has the upright picture's size; 255 is certain."""
    changed = [name for name, default in LiteOptions() if getattr(form, name) != default]
    if changed and form.method != "pb_lite":
        raise InvalidRequestError(f"Only pb_lite takes `{changed[0]}`. Leave it out, or send method=pb_lite.")
    content = catalogue.workers.run(
        lambda: boundary_file(form.file.file.read(), form.method, form.format, form)
    )
    media_type, disposition, filename = _FILES[form.format]
    return StreamingResponse(content, media_type=media_type, headers=downloads.named(filename, disposition))
