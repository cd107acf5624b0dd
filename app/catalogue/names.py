"""The names that users give to collections, materials and files."""

import re
import unicodedata

from app.errors import InvalidRequestError
from app.limits import MOST_NAME_CHARACTERS

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")


def printable(text: str) -> str:
    """Text that every database and terminal can hold, with accents composed as most keyboards type them."""
    return _UNPRINTABLE.sub("\ufffd", unicodedata.normalize("NFC", text))


def tidy(name: str) -> str:
    """A name as it is stored and looked up."""
    return printable(name.strip())


def checked_name(name: str, of: str = "material") -> str:
    """A new name, tidied, which every route will be able to reach."""
    tidied = tidy(name)
    if not 0 < len(tidied) <= MOST_NAME_CHARACTERS:
        raise InvalidRequestError(f"A {of} name must have 1 to {MOST_NAME_CHARACTERS} characters.")
    if _UNPRINTABLE.search(name.strip()):
        raise InvalidRequestError(f"A {of} name cannot hold line breaks or other control characters.")
    if tidied in (".", "..") or (of == "collection" and "/" in tidied):
        raise InvalidRequestError(f"{tidied!r} cannot stand in a URL as a {of} name. Choose another.")
    return tidied
