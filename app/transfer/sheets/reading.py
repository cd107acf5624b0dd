"""The products that a sheet lists."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from ...schemas import Use
from ..products import Notes, Picture, Product, Source
from . import shops, variants
from .cells import Row
from .columns import Columns, choose_columns
from .table import read_table
from .values import Values
from .variants import Variant, with_variants

_NAMING: tuple[Use, ...] = ("name", "key", "picture", "parent")


def read_sheet(data: bytes, chosen: Mapping[str, Use] | None = None, known: Collection[str] = ()) -> Source:
    """Read a CSV or `.xlsx` file.

    Its pictures are only named so far. See `choose_columns` for the options.
    """
    columns = choose_columns(read_table(data), chosen or {}, known)
    source = Source(
        columns.layout, columns=columns.presented(), names_pictures=bool(columns.places["picture"])
    )
    naming = {place for use in _NAMING for place in columns.places[use]}
    if not naming:
        source.refusal = (
            "No column holds a name, a key or a picture. Say which does, or head them `name` and `file`."
        )
        return source
    rows = []
    for row in columns.table.rows:
        if row.cells.keys() & naming:
            rows.append(row)
        else:
            source.notes.warn(
                f"line {row.line}", "no_name", "The row has no name, key or picture, and is skipped."
            )
    values, fields = Values(columns, rows, source.notes), set(columns.fields.values())
    if columns.layout == "shopify":
        source.products = list(shops.shopify(columns, rows, values))
    elif columns.layout == "woocommerce":
        source.products = list(shops.woocommerce(columns, rows, values, source.notes))
        fields |= {"price"} if "regular price" in fields else set()
    else:
        source.products = list(_plain(columns, rows, values, source.notes))
    if columns.options:
        fields |= variants.FIELDS
    elif "sku" in fields and source.names_pictures and columns.layout != "export":
        fields.add("variants")
    source.fields = frozenset(fields)
    return source


def _plain(columns: Columns, rows: list[Row], values: Values, notes: Notes) -> Iterator[Product]:
    """Rows with one key or one name are one product. Those with several SKUs are its variants."""
    for group in _grouped(columns, rows):
        name, key = (next(filter(None, (columns.text(row, use) for row in group)), "") for use in _NAMING[:2])
        product = Product(name, key, {}, line=group[0].line)
        for row in group:
            first = Picture(
                "",
                region=columns.text(row, "region"),
                role=columns.text(row, "role"),
                mark=columns.text(row, "mark"),
            )
            product.pictures += [replace(first, source=cell) for cell in columns.texts(row, "picture")]
        details = [values.of(row) for row in group]
        by_sku = {repr(each["sku"]): each for each in reversed(details) if "sku" in each}
        if len(by_sku) > 1 and columns.layout != "export":
            product.metadata = details[0]
            yield from with_variants(
                product, [Variant(each) for each in details if by_sku.get(repr(each.get("sku"))) is each]
            )
            continue
        for row, metadata in zip(group, details, strict=True):
            notes.merge(product, metadata, f"line {row.line}")
        yield product


def _grouped(columns: Columns, rows: list[Row]) -> list[list[Row]]:
    """Two keys under one name are two products if each has pictures of its own."""
    keyed: dict[str, list[Row]] = {}
    for row in rows:
        keyed.setdefault(columns.text(row, "key"), []).append(row)
    groups: list[list[Row]] = []
    named: dict[str, list[Row]] = {}
    pictured: dict[tuple[str, frozenset[str]], list[Row]] = {}
    keyless = [[row] for row in keyed.pop("", [])]
    for number, group in enumerate([*keyed.values(), *keyless]):
        name = next(filter(None, (columns.text(row, "name") for row in group)), "")
        pictures = frozenset(cell for row in group for cell in columns.texts(row, "picture"))
        home = pictured.get((name, pictures)) if pictures and number < len(keyed) else named.get(name)
        if name and home:
            home += group
        else:
            groups.append(group)
            named.setdefault(name, group)
            pictured[name, pictures] = group
    return sorted(
        (sorted(group, key=lambda row: row.line) for group in groups), key=lambda group: group[0].line
    )
