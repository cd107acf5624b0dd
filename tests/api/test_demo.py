import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import pytest

from tests.pictures import png
from tests.serving import Api, free_port, refusal, serving, spawned
from texturefind.errors import StorageFullError
from texturefind.training.demo import collection, pictures

_remembered = cache(pictures.catalogue_picture)


@pytest.fixture
def server(stores, monkeypatch):
    monkeypatch.setattr(pictures, "catalogue_picture", _remembered)
    with serving(**stores, descriptors=["classic"]) as client:
        yield client


def names(server):
    return [collection["name"] for collection in server.items("/collections")]


def test_the_demo_is_made_once_beside_the_users_collections_and_its_samples_find_their_materials(server):
    server.add(server.create("demo"), png(1), "Denim", metadata={"price": 1})
    server.create("demo-2")
    before = server.items("/collections/demo/images")
    assert server.read("/demo")["collection"] is None

    with ThreadPoolExecutor() as pool:
        replies = list(pool.map(server.post, ["/demo"] * 2))
    assert sorted(reply.status_code for reply in replies) == [200, 201]
    made = server.read("/demo")
    assert replies[0].json() == replies[1].json() == made
    assert (made["collection"], names(server)) == ("demo-3", ["demo", "demo-2", "demo-3"])
    assert server.items("/collections/demo/images") == before
    assert [each["materials"] for each in server.items("/collections")] == [1, 0, 36]

    single = [sample for sample in made["samples"] if len(sample["materials"]) == 1][
        1:
    ]  # A room needs the network.
    photos = [server.get(f"/demo/samples/{sample['name']}").content for sample in single]
    assert len(photos) == 4
    assert [server.ranked("demo-3", photo, k=1) for photo in photos] == [each["materials"] for each in single]
    assert refusal(server.get("/demo/samples/sofa")) == (404, "not_found")

    server.patch("/collections/demo-3/materials/Denim", json={"metadata": {"price": 2}})
    assert server.post("/demo").status_code == 200
    assert server.read("/collections/demo-3/materials/Denim")["metadata"]["price"] == 2


def test_a_demo_that_fails_halfway_leaves_nothing(server, monkeypatch):
    add_image = collection.add_image

    def add_until_full(catalogue, *, upload, **rest):
        if upload.material == "Walnut board":
            raise StorageFullError("The disk is full.")
        return add_image(catalogue, upload=upload, **rest)

    monkeypatch.setattr(collection, "add_image", add_until_full)
    assert refusal(server.post("/demo")) == (503, "storage_full")
    assert names(server) == []


@pytest.mark.slow
def test_the_command_starts_a_service_or_uses_the_running_one(tmp_path):
    options = {"output": subprocess.PIPE, "port": free_port(), "data_dir": tmp_path, "descriptors": "classic"}
    with spawned("demo", **options) as first:
        shown = ""
        while "Ctrl-C" not in shown:
            line = first.stdout.readline()
            assert line, first.stderr.read()
            shown += line.decode()
        assert "pictures are generated" in shown
        assert ["floor", *["Honey", "parquet"] * 2] in [line.split() for line in shown.splitlines()]

        with spawned("demo", "--save", str(tmp_path / "photos"), **options) as second:
            again, _ = second.communicate()
        assert second.returncode == 0
        assert again.decode() in shown
        with Api(f"http://127.0.0.1:{options['port']}") as server:
            assert names(server) == ["demo"]
            photo = (tmp_path / "photos/demo-wall.jpg").read_bytes()
            assert server.ranked("demo", photo, k=1) == ["Indigo star"]

        first.send_signal(signal.SIGTERM)
        assert first.wait() == 0


def test_the_demos_colourways_and_look_alikes_are_no_duplicates(tmp_path, monkeypatch):
    monkeypatch.setattr(pictures, "catalogue_picture", _remembered)
    with serving(data_dir=tmp_path, descriptors=["robust"]) as server:
        server.post("/demo")
        server.add("demo", _remembered("Denim"), "Jeans", region="20,20,300,300")
        pairs = server.items("/collections/demo/duplicates")
        assert server.ranked("demo", server.get("/demo/samples/room").content, k=1) == ["Natural oak plank"]
        [tile] = server.items("/collections/demo/images", material="Rust star")
        assert 0.25 < tile["surface"]["area"] < 0.45
    assert [pair["materials"] for pair in pairs] == [["Denim", "Jeans"]]
