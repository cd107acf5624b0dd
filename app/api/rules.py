"""What each route asks of its caller, and how large a body it takes.

The middleware applies these rules before any of a body is read, so it finds the route by itself.
"""

from collections.abc import Callable, Iterable
from enum import Enum, IntEnum, auto
from typing import NamedTuple, TypeVar

from fastapi import APIRouter
from starlette.datastructures import Headers
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

_Endpoint = TypeVar("_Endpoint", bound=Callable[..., object])
SWAGGER_FILES = "/static-offline-docs"


class Permission(Enum):
    """What a caller must be allowed to do."""

    NONE = auto()
    """The route holds nothing of any catalogue. It needs no key, and never waits in the queue."""
    READ = auto()
    WRITE = auto()


class Body(Enum):
    """What a body holds, which sets its limit."""

    JSON = auto()
    PICTURES = auto()
    ARCHIVE = auto()


class Reach(IntEnum):
    """Which keys a route is open to. Each step takes in those before."""

    COLLECTION = auto()
    """Keys for all collections, and those that are limited to the one in the route's path."""
    LIMITED = auto()
    """Any that is not public. The route shows nothing of a collection that the key does not cover."""
    PUBLIC = auto()
    """Public keys too, in their own collections. The route shows no private field."""
    LINKS = auto()
    """Also anyone with a signed link to the route's image."""


class Rule(NamedTuple):
    """A route's permission, body and reach."""

    permission: Permission
    body: Body = Body.JSON
    reach: Reach = Reach.COLLECTION
    is_light: bool = False
    """Whether it is far less work than a search, so that a customer may ask for it far more often."""


_DECLARED: dict[Callable[..., object], Rule] = {}


def needs(
    permission: Permission, body: Body = Body.JSON, *, reach: Reach = Reach.COLLECTION, is_light: bool = False
) -> Callable[[_Endpoint], _Endpoint]:
    """Declare a route's rule. The application does not start with a route that has none."""

    def declare(endpoint: _Endpoint) -> _Endpoint:
        _DECLARED[endpoint] = Rule(permission, body, reach, is_light)
        return endpoint

    return declare


def rule_of(scope: Scope) -> Rule:
    """The rule of the route that a request is for."""
    rule: Rule = scope["state"]["rule"]
    return rule


class RuleFinder:
    """Middleware that notes each request's rule and the names in its path, for the layers within it."""

    def __init__(self, app: ASGIApp, routes: list[tuple[Route, Rule]]) -> None:
        self._app, self._routes = app, routes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            # A browser's preflight asks about the request that it means to send.
            asked = (
                Headers(scope=scope).get("access-control-request-method")
                if scope["method"] == "OPTIONS"
                else None
            )
            scope["state"]["rule"], scope["state"]["names"] = self._find(
                asked or scope["method"], scope["path"]
            )
        await self._app(scope, receive, send)

    def _find(self, method: str, path: str) -> tuple[Rule, dict[str, str]]:
        for route, rule in self._routes:
            if method in (route.methods or ()) and (found := route.path_regex.match(path)):
                return rule, found.groupdict()
        is_docs = path == "/openapi.json" or path.startswith(f"{SWAGGER_FILES}/")
        return Rule(Permission.NONE if is_docs else Permission.READ), {}  # Anything else is a 404 or a 405.


def declared_rules(routers: Iterable[APIRouter]) -> list[tuple[Route, Rule]]:
    """Each route with its rule, in the order in which they are matched."""
    routes = [route for router in routers for route in router.routes if isinstance(route, Route)]
    if missing := [route.name for route in routes if route.endpoint not in _DECLARED]:
        raise TypeError(f"Give each route a permission with @needs: {', '.join(missing)}.")
    return [(route, _DECLARED[route.endpoint]) for route in routes]
