"""Every error leaves as `{code, detail}`."""

import logging
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from ..errors import InvalidRequestError, RateLimitedError, TexturefindError, TooLargeError, of_disk
from ..names import printable
from ..schemas import Problem

log = logging.getLogger(__name__)

DOCUMENTED: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem, "description": meaning}
    for status, meaning in {
        401: "A key is needed, or is wrong",
        403: "The key may not do that, or the request came from another site",
        404: "No such thing",
        409: "The name is taken, or the descriptor is still filling",
        413: "Past a limit",
        415: "Not a picture",
        422: "An unusable picture or an invalid request",
        429: "A customer or a public key is past its rate; see Retry-After",
        500: "Something stored is damaged",
        503: "Busy, or a model is missing, or a store is full or away; see Retry-After",
    }.items()
}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "2"}}
_MAX_CHARACTERS = 1000


def problem(error: TexturefindError) -> JSONResponse:
    """The reply for an error."""
    if error.status >= HTTPStatus.INTERNAL_SERVER_ERROR and error.__cause__:
        log.warning("%s Cause: %s", error, error.__cause__)
    headers = (
        {"Retry-After": str(error.seconds)}
        if isinstance(error, RateLimitedError)
        else _HEADERS.get(error.status)
    )
    return _reply(error.status, error.code, str(error), headers)


def _reply(status: int, code: str, detail: str, headers: Any) -> JSONResponse:
    return JSONResponse({"code": code, "detail": printable(detail[:_MAX_CHARACTERS])}, status, headers)


def handle_errors(app: FastAPI) -> None:
    """Translate the project's errors, and the framework's."""

    @app.exception_handler(TexturefindError)
    async def own(_: Request, error: TexturefindError) -> JSONResponse:
        return problem(error)

    @app.exception_handler(OSError)
    async def disk(_: Request, error: OSError) -> JSONResponse:
        (fault := of_disk(error, "the service's files")).__cause__ = error
        return problem(fault)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        return problem(InvalidRequestError(" ".join(map(_explain, error.errors()[:5]))))

    @app.exception_handler(HTTPException)
    async def framework(request: Request, error: HTTPException) -> JSONResponse:
        if error.status_code == HTTPStatus.BAD_REQUEST:
            return problem(_unreadable_body(error))
        code = HTTPStatus(error.status_code).name.lower()
        detail = f"There is no {request.method} {request.scope['path']}. See /docs for the routes."
        return _reply(error.status_code, code, detail, error.headers)


def _explain(fault: Any) -> str:
    place = ".".join(str(part) for part in fault["loc"][1:]) or "body"
    if fault["type"] == "extra_forbidden":
        return f"`{place}` is not an option of this route; see /docs."
    if "UploadFile" in fault["msg"]:
        return f"`{fault['loc'][1]}` must be a file. Choose one, or with curl put @ before its path."
    if fault["type"] == "json_invalid":
        return f"The body is not valid JSON (character {place})."
    return f"`{place}`: {fault['msg'].removeprefix('Value error, ').rstrip('.')}."


def _unreadable_body(error: HTTPException) -> TexturefindError:
    """FastAPI turns whatever goes wrong while it reads a body into a 400."""
    cause = error.__cause__
    if isinstance(cause, TexturefindError):
        return cause
    if isinstance(cause, OSError):
        return of_disk(cause, "temporary files")
    if isinstance(cause, RecursionError):
        return TooLargeError("The JSON is nested too deeply. Flatten it.")
    if error.detail.startswith(("Too many", "Part exceeded", "Field exceeded")):
        return TooLargeError(error.detail)
    return InvalidRequestError(
        f"The body cannot be read: {error.detail.rstrip('.')}. See /docs for its form."
    )
