import json
import subprocess
import sys

import numpy as np
import pytest
from typer.testing import CliRunner

from tests.pictures import encoded, png
from tests.serving import QUICK, free_port
from texturefind.cli import cli
from texturefind.client import ApiError, Client


@pytest.fixture
def run(api):
    def invoke(*arguments, status=0, typed=None):
        result = CliRunner().invoke(
            cli, list(map(str, arguments)), typed, {"TEXTUREFIND_URL": api.url}, catch_exceptions=False
        )
        assert result.exit_code == status, result.output
        return result.stdout

    return invoke


@pytest.fixture
def folder(tmp_path):
    files = {
        "oak/1.png": png(1),
        "oak/2.PNG": png(1, 1),
        "[red]ash.png": png(2),
        ".DS_Store": b"x",
        "Thumbs.db": b"x",
    }
    for name, content in files.items():
        (tmp_path / "in" / name).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / "in" / name).write_bytes(content)
    (tmp_path / "photo.png").write_bytes(png(2, 1))
    return tmp_path / "in"


def test_import_then_search(run, collection, folder):
    name, photo = f"{collection}-new", folder.parent / "photo.png"
    assert "Added 3, failed 0" in run("import", name, folder)
    assert run("search", name, photo).splitlines()[1].split()[:2] == ["1", "[red]ash"]
    reply = json.loads(
        run("search", name, photo, photo, "--json", "-k", 1, "--metric", "l1", "--region", "0,0,99,99")
    )
    assert (reply["metric"], [result["material"] for result in reply["results"]]) == ("l1", ["[red]ash"])


def test_an_import_resumes_by_content_and_applies_corrections(api, run, collection, folder):
    run("import", collection, folder)
    (folder / "oak/1.png").rename(folder / "oak/renamed.png")
    assert "Added 0" in run("import", collection, folder)

    (folder / "elm.png").write_bytes(png(3))
    (folder / "broken.jpg").write_bytes(b"broken")
    (folder / "Prices.CSV").write_text("Material;Price\noak;2,5\nelm;4\n")
    output = run("import", collection, folder, status=1)
    assert "Added 1, failed 1" in output
    assert any("broken.jpg" in line and "not a picture" in line for line in output.splitlines())
    assert json.loads(run("materials", "show", collection, "oak"))["metadata"] == {"price": 2.5}


def test_a_folders_manifest_may_bring_metadata_alone(api, run, collection, tmp_path):
    api.add(collection, png(1), "oak")
    materials = [{"name": name, "metadata": {"price": 3}} for name in ("oak", "absent")]
    (tmp_path / "manifest.json").write_text(json.dumps({"materials": materials}))
    assert "Added 0, failed 1" in run("import", collection, tmp_path, status=1)
    assert api.read(f"/collections/{collection}/materials/oak")["metadata"] == {"price": 3}


def test_export_and_import_keep_the_descriptors(run, collection, folder, tmp_path):
    run("import", f"{collection}-a", folder, "--descriptor", "gmrf_kl")
    for kind in ("zip", "csv", "npz"):
        run("export", f"{collection}-a", tmp_path / f"out.{kind}")
    run("import", f"{collection}-b", tmp_path / "out.zip")
    copy = json.loads(run("collections", "show", f"{collection}-b"))
    assert (copy["descriptors"], copy["images"]) == (["gmrf_kl"], 3)
    with np.load(tmp_path / "out.npz") as arrays:
        assert len(arrays["gmrf_kl"]) == 3
    [job] = json.loads(run("jobs", "list", f"{collection}-b", "--json"))
    assert [json.loads(run("jobs", verb, job["id"]))["state"] for verb in ("show", "cancel")] == [
        "done",
        "done",
    ]


def test_editing_commands(run, collection, folder, tmp_path):
    name, photo, out = f"{collection}.x", folder.parent / "photo.png", tmp_path / "out"
    run("collections", "create", "old" + name)
    run("collections", "update", "old" + name, "--name", name)
    image = json.loads(
        run("images", "add", name, "a/../b", photo, "--metadata", '{"kind": "\\u001b[2Jtile"}')
    )
    other = json.loads(run("images", "add", name, "other", folder / "oak/1.png"))
    run("materials", "update", name, "a/../b", "--name", "ash", "--metadata", '{"price": 3}')
    assert "\x1b" not in run("materials", "list", name)
    assert "price" in run("materials", "fields", name)
    assert image["id"] in run("images", "list", name, "--material", "ash")
    assert list(json.loads(run("images", "show", name, image["id"], "--vectors"))["descriptors"]) == QUICK
    assert "ash" in run("similar", name, other["id"], "--filter", '{"price": 3}')
    run("images", "save", name, image["id"], out)
    assert out.read_bytes() == photo.read_bytes()

    run("images", "delete", name, other["id"])
    run("collections", "delete", name, typed="n\n", status=1)
    run("materials", "delete", name, "ash", typed="y\n")
    assert json.loads(run("collections", "show", name))["images"] == 0
    run("collections", "delete", name, "--yes")
    assert name not in run("collections", "list")


def test_study_commands(run, folder, tmp_path):
    photo = folder.parent / "photo.png"
    assert "opponent_gabor_norm" in run("descriptors")
    assert list(json.loads(run("describe", photo, "--descriptor", "lbp_rgb"))["descriptors"]) == ["lbp_rgb"]
    assert ["lbp_rgb", "l1", "0"] in [line.split() for line in run("compare", photo, photo).splitlines()]
    run("preview", photo, tmp_path / "out.jpg")
    assert (tmp_path / "out.jpg").read_bytes().startswith(b"\xff\xd8")
    assert "read and write" in run("status")


def test_duplicates(api, run, collection):
    name = api.create(f"{collection}-d", ["robust", "car2d_kl"])
    api.fill(name, 6)
    api.add(name, png(4), "m4 again", region="0,0,120,120")
    assert [pair["materials"] for pair in json.loads(run("duplicates", name, "--json"))] == [
        ["m4", "m4 again"]
    ]
    assert len(api.items(f"/collections/{name}/duplicates", limit=2)) == 1
    with pytest.raises(ApiError, match="cannot tell"):
        run("duplicates", name, "--descriptor", "car2d_kl")


def test_a_search_says_whether_it_found_something(api, run, collection, folder):
    name, photo = api.create(f"{collection}-v", ["robust"]), folder / "oak/1.png"
    api.add(name, encoded(np.tile(np.repeat(np.uint8([0, 255]), 16), (128, 4))), "stripes")
    assert "No likely match." in run("search", name, photo)
    api.add(name, png(1), "oak")
    assert "Probably oak." in run("search", name, photo)
    api.add(name, png(1), "twin")
    assert "Possibly oak." in run("search", name, photo)


def test_upkeep_commands(api, run, tmp_path):
    if api.settings.database_url:
        pytest.skip("backups are for SQLite")
    run("backup", tmp_path / "backup", "--data-dir", api.settings.data_dir)
    here = "--data-dir", tmp_path / "restored"
    run("restore", tmp_path / "backup", *here)
    assert run("check", *here) == "No faults found.\n"
    assert run("keys", "add", "shop", "--read-only", *here).startswith("tf_")
    assert "read-only" in run("keys", "list", *here)
    run("keys", "revoke", "shop", *here)
    assert "revoked" in run("keys", "list", *here)


def test_the_client_raises_the_services_code(api):
    with Client(api.url) as client, pytest.raises(ApiError) as raised:
        client.search("nowhere", png(1))
    assert (raised.value.status, raised.value.code) == (404, "not_found")


def test_an_error_is_one_line_that_names_the_cure():
    command = [sys.executable, "-m", "texturefind.cli", "status", "--url", f"http://127.0.0.1:{free_port()}"]
    result = subprocess.run(command, capture_output=True, text=True)
    [line] = result.stderr.splitlines()
    assert (result.returncode, "texturefind serve" in line) == (1, True)
