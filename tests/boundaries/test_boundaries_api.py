"""POST /boundaries, and its command."""

import io

import numpy as np
import pytest
from PIL import ExifTags, Image
from typer.testing import CliRunner

from tests.pictures import encoded, texture
from tests.serving import refusal
from texturefind.boundaries import METHODS, LiteOptions, detect
from texturefind.cli import cli

pytestmark = pytest.mark.parametrize("api", ["sqlite"], indirect=True)
PIXELS = np.hstack([texture(1, size=(80, 100)), texture(2, size=(60, 100)) // 2])
FILE = encoded(PIXELS)


def ask(api, file=FILE, **fields):
    return io.BytesIO(api.send_files("/boundaries", file, **fields).raise_for_status().content)


@pytest.mark.parametrize("method", METHODS)
def test_png_and_npy_hold_the_function_s_map(api, method):
    expected = detect(PIXELS, method)
    grey, floats = Image.open(ask(api, method=method)), np.load(ask(api, method=method, format="npy"))
    assert (grey.format, grey.mode, floats.dtype) == ("PNG", "L", np.float32)
    assert np.array_equal(floats, expected)
    np.testing.assert_allclose(np.asarray(grey), 255 * expected, atol=0.501)


def test_the_default_is_a_png_by_pb(api):
    assert ask(api).read() == ask(api, method="pb", format="png").read()


def test_the_overlay_marks_the_border(api):
    overlay = np.asarray(Image.open(ask(api, format="overlay")))
    assert overlay.shape == PIXELS.shape
    assert (overlay[:, 77:83] == (255, 225, 0)).all(axis=2).any(axis=1).all()
    assert np.median(overlay - PIXELS * 0.75) == pytest.approx(0, abs=1)


@pytest.mark.parametrize(
    ("method", "gradient"), [("pb", "lightness_gradient_fine"), ("pb_lite", "brightness_gradient")]
)
def test_layers_hold_arrays_and_their_pictures(api, method, gradient):
    with np.load(ask(api, method=method, format="layers")) as layers:
        assert np.array_equal(layers["boundaries"], detect(PIXELS, method))
        assert any(name.startswith("texture_gradient") for name in layers)
        assert len(np.unique(layers["textons"])) == 24
        assert abs(layers[gradient][:, 20:-20].mean(axis=0).argmax() + 20 - 80) < 5
        for name in (name for name in layers if not name.endswith(".png")):
            assert layers[name].shape == (100, 140)
            assert Image.open(io.BytesIO(layers[f"{name}.png"])).size == (140, 100)


@pytest.mark.parametrize("form", ["png", "overlay"])
def test_a_large_turned_photo_gets_a_map_of_its_upright_size(api, form):
    lying = np.full((900, 1300, 3), 40, np.uint8)
    lying[:300] = 120
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    picture = Image.open(ask(api, encoded(lying, "JPEG", exif=exif), format=form))
    assert picture.size == (900, 1300)
    assert abs(np.asarray(picture.convert("L")).mean(axis=0).argmax() - 600) < 6


def test_a_large_npy_is_the_large_png(api):
    file = encoded(Image.fromarray(PIXELS).resize((811, 577)), "JPEG")
    floats = np.load(ask(api, file, method="canny", format="npy"))
    np.testing.assert_allclose(
        255 * floats, np.asarray(Image.open(ask(api, file, method="canny"))), atol=0.501
    )


def test_options_reach_pb_lite(api):
    choice = {"radii": "3,7", "scales": ["1", "3"], "textons": 5, "mean": "squared"}
    floats = np.load(ask(api, method="pb_lite", format="npy", orientations="", **choice))
    assert np.array_equal(floats, detect(PIXELS, "pb_lite", LiteOptions(**choice)))


@pytest.mark.parametrize(
    "fields",
    [
        {"method": "hed"},
        {"format": "gif"},
        {"radius": "3"},
        {"method": "pb_lite", "textons": 65},
        {"method": "pb_lite", "radii": "5,x"},
        {"method": "pb_lite", "radii": "2,3,4,5,6"},
        {"textons": 8},
    ],
)
def test_a_bad_option_is_named(api, fields):
    reply = api.send_files("/boundaries", FILE, **fields)
    assert refusal(reply) == (422, "invalid_request")
    assert list(fields)[-1] in reply.json()["detail"]


def test_other_files_are_refused(api):
    assert refusal(api.send_files("/boundaries", b"%PDF-1.7")) == (415, "not_a_picture")


def test_the_command_writes_the_file_and_spares_the_photo(api, tmp_path, monkeypatch):
    def run(*arguments):
        return CliRunner().invoke(cli, ["boundaries", "wall.png", "--url", api.url, *arguments])

    monkeypatch.chdir(tmp_path)
    (tmp_path / "wall.png").write_bytes(FILE)
    assert "wall-boundaries.png" in run().output
    assert (tmp_path / "wall-boundaries.png").read_bytes() == ask(api).read()
    run("-o", "map.npy", "--method", "pb_lite", "--radii", "4")
    assert np.array_equal(np.load("map.npy"), detect(PIXELS, "pb_lite", LiteOptions(radii="4")))
    assert "overwrite" in str(run("-o", "./wall.png").exception)
    assert (tmp_path / "wall.png").read_bytes() == FILE
