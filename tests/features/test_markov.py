import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import signal

from tests.features.textbook import DEFINITIONS
from tests.features.textures import in_colour, texture
from texturefind.features import describe, describe_many

NAMES = ["car2d_kl", "car3d_kl", "gmrf_kl", "car2d", "car3d"]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("shape", [(48, 48), (61, 203), (131, 121), (256, 256)])
def test_equals_the_regression_written_out(name, shape):
    pixels = texture(*shape, seed=shape[0])
    assert_allclose(describe(pixels, name), DEFINITIONS[name](pixels), rtol=2e-3, atol=2e-3)


def test_recovers_the_weights_of_a_known_process():
    noise = np.random.default_rng(0).normal(size=(256, 256))
    field = signal.lfilter([1], [1, -0.3], signal.lfilter([1], [1, -0.6], noise, axis=1), axis=0)
    values = describe(in_colour(128 + 18 * field), "car2d_kl")
    # (1 − 0.6·left)(1 − 0.3·above) Y = noise
    assert_allclose(values[14:56:3], [0.6, 0.3, -0.18] + [0] * 11, atol=0.015)
    assert values[56] == pytest.approx(1 / np.sqrt((1 - 0.6**2) * (1 - 0.3**2)), rel=0.02)


def test_car3d_is_unchanged_by_mixing_the_colours():
    pixels = texture() // 6
    mixed = (pixels @ np.array([[2, 1, 0], [0, 3, -1], [1, 0, 2]]) + 45).astype(np.uint8)
    assert_allclose(describe(mixed, "car3d"), describe(pixels, "car3d"), rtol=2e-3, atol=2e-3)
    assert np.abs(describe(mixed, "car2d") - describe(pixels, "car2d")).max() > 0.05


@pytest.mark.parametrize("name", ["car2d_kl", "car3d_kl", "gmrf_kl"])
def test_a_grey_picture_repeats_its_one_plane(name):
    entries = describe(in_colour(texture()[..., 0]), name).reshape(4, -1)[:, 14:56].reshape(4, 14, 3)
    assert np.abs(entries).max() > 0.3
    assert (entries == entries[..., :1]).all()


def test_a_flat_picture_reads_as_white_noise():
    for values in describe_many(np.full((50, 70, 3), (9, 200, 77), np.uint8), NAMES).values():
        levels = values.reshape(4, -1)
        assert not levels[:, :56].any()
        assert_allclose(levels[:, 56:], 1, rtol=1e-5)
