from urllib.parse import quote

import pytest

from tests.pictures import png
from tests.serving import refusal


@pytest.mark.parametrize(
    "name", ["Oak 12", "Chêne/doré", "<b>x</b>", "=1+1", "50% ?#&", "../up", "a/search", "%2F", "木"]
)
def test_any_name_is_reachable_through_every_route(api, collection, name):
    api.add(collection, png(1), name)
    path = f"/collections/{collection}/materials/{quote(name, safe='')}"
    assert api.read(path)["name"] == name
    assert api.patch(path, json={"metadata": {name: name}}).json()["metadata"] == {name: name}
    assert api.ranked(collection, png(1), filter={name: name}) == [name]
    assert api.delete(path).status_code == 204
    assert api.items(f"/collections/{collection}/images") == []


def test_accents_typed_either_way_are_one_material(api, collection):
    api.add(collection, png(1), "Che\u0302ne")
    api.add(collection, png(2), " Ch\u00eane ")
    [material] = api.items(f"/collections/{collection}/materials")
    assert (material["name"], material["images"]) == ("Chêne", 2)


def test_a_patch_merges_removes_and_renames(api, collection):
    api.add(collection, png(1), "oak", metadata={"kind": "wood", "sale": True})
    api.add(collection, png(2), "ash")
    path = f"/collections/{collection}/materials/oak"
    assert refusal(api.patch(path, json={"name": "ash", "metadata": {"kind": "x"}})) == (409, "conflict")
    changed = api.patch(path, json={"name": "Oak", "metadata": {"sale": None, "price": 3}}).json()
    assert (changed["name"], changed["metadata"]) == ("Oak", {"kind": "wood", "price": 3})
    assert api.ranked(collection, png(1), filter={"price": 3}) == ["Oak"]
    assert api.ranked(collection, png(1), filter={"sale": True}) == []
    assert refusal(api.get(path)) == (404, "not_found")


def test_materials_are_listed_by_name(api, collection):
    for number, name in enumerate(["pine", "Oak 100%", "ash", "oak 1000", "élm"]):
        api.add(collection, png(number), name)

    def names(**params):
        return [item["name"] for item in api.items(f"/collections/{collection}/materials", limit=2, **params)]

    assert names() == ["ash", "élm", "Oak 100%", "oak 1000", "pine"]
    assert names(contains="OAK") == ["Oak 100%", "oak 1000"]
    assert names(contains="0%") == ["Oak 100%"]


def test_fields_tell_what_can_be_filtered(api, collection):
    for number, kind in enumerate(["tile", "wood", "wood"]):
        api.add(collection, png(number), f"m{number}", metadata={"kind": kind, "size": {"mm": 10 + number}})
    assert api.read(f"/collections/{collection}/fields") == [
        {"name": "kind", "values": ["wood", "tile"], "least": None, "most": None},
        {"name": "size.mm", "values": [], "least": 10, "most": 12},
    ]


def test_long_and_odd_values_are_kept_and_matched(api, collection):
    metadata = {"text": "é" * 5000, "nul": "a\0b", "big": 10**30, "none": None, "k" * 300: 1}
    assert api.add(collection, png(1), "oak", metadata=metadata)["metadata"] == metadata
    assert api.ranked(collection, png(1), filter=metadata) == ["oak"]
    assert api.ranked(collection, png(1), filter={"big": 10**30 + 1}) == []


def test_names_are_listed_in_natural_order_and_found_however_they_are_written(api, collection):
    names = ["Ébène 2", "ebene 10", "Møller", "red_bricks_04", "Zinc 100%", "Дуб"]
    for name in reversed(names):
        api.add(collection, png(1), name)

    def listed(**options):
        return [
            each["name"] for each in api.items(f"/collections/{collection}/materials", limit=2, **options)
        ]

    assert listed() == names
    wanted = {"ÉBÈNE": names[:2], "moller": ["Møller"], "brick red": ["red_bricks_04"], "дуб": ["Дуб"]}
    wanted |= {"%": ["Zinc 100%"], "_": ["red_bricks_04"]}
    assert {text: listed(contains=text) for text in wanted} == wanted
