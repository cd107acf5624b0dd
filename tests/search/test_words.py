"""Search by words and colours, with no model."""

import numpy as np
import pytest

from tests.pictures import GREEN, GREY, NAVY, RED, SKY, dyed
from tests.serving import refusal
from texturefind.features import palette
from texturefind.imaging.lab import lab


@pytest.fixture(scope="module")
def shop(api):
    api.create("worded", ["classic"])
    for name, pattern, colour, metadata in (
        ("red_bricks_04", 0, RED, {"kind": "wall"}),
        ("Oak 12", 1, GREY, {"sku": ["AB-1", "AB-100"], "lay": {"as": "Herringbone"}, "range": "wood"}),
        ("Oak 12 wide plank", 2, NAVY, {"sku": "AB-10", "range": "wood", "url": "https://a.example/brick"}),
        ("Oakham", 3, SKY, {"note": "Goes with AB-1"}),
        ("Ébène WoodFloor007", 4, GREY, {"note": "木目調", "range": "wood"}),
        ("Weave A", 5, RED, {"kind": "fabric"}),
        ("Weave B", 5, GREEN, {"kind": "fabric"}),
        ("Other", 6, GREEN, {"kind": "tile"}),
    ):
        api.add("worded", dyed(pattern, colour), name, metadata=metadata)
    return "worded"


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("red brick", ["red_bricks_04"]),
        ("BRICKS", ["red_bricks_04"]),
        ("oak", ["Oak 12", "Oak 12 wide plank", "Oakham"]),
        ("oak12", ["Oak 12", "Oak 12 wide plank"]),
        ("ab-10", ["Oak 12 wide plank"]),
        ("AB-1", ["Oak 12"]),
        ("herring", ["Oak 12"]),
        ("grey herringbone oak", ["Oak 12"]),
        ("navy oak", ["Oak 12 wide plank"]),
        ("ebene floor", ["Ébène WoodFloor007"]),
        ("木目", ["Ébène WoodFloor007"]),
        ("green fabrics", ["Weave B", "Weave A"]),
        ("#A82828 fabric", ["Weave A", "Weave B"]),
        ("light blue", ["Oakham"]),
        ("dark blue", ["Oak 12 wide plank"]),
        ("wide velvet plank", ["Oak 12 wide plank"]),
    ],
)
def test_words_find_names_codes_details_and_colours(api, shop, text, first):
    results = api.search(shop, text=text).raise_for_status().json()["results"]
    assert [each["material"] for each in results[: len(first)]] == first
    assert sorted(distances := [each["distance"] for each in results]) == distances


@pytest.mark.parametrize("text", ["velvet", "example", '" OR *', "':* | !", "\0", "😀", "x" * 255])
def test_other_text_finds_nothing(api, shop, text):
    assert api.ranked(shop, text=text) == []


def test_options_apply_to_words(api, shop):
    assert api.ranked(shop, text="green", filter={"kind": "tile"}) == ["Other"]
    assert api.ranked(shop, text="oak", group_by="range") == ["Oak 12", "Oakham"]
    assert api.ranked(shop, text="Oak 12 wide plank") == ["Oak 12 wide plank"]
    assert api.ranked(shop, text="oak", k=1) == ["Oak 12"]
    for fields in ({}, {"text": " "}, {"text": "x" * 256}, {"text": "oak", "point": "1,1"}):
        assert refusal(api.search(shop, k=1, **fields)) == (422, "invalid_request")


def test_words_narrow_and_steer_a_picture(api, shop):
    photo = dyed(5, RED, shot=1)
    assert api.ranked(shop, photo)[0] == "Weave A"
    assert api.ranked(shop, photo, text="this, but in green")[0] == "Weave B"
    assert api.ranked(shop, dyed(5, RED), text="green fabric") == ["Weave B", "Weave A"]
    assert api.ranked(shop, photo, text="tile") == ["Other"]
    assert api.ranked(shop, photo, text="velvet") == []
    assert api.search(shop, photo, text="fabric").json()["verdict"] is None
    similar = api.read(f"/collections/{shop}/similar", material="Weave A", text="green")
    assert similar["results"][0]["material"] == "Weave B"


def test_the_index_follows_every_change_and_keeps_to_its_collection(api, shop, collection):
    here = f"/collections/{collection}/materials"
    api.add(collection, dyed(0, RED), "Ash", metadata={"finish": "oiled"})
    assert [api.ranked(collection, text=text) for text in ("oiled", "oak")] == [["Ash"], []]
    api.patch(f"{here}/Ash", json={"name": "Elm", "key": "K-9", "metadata": {"finish": "waxed"}})
    found = [api.ranked(collection, text=text) for text in ("ash", "oiled", "elm waxed", "k-9")]
    assert found == [[], [], ["Elm"], ["Elm"]]
    api.delete(f"{here}/Elm")
    assert api.ranked(collection, text="elm") == api.ranked(collection, text="red") == []


def test_the_wordiest_metadata_can_be_stored(api, collection):
    fields = {f"f{at}": " ".join(str(1000 + word) for word in range(500)) for at in range(25)}
    api.add(collection, dyed(0, RED), "Ash", metadata={"a": {"b": {"c": {"d": {"e": {"f": fields}}}}}})
    assert api.ranked(collection, text="1499") == ["Ash"]


@pytest.mark.parametrize("seed", range(4))
def test_unlikeness_follows_its_definition(seed):
    rng = np.random.default_rng(seed)
    inks, wanted = (
        rng.integers(0, 256, (2, 3), np.uint8),
        100 * lab(rng.integers(0, 256, (1, 1, 3), np.uint8)).ravel(),
    )
    pixels = np.repeat(inks, [16 * 64, 48 * 64], 0).reshape(64, 64, 3)
    closeness = 0
    for ink, share in zip(100 * lab(inks[None])[:, 0].T, (0.25, 0.75), strict=True):
        one, other = complex(*ink[1:]), complex(*wanted[1:])
        chroma, hue = abs(one) - abs(other), 2 * abs(one * other) ** 0.5 * np.sin(np.angle(one / other) / 2)
        duller = min(abs(one), abs(other))
        parts = (ink[0] - wanted[0]) / 2, chroma / (1 + 0.045 * duller), hue / (1 + 0.015 * duller)
        closeness += share * 3 / (np.linalg.norm(parts) + 3)
    [measured] = palette.unlikeness(palette.unpack([palette.measure(pixels)]), [wanted])
    assert measured == pytest.approx(1 - closeness, abs=1e-3)


def test_the_history_tells_which_words_found_nothing(api, shop):
    for text in ("oak velvet", "green", "oak"):
        api.search(shop, text=text)
    latest = api.read(f"/collections/{shop}/searches", limit=3)["items"]
    assert [each["verdict"] for each in latest] == ["found", "possibly", "absent"]
