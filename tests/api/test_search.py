import numpy as np
import pytest
from PIL import Image

from tests.pictures import encoded, png, texture
from tests.serving import refusal
from texturefind.features import describe


@pytest.fixture(scope="module")
def shop(api):
    api.create("shop")
    for number in range(12):
        metadata = {
            "kind": ["tile", "wood", "stone"][number % 3],
            "price": 10 + 2.5 * number,
            "code": f"{number:03}",
            "size": {"width": 100 * (number % 2 + 1)},
            "tags": ["all", f"tag{number % 4}"],
            "sale": number == 5,
        }
        api.add("shop", png(number), f"m{number}", metadata=metadata)
    return "shop"


def test_another_shot_finds_its_material(api, shop):
    reply = api.search(shop, png(7, shot=1)).json()
    assert (reply["descriptor"], reply["metric"], reply["match"]) == ("car2d_kl", "fc3", None)
    first, distances = reply["results"][0], [result["distance"] for result in reply["results"]]
    assert (first["material"], first["confidence"], first["metadata"]["code"]) == ("m7", None, "007")
    assert api.read(f"/collections/shop/images/{first['image_id']}")["material"] == "m7"
    assert len(distances) == 10
    assert distances == sorted(distances)


@pytest.mark.parametrize(("metric", "power"), [("l1", 1), ("l0.2", 0.2)])
def test_distances_are_the_plain_definition(api, shop, metric, power):
    query = describe(texture(3, 1), "car2d_kl").astype(float)
    plain = {
        f"m{n}": (np.abs(query - describe(texture(n), "car2d_kl")) ** power).sum() ** (1 / power)
        for n in range(12)
    }
    results = api.search(shop, png(3, 1), metric=metric, k=12).json()["results"]
    assert {result["material"]: result["distance"] for result in results} == pytest.approx(plain, rel=1e-4)


def test_descriptor_and_k_are_honoured(api, shop):
    reply = api.search(shop, png(2, 1), descriptor="lbp_rgb", k=3, exact="true").json()
    assert (reply["descriptor"], reply["metric"], len(reply["results"])) == ("lbp_rgb", "kl", 3)
    assert reply["results"][0]["material"] == "m2"


@pytest.mark.parametrize(
    ("wanted", "numbers"),
    [
        ({"kind": "tile"}, {0, 3, 6, 9}),
        ({"kind": {"in": ["tile", "wood"]}, "price": {"gte": 17.5, "lt": 27.5}}, {3, 4, 6}),
        ({"price": {"gt": 35}}, {11}),
        ({"price": 15}, {2}),
        ({"price": 15.0}, {2}),
        ({"code": "007"}, {7}),
        ({"code": 7}, set()),
        ({"sale": True}, {5}),
        ({"sale": 1}, set()),
        ({"size.width": {"lte": 100}, "tags": "tag2"}, {2, 6, 10}),
        ({"kind": "tile' OR 1=1 --"}, set()),
        ({"absent": "x"}, set()),
        ({}, set(range(12))),
    ],
)
def test_filters(api, shop, wanted, numbers):
    assert set(api.ranked(shop, png(0, 1), filter=wanted, k=50)) == {f"m{number}" for number in numbers}


def test_a_filter_follows_changed_metadata(api, collection):
    api.fill(collection, 2)
    assert api.ranked(collection, png(0), filter={"new": True}) == []
    api.patch(f"/collections/{collection}/materials/m1", json={"metadata": {"new": True}})
    assert api.ranked(collection, png(0), filter={"new": True}) == ["m1"]


@pytest.mark.parametrize(
    "fields",
    [
        {"k": 0},
        {"k": 1001},
        {"k": "many"},
        {"topk": 3},
        {"descriptor": "nonsense"},
        {"descriptor": "gabor_rgb"},
        {"metric": "cosine"},
        {"colour": 0.5},
        {"colour": "nan"},
        {"region": "1,2,3"},
        {"region": "100,100,60,60"},
        {"filter": "{"},
        {"filter": "[1]"},
        {"filter": {"price": {"near": 3}}},
        {"filter": {"price": {"gte": "3"}}},
        {"filter": {"kind": ["tile"]}},
    ],
)
def test_bad_options_are_refused(api, shop, fields):
    assert refusal(api.search(shop, png(0), **fields)) == (422, "invalid_request")


def test_empty_fields_count_as_left_out(api, shop):
    blank = dict.fromkeys(["k", "descriptor", "metric", "region", "filter", "colour", "exact"], "")
    assert api.search(shop, png(0), **blank).json() == api.search(shop, png(0)).json()


def test_search_is_sound_from_the_first_picture(api, collection):
    assert api.ranked(collection, png(0)) == []
    for count in range(1, 4):
        api.add(collection, png(count), f"m{count}")
        assert [api.ranked(collection, png(n, 1))[0] for n in range(1, count + 1)] == [
            f"m{n}" for n in range(1, count + 1)
        ]


def test_each_material_comes_once_by_its_best_image(api, collection):
    ids = [api.add(collection, png(shown), "mixed")["id"] for shown in range(20)]
    api.add(collection, png(50), "other")
    results = api.search(collection, png(13, 1), k=2).json()["results"]
    assert [result["material"] for result in results] == ["mixed", "other"]
    assert results[0]["image_id"] == ids[13]


def test_results_ignore_upload_order_and_deletes_and_ties_go_by_name(api, collection):
    pictures = {f"m{number}": png(number) for number in range(5)} | {
        f"twin {n:02}": png(9) for n in range(20)
    }
    other = api.create(f"{collection}-reversed")
    passing = api.add(other, png(77), "passing")
    for name in pictures:
        api.add(collection, pictures[name], name)
    for name in reversed(pictures):
        api.add(other, pictures[name], name)
    api.delete(f"/collections/{other}/images/{passing['id']}")
    one, two = (
        [
            (result["material"], result["distance"])
            for result in api.search(name, png(9, 1), k=3).json()["results"]
        ]
        for name in (collection, other)
    )
    assert one == two
    assert [name for name, _ in one] == ["twin 00", "twin 01", "twin 02"]


def test_several_shots_average_their_distances(api, shop):
    def distances(*files):
        return {r["material"]: r["distance"] for r in api.search(shop, *files, k=12).json()["results"]}

    first, second = distances(png(4, 1)), distances(png(4, 2))
    assert distances(png(4, 1), png(4, 2)) == pytest.approx({m: (first[m] + second[m]) / 2 for m in first})


def test_a_region_is_cut_before_the_photo_is_reduced(api, shop):
    photo = Image.fromarray(texture(1, size=(128, 128))).resize((3000, 2000))
    photo.paste(Image.fromarray(texture(8, 1, (160, 160))), (2400, 1500))
    assert (
        api.ranked(shop, encoded(photo, "JPEG", quality=97, subsampling=0), region="2400,1500,160,160")[0]
        == "m8"
    )


def test_a_large_photo_and_its_small_copy_rank_alike(api, collection):
    def photo(material, shot):
        return Image.fromarray(texture(material, shot, (400, 300))).resize(
            (4000, 3000), Image.Resampling.BILINEAR
        )

    for material in range(3):
        api.add(collection, encoded(photo(material, 0), "JPEG", quality=90), f"m{material}")
    large = photo(1, 1)
    for copy in (large, large.resize((800, 600), Image.Resampling.LANCZOS)):
        assert api.ranked(collection, encoded(copy, "JPEG", quality=90))[0] == "m1"


def test_similar_ranks_the_other_materials(api, collection):
    first, _, _ = api.fill(collection, 3)
    api.add(collection, png(0, 1), "m0")
    api.add(collection, png(0, 2), "lookalike", metadata={"kind": "copy"})
    path = f"/collections/{collection}/images/{first['id']}/similar"
    names = [result["material"] for result in api.read(path)["results"]]
    assert (names[0], sorted(names)) == ("lookalike", ["lookalike", "m1", "m2"])
    assert len(api.read(path, filter='{"kind": "copy"}', metric="l1")["results"]) == 1
    assert refusal(api.get(path, params={"top": 3})) == (422, "invalid_request")


def test_an_unknown_collection_is_not_found(api):
    assert refusal(api.search("nowhere", png(0))) == (404, "not_found")
