"""Generated materials, for a first look."""

from typing import Annotated

from fastapi import APIRouter, Path, Response

from ...schemas import Demo
from ...training.demo import collection
from .. import downloads
from ..inputs import Asker, OpenCatalogue
from ..rules import Permission, Reach, needs

router = APIRouter(prefix="/demo", tags=["demo"])


@router.post("", status_code=201, responses={200: {"model": Demo, "description": "It was there already"}})
@needs(Permission.WRITE)
def make_demo(catalogue: OpenCatalogue, response: Response) -> Demo:
    """Fill a new collection with generated materials. It is `demo`, or `demo-2` if that name is taken."""
    made, is_new = collection.make_demo(catalogue)
    response.status_code = 201 if is_new else 200
    return made


@router.get("")
@needs(Permission.READ, reach=Reach.LIMITED)
def get_demo(catalogue: OpenCatalogue, caller: Asker) -> Demo:
    """Which collection is the demo, and the sample photos to search it with."""
    demo = collection.get_demo(catalogue)
    return demo if caller.may_see(demo.collection or "") else demo.model_copy(update={"collection": None})


@router.get("/samples/{sample}", response_class=Response, responses=downloads.documented("image/jpeg"))
@needs(Permission.READ, reach=Reach.LIMITED)
def get_sample(catalogue: OpenCatalogue, sample: Annotated[str, Path(examples=["floor"])]) -> Response:
    """A simulated photo."""
    content = collection.read_sample(catalogue, name=sample)
    return Response(content, media_type="image/jpeg", headers={"Cache-Control": "private, max-age=3600"})
