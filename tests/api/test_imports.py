import csv
import io
import json
import threading
import zipfile

import numpy as np
import pytest

from tests.pictures import encoded, png, texture, zipped
from tests.serving import QUICK, eventually, refusal
from texturefind.transfer import applying


def contents(api, collection):
    return {
        item["name"]: (item["images"], item["metadata"])
        for item in api.items(f"/collections/{collection}/materials")
    }


def notes(job, kind="failures"):
    return {note["file"]: note["code"] for note in job[kind]}


def test_good_pictures_are_imported_and_the_rest_named(api, collection):
    files = {
        "oak/1.png": png(1),
        "oak/2.JPG": png(1, 1),
        "oak/": b"",
        "Chêne <b>.png": png(2),
        "../../escape.png": png(3),
        "/etc/=1+1.png": png(4),
        "stone\\slate\\a.png": png(5),
        "oak/cut.jpg": encoded(texture(6), "JPEG")[:900],
        "notes.txt": b"hello",
        "tiny.png": png(7, size=(20, 20)),
        "__MACOSX/oak/._1.png": b"x",
        "oak/.DS_Store": b"x",
        "Thumbs.db": b"x",
    }
    started = api.start_import(collection, zipped(files, zipfile.ZIP_DEFLATED))
    assert started.status_code == 202
    job = api.finish(started.json())
    assert (job["state"], job["total"], job["processed"], job["added"], job["failed"]) == ("done", 9, 9, 6, 3)
    assert notes(job) == {
        "oak/cut.jpg": "not_a_picture",
        "notes.txt": "not_a_picture",
        "tiny.png": "unusable_picture",
    }
    assert {name: images for name, (images, _) in contents(api, collection).items()} == {
        "oak": 2,
        "Chêne <b>": 1,
        "escape": 1,
        "etc": 1,
        "stone/slate": 1,
    }
    eventually(lambda: not any(job["id"] in name for name in api.catalogue.files.names()))


def test_a_member_that_is_damaged_in_the_zip_fails_alone(api, collection):
    archive = bytearray(zipped({"a.png": png(1), "b.png": png(2)}))
    archive[500] ^= 0xFF
    job = api.import_all(collection, bytes(archive))
    assert (job["added"], notes(job)) == (1, {"a.png": "not_a_picture"})


@pytest.mark.parametrize(
    "archive", [b"", png(1), zipped({"a.png": png(1)})[:-30], zipped({".DS_Store": b"x"})], ids=range(4)
)
def test_what_is_no_zip_of_pictures_is_refused_at_once(api, collection, archive):
    assert refusal(api.start_import(collection, archive)) == (422, "invalid_request")


def test_running_again_adds_what_is_new_and_corrects_metadata(api, collection):
    files = {"a.png": png(1), "b.png": png(2), "unlisted.png": png(3)}
    sheet = "file,material,code,price\na.png,Oak,00123,10\nb.png,Ash,124,9.5\nc.png,Elm,125,8\n,Yew,126,7\n"
    job = api.import_all(collection, zipped(files | {"list.csv": sheet}))
    assert notes(job) == {"c.png": "not_found"}
    assert notes(job, "warnings") == {"unlisted.png": "no_row", "Yew": "no_picture"}

    job = api.import_all(
        collection, zipped(files | {"c.png": png(4), "list.csv": sheet.replace("9.5", "11")})
    )
    assert job["added"] == 1
    assert contents(api, collection) == {
        "Oak": (1, {"code": "00123", "price": 10}),
        "Ash": (1, {"code": "124", "price": 11}),
        "Elm": (1, {"code": "125", "price": 8}),
    }


def test_the_manifest_may_come_beside_the_zip(api, collection):
    files = {"file": ("a.zip", zipped({"a.png": png(1)})), "manifest": ("m.csv", "File;Material\nA.PNG;Oak")}
    api.finish(api.post(f"/collections/{collection}/imports", files=files).json())
    assert contents(api, collection) == {"Oak": (1, {})}


def test_cancelling_keeps_what_was_stored_and_stores_no_more(api, collection, monkeypatch):
    go_on, prepare = threading.Event(), applying.prepare

    def held_after_the_first_task(catalogue, key, data, upload, **options):
        assert int(upload.material) < 16 or go_on.wait(60)
        return prepare(catalogue, key, data, upload, **options)

    monkeypatch.setattr(applying, "prepare", held_after_the_first_task)
    job = api.start_import(collection, zipped({f"{n}.png": png(n, size=(64, 64)) for n in range(64)})).json()
    eventually(lambda: api.read(f"/jobs/{job['id']}")["processed"] == 16)
    assert api.post(f"/jobs/{job['id']}/cancel").json()["state"] == "cancelled"
    go_on.set()
    api.import_all(collection, zipped({"100.png": png(100)}))
    assert api.read(f"/collections/{collection}")["images"] == 17
    assert [each["state"] for each in api.items(f"/collections/{collection}/jobs")] == ["cancelled", "done"]
    assert refusal(api.get("/jobs/none")) == (404, "not_found")


@pytest.fixture
def varied(api, collection):
    api.fill(collection, 20)
    api.add(
        collection, png(1), "=cmd|' /C calc'!A0", metadata={"@note": "-2+3", "code": "007", "price": -1.5}
    )
    api.add(collection, png(1), "a/b é", region="0,0,100,64", metadata={"size": {"mm": [1, 2]}, "none": None})
    api.add(collection, encoded(texture(30), "JPEG"), "a/b é")
    return collection


def test_export_then_import_gives_an_equal_collection(api, varied):
    copy = api.create(f"{varied}-copy")
    job = api.import_all(copy, api.get(f"/collections/{varied}/export").content)
    assert (job["failures"], job["warnings"]) == ([], [])
    assert contents(api, copy) == contents(api, varied)

    def seen(name):
        images = sorted(
            (i["material"], i["sha256"], i["region"], i["filename"])
            for i in api.items(f"/collections/{name}/images")
        )
        replies = [api.search(name, png(n, 1), descriptor=d, k=30).json() for n in (1, 7) for d in QUICK]
        return images, [[(r["material"], r["distance"]) for r in reply["results"]] for reply in replies]

    assert seen(copy) == seen(varied)


def test_an_edit_of_the_exported_csv_is_never_ignored(api, varied):
    with zipfile.ZipFile(io.BytesIO(api.get(f"/collections/{varied}/export").content)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    assert json.loads(files["manifest.json"])["descriptors"] == QUICK
    files["manifest.csv"] = files["manifest.csv"].replace(b"-1.5", b"4")
    assert "CSV differs" in api.start_import(varied, zipped(files)).json()["detail"]
    del files["manifest.json"]
    assert api.import_all(varied, zipped(files))["added"] == 0
    assert contents(api, varied)["=cmd|' /C calc'!A0"] == (1, {"@note": "-2+3", "code": "007", "price": 4})


def test_the_csv_holds_no_formula(api, varied):
    rows = list(
        csv.reader(
            io.StringIO(api.get(f"/collections/{varied}/export?format=csv").content.decode("utf-8-sig"))
        )
    )
    assert len(rows) == 24
    assert [cell for row in rows for cell in row if cell.startswith(("=", "+", "-", "@"))] == ["-1.5"]


def test_vectors_export_as_npz(api, varied):
    with np.load(io.BytesIO(api.get(f"/collections/{varied}/export?format=npz").content)) as arrays:
        assert set(arrays) == {"image_ids", "materials", *QUICK}
        stored = api.read(f"/collections/{varied}/images/{arrays['image_ids'][21]}/descriptors")[
            "descriptors"
        ]
        assert {name: arrays[name][21].tolist() for name in QUICK} == stored
        assert (arrays["materials"][21], len(arrays["lbp_rgb"])) == ("a/b é", 23)
    assert refusal(api.get(f"/collections/{varied}/export?format=npz&descriptor=gmrf_kl"))[0] == 422
