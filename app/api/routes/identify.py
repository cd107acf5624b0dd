"""The materials of a whole scene."""

from typing import Annotated

from fastapi import APIRouter, Form

from ...schemas import Scene
from ...search import scenes
from ..inputs import MULTIPART, CollectionName, File, OpenCatalogue, RankingOptions
from ..rules import Body, Permission, needs

router = APIRouter(prefix="/collections/{name}", tags=["search"])


class IdentifyForm(RankingOptions):
    """A photo of several materials, such as a room or a sample board."""

    file: File


@router.post("/identify")
@needs(Permission.READ, Body.PICTURES)
def identify(
    catalogue: OpenCatalogue, name: CollectionName, form: Annotated[IdentifyForm, Form(media_type=MULTIPART)]
) -> Scene:
    """Find each large surface of a photo, and search each. The largest comes first."""
    return scenes.identify(catalogue, collection=name, file=form.file.file, options=form.search_options())
