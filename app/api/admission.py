"""Refuse what is too large, or too much at once, without reading it."""

import asyncio

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..errors import BusyError, InvalidRequestError, TooLargeError
from ..limits import MAX_JSON_BYTES, MAX_SILENT_SECONDS
from ..settings import Settings
from .customers import is_customer
from .problems import problem
from .rules import Body, Permission, rule_of


class QueueLimit:
    """Past a number of requests in flight, reply 503. The health check, pages and customers never wait here.

    Writes may have to wait for each other, so a quarter of the places is kept from them.
    """

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._room, self._kept = settings.most_requests, settings.most_requests // 4

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or rule_of(scope).permission is Permission.NONE or is_customer(scope):
            return await self._app(scope, receive, send)
        if self._room <= (self._kept if rule_of(scope).permission is Permission.WRITE else 0):
            busy = BusyError("The service has too many requests waiting. Try again in a moment.")
            return await problem(busy)(scope, receive, send)
        self._room -= 1
        try:
            return await self._app(scope, receive, send)
        finally:
            self._room += 1


class BodyLimit:
    """Stop a body at its limit, by its declared length or as it streams, and give up one that stalls.

    Starlette's own limit replies in plain text, and cannot differ by the type of the content.
    """

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._settings = settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        most, refusal = self._limit(scope, headers)
        if int(headers.get("content-length", 0)) > most:  # The server has checked that it is a number.
            return await problem(refusal)(scope, receive, send)

        unfinished = True

        async def counted() -> Message:
            nonlocal most, unfinished
            try:  # A phone that loses its signal must not keep its place in the queue for good.
                async with asyncio.timeout(MAX_SILENT_SECONDS if unfinished else None):
                    message = await receive()
            except TimeoutError:
                raise InvalidRequestError("The upload stalled. Send it again.") from None
            unfinished = message.get("more_body", False)
            most -= len(message.get("body", b""))
            if most < 0:
                raise refusal
            return message

        async def hurried(message: Message) -> None:
            async with asyncio.timeout(MAX_SILENT_SECONDS):  # Nor must a download that is never read.
                await send(message)

        return await self._app(scope, counted, hurried)

    def _limit(self, scope: Scope, headers: Headers) -> tuple[int, TooLargeError]:
        body = rule_of(scope).body
        if body is Body.JSON or not headers.get("content-type", "").lower().startswith("multipart/"):
            most, cure = MAX_JSON_BYTES, "Send less."
        elif is_customer(scope):
            most, cure = self._settings.customer_upload_mb * 10**6, "Send a smaller photo."
        elif body is Body.ARCHIVE:
            most, cure = self._settings.most_zip_mb * 10**6, "Split it, or raise TEXTUREFIND_MOST_ZIP_MB."
        else:
            most, cure = (
                self._settings.most_upload_mb * 10**6,
                "Send a smaller copy, or raise TEXTUREFIND_MOST_UPLOAD_MB.",
            )
        return most, TooLargeError(f"The request is over the limit of {most // 10**6:,} MB. {cure}")
