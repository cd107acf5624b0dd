"""What keeps large collections and slow clients from holding others up. `benchmarks.growth` has the times."""

import csv
import io
import json
import socket
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.pictures import png, zipped
from tests.serving import eventually, refusal, serving
from texturefind import limits
from texturefind.api import admission
from texturefind.catalogue import collections, fields
from texturefind.catalogue.checks import check
from texturefind.transfer import applying, listing


def test_searches_do_not_wait_for_writers(stores):
    with serving(most_requests=64, **stores) as api, ThreadPoolExecutor(60) as pool:
        api.fill(api.create("searched"), 2)
        api.create("written")
        with api.catalogue.database.write("files"):
            writes = [pool.submit(api.upload, "written", png(n, size=(48, 48)), "m") for n in range(60)]
            eventually(lambda: sum(write.done() for write in writes) == 12)
            assert api.ranked("searched", png(1, 1))[0] == "m1"
        assert sorted(write.result().status_code for write in writes) == [201] * 48 + [503] * 12


def test_a_large_collection_is_gone_at_once_and_cleared_away_later(stores, monkeypatch):
    monkeypatch.setattr(collections, "_PURGED_ROWS", 1)
    with serving(**stores) as api:
        api.fill(api.create("c"), 14)
        with monkeypatch.context() as patch:
            patch.setattr(collections, "purge", lambda _: False)
            assert api.delete("/collections/c").status_code == 204
            assert (api.items("/collections"), api.get("/collections/c").status_code) == ([], 404)
            api.fill(api.create("c"), 1)
            assert check(api.settings) == []
    with serving(**stores) as api:
        eventually(lambda: len(list(api.catalogue.files.names())) == 2)
        assert api.ranked("c", png(0)) == ["m0"]


def test_fields_are_worked_out_once_for_each_change(api, collection, monkeypatch):
    calls, work = [], fields._fields
    monkeypatch.setattr(fields, "_fields", lambda *given: calls.append(1) or work(*given))

    def values():
        return [field["values"] for field in api.read(f"/collections/{collection}/fields")]

    for number, kind in enumerate(["oak", "12 mm", True, -3.5, 9]):
        api.add(collection, png(number), str(number), metadata={"kind": kind})
    assert (values(), values(), len(calls)) == ([["12 mm", "oak", True]], [["12 mm", "oak", True]], 1)
    api.delete(f"/collections/{collection}/materials/0")
    assert values() == [["12 mm", True]]


def test_finding_a_file_does_not_look_at_all_its_namesakes(monkeypatch):
    files, calls, printable = listing.Listing([f"{n}/front.jpg" for n in range(500)]), [], listing.printable
    monkeypatch.setattr(listing, "printable", lambda text: calls.append(1) or printable(text))
    with pytest.raises(listing.InvalidRequestError, match="could be"):
        files.find("front.jpg")
    assert files.find("7/front.jpg").place == 7
    assert len(calls) < 10


def test_a_materials_metadata_is_queued_once(tmp_path):
    images = [{"file": "a.png", "region": f"{n},0,64,64"} for n in range(40)]
    manifest = {"materials": [{"name": "m", "metadata": {"text": "x" * 60_000}, "images": images}]}
    with serving(data_dir=tmp_path) as api:
        api.create("c")
    empty = (tmp_path / "catalogue.sqlite3").stat().st_size
    with serving(data_dir=tmp_path, run_jobs=False) as api:
        job = api.start_import("c", zipped({"a.png": png(1), "manifest.json": json.dumps(manifest)}))
    assert (tmp_path / "catalogue.sqlite3").stat().st_size - empty < 300_000
    with serving(data_dir=tmp_path) as api:
        assert api.finish(job.json())["added"] == 40
        assert len(api.read("/collections/c/materials/m")["metadata"]["text"]) == 60_000


def test_manifests_past_the_limits_are_refused_but_empty_columns_do_not_count(api, collection):
    def sent(name, text):
        return api.start_import(collection, zipped({"a.png": png(1), name: text}, zipfile.ZIP_DEFLATED))

    wide = ",".join(["file", *map(str, range(limits.MAX_MANIFEST_COLUMNS))])
    for reply in (
        sent("manifest.json", '{"materials":[' + '{"name":"a"},' * 7_000_000 + "]}"),
        sent("manifest.csv", f"{wide}\na.png"),
        sent("manifest.csv", "file\n" + "a.png\n" * (limits.MAX_MANIFEST_ROWS + 9)),
    ):
        assert refusal(reply) == (413, "too_large")
    assert (
        api.finish(sent("manifest.csv", "file,material" + "," * 16_382 + "\na.png,Oak").json())["added"] == 1
    )


def test_a_large_sheet_is_exported_in_pieces_that_fit_together(api, collection, monkeypatch):
    monkeypatch.setattr("texturefind.transfer.exports._BATCH", 2)
    monkeypatch.setattr("texturefind.transfer.spools._PIECE", 100)
    api.fill(collection, 11)
    with zipfile.ZipFile(io.BytesIO(api.get(f"/collections/{collection}/export").content)) as archive:
        rows = list(csv.DictReader(io.StringIO(archive.read("manifest.csv").decode("utf-8-sig"))))
        assert [(row["material"], archive.read(row["file"])) for row in rows] == [
            (f"m{n}", png(n)) for n in range(11)
        ]


def test_a_download_that_is_never_read_gives_up_its_place(tmp_path, monkeypatch):
    with serving(data_dir=tmp_path, most_requests=2) as api:
        image = api.add(api.create("c"), png(1) + bytes(40_000_000), "m")
        monkeypatch.setattr(admission, "MAX_SILENT_SECONDS", 0.5)
        with socket.create_connection(("127.0.0.1", api.base_url.port), 60) as connection:
            connection.sendall(
                f"GET /collections/c/images/{image['id']}/file HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()
            )
            assert connection.recv(12) == b"HTTP/1.1 200"
            eventually(lambda: "texturefind_requests_in_flight 1.0" in api.get("/metrics").text)


def test_jobs_take_turns(tmp_path, monkeypatch):
    order, go_on, prepare = [], threading.Event(), applying.prepare

    def recorded(catalogue, key, file, upload, **options):
        assert go_on.wait(60)
        order.append(upload.material)
        return prepare(catalogue, key, file, upload, **options)

    monkeypatch.setattr(applying, "prepare", recorded)
    with serving(data_dir=tmp_path, threads=1) as api:
        large = api.start_import(
            api.create("c"), zipped({f"{n}.png": png(n, size=(48, 48)) for n in range(64)})
        )
        api.start_import("c", zipped({"small.png": png(99)}))
        go_on.set()
        api.finish(large.json())
    assert order.index("small") <= 16
