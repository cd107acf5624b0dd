import io
import zipfile

import pytest

from tests.pictures import zipped
from texturefind.errors import InvalidRequestError
from texturefind.spreadsheets import plain_cell, safe_cell
from texturefind.transfer.archive import member_names, open_archive
from texturefind.transfer.listing import Listing
from texturefind.transfer.plan import make_plan
from texturefind.transfer.sheet import read_sheet

CLEAN = 'file,material,code,price,note\noak.jpg,Chêne,00123,1250.5,"a, b"\nash.jpg,Ash,124,8,\n'
MEANT = [
    ("oak.jpg", "Chêne", {"code": "00123", "price": 1250.5, "note": "a, b"}),
    ("ash.jpg", "Ash", {"code": "124", "price": 8}),
]
SEMICOLONS = "file;material;code;price;note\noak.jpg;Chêne;00123;1250,5;a, b\nash.jpg;Ash;124;8;\n"


def rows(text):
    return [(row.file, row.material, row.metadata) for row in read_sheet(text.encode())]


def column(*cells, separator=";"):
    text = "\n".join(f'{name}{separator}"{cell}"' for name, cell in [("file", "x"), *enumerate(cells)])
    return [metadata.get("x") for _, _, metadata in rows(text)]


def plan(files, archive_name="upload.zip"):
    names = list(files)
    return make_plan(Listing(names, archive_name), lambda file: files[names[file.place]].encode())


def materials(*names, archive_name="upload.zip"):
    return [entry.material for entry in plan(dict.fromkeys(names, ""), archive_name).entries]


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
    ],
)
def test_a_sheet_reads_alike_however_it_was_saved(text):
    assert rows(text) == MEANT


def test_a_row_of_units_leaves_numbers_as_numbers():
    assert rows(CLEAN.replace("note\n", "note\n,,,EUR,\n")) == [("", "", {"price": "EUR"}), *MEANT]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "", "-2,5"], [1, None, -2.5]),
        (["1.250", "3.5"], [1.25, 3.5]),
        (["1.250", "3,5"], [1250, 3.5]),
        (["1,250"], [1.25]),
        (["0.125"], [0.125]),
    ],
)
def test_columns_of_numbers(cells, values):
    assert column(*cells) == values


@pytest.mark.parametrize(
    "odd", ["007", "12E3", "+4420", "1234567890123456", "nan", "1.2.3", "1_000", "n/a", "-", "٣"]
)
def test_one_cell_that_is_no_number_keeps_the_column_as_typed(odd):
    assert column("12", odd) == ["12", odd]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"file;price\na.jpg;1.250", "1.25 or 1250"),
        (b'file,price\na.jpg,"1,250"', "1.25 or 1250"),
        (b"file,price\na.jpg,12,5", "Line 2"),
        (b'file,note\na.jpg,"open\nb.jpg,x\n', "never closed"),
        (b"file,size,Size\na.jpg,1,2", "headed 'size'"),
        (b"a.jpg,Oak", "no header"),
        (b"", "no header"),
        (CLEAN.encode("cp1252"), "CSV UTF-8"),
        (CLEAN.encode("utf-16"), "CSV UTF-8"),
    ],
)
def test_a_doubtful_sheet_is_refused_with_the_cause(data, cause):
    with pytest.raises(InvalidRequestError, match=cause):
        read_sheet(data)


@pytest.mark.parametrize("text", ["=1+1", "'=1", "'tis", " @x", "-3", "plain", ""])
def test_guarded_cells_read_back(text):
    assert plain_cell(safe_cell(text)) == text
    assert not safe_cell(text).lstrip().startswith(("=", "@", "-"))


def test_the_zipped_folder_itself_is_no_material():
    assert materials("all/oak/1.jpg", "all/ash.jpg", "__MACOSX/all/._ash.jpg") == ["oak", "ash"]
    assert materials("Tiles/oak.jpg", "Tiles/ash.jpg", archive_name="tiles.zip") == ["oak", "ash"]
    assert materials("oak/1.jpg", "oak/2.jpg") == ["oak", "oak"]
    assert materials("wood/grey/1.jpg", "stone/grey/1.jpg") == ["wood/grey", "stone/grey"]


@pytest.mark.parametrize(
    "cell",
    ["oak/É.jpg", "OAK\\é.JPG", "E\u0301.jpg", "é", "./oak/É.jpg", "C:\\Photos\\oak\\É.jpg", "all/oak/É.jpg"],
)
def test_a_row_finds_its_file(cell):
    made = plan({"all/oak/É.jpg": "", "all/ash/1.jpg": "", "all/m.csv": f"file,material\n{cell},Found"})
    assert [(entry.file.path, entry.material) for entry in made.entries] == [
        ("oak/É.jpg", "Found"),
        ("ash/1.jpg", "ash"),
    ]


@pytest.mark.parametrize(("cell", "code"), [("1.jpg", "invalid_request"), ("elm/2.jpg", "not_found")])
def test_a_row_never_takes_a_file_that_it_may_not_mean(cell, code):
    made = plan({"oak/1.jpg": "", "ash/1.jpg": "", "ash/2.jpg": "", "m.csv": f"file,material\n{cell},Wrong"})
    assert [(failure.file, failure.code) for failure in made.failures] == [(cell, code)]
    assert {entry.material for entry in made.entries} == {"oak", "ash"}


def test_a_sheet_may_describe_folders_instead_of_files():
    made = plan({"oak/1.jpg": "", "ash/1.jpg": "", "m.csv": "material,price\noak,3"})
    assert (made.metadata, [warning.file for warning in made.warnings]) == (
        {"oak": {"price": 3}},
        ["ash/1.jpg"],
    )


def test_rows_that_disagree_are_reported():
    made = plan({"1.jpg": "", "2.jpg": "", "m.csv": "file,material,price\n1.jpg,Oak,3\n2.jpg,Oak,4"})
    assert (made.metadata, [warning.code for warning in made.warnings]) == (
        {"Oak": {"price": 4}},
        ["conflicting_rows"],
    )


@pytest.mark.parametrize(("encoding", "given"), [("utf-8", None), ("cp437", "cp437")])
def test_names_in_a_zip_that_does_not_declare_its_encoding(encoding, given):
    raw = "é.jpg".encode(encoding)
    archive = zipped({"x" * len(raw): b""}, zipfile.ZIP_STORED).replace(b"x" * len(raw), raw)
    assert member_names(open_archive(io.BytesIO(archive)), given) == ["é.jpg"]
