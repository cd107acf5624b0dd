"""The boundary benchmark, on cases small enough to work out by hand, and against library peers."""

import json

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage, sparse
from scipy.io import savemat
from scipy.spatial.distance import cdist
from skimage import morphology
from typer.testing import CliRunner

from texturefind.boundaries import detect
from texturefind.cli import cli
from texturefind.errors import InvalidRequestError
from texturefind.evaluation.boundaries import evaluate_boundaries, score
from texturefind.evaluation.boundaries_matching import count_matches, thin
from texturefind.training.boundaries.examples import SIDE, from_drawings, random_collage, random_crop

HALF = np.array([0.5])


def upright_lines(*columns):
    """30×40, so the diagonal is 50."""
    return np.isin(np.arange(40), columns) & np.ones((30, 1), bool)


@pytest.mark.parametrize(
    ("found", "drawings", "expected"),
    [
        ([10], [[12]], [30, 30, 30, 30]),
        ([10], [[13]], [0, 30, 0, 30]),
        ([9, 12], [[10]], [30, 30, 30, 60]),
        ([10], [[10], [11, 30]], [60, 90, 30, 30]),
        ([], [[10]], [0, 30, 0, 0]),
        ([8, 11], [[10, 13]], [60, 60, 60, 60]),
    ],
    ids=["near", "too far", "doubled", "two people", "nothing found", "the closest pair must give way"],
)
def test_counts(found, drawings, expected):
    strength = upright_lines(*found).astype(np.float32)
    counts = count_matches(strength, [upright_lines(*each) for each in drawings], HALF, tolerance=2.1 / 50)
    assert counts.tolist() == [expected]


@pytest.mark.parametrize("seed", range(5))
def test_thinning_and_matching_agree_with_the_libraries(seed):
    generator = np.random.default_rng(seed)
    strength = ndimage.gaussian_filter(generator.random((30, 40)), 1).astype(np.float32)
    found, drawn = thin(strength >= 0.5), generator.random((30, 40)) < 0.15
    assert np.array_equal(found, morphology.thin(strength >= 0.5))
    near = sparse.csr_array(cdist(np.argwhere(drawn), np.argwhere(found)) <= 2.5)
    largest = (sparse.csgraph.maximum_bipartite_matching(near) >= 0).sum()
    assert count_matches(strength, [drawn], HALF, 0.05).tolist() == [
        [largest, drawn.sum(), largest, found.sum()]
    ]


def test_ods_shares_a_threshold_and_ois_does_not():
    best_when_low = [[10, 10, 10, 10], [0, 10, 0, 0]]
    best_when_high = [[10, 10, 10, 110], [10, 10, 10, 10]]
    scores = score(np.array([best_when_low, best_when_high]), np.array([0.25, 0.75]))
    assert (scores.recall, scores.precision) == ([1, 0.5], [1 / 6, 1])
    assert scores.ois == 1
    # Between the thresholds recall is 1 − t/2 and precision (1 + 5t)/6, whose F peaks at t = 0.76.
    assert scores.ods == pytest.approx(2 * 0.62 * 0.8 / (0.62 + 0.8))


@pytest.fixture
def folder(tmp_path):
    """Three pictures of a square, with drawings in each of the three layouts."""
    square = np.pad(np.ones((100, 100), bool), ((50, 50), (60, 80)))
    edge = square & ~ndimage.binary_erosion(square)
    for name in ("images", "truth/c"):
        (tmp_path / name).mkdir(parents=True)
    for name in "abc":
        Image.fromarray(np.where(square, 200, 60).astype(np.uint8)).save(tmp_path / f"images/{name}.png")
    people = np.array([[{"Boundaries": edge.astype(np.uint8)}] * 2], object)
    savemat(tmp_path / "truth/a.mat", {"groundTruth": people})
    for name in ("b.png", "c/1.png", "c/2.png"):
        Image.fromarray(edge).save(tmp_path / "truth" / name)
    return tmp_path


def test_a_folder_is_scored_and_plotted(folder, capsys):
    scores = evaluate_boundaries(folder, folder / "out", ["pb", "canny"])
    assert min(each.ods for each in scores.values()) > 0.9
    assert f"{scores['pb'].ods:.3f}" in capsys.readouterr().out
    assert json.loads((folder / "out/boundaries.json").read_text())["canny"]["ois"] == scores["canny"].ois
    assert len((folder / "out/boundaries.csv").read_text().splitlines()) == 1 + 2 * 19
    with Image.open(folder / "out/boundaries.png") as plot:
        assert plot.size == (500, 500)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "truth").rename(folder / "other"), "not laid out like BSDS"),
        (lambda folder: (folder / "images").rename(folder / "other"), "not laid out like BSDS"),
        (lambda folder: (folder / "truth/b.png").unlink(), "b.png has no drawing"),
        (lambda folder: (folder / "truth/a.mat").write_text("text"), "not a BSDS ground-truth file"),
        (lambda folder: Image.new("1", (5, 5)).save(folder / "truth/b.png"), "240×200"),
    ],
)
def test_a_faulty_folder_is_explained(folder, damage, message):
    damage(folder)
    with pytest.raises(InvalidRequestError, match=message):
        evaluate_boundaries(folder, methods=["sobel"])


@pytest.mark.parametrize("seed", range(4))
def test_examples_for_fitting_keep_their_targets_on_their_edges(seed):
    generator = np.random.default_rng(seed)
    disc = np.hypot(*np.mgrid[-70:150, -120:130]) < 50
    pixels = np.dstack([np.where(disc, 180, 60).astype(np.uint8)] * 3)
    crop = random_crop(from_drawings(pixels, [disc & ~ndimage.binary_erosion(disc)]), generator)
    plain = [[np.full((50, 50, 3), level, np.uint8)] for level in (40, 130)]
    for example in (crop, random_collage(plain, generator)):
        assert example.target.shape == (SIDE, SIDE)
        assert (example.target[detect(example.pixels, "canny") > 0.5] > 0.5).all()
    assert crop.target.max() > 0.9


@pytest.mark.slow
def test_refitting_gives_weights_that_pb_can_use(folder):
    pytest.importorskip("torch")
    out = folder / "fitted.onnx"
    result = CliRunner().invoke(cli, ["fit-boundaries", str(folder), "--out", str(out), "--steps", "60"])
    assert result.exit_code == 0
    assert evaluate_boundaries(folder, methods=["pb"], weights=out)["pb"].ods > 0.9
