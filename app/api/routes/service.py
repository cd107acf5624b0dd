"""Health, metrics and the page's session."""

import secrets

import anyio
from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from ...access import callers
from ...schemas import Health, Session
from .. import downloads
from ..gate import SESSION_COOKIE, session_cookies
from ..inputs import OpenCatalogue
from ..rules import Permission, Reach, needs

router = APIRouter(tags=["service"])


@router.get("/healthz", openapi_extra={"security": []})
@needs(Permission.NONE)
async def health(request: Request, catalogue: OpenCatalogue) -> Health:
    """200 once searches can be served. It needs no key, and does not wait in the queue."""
    await anyio.to_thread.run_sync(catalogue.database.ping, limiter=request.state.health_thread)
    return Health()


@router.get("/metrics", response_class=Response, responses=downloads.documented("text/plain"))
@needs(Permission.READ)
def metrics(request: Request) -> Response:
    """Prometheus text."""
    return Response(generate_latest(request.app.state.registry), media_type=CONTENT_TYPE_LATEST)


@router.get("/session")
@needs(Permission.READ, reach=Reach.LIMITED)
async def get_session(request: Request) -> Session:
    """What the caller may do."""
    return _session(request.state.caller)


@router.post("/session")
@needs(Permission.READ, reach=Reach.LIMITED)
def open_session(catalogue: OpenCatalogue, request: Request, response: Response) -> Session:
    """Trade the key in `Authorization` for a cookie, so that a page need not keep the key."""
    caller: callers.Caller = request.state.caller
    if caller.key_digest:
        close_session(catalogue, request, response)
        token = callers.open_session(catalogue.database, key_digest=caller.key_digest)
        secure = request.headers.get("origin", "").startswith("https:")
        response.set_cookie(
            f"{SESSION_COOKIE}_{secrets.token_hex(4)}",
            token,
            callers.SESSION_SECONDS,
            path=None,  # So it is for the service's own subpath, and the shop's server never sees it.
            httponly=True,
            samesite="strict",
            secure=secure,
        )
    return _session(caller)


@router.delete("/session", status_code=204)
@needs(Permission.READ, reach=Reach.LIMITED)
def close_session(catalogue: OpenCatalogue, request: Request, response: Response) -> None:
    """Sign out."""
    for name, token in session_cookies(request).items():
        if callers.close_session(catalogue.database, token=token):
            response.set_cookie(name, max_age=0, path=None)


def _session(caller: callers.Caller) -> Session:
    return Session(
        key_required=caller.key_digest is not None,
        can_write=caller.can_write,
        manages_keys=caller.can_write and not caller.grant.collections,
    )
