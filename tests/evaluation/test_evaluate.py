"""The whole experiment and its commands, on gratings whose confusions are known."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from tests.features.textures import grating, texture
from texturefind.cli import cli
from texturefind.errors import InvalidRequestError, TooLargeError
from texturefind.evaluation import experiment, vectors
from texturefind.evaluation.experiment import evaluate
from texturefind.evaluation.methods import parse_methods
from texturefind.evaluation.results import Confusion, Protocol
from texturefind.evaluation.samples import sample_at

GABOR = parse_methods(["gabor_grey:l1"])
QUICK = Protocol(draws=200, retrieved=1)


def save(folder, angles, side=64):
    for name, degrees in angles.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(grating(0.2, degrees, side=side)).save(folder / name)
    return folder


@pytest.fixture
def bonn(tmp_path):
    """Seen from 0°, `across` looks like `down` under the lowest light. Seen from 30°, the two swap looks."""
    angles = {f"across/tl{light:03} pl000 tv000 pv000.png": 0 for light in (0, 15, 45)}
    angles["across/tl075 pl000 tv000 pv000.png"] = 90
    angles |= {f"down/tl{light:03}_pl000_tv000_pv000.png": 90 for light in (0, 15, 45, 75)}
    angles |= {f"across/tv030_pv000/tl{light:03}.png": 90 for light in (0, 75)}
    angles |= {f"down/tv030_pv000/tl{light:03}.png": 0 for light in (0, 75)}
    return save(tmp_path / "set", angles)


def run(*arguments):
    result = CliRunner().invoke(cli, [str(each) for each in arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


@pytest.mark.parametrize(
    ("name", "light", "viewpoint"),
    [
        ("00123 tl045 pl060 tv030 pv090.jpg", 45, (30, 90)),
        ("TV060_PV018/TL075_PL000.png", 75, (60, 18)),
        ("tl015_pl060.jpg", 15, None),
        ("bottl123 tl20240101.jpg", None, None),
    ],
)
def test_angles_are_read_from_the_path(name, light, viewpoint):
    sample = sample_at(Path("tl060", "wool tv045", name), Path("tl060"))
    assert (sample.material, sample.light, sample.viewpoint) == ("wool tv045", light, viewpoint)


def test_viewpoints_are_scored_apart_and_then_averaged(bonn):
    (result,) = evaluate(bonn, GABOR, Protocol(draws=4000), workers=2).methods
    frontal, slanted = (row.scores for row in result.viewpoints)
    assert [row.viewpoint for row in result.viewpoints] == [(0, 0), (30, 0)]
    # Three draws in four miss only the odd picture. The fourth trains on it, and ties all go to `across`.
    assert frontal.accuracy == pytest.approx(100 * (3 / 4 * 5 / 6 + 1 / 4 * 3 / 6), abs=1)
    assert frontal.by_light == pytest.approx({"0–30°": 100, "31–65°": 100, "66–90°": 50, "all": 500 / 6})
    assert (slanted.accuracy, slanted.deviation, slanted.mean_average_precision) == (100, 0, 100)
    assert result.mean.accuracy == (frontal.accuracy + 100) / 2
    assert result.mean.by_light == pytest.approx({"0–30°": 100, "31–65°": 100, "66–90°": 75, "all": 550 / 6})
    assert result.by_view() == {"0°": frontal.accuracy, "30°": 100}


def test_confusions_are_shares_of_a_materials_queries(tmp_path):
    save(tmp_path, {"a/1.png": 0, "a/2.png": 0, "b/1.png": 0, "b/2.png": 0, "c/1.png": 90, "c/2.png": 90})
    (result,) = evaluate(tmp_path, GABOR, QUICK).methods
    assert result.confusions == [Confusion("b", "a", 100, ("b/1.png", "a/1.png"))]
    assert result.mean.by_light == {}


def test_unusable_files_are_listed_and_litter_is_not(bonn):
    for name in ("down/notes.txt", "README", "down/.DS_Store"):
        (bonn / name).write_text("text")
    save(bonn, {"down/tiny.png": 0}, side=20)
    save(bonn, {"down/tv060.png": 0})
    results = evaluate(bonn, GABOR, QUICK)
    assert (results.pictures, results.materials) == (12, 2)
    assert set(results.skipped) == {"down/notes.txt", "README", "down/tiny.png", "down/tv060.png"}
    assert "too small" in results.skipped["down/tiny.png"]


@pytest.mark.parametrize("names", [[], ["a/1.png", "a/2.png"], ["a/1.png", "b/1.png"], ["1.png", "2.png"]])
def test_too_few_pictures_are_refused(tmp_path, names):
    with pytest.raises(InvalidRequestError, match="at least two materials"):
        evaluate(save(tmp_path, dict.fromkeys(names, 0)), GABOR, QUICK)


def test_too_many_pictures_are_refused(bonn, monkeypatch):
    monkeypatch.setattr(experiment, "MAX_PICTURES", 7)
    with pytest.raises(TooLargeError, match="--match"):
        evaluate(bonn, GABOR, QUICK)
    assert evaluate(bonn, GABOR, QUICK, patterns=["*tv030*"]).pictures == 4


def test_the_cache_follows_content_and_size(bonn, tmp_path, monkeypatch):
    areas, decode = [], vectors.decode
    monkeypatch.setattr(vectors, "decode", lambda data, area, trim: areas.append(area) or decode(data, area))
    first = evaluate(bonn, GABOR, QUICK, cache=tmp_path / "cache")
    areas.clear()
    assert evaluate(bonn, GABOR, QUICK, cache=tmp_path / "cache") == first
    assert areas == []
    save(bonn, {"down/tv030_pv000/tl075.png": 60})
    evaluate(bonn, GABOR, QUICK, cache=tmp_path / "cache")
    evaluate(bonn, GABOR, Protocol(draws=1, native=True), cache=tmp_path / "cache")
    assert areas == [256 * 256, None, None, None]


def test_a_damaged_cache_is_named(bonn, tmp_path):
    (tmp_path / "vectors.sqlite").write_text("not a database" * 50)
    with pytest.raises(InvalidRequestError, match="--no-cache"):
        evaluate(bonn, GABOR, QUICK, cache=tmp_path)


def test_methods_are_named_by_descriptor_and_metric():
    chosen = parse_methods(["car2d_kl, car2d_kl:l0.2", "car2d_kl:fc3"])
    assert [(row.descriptor.name, row.metric) for row in chosen] == [
        ("car2d_kl", "fc3"),
        ("car2d_kl", "l0.2"),
    ]
    assert len(parse_methods(["thesis"])) == 5 * 3 + 13
    with pytest.raises(InvalidRequestError, match="no metric 'kl'"):
        parse_methods(["car2d_kl:kl"])


def test_the_command_writes_reports_in_which_names_stay_text(bonn, tmp_path):
    name, out = "=1+1 <img src=x> [red]é", tmp_path / "out"
    (bonn / "across").rename(bonn / name)
    printed = run(
        "evaluate", bonn, "-m", "gabor_grey:l1", "-m", "lbp_grey", "--out", out, "--no-cache"
    ).stdout
    scores = json.loads((out / "scores.json").read_text("utf-8"))["methods"][0]["mean"]
    rows, pairs = (
        list(csv.DictReader((out / file).read_text("utf-8-sig").splitlines()))
        for file in ("scores.csv", "confusions.csv")
    )
    page = (out / "report.html").read_text("utf-8")
    assert [row["method"] for row in rows] == ["gabor_grey:l1", "lbp_grey:kl"]
    assert float(rows[0]["accuracy"]) == pytest.approx(scores["accuracy"], abs=1e-3)
    assert f"{scores['accuracy']:.1f}" in printed
    assert name in printed
    assert {pair["material"] for pair in pairs} == {f"'{name}", "down"}
    assert "&lt;img src=x&gt;" in page
    assert page.count('<img src="data:image/svg+xml') == 3
    assert (
        page.count("<img") == 3 + page.count('<img class="sample" src="data:image/jpeg') == 3 + 2 * len(pairs)
    )


def test_priors_are_fitted_on_the_matching_pictures(tmp_path):
    for seed in range(2):
        Image.fromarray(texture(seed=seed)).save(tmp_path / f"colour{seed}.png")
    (tmp_path / "licence.txt").write_text("CC0")
    run("fit-priors", tmp_path, "lbp_riu2_grey", "--match", "colour*", "--out", tmp_path / "out")
    mean, deviation = np.load(tmp_path / "out" / "lbp_riu2_grey.npy")
    assert mean.sum() == pytest.approx(1)
    assert (deviation > 1e-4).all()
