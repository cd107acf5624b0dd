"""Fetch an optional descriptor's network ahead of turning it on, with progress."""

from concurrent.futures import wait
from typing import Any

from .. import schemas
from ..errors import InvalidRequestError
from ..features import lookup
from ..models.optional import Download

_PATIENCE_SECONDS = 0.5


def present(download: Download[Any]) -> schemas.Download:
    """How far it has come."""
    source, is_ready = download.source, download.is_at_hand()
    return schemas.Download(
        source=f"https://huggingface.co/{source.repository}",
        licence=source.licence,
        megabytes=source.megabytes,
        fetched=1 if is_ready else download.fetched,
        ready=is_ready,
    )


def advance(descriptor: str, *, retry: bool) -> schemas.Download:
    """Begin the download if need be, wait a moment, and say how far it has come, or why it failed."""
    if (download := lookup(descriptor).download) is None:
        raise InvalidRequestError(
            f"{descriptor} has nothing to download. Add it to a collection's descriptors."
        )
    for ended in wait([download.start(retry=retry)], _PATIENCE_SECONDS).done:
        ended.result()
    return present(download)
