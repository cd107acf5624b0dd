import threading

import pytest

from tests.pictures import png
from tests.serving import QUICK, eventually, refusal
from texturefind.catalogue import backfill


def test_a_collections_life(api):
    made = api.post("/collections", json={"name": "Küche & Bad"})
    assert made.status_code == 201
    assert (made.json()["descriptors"], made.json()["default_descriptor"]) == (QUICK, "car2d_kl")
    assert refusal(api.post("/collections", json={"name": "Küche & Bad"})) == (409, "conflict")
    api.fill("Küche & Bad", 2)
    api.add("Küche & Bad", png(0, 1), "m0")

    renamed = api.patch("/collections/Küche & Bad", json={"name": "kitchen"}).json()
    assert (renamed["name"], renamed["materials"], renamed["images"]) == ("kitchen", 2, 3)
    assert renamed in api.items("/collections", limit=2)
    assert api.ranked("kitchen", png(1, 1))[0] == "m1"

    assert api.delete("/collections/kitchen").status_code == 204
    for method in ("GET", "DELETE"):
        assert refusal(api.request(method, "/collections/kitchen")) == (404, "not_found")
    assert api.ranked(api.create("kitchen"), png(1)) == []


def test_a_rename_cannot_take_another_collections_name(api, collection):
    other = api.create(f"{collection}-2")
    assert refusal(api.patch(f"/collections/{other}", json={"name": collection})) == (409, "conflict")


@pytest.mark.parametrize(
    "body",
    [
        {},
        [],
        {"name": " "},
        {"name": "a/b"},
        {"name": ".."},
        {"name": "a\0b"},
        {"name": "x" * 256},
        {"name": "x", "descriptors": []},
        {"name": "x", "descriptors": ["nonsense"]},
        {"name": "x", "colour": 1},
    ],
)
def test_a_bad_collection_is_refused(api, body):
    assert refusal(api.post("/collections", json=body)) == (422, "invalid_request")


def test_the_frameworks_errors_have_the_same_form(api):
    assert refusal(api.get("/nothing")) == (404, "not_found")
    assert refusal(api.put("/collections")) == (405, "method_not_allowed")
    assert (
        refusal(api.post("/collections", content="{", headers={"content-type": "application/json"}))[0] == 422
    )
    assert (
        refusal(api.post("/describe", content="x", headers={"content-type": "multipart/form-data"}))[0] == 422
    )
    assert refusal(api.get("/collections", params={"cursor": "zz"})) == (422, "invalid_request")


def test_a_new_descriptor_fills_in_while_search_goes_on(api, collection, monkeypatch):
    go_on, editing = threading.Event(), backfill.editing
    monkeypatch.setattr(backfill, "editing", lambda *given: go_on.wait(60) and editing(*given))
    stored = api.fill(collection, 20)
    part = api.add(collection, png(30, size=(200, 200)), "part", region="10,20,100,90")
    path = f"/collections/{collection}"

    changed = api.patch(path, json={"descriptors": ["gabor_rgb", "car2d_kl"]}).json()
    assert (changed["filling"], changed["default_descriptor"]) == (["gabor_rgb"], "car2d_kl")
    assert api.search(collection, png(3, 1)).json()["descriptor"] == "car2d_kl"
    assert refusal(api.search(collection, png(3), descriptor="gabor_rgb")) == (409, "still_filling")
    assert refusal(api.search(collection, png(3), descriptor="lbp_rgb")) == (422, "invalid_request")
    [job] = api.items(f"{path}/jobs", unfinished=True)
    assert refusal(api.post(f"/jobs/{job['id']}/cancel")) == (409, "conflict")
    api.add(collection, png(40), "late")
    api.delete(f"{path}/images/{stored[0]['id']}")

    go_on.set()
    eventually(lambda: not api.read(path)["filling"])
    assert api.search(collection, png(3, 1)).json()["descriptor"] == "gabor_rgb"
    assert set(api.ranked(collection, png(40, 1), k=50)) == {"late", "part", *(f"m{n}" for n in range(1, 20))}
    fresh = api.send_files(
        "/describe", png(30, size=(200, 200)), region="10,20,100,90", descriptor="gabor_rgb,car2d_kl"
    )
    assert api.read(f"{path}/images/{part['id']}/descriptors") == fresh.json()
