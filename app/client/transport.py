"""The client's HTTP: addresses, forms, retries and errors."""

import json
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, Self, TypeVar
from urllib.parse import quote, urlsplit

import httpx
from pydantic import BaseModel, ValidationError

from .. import schemas
from ..errors import TexturefindError

File = str | os.PathLike[str] | bytes
"""A path, or a file's content."""
Numbers = str | Sequence[float]
"""Such as `(100, 50, 400, 300)` or `"100,50,400,300"`."""
Names = str | Sequence[str]
Filter = schemas.Metadata | str
"""Conditions on metadata, such as `{"kind": "tile", "price": {"lt": 30}}`, or the same as JSON."""
_Reply = TypeVar("_Reply", bound=BaseModel)
_BUSY_RETRIES = 5
_NUMBER_LISTS = ("region", "point", "scales", "radii")


class ApiError(TexturefindError):
    """The service refused a request, or could not be reached (code `unreachable`)."""

    def __init__(self, status: int, code: str, detail: str) -> None:
        super().__init__(detail)
        self.status, self.code = status, code


class Transport:
    """A connection to one service."""

    def __init__(self, url: str | None = None, key: str | None = None, *, timeout: float = 600) -> None:
        url = (
            url
            or os.environ.get("TEXTUREFIND_URL")
            or f"http://127.0.0.1:{os.environ.get('TEXTUREFIND_PORT') or 8000}"
        )
        key = key or os.environ.get("TEXTUREFIND_API_KEY")
        self._http = httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=httpx.Timeout(timeout, connect=10),
            trust_env=urlsplit(url).hostname
            not in ("127.0.0.1", "localhost", "::1"),  # No proxy to ourselves.
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connections."""
        self._http.close()

    def _call(
        self, reply: type[_Reply], method: str, path: str, files: Sequence[File] = (), **rest: Any
    ) -> _Reply:
        response = self._send(method, path, files, **rest)
        value = reply.model_validate_json(response.content)
        return (
            value.model_copy(update={"search_id": response.headers["search-id"]})
            if "search-id" in response.headers
            else value
        )

    def _pages(self, reply: type[schemas.Page[_Reply]], path: str, **options: object) -> Iterator[_Reply]:
        cursor = None
        while True:
            page = self._call(reply, "GET", path, params=options | {"limit": 1000, "cursor": cursor})
            yield from page.items
            if (cursor := page.next) is None:
                return

    def _send(
        self,
        method: str,
        path: str,
        files: Sequence[File] = (),
        named: Mapping[str, File | None] | None = None,
        **rest: Any,
    ) -> httpx.Response:
        with self._reply(method, path, files, named, **rest) as reply:
            reply.read()
            return reply

    @contextmanager
    def _reply(
        self,
        method: str,
        path: str,
        files: Sequence[File] = (),
        named: Mapping[str, File | None] | None = None,
        **rest: Any,
    ) -> Iterator[httpx.Response]:
        """A successful reply whose body is still to be read. A busy service is asked again."""
        parts = [("file", file) for file in files] + [
            (field, file) for field, file in (named or {}).items() if file is not None
        ]
        rest |= {name: _fields(rest[name]) for name in ("data", "params") if name in rest}
        with self._reaching(), ExitStack() as stack:
            opened = [(field, _opened(file, stack)) for field, file in parts]
            for retries_left in reversed(range(_BUSY_RETRIES + 1)):
                reply = stack.enter_context(self._http.stream(method, path, files=opened, **rest))
                if reply.is_success:
                    break
                if (error := _refusal(reply)).code != "busy" or not retries_left:
                    raise error
                time.sleep(float(reply.headers["Retry-After"]))
            yield reply

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except httpx.TransportError as error:
            detail = (
                f"No answer from {self._http.base_url} ({error}). "
                "Start it with texturefind serve, or give its --url."
            )
            raise ApiError(503, "unreachable", detail) from error


def path_of(*parts: str) -> str:
    """The path of a collection, or of something in it."""
    # Dots too, so that no name can be taken for a step up the path.
    return "/".join(["/collections", *(quote(part, safe="").replace(".", "%2E") for part in parts)])


def _opened(file: File, stack: ExitStack) -> tuple[str, bytes | IO[bytes]]:
    if isinstance(file, bytes):
        return "upload", file
    return os.fsencode(Path(file).name).decode(errors="replace"), stack.enter_context(Path(file).open("rb"))


def _fields(options: Mapping[str, object]) -> dict[str, Any]:
    def field(name: str, value: object) -> object:
        if name in _NUMBER_LISTS and isinstance(value, tuple | list):
            return ",".join(map(str, value))
        return json.dumps(value) if isinstance(value, dict) else value

    return {name: field(name, value) for name, value in options.items() if value is not None}


def _refusal(reply: httpx.Response) -> ApiError:
    try:
        problem = schemas.Problem.model_validate_json(reply.read())
    except ValidationError:
        detail = f"{reply.url.host} replied {reply.status_code}, and not as texturefind does. Check the URL."
        return ApiError(reply.status_code, "unexpected_reply", detail)
    return ApiError(reply.status_code, problem.code, problem.detail)
