import datetime
import hashlib
import io
import itertools
import zipfile

import pytest

from tests.pictures import zipped
from tests.transfer.shop import as_csv, as_xlsx
from texturefind.errors import InvalidRequestError
from texturefind.spreadsheets import plain_cell, safe_cell
from texturefind.transfer.archive import member_names, open_archive
from texturefind.transfer.inventory import Choices, Entry, Inventory, separate_sheet
from texturefind.transfer.listing import Listing
from texturefind.transfer.pictures import StoredFinder
from texturefind.transfer.sheets.reading import read_sheet
from texturefind.transfer.sources import read_source

CLEAN = 'file,material,code,price,note\noak.jpg,Chêne,00123,1250.5,"a, b"\nash.jpg,Ash,124,8,\n'
MEANT = [
    ("oak.jpg", "Chêne", {"code": "00123", "price": 1250.5, "note": "a, b"}),
    ("ash.jpg", "Ash", {"code": "124", "price": 8}),
]
SEMICOLONS = "file;material;code;price;note\noak.jpg;Chêne;00123;1250,5;a, b\nash.jpg;Ash;124;8;\n"


def rows(text):
    products = read_sheet(text.encode() if isinstance(text, str) else text).products
    return [(each.pictures[0].source, each.name, each.metadata) for each in products]


def column(*cells, separator=";", heading="x"):
    text = "\n".join(f'{name}{separator}"{cell}"' for name, cell in [("file", heading), *enumerate(cells)])
    return [metadata.get(heading) for _, _, metadata in rows(text)]


def plan(files, archive_name="upload.zip", **choices):
    names = list(files)
    sheet, others = separate_sheet(
        Listing(names, archive_name), lambda file: files[names[file.place]].encode(), None
    )
    entries = [Entry(file.path, hashlib.sha256(file.path.encode()).hexdigest()) for file in others]
    return read_source(sheet, Inventory(files=entries), Choices(**choices), (), lambda: StoredFinder([]))


def pictured(source):
    return [(picture.filename, product.name) for product in source.products for picture in product.pictures]


def materials(*names, archive_name="upload.zip", **choices):
    return [name for _, name in pictured(plan(dict.fromkeys(names, ""), archive_name, **choices))]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n,,,,,,\n\n"),
        CLEAN.replace("file,material,code", " File Name , MATERIAL,Code"),
        CLEAN.replace("1250.5", '"1,250.50"'),
        "Images\nSpring range, 2027\n\n" + CLEAN,
        CLEAN + CLEAN.partition("\n")[0],
        SEMICOLONS,
        "sep=;\n" + SEMICOLONS.replace("1250,5", "1.250,50"),
        SEMICOLONS.replace("1250,5", "1\u00a0250,50").replace(";", "\t"),
        as_xlsx(
            [
                ["Spring"],
                [],
                ["file", "material", "code", "price", "note"],
                ["oak.jpg", "Chêne", "00123", 1250.5, "a, b"],
                ["ash.jpg", "Ash", 124, 8],
            ]
        ),
    ],
    ids=itertools.count(),
)
def test_a_sheet_reads_alike_however_it_was_saved(text):
    assert rows(text) == MEANT


def test_a_row_of_units_leaves_numbers_as_numbers():
    assert rows(CLEAN.replace("note\n", "note\n,,,EUR,\n")) == MEANT


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "", "-2,5"], [1, None, -2.5]),
        (["1.250", "3.5"], [1.25, 3.5]),
        (["1.250", "3,5"], [1250, 3.5]),
        (["1,250"], [1.25]),
        (["0.125"], [0.125]),
        (["$24.50", "-$3", "US$ 7", "$1,250"], [24.5, -3, 7, 1250]),
        (["\uff12\uff14\uff0e\uff15", "\uffe5\uff19"], [24.5, 9]),
        (["24,50 €", "€ 1.250,00", "12,- €", "1.250 EUR"], [24.5, 1250, 12, 1250]),
        (["1E-05", "2.5e+3"], [0.00001, 2500]),
    ],
)
def test_columns_of_numbers(cells, values):
    assert column(*cells) == values


@pytest.mark.parametrize("odd", ["POA", "#DIV/0!", "12E3", "+4420", "nan", "1.2.3", "1_000", "n/a", "-", "٣"])
def test_numbers_stay_numbers_beside_an_odd_cell_which_is_reported(odd):
    source = read_sheet(f"file;x\na;12\nb;{odd}".encode())
    assert [each.metadata["x"] for each in source.products] == [12, odd]
    assert [(note.code, f"{odd!r} on line 3" in note.detail) for note in source.notes.warnings] == [
        ("not_a_number", True)
    ]


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("x", ["12", "007"]),
        ("x", ["12", "1234567890123456"]),
        ("sku", ["12", "13", "A7"]),
        ("size", ["60", "30x60", "45x45"]),
    ],
)
def test_a_column_of_codes_or_words_stays_as_typed(heading, cells):
    assert column(*cells, heading=heading) == cells


def test_a_barcode_that_excel_shortened_is_reported():
    source = read_sheet(b"file,ean\na,8.59401E+12\nb,8594012345678\n")
    assert [each.metadata["ean"] for each in source.products] == ["8.59401E+12", "8594012345678"]
    assert [note.code for note in source.notes.warnings] == ["shortened_code"]


def test_a_workbooks_cells_mean_what_they_show():
    def style(sheet):
        sheet["C2"].number_format, sheet["E2"].number_format = "00000", "0%"
        sheet.merge_cells("B2:B3")
        sheet.parent.create_sheet("Notes", 0).append(["Prices", "exclude tax"])

    cells = [
        ["file", "name", "code", "weight", "off", "from", "new"],
        ["a.jpg", "Oak", 123, 1.125, 0.15, datetime.date(2027, 1, 2), True],
        ["b.jpg"],
    ]
    [oak] = read_sheet(as_xlsx(cells, style)).products
    assert [picture.source for picture in oak.pictures] == ["a.jpg", "b.jpg"]
    assert oak.metadata == {
        "code": "00123",
        "weight": 1.125,
        "off": "15%",
        "from": "2027-01-02",
        "new": "TRUE",
    }


def test_the_products_name_goes_before_what_it_is_made_of_and_tags_are_a_list():
    assert rows('Image,Product name,Material,Tags\na.jpg,Ada,cotton,"indoor, matt"') == [
        ("a.jpg", "Ada", {"material": "cotton", "tags": ["indoor", "matt"]})
    ]


@pytest.mark.parametrize(
    "sheet",
    [
        'name,images\nOak,"a.jpg, b,c.jpg"',
        'name,images\nOak,"a.jpg|b,c.jpg"',
        'name,image 1,image 2\nOak,a.jpg,"b,c.jpg"',
        'handle,title,image\noak,Oak,a.jpg\noak,,"b,c.jpg"',
        "Bezeichnung;Bild\nOak;a.jpg\nOak;b,c.jpg",
        'name,images\nOak,"https://shop.example/x/a.jpg?v=1, https://shop.example/x/b,c.jpg"',
    ],
)
def test_a_product_may_list_its_pictures_in_many_ways(sheet):
    assert pictured(plan({"a.jpg": "", "b,c.jpg": "", "m.csv": sheet})) == [
        ("a.jpg", "Oak"),
        ("b,c.jpg", "Oak"),
    ]


def test_two_urls_that_end_alike_do_not_share_a_file():
    source = plan(
        {
            "1.jpg": "",
            "m.csv": "name,image\nOak,https://shop.example/oak/1.jpg\nAsh,https://shop.example/ash/1.jpg",
        }
    )
    assert (pictured(source), len(source.downloads)) == ([], 2)


def test_a_code_that_several_products_share_is_no_key():
    assert [each.key for each in read_sheet(b"name,code\nOak,A\nAsh,A").products] == ["", ""]


def test_shopify_variants_keep_their_skus_prices_and_pictures():
    lines = [
        (
            "Handle",
            "Title",
            "Body (HTML)",
            "Status",
            "Option1 Name",
            "Option1 Value",
            "Variant SKU",
            "Variant Price",
            "Image Src",
            "Image Position",
            "Variant Image",
        ),
        ("oak", "Oak", "<p>Warm &amp; dry</p>", "active", "Pack", "Box", "'007", "50.00", "b.jpg", 2, ""),
        ("oak", "", "", "", "", "Pallet", "OAK-P", "1800.00", "a.jpg", 1, ""),
        ("silk", "Silk", "", "active", "Colour", "Red", "S-R", "9", "red.jpg", 1, "red.jpg"),
        ("silk", "", "", "", "", "Blue", "S-B", "8", "room.jpg", 2, "blue.jpg"),
        ("soon", "Soon", "", "draft", "Title", "Default Title", "X", "1", "soon.jpg", 1, ""),
    ]
    files = dict.fromkeys(["a.jpg", "b.jpg", "red.jpg", "blue.jpg", "room.jpg", "soon.jpg"], "")
    source = plan(files | {"m.csv": as_csv(lines).decode()})
    oak, red, blue = source.products
    assert pictured(source) == [
        ("a.jpg", "Oak"),
        ("b.jpg", "Oak"),
        ("red.jpg", "Silk – Red"),
        ("room.jpg", "Silk – Red"),
        ("blue.jpg", "Silk – Blue"),
    ]
    assert oak.metadata == {
        "handle": "oak",
        "description": "Warm & dry",
        "sku": ["007", "OAK-P"],
        "price": [50, 1800],
        "options": {"pack": ["Box", "Pallet"]},
        "variants": [
            {"pack": "Box", "sku": "007", "price": 50},
            {"pack": "Pallet", "sku": "OAK-P", "price": 1800},
        ],
    }
    assert (red.pictures[1].role, blue.key, blue.metadata["sku"], blue.metadata["price"]) == (
        "display",
        "silk/Blue",
        "S-B",
        8,
    )
    assert [note.code for note in source.notes.warnings] == ["unpublished"]


def test_woocommerce_variations_find_their_parent():
    lines = [
        (
            "ID",
            "Type",
            "SKU",
            "Name",
            "Published",
            "Date sale price ends",
            "Sale price",
            "Regular price",
            "Images",
            "Parent",
            "Attribute 1 name",
            "Attribute 1 value(s)",
        ),
        (9, "variation", "O-1", "Oak - 1 m", 1, "2001-01-01 23:59:59", "4,5", 5, "", "id:7", "Length", "1 m"),
        (7, "variable", "", "Oak", 1, "", "", "", "a.jpg", "", "Length", "1 m, 2 m"),
        (8, "variation", "O-2", "Oak - 2 m", 1, "", 8, 9, "", "id:7", "Length", "2 m"),
        (5, "simple", "P", "Private", 0, "", "", 1, "a.jpg", "", "", ""),
    ]
    [oak] = plan({"a.jpg": "", "m.csv": as_csv(lines).decode()}).products
    assert (oak.name, oak.key, oak.metadata["sku"], oak.metadata["price"]) == (
        "Oak",
        "id:7",
        ["O-1", "O-2"],
        [5, 8],
    )


def test_of_a_pbr_library_only_the_colour_maps_are_taken():
    names = [
        *(
            f"Bricks057/Bricks057_1K-JPG{end}"
            for end in ("_Color.jpg", "_NormalGL.jpg", "_Roughness.jpg", ".mtlx")
        ),
        "Bricks057/Bricks057.png",
        *(f"moss/textures/moss_{end}" for end in ("diff_1k.jpg", "nor_gl_1k.exr", "rough_1k.jpg")),
        *("bark/color.jpg", "bark/normal.jpg", "Slate_BaseColor.png", "Slate_AO.png"),
        *("oak_colour.jpg", "oak_gloss.jpg", "ash_normal.jpg"),
    ]
    assert materials(*names) == [
        "ash_normal",
        "bark",
        "Bricks057",
        "moss",
        "oak_colour",
        "oak_gloss",
        "Slate",
    ]


def test_patterns_choose_files_and_folders():
    names = "oak/1.JPG", "oak/room.jpg", "old/ash/1.jpg", "bold.jpg", "elm.png"
    assert materials(*names, include=["*.jpg"], exclude=["old", "room*"]) == ["bold", "oak"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"file;price\na.jpg;1.250", "1.25 or 1250"),
        (b'file,price\na.jpg,"1,250"', "1.25 or 1250"),
        (b"file,price\na.jpg,12,5", "Line 2"),
        (b'file,note\na.jpg,"open\nb.jpg,x\n', "never closed"),
        (b"file,size,Size\na.jpg,1,2", "headed 'size'"),
        (b"file,name,price\na.jpg,Oak,3\nb.jpg,As", "cut off"),
        ("file,price\na.jpg,€1.250".encode(), "1.25 or 1250"),
        (as_xlsx([["file", "price"], ["a.jpg", 3]])[:-99], "cut off"),
        (as_xlsx([["file", "price"], ["a.jpg", "=1+2"]]), "cell B2"),
        (b"a.jpg,Oak", "no header"),
        (b"", "no header"),
        (CLEAN.encode("cp1252"), "CSV UTF-8"),
        (CLEAN.encode("utf-16"), "CSV UTF-8"),
    ],
    ids=itertools.count(),
)
def test_a_doubtful_sheet_is_refused_with_the_cause(data, cause):
    with pytest.raises(InvalidRequestError, match=cause):
        read_sheet(data)


@pytest.mark.parametrize("text", ["=1+1", "'=1", "'tis", " @x", "-3", "plain", ""])
def test_guarded_cells_read_back(text):
    assert plain_cell(safe_cell(text)) == text
    assert not safe_cell(text).lstrip().startswith(("=", "@", "-"))


def test_the_zipped_folder_itself_is_no_material():
    assert materials("all/oak/1.jpg", "all/ash.jpg", "__MACOSX/all/._ash.jpg") == ["ash", "oak"]
    assert materials("Tiles/oak.jpg", "Tiles/ash.jpg", archive_name="tiles.zip") == ["ash", "oak"]
    assert materials("oak/1.jpg", "oak/2.jpg") == ["oak", "oak"]
    assert materials("wood/grey/1.jpg", "stone/grey/1.jpg") == ["stone/grey", "wood/grey"]


@pytest.mark.parametrize(
    "cell",
    ["oak/É.jpg", "OAK\\é.JPG", "E\u0301.jpg", "é", "./oak/É.jpg", "C:\\Photos\\oak\\É.jpg", "all/oak/É.jpg"],
)
def test_a_row_finds_its_file(cell):
    made = plan({"all/oak/É.jpg": "", "all/ash/1.jpg": "", "all/m.csv": f"file,material\n{cell},Found"})
    assert pictured(made) == [("É.jpg", "Found")]


@pytest.mark.parametrize(("cell", "code"), [("1.jpg", "invalid_request"), ("elm/2.jpg", "not_found")])
def test_a_row_never_takes_a_file_that_it_may_not_mean(cell, code):
    made = plan({"oak/1.jpg": "", "ash/1.jpg": "", "ash/2.jpg": "", "m.csv": f"file,material\n{cell},Wrong"})
    assert [(failure.file, failure.code) for failure in made.notes.failures] == [(cell, code)]
    assert pictured(made) == []


def test_a_sheet_may_describe_folders_instead_of_files():
    made = plan({"oak/1.jpg": "", "ash/1.jpg": "", "m.csv": "material,price\noak,3"})
    assert (
        {each.name: each.metadata for each in made.products},
        [warning.file for warning in made.notes.warnings],
    ) == (
        {"oak": {"price": 3}, "ash": {}},
        ["ash/1.jpg"],
    )


def test_rows_that_disagree_are_reported():
    made = plan({"1.jpg": "", "2.jpg": "", "m.csv": "file,material,price\n1.jpg,Oak,3\n2.jpg,Oak,4"})
    assert (
        {each.name: each.metadata for each in made.products},
        [warning.code for warning in made.notes.warnings],
    ) == (
        {"Oak": {"price": 4}},
        ["conflicting_rows"],
    )


@pytest.mark.parametrize(("encoding", "given"), [("utf-8", None), ("cp437", "cp437")])
def test_names_in_a_zip_that_does_not_declare_its_encoding(encoding, given):
    raw = "é.jpg".encode(encoding)
    archive = zipped({"x" * len(raw): b""}, zipfile.ZIP_STORED).replace(b"x" * len(raw), raw)
    assert member_names(open_archive(io.BytesIO(archive)), given) == ["é.jpg"]
