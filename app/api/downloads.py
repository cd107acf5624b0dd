"""Replies that are files."""

import hashlib
from typing import Any
from urllib.parse import quote

from fastapi import Request, Response

_BINARY = {"schema": {"type": "string", "format": "binary"}}


def documented(*media_types: str) -> dict[int | str, dict[str, Any]]:
    """The `responses` of a route that replies with a file of one of these types."""
    return {200: {"content": dict.fromkeys(media_types, _BINARY)}}


def named(filename: str, disposition: str = "attachment") -> dict[str, str]:
    """The header that gives a download a user's name, which stays text."""
    return {"Content-Disposition": f"{disposition}; filename*=UTF-8''{quote(filename, safe='')}"}


def revalidated(request: Request, content: bytes, media_type: str, headers: dict[str, str]) -> Response:
    """A reply with an ETag, or 304 if the browser has that copy."""
    headers = headers | {"ETag": f'"{hashlib.sha256(content).hexdigest()[:16]}"'}
    if headers["ETag"] in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    return Response(content, media_type=media_type, headers=headers)
