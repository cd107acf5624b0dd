"""Vectors of two fits never meet, and a server does what it can without its model."""

import importlib
import shutil
import sys

import pytest

from tests.pictures import png
from tests.serving import eventually, refusal, serving, serving_process
from texturefind import caches
from texturefind.models import fit_files
from texturefind.models.published import ModelSettings


def own_distance(api, **options):
    reply = api.search("c", png(1), **options).raise_for_status().json()
    return reply["descriptor"], reply["results"][0]["material"], round(reply["results"][0]["distance"], 3)


@pytest.mark.slow
def test_another_fit_describes_everything_again_while_a_stand_in_answers(tmp_path, monkeypatch):
    with serving(data_dir=tmp_path / "data") as api:
        api.fill(api.create("c", ["robust"]), 12)
    fit = shutil.copytree(ModelSettings().fit_dir, tmp_path / "fit")
    fit_files.save({name: array[..., ::-1] for name, array in fit_files.load("poses").items()}, "poses", fit)
    with serving_process(data_dir=tmp_path / "data", fit_dir=fit) as api:
        seen = set()
        eventually(lambda: seen.add(own_distance(api)) or ("robust", "m1", 0) in seen)
        assert seen <= {("classic", "m1", 0), ("robust", "m1", 0)}
        assert api.read("/collections/c")["descriptors"] == ["robust"]
        assert refusal(api.search("c", png(1), descriptor="classic")) == (422, "invalid_request")


def test_a_server_of_another_fit_refuses_to_compare(api):
    api.fill(name := api.create("refitted", ["classic"]), 1)
    own = f"SELECT key FROM collections WHERE name = '{name}'"
    change = f"UPDATE spaces SET fingerprint = '0' WHERE collection_key = ({own})"
    with api.catalogue.database.write("test") as connection:
        connection.exec_driver_sql(change)
    assert "another fit" in api.search(name, png(0)).json()["detail"]
    assert api.delete(f"/collections/{name}").status_code == 204


@pytest.mark.parametrize("stored", [["robust"], ["robust", "classic"]])
@pytest.mark.slow
def test_without_its_model_a_server_starts_says_so_and_catches_up_later(tmp_path, stored):
    with serving(data_dir=tmp_path / "data") as api:
        api.fill(api.create("c", stored), 2)
    (tmp_path / "kernels").symlink_to(caches.cache_folder() / "kernels")
    bare = {"model_dir": tmp_path, "cache_dir": tmp_path, "descriptors": "classic"}
    with serving_process(data_dir=tmp_path / "data", **bare) as api:
        assert api.read("/collections/c")["unavailable"] == ["robust"]
        assert refusal(api.search("c", png(1), descriptor="robust")) == (503, "model_unavailable")
        assert own_distance(api) == ("classic", "m1", 0)
        api.add("c", png(2), "m2")
        assert api.ranked("c", png(2, 1))[0] == "m2"
    with serving(data_dir=tmp_path / "data") as api:
        eventually(lambda: not api.items("/collections/c/jobs", unfinished=True))
        assert api.ranked("c", png(2, 1), descriptor="robust")[0] == "m2"


def test_cached_kernels_follow_their_constants_and_survive_damage(tmp_path, monkeypatch):
    monkeypatch.setenv("TEXTUREFIND_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "bent.py").write_text(
        "from texturefind.arrays import kernel\nfrom knee import KNEE\n"
        "@kernel\ndef inner(x):\n    return x + KNEE\n@kernel\ndef outer(x):\n    return 2 * inner(x)\n"
    )

    def run(knee):
        (tmp_path / "knee.py").write_text(f"KNEE = {knee}")
        importlib.invalidate_caches()
        outer = importlib.import_module("bent").outer
        result = outer(1), bool(outer.stats.cache_hits)
        del sys.modules["bent"], sys.modules["knee"]
        return result

    assert [run(1), run(1), run(2)] == [(4, False), (4, True), (6, False)]
    for path in (tmp_path / "cache/kernels").iterdir():
        data = path.read_bytes()
        path.write_bytes(data[:1000] + bytes(512) + data[1512:])
    assert run(2) == (6, False)
    monkeypatch.setenv("TEXTUREFIND_CACHE_DIR", str(tmp_path / "knee.py" / "not a folder"))
    assert run(3) == (8, False)
