"""The product exports of Shopify and WooCommerce."""

import re
from collections.abc import Iterator
from datetime import date

from ...schemas import Metadata
from ..products import Notes, Picture, Product
from .cells import Row
from .columns import Columns, text_of
from .values import Values, split_list
from .variants import Variant, with_variants

_HIDDEN = {"false", "0", "-1", "2", "draft", "archived", "unlisted", "hidden"}
"""WooCommerce writes a draft as −1, a private product as 0, and one that awaits review as 2."""
_OF_A_VARIANT = re.compile(r"variant.*|sku|barcode|price.*|compareatprice.*|costperitem|inventoryquantity")


def shopify(columns: Columns, rows: list[Row], values: Values) -> Iterator[Product]:
    """A product's first row has its details. Each row may add a variant, a picture, or both."""
    own = {name for place, name in columns.fields.items() if _OF_A_VARIANT.fullmatch(columns.plain[place])}
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(columns.text(row, "key") or columns.text(row, "name"), []).append(row)
    for group in groups.values():
        first = next((row for row in group if columns.text(row, "name")), group[0])
        common = {name: value for name, value in values.of(first).items() if name not in own}
        product = Product(columns.text(first, "name"), columns.text(first, "key"), common, line=first.line)
        ordered = sorted(
            group, key=lambda row: int(at) if (at := columns.text(row, "position")[:9]).isdecimal() else 10**9
        )
        product.pictures = [Picture(source) for row in ordered for source in columns.texts(row, "picture")]
        variants = []
        for row in group:
            details = {name: value for name, value in values.of(row).items() if name in own}
            options = _options(columns, row, first)
            if details or options:
                variants.append(
                    Variant(
                        details,
                        {} if options == {"title": "Default Title"} else options,
                        columns.text(row, "variant picture"),
                    )
                )
        yield from _marked(columns, first, with_variants(product, variants))


def woocommerce(columns: Columns, rows: list[Row], values: Values, notes: Notes) -> Iterator[Product]:
    """A variation has its own row, anywhere in the sheet, and names its parent by SKU or as `id:12`."""
    variations: dict[str, list[Row]] = {}
    for row in rows:
        variations.setdefault(columns.text(row, "parent"), []).append(row)

    def priced(row: Row) -> Metadata:
        metadata, today = values.of(row), date.today().isoformat()
        starts, ends = (
            columns.headed(row, f"datesaleprice{edge}")[:10] or today for edge in ("starts", "ends")
        )
        price = metadata.get("sale price") if starts <= today <= ends else None
        price = metadata.get("regular price") if price is None else price
        return metadata if price is None else {"price": price} | metadata

    for row in variations.pop("", []):
        sku, number = columns.text(row, "key"), columns.headed(row, "id")
        product = Product(
            columns.text(row, "name"), sku or (number and f"id:{number}"), priced(row), line=row.line
        )
        product.pictures = [Picture(source) for source in columns.texts(row, "picture")]
        if attributes := {name: split_list(value) for name, value in _options(columns, row, row).items()}:
            product.metadata["options"] = {
                name: each[0] if len(each) == 1 else each for name, each in attributes.items()
            }
        variants = [
            Variant(
                {name: value for name, value in priced(child).items() if name not in ("id", "type")},
                _options(columns, child, child),
                columns.text(child, "picture"),
            )
            for child in (*variations.pop(sku, ()), *variations.pop(f"id:{number}", ()))
            if _is_published(columns, child)
        ]
        yield from _marked(columns, row, with_variants(product, variants))
    for parent, [row, *_] in variations.items():
        notes.warn(
            f"line {row.line}", "no_parent", f"It is a variation of {parent!r}, which the sheet lacks."
        )


def _options(columns: Columns, row: Row, naming: Row) -> dict[str, str]:
    """A row's options, under the names that the row `naming` gives them."""
    return {
        text_of(naming.cells.get(name, f"option {number}")).lower(): text_of(row.cells[value])
        for number, (name, value) in enumerate(columns.options, 1)
        if value in row.cells
    }


def _is_published(columns: Columns, row: Row) -> bool:
    return not _HIDDEN & {text.lower() for text in columns.texts(row, "published")}


def _marked(columns: Columns, row: Row, products: list[Product]) -> list[Product]:
    for product in products:
        product.is_published = _is_published(columns, row)
    return products
