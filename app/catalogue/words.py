"""The full-text index of materials' names, keys and metadata.

A token is a word with its collection and its place: the name, the key, any field, or one field. A public key
asks only for the places that it may see, so nothing else can touch its answer.
"""

import hashlib
import re
from collections.abc import Iterator, Sequence

import numpy as np
from sqlalchemy import Connection, delete, exists, insert, select, text

from ..arrays import Integers
from ..names import folded
from ..schemas import Grant
from ..storage.tables import Record, materials, words
from .metadata import flatten

NAME, KEY, ANY_FIELD = "n", "k", "a"
_CODE_FIELDS = ("sku", "handle", "barcode", "ean", "gtin", "mpn")
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W\d_{_UNSPACED}]{{1,40}}|\d{{1,40}}")
_HUMP = re.compile("(?<=[a-z])(?=[A-Z])")
_MAX_WORDS_A_VALUE = 500
_MAX_TOKENS = 25_000
"""More might not fit into PostgreSQL's `tsvector`."""
_MATCHING = {
    "sqlite": text("SELECT group_concat(rowid) FROM word_index WHERE word_index MATCH :query"),
    "postgresql": text(
        "SELECT string_agg(material_key::text, ',') FROM words "
        "WHERE array_to_tsvector(string_to_array(tokens, ' ')) @@ CAST(:query AS tsquery)"
    ),
}
_SYNTAX = {"sqlite": (" AND ", " OR ", '"{}"', '"{}"*'), "postgresql": (" & ", " | ", "'{}'", "'{}':*")}


def words_of(value: str) -> list[str]:
    """Folded runs of letters or of digits. In scripts without spaces, each character is a word."""
    return _WORD.findall(folded(value))


def singular(word: str) -> str:
    """A word without the s of an English plural."""
    return word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith("ss") else word


def whole(value: str) -> str:
    """The one word that stands for all of a name or a code. No ordinary word begins as it does."""
    return f"\u2261{_digest(folded(value))}"


def places(grant: Grant | None, *, only_names: bool = False) -> list[str]:
    """Where a public key, or with None the owner, may look."""
    names = [NAME, KEY] if grant is None or "key" in grant.fields else [NAME]
    return names if only_names else [*names, *([ANY_FIELD] if grant is None else map(_digest, grant.fields))]


def _digest(value: str) -> str:
    return hashlib.blake2b(value.encode(errors="replace"), digest_size=6).hexdigest()


def _values(material: Record) -> Iterator[tuple[list[str], str, bool]]:
    """Each text with its places, and whether it is a name or a code."""
    yield [NAME], material.name, True
    yield [KEY], material.shop_key or "", True
    for field, value in flatten(material.metadata):
        if (
            value is not None
            and not isinstance(value, bool)
            and not str(value).startswith(("http:", "https:"))
        ):
            parts = field.split(".")
            holders = [_digest(".".join(parts[:depth])) for depth in range(1, len(parts) + 1)]
            yield [ANY_FIELD, *holders], str(value), parts[-1].casefold() in _CODE_FIELDS


def _tokens(material: Record) -> str:
    tokens: dict[str, None] = {}
    for where, value, is_code in _values(material):
        found = dict.fromkeys(words_of(f"{value} {_HUMP.sub(' ', value)}"))
        own = [
            *map(singular, list(found)[:_MAX_WORDS_A_VALUE]),
            *([whole(value)] if is_code and value else []),
        ]
        tokens |= dict.fromkeys(
            f"{material.collection_key}x{place}x{word}" for place in where for word in own
        )
        if len(tokens) > _MAX_TOKENS:
            break
    return " ".join(list(tokens)[:_MAX_TOKENS])


def index(connection: Connection, rows: Sequence[Record]) -> None:
    """Have these rows of `materials` found by what they say now."""
    connection.execute(delete(words).where(words.c.material_key.in_([row.key for row in rows])))
    connection.execute(insert(words), [{"material_key": row.key, "tokens": _tokens(row)} for row in rows])


def index_the_rest(connection: Connection, collection_key: int) -> None:
    """Index the materials that an older format stored."""
    lacking = select(materials).filter_by(collection_key=collection_key).order_by(materials.c.key).limit(2000)
    lacking, last = lacking.where(~exists().where(words.c.material_key == materials.c.key)), 0
    while rows := connection.execute(lacking.where(materials.c.key > last)).all():
        index(connection, rows)
        last = rows[-1].key


def matching(
    connection: Connection,
    collection_key: int,
    wanted: Sequence[str],
    where: Sequence[str],
    *,
    prefixes: bool,
) -> Integers:
    """The keys of the materials that have each of these words in one of these places, in any order.

    With `prefixes`, a word of two characters or more may be the beginning of a longer one.
    """
    both, either, exact, prefix = _SYNTAX[connection.dialect.name]

    def anywhere(word: str) -> str:
        form = prefix if prefixes and len(word) > 1 else exact
        return (
            f"({either.join(form.format(f'{collection_key}x{place}x{singular(word)}') for place in where)})"
        )

    found = connection.scalar(_MATCHING[connection.dialect.name], {"query": both.join(map(anywhere, wanted))})
    return np.fromstring(found or "", np.int64, sep=",")
