"""Decide what each column of a sheet is for."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from ...errors import InvalidRequestError
from ...names import printable
from ...schemas import Column, Layout, Use
from ...spreadsheets import plain_cell
from ..listing import digest_in, is_picture_name
from .cells import Cell, Row
from .headings import KEYS, NAMES, USES, plain
from .table import Table

_SAMPLED_CELLS = 200
_OPTION = re.compile(r"(?:option|attribute)(\d+)(name|values?)")
_SHOPIFY: dict[str, Use] = {
    "variantimage": "variant picture",
    "variantimageurl": "variant picture",
    "imageposition": "position",
    **dict.fromkeys(("published", "publishedononlinestore", "status"), "published"),
}
_WOOCOMMERCE: dict[str, Use] = {
    "published": "published",
    "visibilityincatalog": "published",
    "parent": "parent",
}
_BOOKKEEPING = re.compile(
    r"(variant)?(inventory(tracker|policy)|fulfillmentservice|requiresshipping|taxable|taxcode|chargetax)"
    r"|imagealttext|giftcard|seo.*|googleshopping.*|option\d+linkedto|attribute\d+(visible|global|default)"
    r"|tax(status|class)|lowstockamount|backordersallowed|soldindividually|allowcustomerreviews|purchasenote"
    r"|shippingclass|download.*|groupedproducts|upsells|crosssells|buttontext|position|isfeatured"
)
"""Columns of shops' exports that say nothing of the material."""
_EXPORTED: dict[str, Use] = {
    "file": "picture",
    "material": "name",
    "material key": "key",
    "image region": "region",
    "image role": "role",
    "image mark": "mark",
}
RESERVED = frozenset(_EXPORTED)
"""In the product's own export, a field with one of these names gets an apostrophe."""


def text_of(cell: Cell) -> str:
    """A cell as text, without the apostrophe that keeps a spreadsheet from running it."""
    return plain_cell(str(cell).strip()).replace("\r\n", "\n")


@dataclass
class Columns:
    """The use of each column of a table."""

    table: Table
    layout: Layout
    uses: list[Use]
    fields: dict[int, str]
    """The field that each column of metadata fills."""

    def __post_init__(self) -> None:
        self.plain = [plain(heading) for heading in self.table.headings]
        self.places: dict[Use, list[int]] = defaultdict(list)
        for place, use in enumerate(self.uses):
            self.places[use].append(place)
        pairs: dict[str, dict[bool, int]] = defaultdict(dict)
        for place in self.places["option"]:
            if found := _OPTION.fullmatch(self.plain[place]):
                pairs[found[1]][found[2] == "name"] = place
        self.options = [(pair[True], pair[False]) for pair in pairs.values() if len(pair) == 2]
        """The columns of each option's name and value."""

    def texts(self, row: Row, use: Use) -> list[str]:
        """A row's filled cells with this use."""
        return [text_of(row.cells[place]) for place in self.places[use] if place in row.cells]

    def text(self, row: Row, use: Use) -> str:
        """Those cells as one line."""
        return " ".join(self.texts(row, use)).replace("\n", " ")

    def headed(self, row: Row, heading: str) -> str:
        """A row's cell under a `plain` heading."""
        return text_of(row.cells.get(self.plain.index(heading), "")) if heading in self.plain else ""

    def presented(self) -> list[Column]:
        """For the plan."""
        return [
            Column(
                heading=_label(self.table, place),
                use=use,
                field=self.fields.get(place),
                example=printable(example[:80]),
            )
            for place, use in enumerate(self.uses)
            if (example := next(_filled(self.table, place), "")) or self.table.headings[place]
        ]


def choose_columns(table: Table, chosen: Mapping[str, Use], known: Collection[str] = ()) -> Columns:
    """Tell a sheet's layout and columns by their headings, and by the uses that the user has `chosen`.

    A heading fills one of the collection's `known` fields if they differ only in letter case.
    """
    layout, headings = _layout(table), [plain(heading) for heading in table.headings]
    uses = _exported_uses(table) if layout == "export" else _usual_uses(table, layout, headings)
    labels = [_label(table, place).lower() for place in range(len(uses))]
    for use in {"name", "key"} & set(chosen.values()):
        uses = ["field" if each == use else each for each in uses]
    for heading, use in chosen.items():
        if (label := " ".join(heading.lower().split())) not in labels:
            raise InvalidRequestError(
                f"The sheet has no column {heading!r}. It has: {', '.join(labels[:40])}."
            )
        uses[labels.index(label)] = use
    spellings = {name.lower(): name for name in sorted(known, key=str.islower)}
    fields = {
        place: _exported_field(table.headings[place])
        if layout == "export"
        else spellings.get(name := _field(label, layout, labels), name)
        for place, label in enumerate(labels)
        if uses[place] in ("field", "list") or (uses[place] == "key" and headings[place] != "materialkey")
        if table.headings[place] or next(_filled(table, place), None)
    }
    for name, times in Counter(fields.values()).items():
        if times > 1:
            raise InvalidRequestError(f"The sheet has {times} columns headed {name!r}. Rename all but one.")
    return Columns(table, layout, uses, fields)


def _label(table: Table, place: int) -> str:
    return printable(" ".join(text_of(table.headings[place]).split())) or f"column {place + 1}"


def _filled(table: Table, place: int) -> Iterator[str]:
    return (text_of(row.cells[place]) for row in table.rows if place in row.cells)


def _layout(table: Table) -> Layout:
    headings = set(map(plain, table.headings))
    if table.headings[:2] == ["file", "material"] and any(map(digest_in, _filled(table, 0))):
        return "export"
    if headings & {"handle", "urlhandle"} and headings & {
        "imagesrc",
        "productimageurl",
        "option1value",
        "variantprice",
        "variantsku",
    }:
        return "shopify"
    if {"type", "name"} <= headings and headings & {"regularprice", "visibilityincatalog", "parent"}:
        return "woocommerce"
    return "sheet"


def _exported_uses(table: Table) -> list[Use]:
    return [
        _EXPORTED.get(heading, "field") if table.headings.index(heading) == place else "field"
        for place, heading in enumerate(table.headings)
    ]


def _exported_field(heading: str) -> str:
    return (
        heading[1:] if heading[:1] == "'" and heading.lstrip("'") in {*RESERVED, ""} else plain_cell(heading)
    )


def _usual_uses(table: Table, layout: Layout, headings: list[str]) -> list[Use]:
    uses = [_use(table, place, heading, layout) for place, heading in enumerate(headings)]
    name = next((headings.index(each) for each in NAMES if each in headings), None)
    if name is not None:
        uses[name] = "name"
    for place in (headings.index(each) for each in KEYS if each in headings):
        if layout != "sheet" or name is None or _tells_apart(table, place, name):
            uses[place] = "key"
            break
    if "picture" not in uses:
        uses = [
            "picture" if use == "field" and _holds_pictures(table, place) else use
            for place, use in enumerate(uses)
        ]
    elif layout == "sheet":  # Beside a column of files, the shop's URL of the same picture is only a detail.
        for place in [place for place, use in enumerate(uses) if use == "picture"][1:]:
            if _holds_urls(table, place) != _holds_urls(table, uses.index("picture")):
                uses[place if _holds_urls(table, place) else uses.index("picture")] = "field"
    return uses


def _use(table: Table, place: int, heading: str, layout: Layout) -> Use:
    if layout != "sheet":
        if use := (_SHOPIFY if layout == "shopify" else _WOOCOMMERCE).get(heading):
            return use
        if _OPTION.fullmatch(heading):
            return "option"
        if _BOOKKEEPING.fullmatch(heading):
            return "ignore"
    use = USES.get(heading) or ("picture" if USES.get(heading.rstrip("0123456789")) == "picture" else "field")
    if (
        heading in ("images", "photos", "pictures", "files")
        and (first := next(_filled(table, place), "")).isdigit()
    ):
        return "picture" if len(first) > 2 else "field"  # A count, not a name.
    return "field" if use in ("name", "key") else use


def _tells_apart(table: Table, key: int, name: int) -> bool:
    """Whether no value of a column goes with two names, as the code of a range or a colour would."""
    names: dict[str, str] = {}
    pairs = (
        (text_of(row.cells[key]), text_of(row.cells[name]))
        for row in table.rows
        if {key, name} <= row.cells.keys()
    )
    return all(names.setdefault(value, named) == named for value, named in pairs)


def _holds_pictures(table: Table, place: int) -> bool:
    cells = list(islice(_filled(table, place), _SAMPLED_CELLS))
    return 2 * sum(map(is_picture_name, cells)) > len(cells)


def _holds_urls(table: Table, place: int) -> bool:
    return "://" in next(_filled(table, place), "")


def _field(label: str, layout: Layout, labels: list[str]) -> str:
    """A shop's export has its own words for a price or a description.

    They are shortened where that is free.
    """
    if layout == "sheet":
        return label
    short = re.sub(r"^variant |^url (?=handle)| \(product\.metafields\..*\)$|\?$", "", label)
    short = {"body (html)": "description", "compare-at price": "compare at price"}.get(short, short)
    rivals = [
        other
        for other in labels
        if other != label and (other == short or other.startswith(f"{short} (product."))
    ]
    return label if rivals else short
