"""Replies that are files."""

from typing import Any
from urllib.parse import quote

_BINARY = {"schema": {"type": "string", "format": "binary"}}


def documented(*media_types: str) -> dict[int | str, dict[str, Any]]:
    """The `responses` of a route that replies with a file of one of these types."""
    return {200: {"content": dict.fromkeys(media_types, _BINARY)}}


def named(filename: str, disposition: str = "attachment") -> dict[str, str]:
    """The header that gives a download a user's name, which stays text."""
    return {"Content-Disposition": f"{disposition}; filename*=UTF-8''{quote(filename, safe='')}"}
