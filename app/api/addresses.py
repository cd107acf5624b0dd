"""Where a request came from and where the service is, as seen through any proxies."""

import logging
from contextlib import suppress
from functools import cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import unquote, urlsplit

from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from ..settings import Settings

log = logging.getLogger(__name__)


def _parsed(text: str) -> IPv4Address | IPv6Address | None:
    """Some proxies add the port."""
    for candidate in (text, text.rpartition(":")[0]):
        with suppress(ValueError):
            address = ip_address(candidate.strip(" []"))
            return getattr(address, "ipv4_mapped", None) or address
    return None


def _is_trusted(address: IPv4Address | IPv6Address | None, settings: Settings) -> bool:
    return address is not None and any(address in network for network in settings.trusted_proxies)


def client_address(request: HTTPConnection, settings: Settings) -> str:
    """The last address that no trusted proxy has. Those before it may be made up. IPv6 counts by its /64."""
    address = _parsed(request.client.host if request.client else "")
    hops = [hop for header in request.headers.getlist("x-forwarded-for") for hop in header.split(",")]
    if hops and not settings.trusted_proxies:
        _warn_of_proxy()
    while hops and _is_trusted(address, settings):
        address = _parsed(hops.pop())
    return str(ip_network((address, 64), strict=False) if isinstance(address, IPv6Address) else address)


@cache
def _warn_of_proxy() -> None:
    log.warning(
        "Customers behind a proxy share one rate limit. Name the proxy in TEXTUREFIND_TRUSTED_PROXIES."
    )


def base_url(request: HTTPConnection, settings: Settings) -> str:
    """The address at which the caller reaches the service, without a final slash."""
    if settings.public_url:
        return settings.public_url.rstrip("/")
    told = {"proto": "http", "host": request.headers.get("host", ""), "prefix": ""}
    if _is_trusted(_parsed(request.client.host if request.client else ""), settings):
        told = {
            name: request.headers.get(f"x-forwarded-{name}", told[name]).split(",")[0].strip()
            for name in told
        }
    return f"{told['proto']}://{told['host']}{told['prefix'].rstrip('/')}"


class Subpath:
    """Middleware that takes the public URL's path off a request's, if the proxy has left it on."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._prefix = app, unquote(urlsplit(settings.public_url or "").path).rstrip("/")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._prefix and scope["type"] == "http":
            if scope["path"] == self._prefix:  # The page's own addresses are relative.
                return await RedirectResponse(f"{self._prefix}/")(scope, receive, send)
            if scope["path"].startswith(f"{self._prefix}/"):
                scope["path"] = scope["path"].removeprefix(self._prefix)
        return await self._app(scope, receive, send)
