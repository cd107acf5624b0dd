"""Decide who gets in, before any of the body is read."""

from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from ..access import keys
from ..catalogue.core import Catalogue
from ..errors import ForbiddenError, TexturefindError
from ..settings import is_loopback
from .problems import problem
from .rules import Permission, rule_of

SESSION_COOKIE = "texturefind_session"
"""Each session's cookie has its own name that begins so, because a host's ports share their cookies."""
_MAX_COOKIES = 20
_PROXY_HEADERS = ("forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip")


class Gate:
    """Check the caller's key against the permission that the route declares."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and rule_of(scope).permission is not Permission.NONE:
            try:
                scope["state"]["caller"] = await _admit(Request(scope))
            except TexturefindError as error:
                return await problem(error)(scope, receive, send)
        return await self._app(scope, receive, send)


def session_cookies(request: Request) -> dict[str, str]:
    """The latest tokens that a browser has from any texturefind on this host, by their cookies' names."""
    return dict(
        [each for each in request.cookies.items() if each[0].startswith(SESSION_COOKIE)][-_MAX_COOKIES:]
    )


async def _admit(request: Request) -> keys.Caller:
    catalogue: Catalogue = request.app.state.catalogue
    scheme, _, key = request.headers.get("authorization", "").partition(" ")
    key = key.strip() if scheme.lower() == "bearer" else ""
    caller = await run_in_threadpool(
        keys.identify_caller,
        catalogue.database,
        catalogue.settings,
        key=key,
        tokens=session_cookies(request).values(),
    )
    if caller.key_digest is None:
        _require_local(request)
    if caller.key_digest is None or not key:  # A browser sends these two kinds for any page that asks.
        _require_own_origin(request)
    if rule_of(request.scope).permission is Permission.WRITE and not caller.can_write:
        raise ForbiddenError("This key is read-only. Use a read-write key to change the catalogue.")
    return caller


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
