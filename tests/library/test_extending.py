"""A new descriptor or metric takes one file."""

import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import texturefind
from tests.pictures import png, texture
from tests.serving import refusal, run_command, serving_process

PLUGIN = """
import texturefind

def mean_colour(pixels):
    return pixels.mean((0, 1)) - 128

hue = texturefind.descriptor(mean_colour, metric="cosine")
"""
CHEBYSHEV = """

@inlined
def chebyshev(query, point, _):
    return float(np.abs(query - point).max())

METRICS["chebyshev"] = Metric(chebyshev, general=True)
"""


@pytest.fixture
def site(tmp_path):
    """A folder with an installed package that registers two descriptors, and one that is broken."""
    (info := tmp_path / "site/mine-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Name: mine\nVersion: 1\n")
    entries = "mean_colour = mine:mean_colour\nhue = mine:hue\nbroken = mine:nothing\n"
    (info / "entry_points.txt").write_text(f"[texturefind.descriptors]\n{entries}")
    (tmp_path / "site/mine.py").write_text(PLUGIN)
    return tmp_path / "site"


def launcher_with(folder):
    script = f"import sys; sys.path.insert(0, {str(folder)!r}); from texturefind.cli import main; main()"
    return [sys.executable, "-c", script]


@pytest.mark.slow
def test_a_registered_descriptor_is_stored_and_searched_and_outlives_its_package(site, tmp_path):
    with serving_process(launcher=launcher_with(site), data_dir=tmp_path / "data") as api:
        first, *_ = api.fill(api.create("c", ["hue", "mean_colour", "lbp_rgb"]), 4)
        for descriptor, metric in ("hue", "cosine"), ("mean_colour", "l1"), ("mean_colour", "fc3"):
            assert api.ranked("c", png(2, 1), descriptor=descriptor, metric=metric)[0] == "m2"
        assert api.search("c", png(2, 1)).json()["match"] is None
        assert refusal(api.search("c", png(2, 1), colour=1)) == (422, "invalid_request")

    with serving_process(data_dir=tmp_path / "data") as api:
        assert api.read("/collections/c")["unavailable"] == ["hue", "mean_colour"]
        assert "not installed" in api.search("c", png(2, 1), descriptor="hue").json()["detail"]
        api.add("c", png(7), "m7")
        assert api.ranked("c", png(7, 1))[0] == "m7"
        assert list(api.read(f"/collections/c/images/{first['id']}/descriptors")["descriptors"]) == [
            "lbp_rgb"
        ]
        api.delete("/collections/c/materials/m1").raise_for_status()

    with serving_process(launcher=launcher_with(site), data_dir=tmp_path / "data") as api:
        for job in api.items("/collections/c/jobs"):
            api.finish(job)
        ranked = api.ranked("c", png(7, 1), descriptor="hue")
        assert (ranked[0], sorted(ranked)) == ("m7", ["m0", "m2", "m3", "m7"])


def test_the_command_takes_a_function_from_the_current_folder(tmp_path, monkeypatch):
    for material in range(3):
        (tmp_path / f"set/m{material}").mkdir(parents=True)
        for shot in range(2):
            (tmp_path / f"set/m{material}/{shot}.png").write_bytes(png(material, shot))
    (tmp_path / "mine.py").write_text(PLUGIN)
    monkeypatch.chdir(tmp_path)
    status, output = run_command("evaluate", tmp_path / "set", "-m", "mine:mean_colour:l2_scaled,car2d_kl:l1")
    assert status == 0
    assert {"mean_colour:l2_scaled", "car2d_kl:l1"} <= set(output.split())
    status, output = run_command("evaluate", tmp_path / "set", "-m", "mine:absent")
    assert status == 1
    assert "Cannot load mine:absent" in output


@pytest.mark.slow
def test_a_metric_added_to_one_file_is_offered_and_searched(tmp_path):
    package, root = tmp_path / "texturefind", Path(__file__).parents[2]
    shutil.copytree(root / "app", package)
    shutil.copytree(root / "migrations", package / "migrations")
    with (package / "index/metrics.py").open("a") as file:
        file.write(CHEBYSHEV)
    with serving_process(launcher=launcher_with(tmp_path), data_dir=tmp_path / "data") as api:
        api.fill(api.create("c"), 3)
        assert all("chebyshev" in row["metrics"] for row in api.read("/descriptors"))
        best = api.search("c", png(1, 1), metric="chebyshev", descriptor="lbp_rgb").json()["results"][0]
    stored, query = texturefind.describe([texture(1), texture(1, 1)], "lbp_rgb")
    assert (best["material"], best["distance"]) == ("m1", pytest.approx(np.abs(query - stored).max()))
