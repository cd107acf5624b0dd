import re

import pytest

from tests.pictures import png
from tests.serving import Api, refusal, serving
from texturefind.access import callers, keys

OWNER = {"Authorization": "Bearer owner-secret"}


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


def operations(api):
    paths = api.read("/openapi.json")["paths"]
    return [(method.upper(), re.sub(r"{.*?}", "x", path)) for path in paths for method in paths[path]]


@pytest.fixture
def locked(stores):
    with serving(api_key="owner-secret", **stores) as api:
        yield api


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "evil.example"},
        {"Host": "localhost.evil.example"},
        {"Origin": "https://evil.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
        {"X-Forwarded-For": "127.0.0.1"},
        {"Forwarded": "for=127.0.0.1"},
    ],
)
def test_without_a_key_only_this_machines_own_requests_are_served(api, headers):
    assert refusal(api.get("/collections", headers=headers)) == (403, "forbidden")
    assert refusal(api.post("/collections", json={"name": "x"}, headers=headers)) == (403, "forbidden")


@pytest.mark.parametrize("host", ["localhost:8000", "[::1]:8000", "127.0.0.1"])
def test_the_pages_own_requests_need_no_key_on_loopback(api, host):
    reply = api.get("/session", headers={"Host": host, "Origin": f"http://{host}"})
    assert reply.json() == {"key_required": False, "can_write": True, "manages_keys": True}


def test_every_route_but_health_and_the_static_pages_needs_the_key(locked):
    routes = operations(locked)
    assert len(routes) > 30
    for headers in ({}, bearer("wrong"), {"Cookie": "texturefind_session=owner-secret"}):
        let_in = {route for route in routes if locked.request(*route, headers=headers).status_code != 401}
        assert let_in == {("GET", "/healthz"), ("GET", "/widget.js")}
    assert [locked.get(path).status_code for path in ("/", "/docs")] == [200, 200]
    assert locked.get("/collections", headers=OWNER | {"Host": "tiles.example", "X-Real-IP": "1"}).is_success


def test_a_read_only_key_can_only_read(locked):
    reader = bearer(keys.add_key(locked.catalogue.database, name="shop", can_write=False))
    allowed = {
        route for route in operations(locked) if locked.request(*route, headers=reader).status_code != 403
    }
    assert {path.rpartition("/")[2] for method, path in allowed if method != "GET"} == {
        "search",
        "identify",
        "choice",
        "describe",
        "compare",
        "boundaries",
        "preview",
        "session",
    }
    assert refusal(locked.delete("/collections/search", headers=reader)) == (403, "forbidden")
    assert locked.post("/describe", files={"file": png(1)}, headers=reader).is_success


def test_a_session_stands_for_its_key_until_that_is_revoked(locked):
    key = keys.add_key(locked.catalogue.database, name="phone", can_write=True)
    cookie = locked.post("/session", headers=bearer(key)).headers["set-cookie"]
    assert {"HttpOnly", "SameSite=strict"} <= set(cookie.split("; "))
    assert key not in cookie
    assert locked.create("made with the cookie")
    assert refusal(locked.delete("/collections/x", headers={"Origin": "http://127.0.0.1:1"})) == (
        403,
        "forbidden",
    )
    keys.revoke_key(locked.catalogue.database, name="phone")
    assert [locked.get("/collections", headers=headers).status_code for headers in ({}, bearer(key))] == [
        401,
        401,
    ]


def test_signing_out_ends_the_session(locked):
    locked.post("/session", headers=OWNER)
    with Api(locked.url, cookies=dict(locked.cookies)) as copy:
        assert copy.get("/collections").is_success
        locked.delete("/session")
        assert refusal(copy.get("/collections")) == (401, "unauthorised")


def test_another_address_gets_a_key_once_and_never_falls_open(tmp_path, capsys):
    with serving(data_dir=tmp_path, host="0.0.0.0") as api:
        [key] = re.findall(r"tf_\S+", capsys.readouterr().err)
        assert refusal(api.get("/collections")) == (401, "unauthorised")
    assert not any(key.encode() in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    with serving(data_dir=tmp_path, host="0.0.0.0") as api:
        assert "tf_" not in capsys.readouterr().err
        assert api.get("/collections", headers=bearer(key)).is_success
        keys.revoke_key(api.catalogue.database, name="first")
    with serving(data_dir=tmp_path) as api:
        assert refusal(api.get("/collections")) == (401, "unauthorised")


def test_an_expired_session_says_so(locked, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(callers, "SESSION_SECONDS", -1)
        cookie = locked.post("/session", headers=OWNER).headers["set-cookie"].partition(";")[0]
    assert "expired" in locked.get("/session", headers={"Cookie": cookie}).json()["detail"]
