"""The client keeps up with the API."""

import inspect
import io
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from tests.pictures import png
from texturefind import ApiError, Client

RENAMED = {"retry", "file", "cursor", "limit", "token"}
"""Files go by position, lists are read to their end, and a client has a key."""
METHODS = {
    "list_collections": "collections", "get_collection": "collection", "list_materials": "materials",
    "get_material": "material", "list_fields": "fields", "upload_image": "upload", "list_images": "images",
    "get_image": "image", "get_original": "original", "get_thumbnail": "thumbnail", "get_vectors": "vectors",
    "search_by_pictures": "search", "find_similar": "similar", "list_duplicates": "duplicates",
    "list_descriptors": "descriptors", "find_boundaries": "boundaries", "list_jobs": "jobs", "get_job": "job",
    "export_collection": "export", "get_demo": "demo", "get_sample": "demo_sample", "get_session": "session",
    "read_number": "number", "get_plan_thumbnail": "plan_thumbnail", "find_values": "values",
    "find_substitutes": "substitutes", "list_searches": "searches", "get_search_photo": "search_photo",
    "get_notice": "notice", "list_keys": "keys", "get_widget": "widget", "download_network": "download",
}  # fmt: skip
"""The client's method for each operation that has another name."""


def test_every_route_has_a_method_that_spells_out_its_options(api):
    schema = api.read("/openapi.json")
    for operation in (each for path in schema["paths"].values() for each in path.values()):
        name = METHODS.get(operation["operationId"], operation["operationId"])
        fields = {each["name"] for each in operation.get("parameters", []) if each["in"] == "query"}
        for body in operation.get("requestBody", {}).get("content", {}).values():
            fields |= set(
                schema["components"]["schemas"][body["schema"]["$ref"].rpartition("/")[2]]["properties"]
            )
        parameters = inspect.signature(getattr(Client, name)).parameters
        assert fields - RENAMED - set(parameters) == ({"format"} if name == "export" else set()), name
        assert all(each.kind is not each.VAR_KEYWORD for each in parameters.values()), name


def test_points_and_regions_may_be_tuples(api, collection):
    with Client(api.url) as client:
        assert client.upload(collection, png(1), "m1", region=(0, 0, 100, 90)).region == "0,0,100,90"
        assert client.search(collection, png(1, 1), point=(60, 60)).results[0].material == "m1"


@pytest.mark.parametrize(
    ("text", "number"), [("1 250,50", 1250.5), ("1.250", 1.25), ("-3", -3), ("007", None), ("oak", None)]
)
def test_typed_text_is_read_as_a_sheet_would_be(api, text, number):
    with Client(api.url) as client:
        assert client.number(text) == number


def test_an_ambiguous_number_is_refused(api):
    with Client(api.url) as client, pytest.raises(ApiError, match=r"1\.25 or 1250"):
        client.number("1,250")


def test_a_download_is_retried_while_the_service_is_busy():
    replies = [(503, b'{"code": "busy", "detail": "Wait."}')] * 2 + [(200, b"the export")]

    class Busy(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = replies.pop(0)
            self.send_response(status)
            self.send_header("Retry-After", "0")
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Busy) as server:
        Thread(target=server.serve_forever).start()
        try:
            with Client(f"http://127.0.0.1:{server.server_port}") as client:
                client.export("c", out := io.BytesIO())
        finally:
            server.shutdown()
    assert out.getvalue() == b"the export"
