"""Take a catalogue out."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from ..client import Client
from ..errors import InvalidRequestError
from .options import Collection, Descriptors, Key, Url
from .output import say

_KINDS: dict[str, Literal["zip", "csv", "npz"]] = {".zip": "zip", ".csv": "csv", ".npz": "npz"}


def export(
    collection: Collection,
    out: Annotated[
        Path, typer.Argument(dir_okay=False, help="Ends in .zip (everything), .csv, or .npz (vectors).")
    ],
    descriptors: Descriptors = None,
    url: Url = None,
    key: Key = None,
) -> None:
    """Save a collection. The ZIP imports again to an equal one."""
    if out.suffix.lower() not in _KINDS:
        raise InvalidRequestError(f"The file's name must end in one of {', '.join(_KINDS)}.")
    unfinished = out.with_name(f"{out.name}.part")
    try:
        with Client(url, key) as client, unfinished.open("wb") as file:
            client.export(collection, file, _KINDS[out.suffix.lower()], descriptor=descriptors)
        unfinished.replace(out)
    finally:
        unfinished.unlink(missing_ok=True)
    say(f"Saved {out}.")
