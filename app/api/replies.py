"""What every reply to a search gets: links to its thumbnails, and a place in the history."""

from collections.abc import Iterable
from urllib.parse import quote

from fastapi import Request, Response

from ..history.recorder import Asked, Recorder
from ..names import tidy
from ..schemas import Findings
from .addresses import base_url


def link_thumbnails(request: Request, collection: str, findings: Iterable[Findings]) -> None:
    """Give each result a `thumbnail_url`, signed for this caller."""
    state = request.app.state
    images = (
        f"{base_url(request, state.catalogue.settings)}/collections/{quote(tidy(collection), safe='')}/images"
    )
    for result in (result for each in findings for result in each.results):
        token = state.links.sign(request.state.caller, result.image_id)
        result.thumbnail_url = f"{images}/{result.image_id}/thumbnail?token={token}"


def remember(request: Request, response: Response, collection: str, asked: Asked, findings: Findings) -> None:
    """Put a search into the history, and its id into the reply's header."""
    recorder: Recorder = request.app.state.history
    if search_id := recorder.record(
        collection, asked, findings, by_customer=request.state.caller.grant.public
    ):
        response.headers["Search-ID"] = search_id
