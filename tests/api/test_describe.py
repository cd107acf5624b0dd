import io

import numpy as np
import pytest
from PIL import Image

from tests.pictures import encoded, png, texture
from tests.serving import QUICK, refusal
from texturefind.features import all_descriptors, describe
from texturefind.index.metrics import metrics_of
from texturefind.settings import DEFAULT_DESCRIPTORS


def test_descriptors_are_listed_with_their_metrics(api):
    listed = {row["name"]: row for row in api.read("/descriptors")}
    assert listed.keys() == all_descriptors().keys() >= set(DEFAULT_DESCRIPTORS)
    assert all({"l1", "l0.2", "fc3", row["default_metric"]} == set(row["metrics"]) for row in listed.values())
    assert listed["lbp_rgb"]["size"] == 1536


def test_describe_gives_the_functions_values(api):
    assert list(api.send_files("/describe", png(1)).json()["descriptors"]) == QUICK
    reply = api.send_files("/describe", png(1), descriptor="gmrf_kl", region="8,16,64,96")
    assert reply.json() == {
        "descriptors": {"gmrf_kl": describe(texture(1)[16:112, 8:72], "gmrf_kl").tolist()}
    }
    assert refusal(api.send_files("/describe", png(1), descriptor="nonsense")) == (422, "invalid_request")


def test_compare_gives_every_metric(api):
    same, other = (
        api.send_files("/compare", png(1), png(*second)).json()["distances"] for second in [(1, 1), (2, 0)]
    )
    assert {name: set(values) for name, values in same.items()} == {
        name: set(metrics_of(all_descriptors()[name])) for name in QUICK
    }
    assert all(same[name][metric] < other[name][metric] for name in same for metric in same[name])
    plain = np.abs(describe(texture(1), "lbp_rgb") - describe(texture(2), "lbp_rgb")).sum()
    assert other["lbp_rgb"]["l1"] == pytest.approx(plain, rel=1e-4)


@pytest.mark.parametrize("count", [1, 3])
def test_compare_takes_two(api, count):
    assert refusal(api.send_files("/compare", *[png(1)] * count)) == (422, "invalid_request")


def test_a_preview_is_small_and_tells_the_true_size(api):
    reply = api.send_files(
        "/preview", encoded(Image.new("RGB", (2400, 1800)), "TIFF", compression="tiff_lzw")
    )
    assert (reply.headers["picture-size"], Image.open(io.BytesIO(reply.content)).size) == (
        "2400,1800",
        (1200, 900),
    )


def test_replies_carry_a_request_id_and_are_counted(api, caplog):
    caplog.set_level("INFO", "texturefind")
    assert api.get("/collections/none", headers={"x-request-id": "abc-1"}).headers["x-request-id"] == "abc-1"
    assert api.get("/healthz", headers={"x-request-id": "a b"}).headers["x-request-id"] != "a b"
    assert (
        'texturefind_requests_total{method="GET",route="/collections/{name}",status="404"}'
        in api.get("/metrics").text
    )
    assert "GET /collections/none 404" in caplog.text
