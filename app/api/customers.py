"""Let in the shop's customers: from its own sites, within their limits, and never in the owner's way.

Their requests have a queue of their own. Each address runs one search at a time, on the request's own thread,
so neither the owner nor another customer waits behind it.
"""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..access import keys
from ..access.rates import Rates
from ..errors import ForbiddenError, RateLimitedError, TexturefindError
from ..settings import Settings
from .addresses import client_address
from .problems import problem
from .rules import Reach, rule_of

_THUMBNAILS_A_SEARCH = 25
_SEARCHES_AT_ONCE, _THUMBNAILS_AT_ONCE = 6, 200
"""From one address, counting those that are being uploaded or are waiting."""
_REFUSAL_SECONDS = 0.25
"""A refusal is held back this long, which slows a client that asks again at once."""
_PREFLIGHT = {
    "Access-Control-Allow-Methods": "GET, POST",
    "Access-Control-Allow-Headers": "Authorization, Content-Type",
    "Access-Control-Max-Age": "7200",
}


def bearer_key(request: Request) -> str:
    """The key in `Authorization`, if there is one."""
    scheme, _, key = request.headers.get("authorization", "").partition(" ")
    return key.strip() if scheme.lower() == "bearer" else ""


def link_token(request: Request) -> str:
    """The token of a signed link, if the route takes one."""
    return request.query_params.get("token", "") if rule_of(request.scope).reach is Reach.LINKS else ""


def is_customer(scope: Scope) -> bool:
    """Whether a request came with a public key or a signed link."""
    return "address" in scope["state"]


class Lane:
    """The rates and turns of all customers. It is used on the event loop alone."""

    def __init__(self, settings: Settings) -> None:
        self.keys = Rates(settings.public_rate)
        self.addresses = {
            False: Rates(settings.customer_rate),
            True: Rates(_THUMBNAILS_A_SEARCH * settings.customer_rate),
        }
        """By whether the request is a light one."""
        self.checking = asyncio.Semaphore(2)
        """For looking up keys and links, so that customers hold only a few of the database's connections."""
        self._running = {light: asyncio.Semaphore(max(2, settings.threads)) for light in (False, True)}
        self._turns: WeakValueDictionary[tuple[str, bool], asyncio.Lock] = WeakValueDictionary()

    @asynccontextmanager
    async def turn(self, address: str, is_light: bool) -> AsyncIterator[None]:
        """Wait until this address may use a core. Addresses take turns."""
        own = self._turns.setdefault((address, is_light), asyncio.Lock())
        async with own, self._running[is_light]:
            yield


class Customers:
    """Middleware that limits each address before the database is asked, and answers for CORS."""

    def __init__(self, app: ASGIApp, settings: Settings, lane: Lane) -> None:
        self._app, self._settings, self._lane = app, settings, lane
        self._in_flight: Counter[tuple[str, bool]] = Counter()
        self._room = {False: 2 * settings.most_requests, True: 16 * settings.most_requests}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request = Request(scope)
        is_preflight = request.method == "OPTIONS" and "access-control-request-method" in request.headers
        if not (is_preflight or link_token(request) or bearer_key(request).startswith(keys.PUBLIC_PREFIX)):
            return await self._app(scope, receive, send)
        address = scope["state"]["address"] = client_address(request, self._settings)
        is_light = is_preflight or rule_of(scope).is_light
        try:
            self._enter(address, is_light)
        except RateLimitedError as error:
            await asyncio.sleep(_REFUSAL_SECONDS)
            return await problem(error)(scope, receive, _with_cors(request, send))
        try:
            if is_preflight:
                return await (await _preflight(request))(scope, receive, send)
            return await self._app(scope, receive, _with_cors(request, send))
        finally:
            self._room[is_light] += 1
            self._in_flight[address, is_light] -= 1
            if not self._in_flight[address, is_light]:
                del self._in_flight[address, is_light]

    def _enter(self, address: str, is_light: bool) -> None:
        most = _THUMBNAILS_AT_ONCE if is_light else _SEARCHES_AT_ONCE
        if self._in_flight[address, is_light] >= most or not self._room[is_light]:
            raise RateLimitedError(1)
        self._lane.addresses[is_light].take(address)
        self._room[is_light] -= 1
        self._in_flight[address, is_light] += 1


async def _preflight(request: Request) -> Response:
    origin, database = request.headers.get("origin", ""), request.app.state.catalogue.database
    try:
        async with request.app.state.lane.checking:
            is_known = await run_in_threadpool(keys.is_public_origin, database, origin)
    except TexturefindError as error:
        return problem(error)
    if is_known and rule_of(request.scope).reach >= Reach.PUBLIC:
        return Response(
            status_code=204, headers=_PREFLIGHT | {"Access-Control-Allow-Origin": origin, "Vary": "Origin"}
        )
    return problem(ForbiddenError("No public key may be used from this origin, or for this route."))


def _with_cors(request: Request, send: Send) -> Send:
    """Let the page read the reply, unless the key is not for its site. A refusal holds nothing private."""

    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers, origin = MutableHeaders(scope=message), request.headers.get("origin")
            headers.update({"Cross-Origin-Resource-Policy": "cross-origin", "Vary": "Origin"})
            if origin and not request.scope["state"].get("is_foreign"):
                headers.update(
                    {
                        "Access-Control-Allow-Origin": origin,
                        "Access-Control-Expose-Headers": "Retry-After, Search-ID",
                    }
                )
        await send(message)

    return sending
