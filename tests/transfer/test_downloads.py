"""The command downloads what a sheet names by URL, here from a shop on loopback."""

import hashlib
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import unquote

import pytest

from tests.transfer.shop import assert_mirrors, catalogue_of, files_of, nights, picture, sheet_of
from texturefind.transfer.local import digests, downloads


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site, name = self.server, unquote(self.path.partition("?")[0][1:])
        content = site.files.get(name, b"")
        tag = f'"{hashlib.sha256(content).hexdigest()}"'
        status = (
            site.faults.pop()
            if site.faults
            else 404
            if not content
            else 304
            if self.headers["If-None-Match"] == tag
            else 200
        )
        site.replies[status] += 1
        site.keys.add(self.headers["Authorization"])
        self.send_response(status)
        self.send_header("ETag", tag)
        self.end_headers()
        self.wfile.write(content * (status == 200))

    def log_message(self, *_):
        pass


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.setattr(downloads, "_PAUSES", (0.01, 0.01))
    for module in (digests, downloads):
        monkeypatch.setattr(module, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.faults, server.replies, server.keys = {}, [], Counter(), set()
        server.address = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(("kind", "asks_again"), [("shopify", False), ("woocommerce", True)])
def test_three_nights_from_an_export_alone_fetch_each_picture_once(
    api, command, collection, site, tmp_path, kind, asks_again
):
    for items in nights():
        site.files = files_of(items, kind)
        (sheet := tmp_path / "export.csv").write_bytes(sheet_of(items, kind, site.address))
        assert command("import", collection, sheet, "--sync", "--dry-run")[0] == 0
        assert command("import", collection, sheet, "--sync", "--yes", "--key", "secret")[0] == 0
        assert_mirrors(api, collection, items, kind)
    assert (site.replies[200], site.replies[304] > 9, site.keys) == (9, asks_again, {None})
    assert list((tmp_path / "cache/downloads").iterdir()) == []

    assert command("import", f"{collection}-2", sheet)[0] == 0  # Only the digests were remembered.
    assert catalogue_of(api, f"{collection}-2") == catalogue_of(api, collection)


def test_a_download_is_retried_limited_and_never_costs_the_stored_picture(
    api, command, collection, site, tmp_path, monkeypatch
):
    monkeypatch.setenv("TEXTUREFIND_MOST_UPLOAD_MB", "1")
    site.files, site.faults = {"a.png": picture(1), "large.png": bytes(1_000_001)}, [503, 429]
    rows = "".join(f"{name},{site.address}/{name}.png\n" for name in ("a", "large", "gone"))
    (sheet := tmp_path / "export.csv").write_text(f"name,image\n{rows}")
    status, output = command("import", collection, sheet)
    assert (status, "limit of 1 MB" in output, "replied 404" in output) == (1, True, True)
    assert list(before := catalogue_of(api, collection)) == ["a"]

    site.faults = [500] * 99
    assert "The stored picture stays" in command("import", collection, sheet, "--sync", "--yes")[1]
    assert catalogue_of(api, collection) == before


def test_the_service_fetches_nothing(api, collection, site):
    site.files = {"a.png": picture(1)}
    reply = api.post(
        f"/collections/{collection}/imports", files={"manifest": f"name,image\na,{site.address}/a.png"}
    )
    assert (reply.status_code, "fetches nothing" in reply.json()["detail"], site.replies) == (422, True, {})
