"""The names that users give to collections, materials and files."""

import re
import unicodedata

from .errors import InvalidRequestError
from .limits import MAX_NAME_CHARACTERS

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")
_ACCENTS = re.compile("[\u0300-\u036f]")
_UNACCENTED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "\u0131": "i", "æ": "ae", "œ": "oe"})
"""Letters that Unicode does not take apart."""
_SEPARATORS = re.compile(r"[\s_./\u2010-\u2015-]+")
_SORTED_CHARACTERS = 300
"""More would not fit into a PostgreSQL index."""


def printable(text: str) -> str:
    """Text that every database and terminal can hold, with accents composed as most keyboards type them."""
    return _UNPRINTABLE.sub("\ufffd", unicodedata.normalize("NFC", text))


def tidy(name: str) -> str:
    """A name as it is stored and looked up."""
    return printable(name.strip())


def checked_name(name: str, of: str = "material") -> str:
    """A new name, tidied, which every route will be able to reach."""
    tidied = tidy(name)
    if not 0 < len(tidied) <= MAX_NAME_CHARACTERS:
        raise InvalidRequestError(f"A {of} name must have 1 to {MAX_NAME_CHARACTERS} characters.")
    if _UNPRINTABLE.search(name.strip()):
        raise InvalidRequestError(f"A {of} name cannot hold line breaks or other control characters.")
    if tidied in (".", "..") or (of == "collection" and "/" in tidied):
        raise InvalidRequestError(f"{tidied!r} cannot stand in a URL as a {of} name. Choose another.")
    return tidied


def folded(text: str) -> str:
    """Text as it is matched: without letter case or accents, and with one space for any separators."""
    letters = unicodedata.normalize("NFKD", text.casefold()).casefold().translate(_UNACCENTED)
    return " ".join(_SEPARATORS.split(_ACCENTS.sub("", letters))).strip()


def sort_key(name: str) -> str:
    """A unique text whose code point order is the natural order of names: `Ébène`, `oak 2`, `Oak 10`."""
    digits_counted = re.sub("0*([0-9]+)", lambda number: f"{len(number[1]):03}{number[1]}", folded(name))
    return f"{digits_counted[:_SORTED_CHARACTERS]}\x01{name}"


def name_columns(name: str) -> dict[str, str]:
    """A material's name, with the forms of it that lists are ordered and searched by."""
    return {"name": name, "sort_key": sort_key(name), "folded_name": folded(name)}
