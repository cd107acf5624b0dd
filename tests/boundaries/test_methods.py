"""What each detector finds."""

import numpy as np
import pytest
from pydantic import ValidationError
from scipy import ndimage

from texturefind.boundaries import METHODS, WORKING_AREA, LiteOptions, detect
from texturefind.errors import InvalidRequestError


def grain(seed, sigma, shape=(160, 120)):
    """Grey noise whose values are always the same set, whatever its grain."""
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).random(shape), sigma)
    ranks = noise.ravel().argsort().argsort().reshape(shape) / noise.size
    return np.dstack([(68 + 120 * ranks).astype(np.uint8)] * 3)


@pytest.mark.parametrize("method", ["pb", "pb_lite"])
@pytest.mark.parametrize("grains", [((0.6, 5), (5, 0.6)), (0.5, 2.5)], ids=["direction", "coarseness"])
def test_finds_the_border_between_textures_of_equal_brightness(method, grains):
    left, right = grain(0, grains[0]), grain(1, grains[1])
    assert np.array_equal(np.sort(left, axis=None), np.sort(right, axis=None))
    columns = detect(np.hstack([left, right]), method)[10:-10].mean(axis=0)
    bands = ndimage.uniform_filter1d(columns, 9)
    assert abs(bands.argmax() - 120) <= 6
    assert bands.max() > 1.5 * np.median(bands)


def test_pb_finds_a_border_of_colour_alone():
    pixels = np.full((96, 128, 3), (170, 103, 100), np.uint8)
    pixels[:, 64:] = (80, 149, 100)
    assert not detect(pixels, "canny").max() > 0.1
    strength = detect(pixels)
    assert strength[:, 61:67].max(axis=1).min() > 0.5
    assert np.delete(strength, np.s_[61:67], axis=1).max() < 0.2


@pytest.mark.parametrize("method", METHODS)
class TestEveryMethod:
    @pytest.mark.parametrize("colour", [(0, 0, 0), (255, 255, 255), (200, 30, 90)])
    def test_a_flat_picture_gives_an_empty_map(self, method, colour):
        assert not detect(np.full((70, 50, 3), colour, np.uint8), method).any()

    def test_faint_noise_is_not_stretched_into_boundaries(self, method):
        pixels = np.random.default_rng(0).integers(120, 122, (90, 90, 3), dtype=np.uint8)
        assert detect(pixels, method).max() < 0.3

    def test_the_same_picture_gives_the_same_map(self, method):
        pixels = np.hstack([grain(0, 1), grain(1, 4) // 2])
        first = detect(pixels, method)
        assert np.array_equal(first, detect(pixels.copy(), method))
        assert first.min() == 0
        assert 0.5 < first.max() <= 1

    @pytest.mark.parametrize("shape", [(1, 1), (2, 300), (301, 3), (17, 33)])
    def test_any_shape_gives_a_finite_map(self, method, shape):
        strength = detect(np.random.default_rng(0).integers(0, 256, (*shape, 3), dtype=np.uint8), method)
        assert strength.shape == shape
        assert np.isfinite(strength).all()


def test_a_large_picture_is_worked_on_at_the_working_size():
    assert detect(np.zeros((900, 1200, 3), np.uint8), "sobel").size == pytest.approx(WORKING_AREA, rel=0.01)


def test_an_unknown_method_is_named():
    with pytest.raises(InvalidRequestError, match="pb_lite"):
        detect(grain(0, 1), "hed")


@pytest.mark.parametrize(
    "choice",
    [
        {"textons": 64},
        {"brightness_bins": 2},
        {"scales": "0.5,8"},
        {"radii": "24,2", "orientations": 4},
        {"orientations": 16},
        {"mean": "squared"},
    ],
)
def test_each_option_of_pb_lite_takes_effect_at_its_bounds(choice):
    pixels = grain(0, 2, (48, 64))
    assert not np.allclose(detect(pixels, "pb_lite", LiteOptions(**choice)), detect(pixels, "pb_lite"))


@pytest.mark.parametrize("choice", [{"radii": "25"}, {"radii": ""}, {"scales": "nan"}, {"orientations": 3}])
def test_options_out_of_bounds_are_refused(choice):
    with pytest.raises(ValidationError):
        LiteOptions(**choice)
