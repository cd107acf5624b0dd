"""Plans, what an import leaves alone, and what stops it."""

import io
import json
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.pictures import png, zipped
from tests.serving import eventually, refusal, serving
from tests.transfer.shop import catalogue_of, files_of, nights, picture, sheet_of, write
from texturefind.catalogue.checks import check
from texturefind.client import ApiError, Client
from texturefind.jobs import journal
from texturefind.transfer import imports

FIRST, SECOND, THIRD = nights()


@pytest.fixture
def shop(api, collection):
    api.import_all(collection, zipped(files_of(FIRST, "csv")))
    return collection


@pytest.fixture
def client(api):
    with Client(api.url) as client:
        yield client


def names(api, collection):
    return sorted(catalogue_of(api, collection))


def test_a_dry_run_says_what_would_happen_and_changes_nothing(api, command, shop, tmp_path):
    before, folder = catalogue_of(api, shop), write(tmp_path / "in", files_of(THIRD, "csv"))
    status, output = command("import", shop, folder, "--sync", "--dry-run")
    lines = [" ".join(line.split()) for line in output.splitlines()]
    assert status == 0
    assert {"SKU key sku A1", "remove Slate remove slate.png", "rename Marble was Ashh"} <= set(lines)
    assert "change Elm move here yew.png" in lines
    assert any("sale price: 19.9 → none" in line for line in lines)
    assert command("import", f"{shop}-new", folder, "--dry-run")[0] == 0
    assert (catalogue_of(api, shop), api.get(f"/collections/{shop}-new").status_code) == (before, 404)


def test_a_sync_with_no_terminal_needs_yes(api, command, shop, tmp_path):
    status, output = command("import", shop, write(tmp_path / "in", files_of(THIRD, "csv")), "--sync")
    assert (status, "--yes" in output, "Slate" in names(api, shop)) == (1, True, True)


@pytest.mark.parametrize("share", [0, 0.2, 0.45, 0.52])
def test_an_empty_or_cut_off_export_removes_nothing(api, command, shop, tmp_path, share):
    before, whole = catalogue_of(api, shop), sheet_of(FIRST, "shopify")
    cut = whole[: int(share * len(whole))]
    for content in (cut, cut[: cut.rfind(b"\n") + 1]):
        folder = write(tmp_path / "in", files_of(FIRST, "csv") | {"products.csv": content})
        assert command("import", shop, folder, "--sync", "--yes")[0] == 1
    assert catalogue_of(api, shop) == before


def test_a_large_removal_can_be_allowed(api, command, shop, tmp_path):
    (sheet := tmp_path / "left.csv").write_bytes(sheet_of({"A1": FIRST["A1"]}, "csv"))
    assert "--allow-removals 5" in command("import", shop, sheet, "--sync", "--yes")[1]
    assert command("import", shop, sheet, "--sync", "--yes", "--allow-removals", 5)[0] == 0
    assert names(api, shop) == ["Oak"]


@pytest.mark.parametrize("sheet", [b"file,name\nother.png,Oak", b"name,price\nOak,3", b"Was,Wieviel\nOak,3"])
def test_a_sheet_that_matches_nothing_stops_before_anything_is_stored(
    api, command, collection, tmp_path, sheet
):
    files = {"a.png": picture(1), "list.csv": sheet}
    assert refusal(api.start_import(collection, zipped(files))) == (422, "invalid_request")
    assert command("import", f"{collection}-new", write(tmp_path / "in", files))[0] == 1
    assert (names(api, collection), api.get(f"/collections/{collection}-new").status_code) == ([], 404)


def test_a_column_can_be_corrected(api, command, collection, tmp_path):
    folder = write(
        tmp_path / "in", {"a.png": picture(1), "list.csv": b"Datei;Was;Name;Geheim\na.png;Eiche;Lieferant;1"}
    )
    assert command("import", collection, folder, "--column", "was=name", "--column", "Geheim=ignore")[0] == 0
    assert catalogue_of(api, collection)["Eiche"]["metadata"] == {"name": "Lieferant"}


def test_what_was_added_by_hand_stays(api, client, shop):
    client.upload(shop, png(50), "Oak", metadata={"shelf": 4})
    client.upload(shop, png(51), "Handmade")
    client.wait(client.start_import(shop, zipped(files_of(THIRD, "csv")), sync=True))
    found = catalogue_of(api, shop)
    assert (len(found["Oak"]["pictures"]), found["Oak"]["metadata"]["shelf"], "Handmade" in found) == (
        3,
        4,
        True,
    )

    client.update_material(shop, "Oak", metadata={"shelf": 5})
    client.wait(client.start_import(shop, undo=True))
    oak = catalogue_of(api, shop)["Oak"]
    assert (len(oak["pictures"]), oak["metadata"]["shelf"], oak["metadata"]["sale price"]) == (3, 5, 19.9)


def test_without_sync_or_with_a_pattern_other_materials_stay(api, client, shop):
    for options in ({}, {"sync": True, "exclude": ["slate*"]}):
        client.wait(client.start_import(shop, zipped(files_of(THIRD, "csv")), **options))
        assert "Slate" in names(api, shop)


@pytest.mark.parametrize("replacement", [{"oak.png": b"torn"}, {}])
def test_a_picture_stays_if_its_replacement_cannot_be_had(api, shop, replacement):
    before = catalogue_of(api, shop)["Oak"]["pictures"]
    job = api.import_all(
        shop, zipped({"x.png": b"", "m.csv": b"sku,image\nA1,oak.png|new.png"} | replacement)
    )
    assert (job["failed"], catalogue_of(api, shop)["Oak"]["pictures"]) == (1 + len(replacement), before)


def test_a_sheet_alone_changes_details_names_and_whose_picture_is_whose(api, command, shop, tmp_path):
    kept = {sku: item for sku, item in SECOND.items() if sku in FIRST}
    (sheet := tmp_path / "new.xlsx").write_bytes(sheet_of(kept, "xlsx"))
    assert command("import", shop, sheet)[0] == 0
    api.import_all(fresh := api.create(f"{shop}-2"), zipped(files_of(kept, "csv")))
    assert catalogue_of(api, shop) == catalogue_of(api, fresh)
    (sheet := tmp_path / "prices.csv").write_text("SKU,Price\nA1,30\nA3,\n")
    assert command("import", shop, sheet)[0] == 0
    found = catalogue_of(api, shop)
    assert (found["Oak"]["metadata"]["price"], found["Elm"]["metadata"]) == (30, {"sku": "A3"})


def test_with_no_key_a_picture_tells_a_rename(api, client, collection):
    files = {f"{n}.png": picture(n) for n in range(6)}
    sheet = "file,name\n" + "".join(f"{n}.png,m{n}\n" for n in range(6))
    api.import_all(collection, zipped(files | {"m.csv": sheet}))
    first = client.material(collection, "m0")
    client.update_material(collection, "m1", name="edited")
    job = api.import_all(collection, zipped(files | {"m.csv": sheet.replace("m0", "corrected")}))
    assert (job["added"], job["summary"]["renamed"], client.material(collection, "corrected").id) == (
        0,
        2,
        first.id,
    )

    api.import_all(collection, zipped({"copy.png": picture(2)}))  # One stray file proves nothing.
    assert names(api, collection) == ["copy", "corrected", "m1", "m2", "m3", "m4", "m5"]


def test_a_name_that_is_taken_is_made_free(api, client, shop):
    client.wait(client.start_import(shop, manifest=b"sku,name\nA1,Elm\n"))
    assert {"Elm", "Elm (A3)"} <= set(names(api, shop))
    assert client.material(shop, "Elm").key == "A1"


def test_loose_pictures_can_be_one_material(api, command, collection, tmp_path):
    folder = write(tmp_path / "Oak 12", {f"0{n}.png": picture(n) for n in range(3)})
    assert "--material NAME" in command("import", collection, folder, "--dry-run")[1]
    command("import", collection, folder, "--material", "Oak 12")
    assert names(api, collection) == ["Oak 12"]


def test_only_new_pictures_are_sent(command, shop, tmp_path, monkeypatch):
    sent, send = [], Client.send_pictures
    monkeypatch.setattr(Client, "send_pictures", lambda *given: sent.extend(given[3:]) or send(*given))
    (archive := tmp_path / "shop.zip").write_bytes(zipped(files_of(THIRD, "csv")))
    assert command("import", shop, archive, "--sync", "--yes")[0] == 0
    assert sorted(sent) == sorted([picture(8), picture(9)])


def test_a_plan_starts_only_as_it_was_shown_and_only_once(client, shop):
    plan = client.create_plan(shop, zipped(files_of(SECOND, "csv")))
    assert client.plan_thumbnail(shop, plan.id, plan.changes[-1].place).startswith(b"\xff\xd8")
    client.update_material(shop, "Oak", metadata={"price": 1})
    with pytest.raises(ApiError, match="has changed"):
        client.start_plan(shop, plan.id)
    assert client.update_plan(shop, plan.id).summary.changed == plan.summary.changed + 1
    assert client.start_plan(shop, plan.id).id == client.start_plan(shop, plan.id).id


def test_a_digest_gives_no_picture_of_another_collection(api, client, shop):
    digest = next(client.images(shop)).sha256
    plan = client.create_plan(
        other := api.create(f"{shop}-2"), listing=json.dumps({"files": [["a.png", digest]]}).encode()
    )
    with pytest.raises(ApiError, match="not been sent"):
        client.start_plan(other, plan.id)


def test_files_that_were_kept_for_plans_and_undoing_go_in_time(stores, monkeypatch):
    with serving(**stores) as api, Client(api.url) as client:
        api.import_all(api.create("c"), zipped({"a.png": picture(1)}))
        api.import_all("c", zipped({"a.png": picture(2)}))
        client.send_pictures("c", client.create_plan("c", zipped({"b.png": picture(3)})).id, picture(4))
        eventually(lambda: len(list(api.catalogue.files.names())) == 5)
        assert check(api.settings) == []
        monkeypatch.setattr(imports, "_PLAN_SECONDS", 0)
        monkeypatch.setattr(journal, "UNDO_DAYS", 0)
        imports.expire(api.catalogue)
        eventually(lambda: len(list(api.catalogue.files.names())) == 2)
        with pytest.raises(ApiError, match="nothing to undo"):
            client.create_plan("c", undo=True)


AWKWARD = {
    "SKU": "42", "Finish": "matt", "finish": True, "name": "x", "file": "a.jpg", "": None, "material key": "",
    "list": [1, "a, b"], "size": {"mm": 1.125}, "text": " two\r\nlines ", "tags": "a, b", "odd": "[1]",
    "quoted": "'7", "word": "TRUE", "money": "$5", "tiny": 1e-7, "huge": 12345678901234567890, "third": 1.125,
}  # fmt: skip


def test_the_own_csv_export_imports_again_unchanged(api, client, shop):
    client.upload(shop, png(50), "=By hand", metadata=AWKWARD)
    before = catalogue_of(api, shop)
    with zipfile.ZipFile(io.BytesIO(api.get(f"/collections/{shop}/export").content)) as archive:
        files = {name: archive.read(name) for name in archive.namelist() if name != "manifest.json"}
    for source in ({"archive": zipped(files)}, {"manifest": files["manifest.csv"]}):
        plan = client.create_plan(shop, **source, sync=True)
        assert (plan.changes, plan.failures, plan.warnings, plan.refusal) == ([], [], [], None)
    api.import_all(fresh := api.create(f"{shop}-2"), zipped(files))
    details = [
        {name: (each["key"], each["metadata"], each["cover"]) for name, each in found.items()}
        for found in (before, catalogue_of(api, fresh))
    ]
    assert json.dumps(details[0], sort_keys=True) == json.dumps(details[1], sort_keys=True)


def test_an_export_restores_its_descriptors_and_where_pictures_came_from(api, client, shop):
    client.upload(shop, png(50), "Oak")
    client.update_collection(shop, descriptors=["lbp_rgb"])
    api.import_all(fresh := api.create(f"{shop}-2", None), api.get(f"/collections/{shop}/export").content)
    assert client.collection(fresh).descriptors == ["lbp_rgb"]
    assert sorted(each.source for each in client.images(fresh, material="Oak")) == [
        "",
        "oak side.png",
        "oak.png",
    ]


def test_a_heading_fills_the_field_that_differs_only_in_case(api, client, collection):
    client.upload(collection, png(1), "Oak", metadata={"Finish": "matt"})
    client.wait(client.start_import(collection, manifest=b"name,FINISH\nOak,gloss"))
    assert client.material(collection, "Oak").metadata == {"Finish": "gloss"}


def test_materials_merge_pictures_move_and_many_are_deleted(api, client, command, shop):
    client.update_material(shop, "Elm", metadata={"shelf": 4, "price": 1})
    assert command("materials", "merge", shop, "Elm", "Oak")[0] == 0
    oak = client.material(shop, "Oak")
    assert (oak.images, oak.key, oak.metadata["shelf"], oak.metadata["price"]) == (3, "A1", 4, 24.5)
    assert api.ranked(shop, picture(4), filter={"shelf": 4}) == ["Oak"]

    assert (
        command("images", "update", shop, client.material(shop, "Yew").image_id, "--material", "Slate")[0]
        == 0
    )
    assert api.ranked(shop, picture(5))[0] == "Slate"
    assert command("materials", "delete", shop, "Ashh", "Marble", "--yes")[0] == 0
    assert (names(api, shop), client.collection(shop).materials) == (["Oak", "Slate"], 2)
    with pytest.raises(ApiError, match="into itself"):
        client.merge_materials(shop, "Oak", "Oak")

    api.import_all(
        shop, zipped(files_of(FIRST, "csv"))
    )  # The sheet has the last word, and nothing is doubled.
    assert client.collection(shop).images == 7


def test_an_import_that_was_waiting_in_format_2_is_finished(tmp_path):
    with zipfile.ZipFile(Path(__file__).parents[1] / "operation" / "format-2.zip") as archive:
        archive.extractall(tmp_path)
    (tmp_path / "files/imports").mkdir(exist_ok=True)
    (tmp_path / "files/imports/waiting.zip").write_bytes(zipped({"a.png": png(9)}))
    items = [["a.png", "new", {}, 0, None, None, None, None], ["plain", "plain", {"shelf": 1}]]
    with closing(sqlite3.connect(tmp_path / "catalogue.sqlite3")) as database, database:
        database.execute(
            "INSERT INTO jobs "
            "(key, collection_key, id, kind, state, total, processed, added, failed, created) "
            "SELECT 99, key, 'waiting', 'import', 'queued', 2, 0, 0, 0, 0 FROM collections"
        )
        database.execute(
            "INSERT INTO tasks (job_key, items, attempts, leased_until) VALUES (99, ?, 0, 0)",
            [json.dumps(items)],
        )
        database.execute("INSERT INTO job_metadata VALUES (99, 'new', '{\"price\": 3}')")
    with serving(data_dir=tmp_path) as api:
        assert api.finish({"id": "waiting"})["added"] == 1
        found = catalogue_of(api, "tiles")
        assert (found["new"]["metadata"], found["plain"]["metadata"]) == (
            {"price": 3},
            {"price": 24.5, "shelf": 1},
        )
