"""Each limit is tried on a server that may take only a little more memory than it had at rest."""

import json
import socket
import struct
import sys
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
from PIL import Image

from tests.pictures import encoded, png, png_chunks, zipped
from tests.serving import refusal, serving, serving_process
from texturefind import limits
from texturefind.api import admission
from texturefind.search import unstored

TOO_LARGE = (413, "too_large")
HEADROOM = 400 * 10**6


@contextmanager
def capped_server(**settings):
    if sys.platform != "linux":
        pytest.skip("caps memory through Linux's prlimit")
    import resource

    with serving_process(**settings) as api:
        api.fill(api.create("c"), 2)
        api.import_all("c", zipped({"m2.png": png(2)}))
        pages = int(Path(f"/proc/{api.process.pid}/statm").read_text().split()[5])
        resource.prlimit(
            api.process.pid, resource.RLIMIT_DATA, (pages * resource.getpagesize() + HEADROOM,) * 2
        )
        yield api
        assert api.ranked("c", png(1, 1))[0] == "m1"


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    with capped_server(data_dir=tmp_path_factory.mktemp("data"), most_upload_mb=5, most_zip_mb=50) as api:
        yield api


def test_manifest_size(tmp_path):
    sheet, pictures = bytes(limits.MAX_MANIFEST_BYTES + 1), {"a.png": png(1)}
    with capped_server(data_dir=tmp_path) as api:
        inside = api.start_import("c", zipped(pictures | {"m.csv": sheet}, zipfile.ZIP_DEFLATED))
        beside = api.post("/collections/c/imports", files={"file": zipped(pictures), "manifest": sheet})
        assert [refusal(inside), refusal(beside)] == [TOO_LARGE] * 2


def test_name_and_page_size(capped):
    long_name = capped.upload("c", png(1), "x" * (limits.MAX_NAME_CHARACTERS + 1))
    long_page = capped.get("/collections/c/images", params={"limit": limits.MAX_PAGE_ITEMS + 1})
    assert [refusal(long_name), refusal(long_page)] == [(422, "invalid_request")] * 2


def test_a_small_file_that_declares_gigapixels(capped):
    bomb = png_chunks({b"IHDR": struct.pack(">IIBBBBB", 100_000, 100_000, 8, 2, 0, 0, 0), b"IDAT": b""})
    for path in ("/describe", "/preview", "/boundaries", "/collections/c/search", "/collections/c/identify"):
        assert refusal(capped.send_files(path, bomb)) == TOO_LARGE


def test_fifty_megapixels_are_within_the_limits(capped):
    assert (
        capped.upload("c", encoded(Image.new("RGB", (8660, 5774), "tan"), "JPEG"), "large").status_code == 201
    )


def test_a_body_past_its_limit(capped):
    assert refusal(capped.upload("c", bytes(5_000_001), "x")) == TOO_LARGE
    assert refusal(capped.post("/collections", json={"name": "x" * limits.MAX_JSON_BYTES})) == TOO_LARGE
    assert refusal(capped.start_import("c", bytes(50_000_001))) == TOO_LARGE


def test_an_endless_body_is_refused_while_it_streams(capped):
    def chunk(data):
        return b"%x\r\n%s\r\n" % (len(data), data)

    with socket.create_connection(("127.0.0.1", capped.base_url.port), timeout=60) as connection:
        connection.sendall(
            b"POST /describe HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n"
            b"Content-Type: multipart/form-data; boundary=b\r\n\r\n"
            + chunk(b'--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n')
            + chunk(bytes(6_000_000))
        )
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_files_and_results_a_request(capped):
    shot = png(1, size=(48, 48))
    assert capped.search("c", *[shot] * limits.MAX_SHOTS, k=limits.MAX_RESULTS).is_success
    assert refusal(capped.search("c", *[shot] * (limits.MAX_SHOTS + 1))) == TOO_LARGE
    assert refusal(capped.search("c", shot, k=limits.MAX_RESULTS + 1)) == (422, "invalid_request")


def nested(depth):
    return '{"a":' * depth + "1" + "}" * depth


def test_metadata_size_and_depth(capped):
    assert capped.upload("c", png(0), "m0", metadata=nested(limits.MAX_METADATA_DEPTH)).is_success
    for metadata in (
        nested(limits.MAX_METADATA_DEPTH + 1),
        nested(100_000),
        json.dumps({"a": "x" * 64_000}),
    ):
        assert refusal(capped.upload("c", png(0), "m0", metadata=metadata)) == TOO_LARGE
        patch = {"content": f'{{"metadata": {metadata}}}', "headers": {"content-type": "application/json"}}
        assert refusal(capped.patch("/collections/c/materials/m0", **patch)) == TOO_LARGE
    assert refusal(capped.upload("c", png(0), "m0", metadata="x" * 2_000_000)) == TOO_LARGE


def test_metadata_cannot_grow_past_the_limit_by_merging(capped):
    assert capped.upload("c", png(1), "m1", metadata={"a": "x" * 40_000}).is_success
    assert refusal(capped.upload("c", png(1, 5), "m1", metadata={"b": "x" * 40_000})) == TOO_LARGE
    assert capped.read("/collections/c/materials/m1")["images"] == 1


def test_filter_size(capped):
    for wanted in ({str(n): 1 for n in range(33)}, {"a": {"in": list(range(501))}}):
        assert refusal(capped.search("c", png(1), filter=wanted)) == TOO_LARGE


def test_zip_contents(capped):
    assert (
        refusal(capped.start_import("c", zipped({"a.png": bytes(101_000_000)}, zipfile.ZIP_DEFLATED)))
        == TOO_LARGE
    )
    assert (
        refusal(
            capped.start_import("c", zipped(dict.fromkeys(map(str, range(limits.MAX_ZIP_FILES + 1)), b"")))
        )
        == TOO_LARGE
    )
    job = capped.import_all(
        "c", zipped({"huge.png": bytes(6_000_000), "m3.png": png(3)}, zipfile.ZIP_DEFLATED)
    )
    assert (job["added"], [failure["code"] for failure in job["failures"]]) == (1, ["too_large"])


def test_a_zip_that_understates_a_files_size(capped):
    archive = zipped({"a.png": bytes(500_000_000), "b.png": png(9)}, zipfile.ZIP_DEFLATED)
    job = capped.import_all("c", archive.replace(struct.pack("<I", 500_000_000), struct.pack("<I", 1000)))
    assert (job["state"], [failure["code"] for failure in job["failures"]]) == ("done", ["not_a_picture"])


def test_a_stalled_upload_gives_up_its_place(tmp_path, monkeypatch):
    monkeypatch.setattr(admission, "MAX_SILENT_SECONDS", 0.2)
    with (
        serving(data_dir=tmp_path) as api,
        socket.create_connection(("127.0.0.1", api.base_url.port), 60) as connection,
    ):
        connection.sendall(b"POST /collections HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{")
        assert connection.recv(100).startswith(b"HTTP/1.1 422")


def test_past_the_queue_requests_get_503_and_health_still_answers(tmp_path, monkeypatch):
    arrived, go_on, describe_many = threading.Semaphore(0), threading.Event(), unstored.describe_many
    monkeypatch.setattr(
        unstored,
        "describe_many",
        lambda *given: arrived.release() or (go_on.wait(60) and describe_many(*given)),
    )
    with serving(data_dir=tmp_path, most_requests=2) as api, ThreadPoolExecutor(2) as pool:
        waiting = [pool.submit(api.send_files, "/describe", png(1)) for _ in range(2)]
        assert all(arrived.acquire(timeout=60) for _ in waiting)
        turned_away, health = api.send_files("/describe", png(1)), api.get("/healthz")
        go_on.set()
        assert (refusal(turned_away), turned_away.headers["retry-after"]) == ((503, "busy"), "2")
        assert [health.status_code, *(request.result().status_code for request in waiting)] == [200] * 3
