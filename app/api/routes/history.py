"""The history of searches."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import StreamingResponse

from ...catalogue import collections
from ...history import searches
from ...history.searches import Selection
from ...limits import MAX_HISTORY_DAYS
from ...schemas import Choice, Image, Notice, Page, Search, SearchSummary
from .. import downloads
from ..inputs import Asker, CollectionName, OpenCatalogue, PageWanted
from ..rules import Permission, Reach, needs

router = APIRouter(prefix="/collections/{name}", tags=["history"])


def _selection(
    request: Request,
    days: Annotated[
        int | None, Query(ge=1, le=MAX_HISTORY_DAYS, description="Only the last so many.")
    ] = None,
    customers: Annotated[bool, Query(description="Only those made with a public key.")] = False,
    absent: Annotated[bool, Query(description="Only those that found nothing.")] = False,
    with_photos: Annotated[bool, Query(description="Only those whose photo is kept.")] = False,
) -> Selection:
    request.app.state.history.flush()
    return Selection(days, customers, absent, with_photos)


_Selected = Annotated[Selection, Depends(_selection)]


@router.get("/searches")
@needs(Permission.READ)
def list_searches(
    catalogue: OpenCatalogue, name: CollectionName, selection: _Selected, paging: PageWanted
) -> Page[Search]:
    """Searches, newest first."""
    return searches.list_searches(catalogue, collection=name, selection=selection, paging=paging)


@router.get("/searches/summary")
@needs(Permission.READ)
def summarise_searches(catalogue: OpenCatalogue, name: CollectionName, selection: _Selected) -> SearchSummary:
    """How many found something, and the most wanted materials."""
    return searches.summarise(catalogue, collection=name, selection=selection)


@router.get("/searches/export", response_class=Response, responses=downloads.documented("text/csv"))
@needs(Permission.READ)
def export_searches(catalogue: OpenCatalogue, name: CollectionName, selection: _Selected) -> Response:
    """The searches as a spreadsheet."""
    content = searches.export_searches(catalogue, collection=name, selection=selection)
    return StreamingResponse(content, media_type="text/csv", headers=downloads.named(f"{name} searches.csv"))


@router.post("/searches/{search_id}/choice", status_code=204)
@needs(Permission.READ, reach=Reach.PUBLIC, is_light=True)
def choose_result(
    catalogue: OpenCatalogue,
    caller: Asker,
    request: Request,
    name: CollectionName,
    search_id: str,
    choice: Choice,
) -> None:
    """Say which result was picked. The id is in the header `Search-ID` of the search's reply."""
    request.app.state.history.flush()
    public = caller.grant if caller.grant.public else None
    searches.choose(catalogue, collection=name, search_id=search_id, material=choice.material, public=public)


@router.get(
    "/searches/{search_id}/photo", response_class=Response, responses=downloads.documented("image/jpeg")
)
@needs(Permission.READ)
def get_search_photo(catalogue: OpenCatalogue, name: CollectionName, search_id: str) -> Response:
    """A search's photo, while it is kept."""
    content = searches.read_photo(catalogue, collection=name, search_id=search_id)
    return Response(content, media_type="image/jpeg", headers={"Cache-Control": "no-store"})


@router.post("/searches/{search_id}/confirm", status_code=201)
@needs(Permission.WRITE)
def confirm_photo(catalogue: OpenCatalogue, name: CollectionName, search_id: str, choice: Choice) -> Image:
    """Add a search's photo to a material. It is searched from then on, but never shown to customers."""
    return searches.confirm(catalogue, collection=name, search_id=search_id, material=choice.material)


@router.get("/notice")
@needs(Permission.READ, reach=Reach.PUBLIC, is_light=True)
def get_notice(catalogue: OpenCatalogue, name: CollectionName) -> Notice:
    """What customers should be told before they search."""
    return Notice(photo_days=collections.get_collection(catalogue, name=name).photo_days)
