"""Decide who gets in, before any of the body is read."""

from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from app.api.problems import problem
from app.catalogue import keys
from app.catalogue.core import Catalogue
from app.errors import ForbiddenError, TexturefindError
from app.settings import is_loopback

SESSION_COOKIE = "texturefind_session"
_OPEN_PAGES = ("/", "/docs", "/healthz", "/openapi.json")
_OPEN_FOLDERS = ("/static/", "/static-offline-docs/")
_POSTS_THAT_ONLY_READ = {"search", "identify", "describe", "compare", "boundaries", "preview"}
_PROXY_HEADERS = ("forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip")


class Gate:
    """Every route needs a key unless it is listed here as open, and a read-write one unless it only reads."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and not is_open(scope["path"]):
            try:
                scope["state"]["caller"] = await _admit(Request(scope))
            except TexturefindError as error:
                return await problem(error)(scope, receive, send)
        return await self._app(scope, receive, send)


def is_open(path: str) -> bool:
    """Whether this is the health check or a static page, which hold nothing of any catalogue."""
    return path in _OPEN_PAGES or path.startswith(_OPEN_FOLDERS)


async def _admit(request: Request) -> keys.Caller:
    catalogue: Catalogue = request.app.state.catalogue
    scheme, _, key = request.headers.get("authorization", "").partition(" ")
    key = key.strip() if scheme.lower() == "bearer" else ""
    session = request.cookies.get(SESSION_COOKIE)
    caller = await run_in_threadpool(
        keys.identify_caller, catalogue.database, catalogue.settings, key=key, session=session
    )
    if caller.key_digest is None:
        _require_local(request)
    if caller.key_digest is None or not key:  # A browser sends these two kinds for any page that asks.
        _require_own_origin(request)
    if not (caller.can_write or only_reads(request.method, request.scope["path"])):
        raise ForbiddenError("This key is read-only. Use a read-write key to change the catalogue.")
    return caller


def only_reads(method: str, path: str) -> bool:
    """Whether a request leaves the catalogue as it is."""
    reading_post = method == "POST" and path.rpartition("/")[2] in _POSTS_THAT_ONLY_READ
    return method in ("GET", "HEAD") or reading_post or path == "/session"


def _require_local(request: Request) -> None:
    try:
        host = urlsplit(f"//{request.headers.get('host', '')}").hostname or ""
    except ValueError:
        host = ""
    peer = request.client.host if request.client else ""
    if (
        not is_loopback(host)
        or not is_loopback(peer)
        or any(name in request.headers for name in _PROXY_HEADERS)
    ):
        raise ForbiddenError(
            "With no key, the service answers only at localhost, and not through a proxy. "
            "Set TEXTUREFIND_API_KEY, or run texturefind keys add."
        )


def _require_own_origin(request: Request) -> None:
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    # Browsers send Sec-Fetch-Site to HTTPS and localhost, and it holds even if a proxy rewrites Host.
    if site is not None:
        own = site in ("same-origin", "none")
    else:
        own = origin is None or origin.partition("://")[2] == request.headers.get("host")
    if not own:
        raise ForbiddenError(
            "The request came from another site's page. Send a key as `Authorization: Bearer`."
        )
