import dataclasses
import shutil
import signal
import socket
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import httpx
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from tests.pictures import png, zipped
from tests.serving import QUICK, eventually, serving, serving_process, unlinked
from texturefind.catalogue.checks import check
from texturefind.errors import ConflictError, UnavailableError
from texturefind.features import all_descriptors
from texturefind.settings import Settings
from texturefind.storage.tables import schema


def searches(api):
    return [
        unlinked(api.search("c", png(n, 1), metric=metric))
        for n in range(3)
        for metric in ("l1", "l0.2", "fc3")
    ]


def test_searches_are_the_same_after_a_restart_and_without_index_files(stores):
    with serving(**stores) as api:
        images = api.fill(api.create("c"), 12)
        api.delete(f"/collections/c/images/{images[1]['id']}")
        before = searches(api)
    for _ in range(2):
        with serving(**stores) as api:
            assert searches(api) == before
        shutil.rmtree(stores["data_dir"] / "indexes", ignore_errors=True)


def test_the_migrations_make_the_tables_that_the_code_declares(api):
    with api.catalogue.database.read() as connection:
        own = {
            "include_name": lambda name, kind, _: (
                name in schema.tables if kind == "table" else name != "word_index"
            )
        }
        assert compare_metadata(MigrationContext.configure(connection, opts=own), schema) == []


def test_a_new_default_fills_in_and_then_takes_over(stores):
    with serving(**stores) as api:
        api.fill(api.create("follows", None), 3)
        api.create("chosen")
    with serving(descriptors=["robust", "car2d_kl"], run_jobs=False, **stores) as api:
        assert api.search("follows", png(1, 1)).json()["descriptor"] == "car2d_kl"
        assert api.read("/collections/chosen")["descriptors"] == QUICK
    with serving(descriptors=["robust", "car2d_kl"], **stores) as api:
        eventually(lambda: not api.read("/collections/follows")["filling"])
        reply = api.search("follows", png(1, 1)).json()
        assert (reply["descriptor"], reply["results"][0]["material"]) == ("robust", "m1")
        assert api.read("/collections/follows")["descriptors"] == ["robust", *QUICK]


def test_vectors_of_two_versions_are_never_compared(stores, monkeypatch):
    with serving(**stores) as api:
        api.fill(api.create("c"), 3)
    old = all_descriptors()["car2d_kl"]
    with monkeypatch.context() as patch:
        new = dataclasses.replace(old, version=old.version + 1, extract=lambda picture: -old.extract(picture))
        patch.setitem(all_descriptors(), "car2d_kl", new)
        with serving(run_jobs=False, **stores) as api:
            assert api.search("c", png(1), descriptor="car2d_kl").status_code == 409
            assert api.search("c", png(1)).json()["descriptor"] == "lbp_rgb"
        with serving(**stores) as api:
            eventually(lambda: not api.read("/collections/c")["filling"])
            assert api.search("c", png(1), metric="l1").json()["results"][0]["distance"] == 0
    with pytest.raises(UnavailableError, match="newer"), serving(**stores):
        pass


def test_a_second_server_on_the_same_folder_is_refused(tmp_path):
    with (
        serving(data_dir=tmp_path),
        pytest.raises(ConflictError, match="Another"),
        serving(data_dir=tmp_path),
    ):
        pass


def test_a_database_from_a_later_release_is_refused(tmp_path):
    with serving(data_dir=tmp_path):
        pass
    with closing(sqlite3.connect(tmp_path / "catalogue.sqlite3")) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(UnavailableError, match="newer"), serving(data_dir=tmp_path):
        pass


def test_sigterm_lets_a_request_finish_and_an_import_resume(tmp_path):
    with serving_process(data_dir=tmp_path) as api:
        archive = zipped({f"m{n}.png": png(n, size=(64, 64)) for n in range(300)})
        job = api.start_import(api.create("c"), archive).json()
        request = httpx.Request(
            "POST", "http://localhost/", files={"file": png(1)}, data={"material": "late"}
        )
        head = "".join(f"{name}: {value}\r\n" for name, value in request.headers.items())
        with socket.create_connection(("127.0.0.1", api.base_url.port), timeout=60) as connection:
            connection.sendall(
                f"POST /collections/c/images HTTP/1.1\r\n{head}Expect: 100-continue\r\n\r\n".encode()
            )
            assert connection.recv(100).startswith(b"HTTP/1.1 100")
            api.process.send_signal(signal.SIGTERM)
            connection.sendall(request.read())
            assert connection.recv(100).startswith(b"HTTP/1.1 201")
        assert api.process.wait(60) == 0
    with serving(data_dir=tmp_path) as api:
        assert (api.finish(job)["added"], api.read("/collections/c")["images"]) == (300, 301)


def test_a_data_folder_of_format_1_opens_whole(tmp_path):
    """Never regenerate format-1.zip: it stands for what users have stored."""
    with zipfile.ZipFile(Path(__file__).with_name("format-1.zip")) as archive:
        archive.extractall(tmp_path)
    with serving(data_dir=tmp_path) as api:
        assert api.get("/collections").status_code == 401
        api.headers["Authorization"] = f"Bearer {(tmp_path / 'key.txt').read_text()}"
        eventually(lambda: not api.items("/collections/tiles/jobs", unfinished=True))
        assert {
            item["name"]: (item["images"], item["metadata"])
            for item in api.items("/collections/tiles/materials")
        } == {
            "Chêne/12": (2, {"code": "007", "price": 24.5}),
            "Slate": (1, {"size": {"mm": 300}}),
            "Waiting": (1, {"price": 3}),
        }
        for image in api.items("/collections/tiles/images"):
            original = api.get(f"/collections/tiles/images/{image['id']}/file").content
            for descriptor in api.read("/collections/tiles")["descriptors"]:
                assert (
                    api.ranked("tiles", original, region=image["region"] or "", descriptor=descriptor)[0]
                    == image["material"]
                )
        assert api.ranked("tiles", original, filter={"size.mm": {"gte": 300}}) == ["Slate"]
    assert check(Settings(data_dir=tmp_path)) == []
