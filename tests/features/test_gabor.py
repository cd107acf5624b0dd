import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.features.textbook import DEFINITIONS
from tests.features.textures import grating, in_colour, texture
from texturefind.features import describe

SHAPES = [(48, 49), (97, 150), (256, 256)]


@pytest.mark.parametrize("name", ["gabor_rgb", "gabor_grey", "gabor_rgb_norm", "gabor_grey_norm"])
@pytest.mark.parametrize("shape", SHAPES)
def test_sampled_magnitudes_agree_with_those_of_every_pixel(name, shape):
    pixels = texture(*shape)
    errors = np.abs(describe(pixels, name) / DEFINITIONS[name](pixels) - 1)
    # The error of sampling falls with the root of the number of samples.
    side = np.sqrt(np.prod(shape))
    assert np.median(errors) < 0.6 / side
    assert errors.max() < 8 / side


@pytest.mark.parametrize("name", ["opponent_gabor", "opponent_gabor_norm"])
@pytest.mark.parametrize("shape", SHAPES)
def test_opponent_values_equal_those_from_the_responses(name, shape):
    pixels = texture(*shape)
    assert_allclose(describe(pixels, name), DEFINITIONS[name](pixels), rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize("scale", range(4))
@pytest.mark.parametrize("angle", range(6))
def test_a_grating_excites_its_own_filter_evenly(scale, angle):
    means, deviations = describe(grating(0.4 / 2**scale, 30 * angle), "gabor_grey").reshape(2, 4, 6)
    assert np.unravel_index(means.argmax(), means.shape) == (scale, angle)
    assert means[scale, angle] == pytest.approx(100 / 2, rel=0.02)
    assert deviations[scale, angle] < 0.5


def test_opponent_differences_are_0_for_equal_planes_and_2_for_opposite_ones():
    pixels = in_colour(texture()[..., 0])
    pixels[..., 2] = 255 - pixels[..., 2]
    red_green, red_blue, _ = describe(pixels, "opponent_gabor")[72:].reshape(3, 10, 6)[:, ::3]
    assert_allclose(red_green, 0, atol=1e-3)
    assert_allclose(red_blue, 2, atol=1e-3)
