"""Never regenerate these ZIP files: releases wrote them, and they stand for what users have stored."""

import zipfile
from pathlib import Path

from tests.pictures import png
from tests.serving import eventually, serving
from texturefind.catalogue.checks import check
from texturefind.settings import Settings

HERE = Path(__file__).parent


def test_a_collection_of_robust_2_alone_answers_until_it_has_been_described_again(tmp_path):
    with zipfile.ZipFile(HERE / "format-1-robust.zip") as archive:
        archive.extractall(tmp_path)

    def firsts(api):
        replies = [api.search("tiles", png(number, shot=1)).raise_for_status().json() for number in (0, 2)]
        return [(reply["descriptor"], reply["results"][0]["material"], reply["match"]) for reply in replies]

    for _ in range(2):  # A restart in the middle changes nothing.
        with serving(data_dir=tmp_path, run_jobs=False) as api:
            added = api.add("tiles", png(2), "added meanwhile")
            assert firsts(api) == [("robust", "plain", True), ("robust", "added meanwhile", True)]
            collection = api.read("/collections/tiles")
            assert (
                collection["descriptors"]
                == collection["filling"]
                == [collection["default_descriptor"]]
                == ["robust"]
            )
            assert [image["surface"] is None for image in api.items("/collections/tiles/images")] == [
                True
            ] * 3 + [False]
    assert check(Settings(data_dir=tmp_path)) == []

    with serving(data_dir=tmp_path) as api:
        eventually(lambda: firsts(api) and not api.read("/collections/tiles")["filling"])
        assert firsts(api) == [("robust", "plain", True), ("robust", "added meanwhile", True)]
        plain, on_white, scene, last = api.items("/collections/tiles/images")
        assert (plain["surface"]["area"], last) == (1, added)
        assert on_white["surface"]["area"] < 0.3
        assert (on_white["role"], scene["role"]) == ("surface", "display")
        assert api.search("tiles", png(1, shot=1)).json()["match"]
    assert check(Settings(data_dir=tmp_path)) == []


def test_an_export_with_manifest_1_imports_whole(api, collection):
    assert api.import_all(collection, (HERE / "export-1.zip").read_bytes())["added"] == 3
    materials = api.items(f"/collections/{collection}/materials")
    assert [(each["name"], each["images"], each["metadata"]) for each in materials] == [
        ("on white", 1, {}),
        ("plain", 2, {"price": 24.5}),
    ]


FORMAT_2 = [("plain", "surface", None), ("plain", "display", None), ("marked", "surface", "10,10,90,80")]


def assert_holds_format_2(api, collection):
    images = api.items(f"/collections/{collection}/images")
    assert sorted((each["material"], each["role"], each["mark"]) for each in images) == sorted(FORMAT_2)
    best = api.search(collection, png(0, shot=1)).json()["results"][0]
    assert (best["material"], best["metadata"]) == ("plain", {"price": 24.5})


def test_a_data_folder_of_format_2_opens_whole(tmp_path):
    with zipfile.ZipFile(HERE / "format-2.zip") as archive:
        archive.extractall(tmp_path)
    with serving(data_dir=tmp_path) as api:
        assert_holds_format_2(api, "tiles")
        assert api.ranked("tiles", text="mark") == ["marked"]
        eventually(
            lambda: all(
                each["distance"] < 4.99 for each in api.search("tiles", text="grey").json()["results"]
            )
        )
    assert check(Settings(data_dir=tmp_path)) == []


def test_an_export_with_manifest_2_imports_whole(api, collection):
    assert api.import_all(collection, (HERE / "export-2.zip").read_bytes())["added"] == 3
    assert_holds_format_2(api, collection)


def test_a_data_folder_of_format_3_opens_whole(tmp_path):
    with zipfile.ZipFile(HERE / "format-3.zip") as archive:
        archive.extractall(tmp_path)
    with serving(data_dir=tmp_path, api_key="owner") as api:
        api.headers["Authorization"] = "Bearer owner"
        assert [each["text"] for each in api.items("/collections/tiles/searches")] == ["plain"]
        assert_holds_format_2(api, "tiles")
        [website] = [key["key"] for key in api.read("/keys") if key["public"]]
        api.finish(api.post("/collections/tiles/imports", data={"undo": True}).raise_for_status().json())
        assert api.read("/collections/tiles/materials/marked")["key"] is None
        api.headers.update({"Authorization": f"Bearer {website}", "Origin": "https://shop.example"})
        assert api.ranked("tiles", text="24.5") == ["plain"]
    assert check(Settings(data_dir=tmp_path)) == []


def test_an_export_with_manifest_3_imports_whole(api, collection):
    assert api.import_all(collection, (HERE / "export-3.zip").read_bytes())["added"] == 3
    assert_holds_format_2(api, collection)
    assert api.read(f"/collections/{collection}/materials/marked")["key"] == "M-1"
