"""Names in other code pages, and what else real folders and ZIPs hold."""

import os
import struct
import zipfile
import zlib

import pytest

from tests.pictures import png, zipped
from tests.serving import refusal, run_command


def legacy_zip(name, encoding, unicode_field=False):
    raw = name.encode(encoding)
    member = zipfile.ZipInfo(placeholder := "?" * len(raw))
    if unicode_field:
        field = struct.pack("<BI", 1, zlib.crc32(raw)) + name.encode()
        member.extra = struct.pack("<HH", 0x7075, len(field)) + field
    return zipped({member: png(zlib.crc32(raw))}).replace(placeholder.encode(), raw)


def names(api, collection):
    return [each["name"] for each in api.items(f"/collections/{collection}/materials")]


@pytest.mark.parametrize(("name", "encoding"), [("Rød eg", "cp850"), ("Дуб", "cp866")])
def test_a_code_page_is_never_guessed(api, collection, name, encoding):
    archive, route = legacy_zip(f"{name}.png", encoding), f"/collections/{collection}/imports"
    assert "code page" in api.send_files(route, archive).json()["detail"]
    assert refusal(api.send_files(route, archive, encoding="hex")) == (422, "invalid_request")
    api.finish(api.send_files(route, archive, encoding=encoding).json())
    api.import_all(collection, legacy_zip(f"{name} 2.png", encoding, unicode_field=True))
    api.import_all(collection, legacy_zip(f"{name} 3.png", "utf-8"))
    assert names(api, collection) == [name, f"{name} 2", f"{name} 3"]


def test_a_folder_with_such_names_loses_no_picture(api, collection, tmp_path):
    for number, name in enumerate([b"Gr\xe8s", b"Gr\xe9s", "Chêne".encode(), "Che\u0302ne".encode()]):
        (folder := tmp_path / os.fsdecode(name)).mkdir()
        (folder / "1.png").write_bytes(png(number))
    status, output = run_command("import", collection, tmp_path, url=api.url)
    assert (status, "code page" in output, names(api, collection)) == (1, True, [])
    assert run_command("import", collection, tmp_path, "--encoding", "cp1252", url=api.url)[0] == 0
    assert names(api, collection) == ["Chêne", "Grès", "Grés"]
    assert api.read(f"/collections/{collection}")["images"] == 4


def test_deflate64_is_refused_once_with_the_cure(api, collection):
    archive = bytearray(zipped({"a.png": png(1)}, zipfile.ZIP_DEFLATED))
    archive[8] = archive[archive.rindex(b"PK\1\2") + 10] = 9
    assert "import the folder" in api.start_import(collection, bytes(archive)).json()["detail"]


def test_bins_and_sidecars_are_skipped(api, collection):
    files = {
        f"{folder}/Old/1.png": png(2) for folder in ("#recycle", "#snapshot", "@Recycle", "$RECYCLE.BIN")
    }
    files |= {f"IMG_0001.{ending}": b"x" for ending in ("MOV", "AAE", "xmp")}
    job = api.import_all(
        collection, zipped(files | {"IMG_0001.png": png(1), "list.csv": "file,name\nIMG_0001,Oak"})
    )
    assert (job["failures"], job["warnings"], names(api, collection)) == ([], [], ["Oak"])
