import csv
import io

import numpy as np
import pytest
from PIL import ExifTags, Image

from tests.customers.shop import OWNER, visiting
from tests.pictures import encoded, png, texture
from tests.serving import eventually, refusal, run_command
from texturefind.catalogue.checks import check
from texturefind.client import Client
from texturefind.history import expiry, recorder

SQUARES = encoded((np.indices((256, 256)) // 16).sum(0).astype(np.uint8) % 2 * 255)


@pytest.fixture
def shop(owner, request):
    name = owner.create(request.node.name[-50:], None)
    for number in range(3):
        owner.add(name, png(number), f"=m{number}")
    return name


@pytest.fixture
def client(owner):
    with Client(owner.url, OWNER) as client:
        yield client


def kept_photos(owner):
    return [name for name in owner.catalogue.files.names() if name.startswith("searches/")]


def test_the_owner_sees_what_was_sought_found_and_chosen(owner, client, shop):
    with visiting(owner, collections=[shop]) as customer:
        for photo in (png(1, 1), png(1, 2), SQUARES, png(2, 1)):
            search_id = customer.search(shop, photo).headers["search-id"]
        customer.post(
            f"/collections/{shop}/searches/{search_id}/choice", json={"material": "=m0"}
        ).raise_for_status()
        assert (
            customer.post(
                f"/collections/{shop}/searches/{search_id}/choice", json={"material": "spam"}
            ).status_code
            == 404
        )
    client.search(shop, png(0), remember=False)
    own = client.search(shop, png(2, 2)).search_id

    staff, chosen, absent, *_ = searches = list(client.searches(shop))
    assert (len(searches), staff.id, staff.by_customer) == (5, own, False)
    assert (chosen.results[0], chosen.verdict, chosen.chosen, chosen.photo_kept) == (
        "=m2",
        "found",
        "=m0",
        False,
    )
    assert list(client.searches(shop, absent=True)) == [absent]
    assert [each["id"] for each in owner.items(f"/collections/{shop}/searches", limit=2)] == [
        each.id for each in searches
    ]
    summary = client.summarise_searches(shop, customers=True)
    assert (summary.searches, summary.found, summary.absent, summary.chosen) == (4, 3, 1, 1)
    assert [(each.material, each.searches) for each in summary.wanted] == [("=m1", 2), ("=m0", 1)]
    rows = list(csv.DictReader(io.StringIO(text := client.export_searches(shop).decode("utf-8-sig"))))
    assert ([row["chosen"] for row in rows], "127.0.0.1" in text, kept_photos(owner)) == (
        ["", "'=m0", "", "", ""],
        False,
        [],
    )
    assert "4 found something and 1 nothing" in run_command("searches", shop, url=owner.url, api_key=OWNER)[1]


def test_a_kept_photo_has_no_exif_and_improves_the_search_but_is_never_shown(owner, client, shop):
    exif = Image.Exif()
    exif[ExifTags.Base.Artist] = "A customer's name"
    photo = encoded(texture(9), "JPEG", exif=exif, quality=95)
    client.search(shop, photo)
    list(client.searches(shop))
    client.update_collection(shop, photo_days=7)
    with visiting(owner, collections=[shop]) as customer:
        assert customer.read(f"/collections/{shop}/notice") == {"photo_days": 7}
        assert not customer.search(shop, photo).json()["match"]
        [search] = client.searches(shop, with_photos=True)
        assert b"customer's name" not in client.search_photo(shop, search.id)
        assert check(owner.settings) == []

        added = client.confirm_photo(shop, search.id, "=m2")
        reply = customer.search(shop, png(9, 1), remember=False).json()
        first = reply["results"][0]
        assert (reply["match"], first["material"], first["image_id"]) == (
            True,
            "=m2",
            client.material(shop, "=m2").image_id,
        )
        assert added.id not in str(reply)
        assert refusal(customer.get(f"/collections/{shop}/images/{added.id}/thumbnail")) == (404, "not_found")
    eventually(lambda: not kept_photos(owner))


@pytest.mark.parametrize("how", ["age", "turned off", "collection deleted"])
def test_photos_go(owner, client, shop, monkeypatch, how):
    client.update_collection(shop, photo_days=1)
    client.search(shop, png(1))
    assert ([each.photo_kept for each in client.searches(shop)], len(kept_photos(owner))) == ([True], 1)
    if how == "age":
        monkeypatch.setattr(expiry, "DAY", 0)
        expiry.expire(owner.catalogue)
    elif how == "turned off":
        client.update_collection(shop, photo_days=0)
    else:
        client.delete_collection(shop)
    eventually(lambda: not kept_photos(owner))


def test_the_history_is_bounded(owner, client, shop, monkeypatch):
    monkeypatch.setattr(expiry, "MAX_SEARCHES", 3)
    monkeypatch.setattr(expiry, "MAX_SEARCH_PHOTOS", 1)
    client.update_collection(shop, photo_days=1)
    ids = [client.search(shop, png(1)).search_id for _ in range(5)]
    list(client.searches(shop))
    expiry.expire(owner.catalogue)
    assert [(each.id, each.photo_kept) for each in client.searches(shop)] == [
        (ids[4], True),
        (ids[3], False),
        (ids[2], False),
    ]
    client.delete_collection(shop)


def test_a_history_that_is_stuck_or_broken_fails_no_search(owner, client, shop, monkeypatch):
    with owner.catalogue.database.write(f"collection {client.collection(shop).id}"):
        monkeypatch.setattr(recorder, "_MAX_WAITING", 2)
        assert [client.search(shop, png(1)).results[0].material for _ in range(6)] == ["=m1"] * 6
    before = len(list(client.searches(shop)))
    with monkeypatch.context() as patch:
        patch.setattr(recorder, "insert", None)
        assert client.search(shop, png(1)).match
        assert len(list(client.searches(shop))) == before
    client.search(shop, png(1))
    assert len(list(client.searches(shop))) == before + 1
