"""What each route asks of its caller, and how large a body it takes.

The middleware applies these rules before any of a body is read, so it finds the route by itself.
"""

from collections.abc import Callable, Iterable
from enum import Enum, auto
from typing import NamedTuple, TypeVar

from fastapi import APIRouter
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


class Rule(NamedTuple):
    """A route's permission and body."""

    permission: Permission
    body: Body = Body.JSON


_DECLARED: dict[Callable[..., object], Rule] = {}


def needs(permission: Permission, body: Body = Body.JSON) -> Callable[[_Endpoint], _Endpoint]:
    """Declare a route's rule. The application does not start with a route that has none."""

    def declare(endpoint: _Endpoint) -> _Endpoint:
        _DECLARED[endpoint] = Rule(permission, body)
        return endpoint

    return declare


def rule_of(scope: Scope) -> Rule:
    """The rule of the route that a request is for."""
    rule: Rule = scope["state"]["rule"]
    return rule


class RuleFinder:
    """Middleware that notes each request's rule, for the layers within it."""

    def __init__(self, app: ASGIApp, routes: list[tuple[Route, Rule]]) -> None:
        self._app, self._routes = app, routes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            scope["state"]["rule"] = self._find(scope["method"], scope["path"])
        await self._app(scope, receive, send)

    def _find(self, method: str, path: str) -> Rule:
        for route, rule in self._routes:
            if method in (route.methods or ()) and route.path_regex.match(path):
                return rule
        is_docs = path == "/openapi.json" or path.startswith(f"{SWAGGER_FILES}/")
        return Rule(Permission.NONE if is_docs else Permission.READ)  # Anything else is a 404 or a 405.


def declared_rules(routers: Iterable[APIRouter]) -> list[tuple[Route, Rule]]:
    """Each route with its rule, in the order in which they are matched."""
    routes = [route for router in routers for route in router.routes if isinstance(route, Route)]
    if missing := [route.name for route in routes if route.endpoint not in _DECLARED]:
        raise TypeError(f"Give each route a permission with @needs: {', '.join(missing)}.")
    return [(route, _DECLARED[route.endpoint]) for route in routes]
