"""Stored files that are lost, damaged, unmounted or on a full disk."""

import io
import os
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import httpx
import pytest

from tests.pictures import png
from tests.serving import OBEYING_PERMISSIONS, QUICK, eventually, refusal, run_command, serving
from texturefind.catalogue.checks import check
from texturefind.client import ApiError, Client
from texturefind.errors import DamagedError
from texturefind.search import ranking
from texturefind.storage.files import original_name, thumbnail_name
from texturefind.transfer import exports


def spoil(api, image, how):
    name = original_name(image["sha256"])
    files = api.catalogue.files
    files.delete([name]) if how == "missing" else files.write(name, files.read(name)[:2000])
    return name


def download(api, image, part="file", collection="c"):
    return api.get(f"/collections/{collection}/images/{image['id']}/{part}")


def add_descriptor(api, *names):
    api.patch("/collections/c", json={"descriptors": [*names, *QUICK]}).raise_for_status()
    return api.finish(api.items("/collections/c/jobs")[-1])


def test_backup_and_restore_name_each_fault_and_keep_all_else(tmp_path):
    with serving(data_dir=tmp_path / "live") as api:
        images = api.fill(api.create("c"), 4)
        names = [spoil(api, images[0], "missing"), spoil(api, images[1], "damaged")]
        thumbnail = download(api, images[2], "thumbnail").content
        api.catalogue.files.delete([thumbnail_name(images[2]["id"])])
        backed_up = run_command("backup", tmp_path / "backup", data_dir=tmp_path / "live")
    subprocess.run(["chmod", "-R", "a-w", tmp_path / "backup"], check=True)
    before = sorted((tmp_path / "backup").rglob("*"))
    checked = run_command("check", data_dir=tmp_path / "backup")
    restored = run_command("restore", tmp_path / "backup", data_dir=tmp_path / "new")
    assert sorted((tmp_path / "backup").rglob("*")) == before
    for status, output in (backed_up, checked, restored):
        assert status == 1
        assert all(
            text in output for text in (f"{names[0]} is missing", f"{names[1]} is damaged", "'m1' in 'c'")
        )
    assert images[2]["id"] in backed_up[1]
    with serving(data_dir=tmp_path / "new") as api:
        assert [download(api, image).content for image in images[2:]] == [png(2), png(3)]
        assert download(api, images[2], "thumbnail").content == thumbnail
        assert api.ranked("c", png(3, 1))[0] == "m3"


def test_backing_up_and_checking_leave_an_older_format_as_it_is(tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("format-1.zip")) as archive:
        archive.extractall(tmp_path / "old")
    assert run_command("backup", tmp_path / "backup", data_dir=tmp_path / "old")[0] == 0
    assert run_command("check", data_dir=tmp_path / "old")[0] == 0
    for folder in ("old", "backup"):
        with closing(sqlite3.connect(tmp_path / folder / "catalogue.sqlite3")) as database:
            assert database.execute("SELECT * FROM alembic_version").fetchall() == [("0001",)]


@pytest.mark.parametrize("how", ["missing", "damaged"])
@pytest.mark.parametrize("target", ["c", "other"])
def test_a_bad_original_is_an_error_until_an_upload_repairs_it(stores, how, target):
    with serving(**stores) as api:
        [image] = api.fill(api.create("c"), 1)
        spoil(api, image, how)
        assert refusal(download(api, image)) == (500, "damaged")
        assert how in api.items("/collections/c/images", unreadable=True)[0]["fault"]
        api.create("other")
        api.add(target, png(0), "m0")
        assert download(api, image).content == png(0)
        assert api.read("/collections/c")["unreadable_images"] == 0


def test_a_damaged_thumbnail_is_made_again(api, collection):
    [image] = api.fill(collection, 1)
    right, name = download(api, image, "thumbnail", collection).content, thumbnail_name(image["id"])
    stored = api.catalogue.files.read(name)
    api.catalogue.files.write(name, stored[:900] + bytes(512) + stored[1412:])
    assert download(api, image, "thumbnail", collection).content == right
    assert api.catalogue.files.read(name) == stored


def test_a_fill_waits_for_unmounted_files_and_goes_on_when_they_are_back(tmp_path):
    with serving(data_dir=tmp_path / "data") as api:
        api.fill(api.create("c", None), 4)
    (tmp_path / "data/files").rename(tmp_path / "away")
    with serving(data_dir=tmp_path / "data", descriptors=["gmrf_kl", *QUICK]) as api:
        job = api.finish(api.items("/collections/c/jobs")[0])
        assert (job["state"], job["failed"], "cannot be read" in job["error"]) == ("failed", 4, True)
        assert api.read("/collections/c")["filling"] == ["gmrf_kl"]
        assert api.ranked("c", png(1, 1))[0] == "m1"
        assert "Mount it" in api.upload("c", png(9), "m9").json()["detail"]
        shutil.copytree(tmp_path / "away", tmp_path / "data/files", dirs_exist_ok=True)
        eventually(lambda: api.read("/collections/c")["default_descriptor"] == "gmrf_kl")
        reply = api.search("c", png(1, 1)).json()
        assert (len(reply["results"]), reply["unreadable_images"]) == (4, 0)


def test_one_lost_original_is_reported_and_holds_nothing_up(stores):
    with serving(**stores) as api:
        spoil(api, api.fill(api.create("c"), 4)[2], "missing")
        job = add_descriptor(api, "gmrf_kl")
        assert (job["state"], [failure["code"] for failure in job["failures"]]) == ("done", ["damaged"])
        reply = api.search("c", png(2, 1)).json()
        assert (reply["descriptor"], len(reply["results"]), reply["unreadable_images"]) == ("gmrf_kl", 3, 1)
        api.add("c", png(2), "m2")
        eventually(lambda: api.ranked("c", png(2, 1))[0] == "m2")
        assert check(api.settings) == []


def test_deleting_the_lost_pictures_lets_a_fill_end(tmp_path):
    with serving(data_dir=tmp_path) as api:
        for image in api.fill(api.create("c"), 4)[:2]:
            spoil(api, image, "damaged")
        assert add_descriptor(api, "gmrf_kl")["state"] == "failed"
        api.delete("/collections/c/materials/m0")
        assert api.read("/collections/c")["filling"] == []


def test_a_fill_goes_on_by_itself_after_a_full_disk(small_disk, caplog):
    with serving(data_dir=small_disk / "data", run_jobs=False) as api:
        api.fill(api.create("c"), 20)
        api.patch("/collections/c", json={"descriptors": ["steerable_rgb", *QUICK]})
    (small_disk / "ballast").write_bytes(bytes(shutil.disk_usage(small_disk).free - 150_000))
    with serving(data_dir=small_disk / "data", lease_seconds=1) as api:
        eventually(lambda: "disk is full" in caplog.text)
        (small_disk / "ballast").unlink()
        eventually(lambda: not api.read("/collections/c")["filling"])
        assert len(api.ranked("c", png(1), k=50)) == 20


def test_an_export_on_a_full_disk_says_so(small_disk, monkeypatch):
    monkeypatch.setattr("texturefind.transfer.spools._PIECE", 1000)
    with serving(data_dir=small_disk / "data") as api:
        api.fill(api.create("c"), 10)
        (small_disk / "ballast").write_bytes(bytes(shutil.disk_usage(small_disk).free))
        assert refusal(api.get("/collections/c/export?format=npz")) == (503, "storage_full")


@pytest.mark.parametrize("doomed", ["", "/materials/m3"], ids=["collection", "material"])
def test_an_export_is_whole_or_broken_whatever_is_deleted_meanwhile(api, collection, monkeypatch, doomed):
    for number in range(6):
        api.add(collection, png(number, shot=77), f"m{number}")
    archive = exports._archive

    def delete_first(*given):
        assert api.delete(f"/collections/{collection}{doomed}").status_code == 204
        yield from archive(*given)

    monkeypatch.setattr(exports, "_archive", delete_first)
    if not doomed:
        with pytest.raises(httpx.RemoteProtocolError):
            api.get(f"/collections/{collection}/export")
        return
    job = api.import_all(api.create(f"{collection}-2"), api.get(f"/collections/{collection}/export").content)
    assert (job["added"], job["failed"]) == (5, 0)


def test_an_export_with_a_damaged_original_breaks_and_the_client_says_why(tmp_path):
    with serving(data_dir=tmp_path) as api, Client(api.url) as client:
        name = spoil(api, api.fill(api.create("c"), 2)[1], "damaged")
        with pytest.raises(ApiError, match=name):
            client.export("c", io.BytesIO())


@pytest.mark.parametrize(("options", "status"), [({}, 200), ({"descriptor": "car2d_kl"}, 409)])
def test_removing_a_descriptor_during_a_search_by_it(api, collection, monkeypatch, options, status):
    api.fill(collection, 3)
    nearest = ranking.nearest

    def remove_first(*given):
        api.patch(f"/collections/{collection}", json={"descriptors": ["lbp_rgb"]}).raise_for_status()
        return nearest(*given)

    monkeypatch.setattr(ranking, "nearest", remove_first)
    reply = api.search(collection, png(1, 1), **options)
    assert reply.status_code == status
    if status == 200:
        assert (reply.json()["descriptor"], len(reply.json()["results"])) == ("lbp_rgb", 3)


def test_a_lost_database_is_not_replaced_by_an_empty_one(tmp_path):
    with serving(data_dir=tmp_path) as api:
        api.fill(api.create("c"), 1)
    (tmp_path / "catalogue.sqlite3").unlink()
    with pytest.raises(DamagedError, match="Restore a backup"), serving(data_dir=tmp_path):
        pass


def test_a_field_that_is_sent_twice_is_refused(api, collection):
    for reply in (
        api.send_files(f"/collections/{collection}/images", png(1), png(2), material="m"),
        api.send_files(f"/collections/{collection}/imports", b"a", b"b"),
        api.send_files(f"/collections/{collection}/search", png(1), k=["1", "2"]),
        api.get(f"/collections/{collection}/images?material=a&material=b"),
    ):
        assert (refusal(reply), "2 times" in reply.json()["detail"]) == ((422, "invalid_request"), True)
    assert api.read(f"/collections/{collection}")["images"] == 0


@pytest.mark.slow
def test_random_damage_is_never_silent_and_costs_no_other_picture(tmp_path):
    """TEXTUREFIND_TEST_FAULTS sets how many rounds."""
    rounds = os.environ.get("TEXTUREFIND_TEST_FAULTS", "12")
    command = [*OBEYING_PERMISSIONS, sys.executable, "-m", "tests.operation.fault_rounds", tmp_path, rounds]
    assert subprocess.run(command, cwd=Path(__file__).parents[2]).returncode == 0
