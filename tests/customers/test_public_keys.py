import io
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from PIL import Image

from tests.customers.shop import OWNER, SITE, make_key, stock, visiting
from tests.pictures import png, png_chunks, zipped
from tests.serving import Api, eventually, refusal, run_command, serving
from texturefind.api import rules
from texturefind.search import photos

IN_STOCK = {"stock": {"gt": 0}}


@pytest.fixture
def customer(owner):
    with visiting(owner, filter=IN_STOCK) as api:
        yield api


def walk(api, owner, collection):
    """Ask every route of the OpenAPI document about real things in a collection."""
    here = f"/collections/{collection}"
    image = owner.items(f"{here}/images")[0]
    archive = zipped({"SECRET.png": png(0)})
    names = {
        "name": collection,
        "image_id": image["id"],
        "material": image["material"],
        "plan_id": owner.send_files(f"{here}/plans", archive).json()["id"],
        "job_id": owner.post(f"{here}/imports", files={"manifest": f"name\n{image['material']}"}).json()[
            "id"
        ],
        "search_id": owner.search(collection, png(1)).headers["search-id"],
        "sample": "floor",
        "key_name": "nobody",
    }
    bodies = {"choice": {"json": {"material": image["material"]}}, "similar": {}}
    for path, operations in owner.read("/openapi.json")["paths"].items():
        for method, operation in operations.items():
            options = bodies.get(
                path.rpartition("/")[2], {"files": {"file": png(1)}} if "requestBody" in operation else {}
            )
            params = {"material": image["material"]} if path.endswith("{name}/similar") else {}
            yield (
                f"{method.upper()} {path.removeprefix('/collections/{name}')}",
                api.request(method, path.format(descriptor="classic", **names), params=params, **options),
            )


def test_a_public_key_can_only_search_its_own_collections(owner, customer):
    replies = dict(walk(customer, owner, "tiles"))
    assert {route for route, reply in replies.items() if reply.status_code != 403} == {
        *("POST /search", "POST /identify", "GET /similar", "GET /images/{image_id}/similar"),
        *("GET /images/{image_id}/thumbnail", "POST /searches/{search_id}/choice", "GET /notice"),
        *("GET /healthz", "GET /widget.js"),
    }
    assert all(reply.is_success or reply.status_code == 403 for reply in replies.values())
    assert [route for route, reply in replies.items() if b"SECRET" in reply.content] == []
    others = {route for route, reply in walk(customer, owner, "SECRET range") if reply.status_code != 403}
    assert others == {"GET /healthz", "GET /widget.js"}


def test_a_key_for_one_collection_learns_nothing_of_another(owner):
    key = make_key(owner, collections=[owner.create("own", None)])["key"]
    with Api(owner.url, headers={"Authorization": f"Bearer {key}"}) as limited:
        replies = dict(walk(limited, owner, "SECRET range"))
        assert [route for route, reply in replies.items() if b"SECRET" in reply.content] == []
        assert {route for route, reply in replies.items() if reply.is_success} == {
            *("GET /collections", "GET /healthz", "GET /widget.js", "GET /descriptors", "GET /demo"),
            *("POST /describe", "POST /preview", "POST /boundaries", "GET /demo/samples/{sample}"),
            *("GET /session", "POST /session", "DELETE /session"),
        }
        assert limited.add("own", png(1), "mine")
        owner.patch("/collections/own", json={"name": "renamed"})
        assert limited.ranked("renamed", png(1)) == ["mine"]
        assert refusal(limited.get(f"/collections/{owner.create('own', None)}")) == (403, "forbidden")


def test_a_new_route_is_closed_to_limited_and_public_keys():
    assert rules.needs(rules.Permission.READ)(walk) is walk
    assert rules._DECLARED.pop(walk).reach is min(rules.Reach)


def test_only_listed_fields_are_shown_filtered_on_or_grouped_by(customer):
    first = customer.search("tiles", png(1, 1)).json()["results"][0]
    assert (first["material"], first["key"]) == ("m1", None)
    assert first["metadata"] == {"price": 10, "range": "B", "variants": [{"size": "box"}]}
    assert customer.ranked("tiles", png(1), filter={"price": {"gt": 35}, "variants.size": "box"}) == ["m4"]
    for field in ("cost", "stock", "variants", "variants.cost", "no such field"):
        for options in ({"filter": {field: {"exists": True}}}, {"group_by": field}):
            assert refusal(customer.search("tiles", png(1), **options)) == (403, "forbidden")
    right, wrong = (
        customer.get("/collections/tiles/similar", params={"key": key}) for key in ("SECRET-1", "SECRET-9")
    )
    assert right.text.replace("-1", "-9") == wrong.text


def test_what_the_keys_filter_hides_leaves_no_trace(owner, customer):
    def seen():
        reply = customer.search("tiles", png(5, 1), filter={"range": "B"}).json()
        return (
            reply["hidden_by_filter"],
            reply["verdict"],
            [(each["material"], each["confidence"]) for each in reply["results"]],
        )

    before = seen()
    hidden = owner.add("tiles", png(5, 1), "SECRET twin", metadata={"range": "A"})
    assert seen() == before
    assert sorted(name for name, _ in before[2]) == ["m1", "m3"]
    assert customer.get(f"/collections/tiles/images/{hidden['id']}/thumbnail").status_code == 404
    owner.delete(f"/collections/tiles/images/{hidden['id']}")


def test_a_key_works_only_from_its_own_origins(owner, customer):
    path, asking = "/collections/tiles/search", {"Access-Control-Request-Method": "POST"}
    reply = customer.search("tiles", png(1))
    assert (reply.headers["access-control-allow-origin"], reply.headers["vary"]) == (SITE, "Origin")
    assert (
        httpx.options(owner.url + path, headers=asking | {"Origin": SITE}, trust_env=False).headers[
            "access-control-allow-origin"
        ]
        == SITE
    )
    for origin in ("https://shop.example.evil.example", "http://shop.example", "null", ""):
        for reply in (
            customer.options(path, headers=asking | {"Origin": origin}),
            customer.post(path, headers={"Origin": origin}),
        ):
            assert (reply.status_code, "access-control-allow-origin" in reply.headers) == (403, False)
    assert customer.options("/collections/tiles/images", headers=asking).status_code == 403
    assert "access-control-allow-origin" not in owner.get("/collections", headers={"Origin": SITE}).headers


def test_a_thumbnail_link_opens_one_picture_until_its_key_is_revoked(owner, customer):
    one, other = customer.search("tiles", png(1), k=2).json()["results"]
    own = owner.search("tiles", png(1)).json()["results"][0]["thumbnail_url"]
    with Api(owner.url) as anyone:
        reply = anyone.get(one["thumbnail_url"]).raise_for_status()
        assert (reply.headers["cache-control"], reply.headers["cross-origin-resource-policy"]) == (
            "public, max-age=86400",
            "cross-origin",
        )
        for forged in (
            one["thumbnail_url"].replace(one["image_id"], other["image_id"]),
            one["thumbnail_url"].replace("thumbnail", "file"),
            own[:-1] + "é",
        ):
            assert anyone.get(forged).status_code == 401
        owner.delete(f"/keys/{customer.key_name}").raise_for_status()
        assert [anyone.get(url).status_code for url in (one["thumbnail_url"], own)] == [401, 200]


def test_thumbnails_come_in_sizes(api, collection):
    image = api.add(collection, png(1, size=(600, 600)), "m")
    path = f"/collections/{collection}/images/{image['id']}/thumbnail"
    sizes = [
        Image.open(io.BytesIO(api.get(path, params={"size": size}).content)).width
        for size in (100, 256, 500, 9000)
    ]
    assert sizes == [128, 256, 512, 600]
    with Api(api.url) as other_site:
        link = api.search(collection, png(1)).json()["results"][0]["thumbnail_url"]
        assert other_site.get(link, headers={"Sec-Fetch-Site": "cross-site"}).is_success


def test_a_customers_request_has_lower_limits(customer):
    huge = png_chunks({b"IHDR": (8000).to_bytes(4) * 2 + b"\x08\0\0\0\0", b"IDAT": b""})
    for files in ([bytes(12_000_001)], [png(1)] * 5, [huge]):
        assert refusal(customer.search("tiles", *files)) == (413, "too_large")
    assert [
        customer.search("tiles", png(1), **options).status_code
        for options in ({"k": 48}, {"k": 49}, {"exact": True})
    ] == [200, 422, 403]


@pytest.mark.parametrize(("proxies", "others"), [("", [429, 429, 429]), ("127.0.0.0/8", [200, 200, 429])])
def test_rates_hold_for_each_address_and_each_key(stores, proxies, others):
    with (
        serving(api_key=OWNER, customer_rate=2, public_rate=4, trusted_proxies=proxies, **stores) as owner,
        visiting(stock(owner)) as customer,
    ):

        def search(forwarded):
            return customer.post(
                "/collections/tiles/search", files={"file": png(1)}, headers={"X-Forwarded-For": forwarded}
            )

        # A client may put anything first. The proxy adds the true address last.
        *allowed, refused = (search(f"198.51.100.{n}, 2001:db8::{n}") for n in range(3))
        assert ([reply.status_code for reply in allowed], refusal(refused)) == (
            [200, 200],
            (429, "rate_limited"),
        )
        assert (
            0 < int(refused.headers["retry-after"]) <= 30,
            refused.headers["access-control-allow-origin"],
        ) == (True, SITE)
        assert [search(f"203.0.113.{n}:4711").status_code for n in range(3)] == others
        assert owner.ranked("tiles", png(1))[0] == "m1"


def test_a_flood_holds_up_neither_the_owner_nor_another_customer(stores, monkeypatch):
    go_on, running, take = threading.Event(), [], photos._take

    def held_if_flooding(catalogue, scope, *rest):
        if scope.options.k == 7:
            running.append(1)
            assert go_on.wait(60)
        return take(catalogue, scope, *rest)

    monkeypatch.setattr(photos, "_take", held_if_flooding)
    settings = {"api_key": OWNER, "trusted_proxies": "127.0.0.1", "threads": 1, "most_requests": 4}
    with (
        serving(**settings, **stores) as owner,
        visiting(stock(owner)) as customer,
        ThreadPoolExecutor(20) as pool,
    ):
        flood = [pool.submit(customer.search, "tiles", png(1), k=7) for _ in range(20)]
        eventually(lambda: running and sum(each.done() for each in flood) == 14)
        other = customer.post(
            "/collections/tiles/search", files={"file": png(1)}, headers={"X-Forwarded-For": "203.0.113.1"}
        )
        assert (other.status_code, owner.search("tiles", png(1)).status_code, len(running)) == (200, 200, 1)
        go_on.set()
        assert sorted(each.result().status_code for each in flood) == [200] * 6 + [429] * 14


@pytest.mark.parametrize(
    ("wanted", "numbers"),
    [
        ({"range": {"ne": "A"}}, "135"),
        ({"price": {"not_in": [0, 10], "lt": 40}}, "23"),
        ({"sale": {"exists": True}}, "2"),
        ({"sale": {"exists": False}, "range": "A"}, "04"),
        ({"sale": {"ne": 1}}, "01345"),
    ],
)
def test_filters_can_exclude(owner, wanted, numbers):
    assert sorted(owner.ranked("tiles", png(1), filter=wanted)) == [f"m{n}" for n in numbers]


def test_a_group_is_listed_once_by_its_best(owner):
    everything = owner.ranked("tiles", png(1))
    best_of_a = next(name for name in everything if int(name[1]) % 2 == 0)
    assert owner.ranked("tiles", png(1), group_by="range") == ["m1", best_of_a]
    assert owner.ranked("tiles", png(1), group_by="sale") == everything


def test_substitutes_are_found_by_name_or_key_also_for_what_is_out_of_stock(owner, customer):
    def names(api, path="similar", **params):
        return [each["material"] for each in api.read(f"/collections/tiles/{path}", **params)["results"]]

    by_image = names(owner, f"images/{owner.read('/collections/tiles/materials/m5')['image_id']}/similar")
    assert (
        names(owner, material="m5")
        == names(owner, key="SECRET-5")
        == names(customer, material="m5")
        == by_image
    )
    assert refusal(owner.get("/collections/tiles/similar")) == (422, "invalid_request")


def test_the_command_makes_a_public_key_and_the_service_works_below_a_subpath(tmp_path):
    with serving(data_dir=tmp_path, api_key=OWNER, public_url=f"{SITE}/find/") as owner:
        stock(owner)
        flags = (
            "keys",
            "add",
            "site",
            "--public",
            "--collection",
            "tiles",
            "--field",
            "price",
            "--field",
            "key",
        )
        assert "needs a collection, and the origin" in run_command(*flags, data_dir=tmp_path)[1]
        [key] = re.findall(
            r"tfp_\S+", run_command(*flags, "--origin", "HTTPS://Shop.example:443/x", data_dir=tmp_path)[1]
        )
        headers = {"Authorization": f"Bearer {key}", "Sec-Fetch-Site": "same-origin"}
        for prefix in ("", "/find"):  # A proxy may take it off, or leave it on.
            [first] = owner.get(
                f"{prefix}/collections/tiles/similar?key=SECRET-1&k=1", headers=headers
            ).json()["results"]
            assert first["thumbnail_url"].startswith(f"{SITE}/find/collections/tiles/images/")
        assert owner.get("/find").headers["location"] == "/find/"


def test_words_reach_only_what_the_key_lists(owner):
    assert owner.ranked("tiles", text="SECRET-3")[0] == "m3"
    with visiting(owner, filter={"stock": {"gt": 0}}) as api:
        for text in ("secret", "sec", "SECRET-3", "secret 3 cost", "SECRET range"):
            guess = text.lower().replace("sec", "sac")
            for files in ([], [png(3, 1)]):
                assert (
                    api.search("tiles", *files, text=text).json()
                    == api.search("tiles", *files, text=guess).json()
                )
        assert api.ranked("tiles", text="secret") == []
        assert (
            api.ranked("tiles", text="box") == api.ranked("tiles", text="m") == [f"m{at}" for at in range(5)]
        )
        assert "m5" not in api.ranked("tiles", text="green")
    latest = owner.read("/collections/tiles/searches")["items"][0]
    assert (latest["text"], latest["with_photo"]) == ("green", False)
