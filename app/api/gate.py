"""Decide who gets in, before any of the body is read."""

from contextlib import nullcontext
from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from ..access.callers import Caller, Links, identify_caller
from ..access.keys import origin_of
from ..catalogue.core import Catalogue
from ..errors import ForbiddenError, TexturefindError
from ..names import tidy
from ..settings import is_loopback
from .addresses import base_url
from .customers import bearer_key, is_customer, link_token
from .problems import problem
from .rules import Permission, Reach, rule_of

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


async def _admit(request: Request) -> Caller:
    catalogue: Catalogue = request.app.state.catalogue
    rule, names, lane = rule_of(request.scope), request.state.names, request.app.state.lane
    key, token = bearer_key(request), link_token(request)
    async with lane.checking if is_customer(request.scope) else nullcontext():
        if token:
            links: Links = request.app.state.links
            return await run_in_threadpool(links.signer, token, names["image_id"])
        tokens = session_cookies(request).values()
        caller = await run_in_threadpool(
            identify_caller, catalogue.database, catalogue.settings, key=key, tokens=tokens
        )
    if caller.key_digest is None:
        _require_local(request)
    if caller.key_digest is None or not key:  # A browser sends these two kinds for any page that asks.
        _require_own_origin(request)
    if caller.grant.public:
        _require_listed_origin(request, caller)
        if rule.reach < Reach.PUBLIC:
            raise ForbiddenError("A public key can only search, and load the thumbnails of what it finds.")
        if not rule.is_light:
            lane.keys.take(caller.key_digest)
    elif is_customer(request.scope):
        request.state.is_foreign = True
    is_covered = (
        caller.may_see(tidy(names["name"]))
        if "name" in names
        else not caller.grant.collections or rule.reach is Reach.LIMITED
    )
    if not is_covered:
        raise ForbiddenError(f"This key is limited to: {', '.join(caller.grant.collections)}.")
    if rule.permission is Permission.WRITE and not caller.can_write:
        raise ForbiddenError("This key is read-only. Use a read-write key to change the catalogue.")
    return caller


def _require_listed_origin(request: Request, caller: Caller) -> None:
    """A page on the service's own origin sends no `Origin` with a GET."""
    headers = request.headers
    if headers.get("sec-fetch-site") == "same-origin" and headers.get("origin", "null") == "null":
        origin = origin_of(headers.get("referer") or base_url(request, request.app.state.catalogue.settings))
    else:
        origin = origin_of(headers.get("origin") or headers.get("referer", ""))
    if origin not in caller.grant.origins:
        request.state.is_foreign = True
        raise ForbiddenError(
            f"This public key is not for {origin or 'a request with no Origin'}. Make one that is."
        )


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
