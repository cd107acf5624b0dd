"""`import texturefind`, checked against the service."""

import doctest
import io
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import ExifTags, Image, ImageOps
from scipy.spatial.distance import cdist

import texturefind
from tests.pictures import encoded, png, texture
from texturefind import TexturefindError, boundary_map, describe, distances, evaluate, library
from texturefind.features import own

PIXELS = texture(1, size=(150, 100))
GREY = np.repeat(PIXELS[..., :1], 3, axis=2)


def mean_colour(pixels):
    return pixels.mean((0, 1))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("materials")
    for material in range(4):
        (root / f"m{material}").mkdir()
        for shot in range(3):
            (root / f"m{material}/{shot}.png").write_bytes(png(material, shot))
    return root


@pytest.mark.parametrize("module", [library, own])
def test_the_docstrings_examples_run(module):
    failed, attempted = doctest.testmod(module)
    assert attempted
    assert not failed


def test_the_client_is_imported_without_numpy():
    script = "import sys; from texturefind import Client; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("picture", "pixels"),
    [
        (encoded(PIXELS), PIXELS),
        (Image.fromarray(PIXELS), PIXELS),
        (PIXELS / 255, PIXELS),
        (np.float32(PIXELS / 255), PIXELS),
        (PIXELS.astype(np.uint16) * 257, PIXELS),
        (PIXELS.astype(int), PIXELS),
        (np.asfortranarray(PIXELS[::-1])[::-1], PIXELS),
        (np.dstack([PIXELS, np.full(PIXELS.shape[:2], 255, np.uint8)]), PIXELS),
        (np.pad(np.dstack([PIXELS / 255, np.ones(PIXELS.shape[:2])]), [(9, 9), (9, 9), (0, 0)]), PIXELS),
        (GREY[..., 0], GREY),
        (GREY[..., :1] / 255, GREY),
        (Image.fromarray(GREY[..., 0].astype(np.uint16) * 257), GREY),
    ],
    ids=lambda value: type(value).__name__,
)
def test_every_form_of_a_picture_gives_one_vector(picture, pixels):
    assert_array_equal(describe(picture, "gabor_rgb"), describe(pixels, "gabor_rgb"))


def test_a_pil_image_is_turned_upright_and_left_as_it_was():
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    image = Image.open(io.BytesIO(encoded(PIXELS, exif=exif)))
    for _ in range(2):
        assert_array_equal(describe(image, "lbp_rgb"), describe(np.rot90(PIXELS, -1), "lbp_rgb"))


def test_a_batch_is_its_pictures_in_order(folder):
    paths = sorted(folder.glob("*/*"))
    expected = [describe(str(path), "car2d_kl") for path in paths]
    stack = np.stack([np.asarray(Image.open(io.BytesIO(path.read_bytes()))) for path in paths])
    for batch in (paths, iter(paths), folder, stack):
        assert_array_equal(describe(batch, "car2d_kl"), expected)
    assert describe(stack[..., 0], "car2d_kl").shape == (12, 260)
    assert describe([], "car2d_kl").shape == (0, 260)


@pytest.mark.parametrize(
    ("picture", "message"),
    [
        (PIXELS.astype(float), "from 0 to 1"),
        (PIXELS.astype(int) * 257, "from 0 to 255"),
        (np.full((64, 64), np.nan), "must be numbers"),
        (PIXELS.transpose(2, 0, 1), "channels to the last axis"),
        (np.zeros(64), "H×W"),
        (PIXELS[:20], "at least 48 px"),
        (None, "not NoneType"),
        ([PIXELS, b"no picture"], "Picture 1: The file is not a picture"),
    ],
)
def test_what_is_no_picture_is_refused_with_the_cause(picture, message):
    with pytest.raises(TexturefindError, match=message):
        describe(picture, "car2d_kl")


@pytest.mark.parametrize(
    ("name", "metric"), [("car2d_kl", None), ("lbp_rgb", "l0.2"), ("classic", None), ("robust", None)]
)
def test_vectors_and_distances_are_the_services(api, name, metric):
    stored = [png(number) for number in range(4)]
    stored.append(encoded(ImageOps.expand(Image.fromarray(texture(4, size=(300, 300))), 80, "white")))
    collection, query = api.create(f"library-{name}", [name]), png(2, 1, (400, 300))
    for number, file in enumerate(stored):
        api.add(collection, file, f"m{number}")
    results = api.search(collection, query, metric=metric or "").json()["results"]
    ranked = [result["distance"] for result in sorted(results, key=lambda result: result["material"])]
    assert_allclose(distances(query, stored, name, metric), ranked, rtol=1e-5)
    served = api.send_files("/describe", query, descriptor=name).json()["descriptors"][name]
    assert_array_equal(describe(query, name), np.float32(served))


def test_distances_have_an_axis_for_each_batch_and_take_vectors():
    pictures = [texture(number) for number in range(3)]
    vectors = describe(pictures, "lbp_rgb")
    matrix = distances(pictures[:2], pictures, "lbp_rgb", "l1")
    assert_allclose(matrix, cdist(vectors[:2], vectors, "cityblock"), rtol=1e-5)
    assert_array_equal(distances(vectors[:2], list(vectors), "lbp_rgb", "l1"), matrix)
    assert_array_equal(distances(pictures[:2], vectors[2], "lbp_rgb", "l1"), matrix[:, 2])
    assert distances(pictures[1], pictures[2], "lbp_rgb", "l1") == matrix[1, 2]
    with pytest.raises(TexturefindError, match="vectors or a grey picture"):
        distances(np.zeros((260, 260)), pictures, "car2d_kl")


@pytest.mark.parametrize(("metric", "plain"), [("cosine", "cosine"), ("l2_scaled", "seuclidean")])
@pytest.mark.parametrize("magnitude", [1e-9, 1e9])
def test_an_own_descriptor_may_be_of_any_magnitude(metric, plain, magnitude):
    chosen = texturefind.descriptor(lambda pixels: magnitude * (mean_colour(pixels) - 100), metric=metric)
    vectors = describe([texture(number) for number in range(6)], chosen)
    options = {"V": vectors.astype(float).var(0)} if plain == "seuclidean" else {}
    assert_allclose(distances(vectors, vectors, chosen), cdist(vectors, vectors, plain, **options), atol=1e-5)


def test_the_boundary_map_is_the_services(api):
    photo = encoded(np.hstack([texture(1, size=(400, 500)), texture(2, size=(400, 500))]))
    served = np.load(io.BytesIO(api.send_files("/boundaries", photo, format="npy").content))
    assert_array_equal(boundary_map(photo), served)
    assert [each.shape for each in boundary_map([photo, PIXELS], "pb_lite", {"textons": 4})] == [
        (500, 800),
        (100, 150),
    ]


def test_own_functions_are_scored_beside_built_in_ones_and_never_cached(folder, tmp_path):
    noise = np.random.default_rng(0)
    methods = ["car2d_kl", mean_colour, lambda _: noise.random(3), lambda pixels: mean_colour(pixels)]
    results = evaluate(folder, methods, out=tmp_path, draws=200)
    accuracies = {row.label: row.mean.accuracy for row in results.methods}
    assert list(accuracies) == ["car2d_kl:fc3", "mean_colour:l1", "lambda:l1", "lambda_2:l1"]
    assert accuracies["mean_colour:l1"] == accuracies["lambda_2:l1"] == 100
    assert accuracies["lambda:l1"] < 60
    assert evaluate(folder, lambda pixels: mean_colour(pixels), draws=10).best.mean.accuracy == 100

    pair = results.methods[2].confusions[0]
    assert [name.split("/")[0] for name in pair.pictures] == [pair.material, pair.mistaken_for]
    page = (tmp_path / "report.html").read_text("utf-8")
    assert all(f'title="{name}"' in page for name in pair.pictures)


def test_recall_is_left_out_when_every_picture_is_retrieved(folder):
    assert "recall" not in str(evaluate(folder, "lbp_rgb", draws=10))
    assert "recall at 10" in str(evaluate(folder, "lbp_rgb", draws=10, recall_at=10))


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda pixels: pixels[0, :, 0], "same number"),
        (lambda _: None, "real numbers"),
        (lambda _: [np.nan], "NaN"),
    ],
)
def test_a_faulty_function_is_named(function, message):
    with pytest.raises(TexturefindError, match=f"lambda .*{message}"):
        describe(PIXELS, function)
