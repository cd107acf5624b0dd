"""A simulated shop, which writes its catalogue in each format that the import reads."""

import csv
import hashlib
import io
import shutil
from dataclasses import dataclass, field, replace
from functools import cache

import openpyxl

from tests.pictures import png

FORMATS = ("csv", "xlsx", "shopify", "woocommerce", "folders")


@cache
def picture(number):
    return png(number, size=(48, 48))


@dataclass
class Item:
    name: str
    pictures: dict
    """The number of the picture in each file."""
    price: float = 10
    sale: float | None = None
    tags: list = field(default_factory=list)


def nights():
    """The shop on three nights, each as its items by SKU."""
    first = {
        "A1": Item("Oak", {"oak.png": 1, "oak side.png": 2}, 24.5, 19.9, ["wood", "matt"]),
        "A2": Item("Ashh", {"ash.png": 3}),
        "A3": Item("Elm", {"elm.png": 4}),
        "A4": Item("Yew", {"yew.png": 5}),
        "A5": Item("Slate", {"slate.png": 6}),
        "A6": Item("Marble", {"marble.png": 7}, 1250),
    }
    yield first
    second = first | {
        "A2": replace(first["A2"], name="Ash"),
        "A3": replace(first["A3"], pictures={"yew.png": 5}),
        "A4": replace(first["A4"], pictures={"elm.png": 4}),
        "A6": replace(first["A6"], price=1300.75),
        "A7": Item("Grès, =poli", {"gres.png": 8}),
    }
    yield second
    third = second | {
        "A1": Item("Oak", {"oak.png": 9, "oak side.png": 2}, 24.5, None, ["wood"]),
        "A2": replace(second["A2"], name="Marble"),
        "A6": replace(second["A6"], name="Ash"),
    }
    del third["A5"]
    yield third


def as_csv(rows, **options):
    csv.writer(text := io.StringIO(), **options).writerows(rows)
    return text.getvalue().encode()


def as_xlsx(rows, change=lambda sheet: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(file := io.BytesIO())
    return file.getvalue()


def _plain_rows(items):
    yield "SKU", "Product name", "Images", "Price", "Sale price", "Tags"
    for sku, item in items.items():
        yield sku, item.name, ", ".join(item.pictures), item.price, item.sale, ", ".join(item.tags)


def _shopify_rows(items, address):
    yield (
        "Handle",
        "Title",
        "Tags",
        "Published",
        "Option1 Name",
        "Option1 Value",
        "Variant SKU",
        "Variant Price",
        "Variant Compare At Price",
        "Image Src",
        "Image Position",
    )
    for sku, item in items.items():
        first, *others = (
            f"{address}/{name.replace(' ', '%20')}?v={number}" for name, number in item.pictures.items()
        )
        prices = (item.sale, item.price) if item.sale else (item.price, "")
        yield (
            sku.lower(),
            item.name,
            ", ".join(item.tags),
            "true",
            "Title",
            "Default Title",
            sku,
            *prices,
            first,
            1,
        )
        yield from ((sku.lower(), *[""] * 8, url, at) for at, url in enumerate(others, 2))


def _woocommerce_rows(items, address):
    yield "ID", "Type", "SKU", "Name", "Published", "Sale price", "Regular price", "Tags", "Images", "Parent"
    for sku, item in items.items():
        urls = ", ".join(f"{address}/{name.replace(' ', '%20')}" for name in item.pictures)
        yield sku[1:], "simple", sku, item.name, 1, item.sale, item.price, ", ".join(item.tags), urls, ""


def sheet_of(items, kind, address="http://127.0.0.1:9/uploads"):
    if kind in ("csv", "xlsx"):
        return (as_csv if kind == "csv" else as_xlsx)(_plain_rows(items))
    return as_csv((_shopify_rows if kind == "shopify" else _woocommerce_rows)(items, address))


def files_of(items, kind):
    if kind == "folders":
        return {
            f"{item.name}/{name}": picture(number)
            for item in items.values()
            for name, number in item.pictures.items()
        }
    files = {name: picture(number) for item in items.values() for name, number in item.pictures.items()}
    return files | {"products.xlsx" if kind == "xlsx" else "products.csv": sheet_of(items, kind)}


def write(folder, files):
    shutil.rmtree(folder, ignore_errors=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def catalogue_of(api, collection):
    """All that a user can see of a collection, apart from ids."""
    images = {each["id"]: each for each in api.items(f"/collections/{collection}/images", limit=1000)}
    return {
        material["name"]: {
            "key": material["key"],
            "metadata": material["metadata"],
            "cover": images[material["image_id"]]["sha256"],
            "pictures": sorted(
                (each["sha256"], each["filename"])
                for each in images.values()
                if each["material"] == material["name"]
            ),
        }
        for material in api.items(f"/collections/{collection}/materials", limit=1000)
    }


def assert_mirrors(api, collection, items, kind):
    """The collection holds just these items, going by the shop's own records."""
    found = catalogue_of(api, collection)
    assert {name: each["pictures"] for name, each in found.items()} == {
        item.name: sorted(
            (hashlib.sha256(picture(number)).hexdigest(), name) for name, number in item.pictures.items()
        )
        for item in items.values()
    }
    for sku, item in items.items() if kind != "folders" else ():
        metadata = found[item.name]["metadata"]
        price = item.price if kind in ("csv", "xlsx") else item.sale or item.price
        assert (metadata["sku"], metadata["price"], metadata.get("tags", [])) == (sku, price, item.tags)
        assert bool(metadata.keys() & {"sale price", "compare at price"}) == bool(item.sale)
