"""What every descriptor of the thesis promises."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

from tests.features.textures import grating, in_colour, texture
from texturefind.errors import InvalidRequestError, UnusablePictureError
from texturefind.features import all_descriptors, describe, describe_many, thesis
from texturefind.features.priors import prior
from texturefind.features.reduction import to_working_size
from texturefind.imaging.resize import reduce_to

NAMES = [row.name for row in thesis.DESCRIPTORS]


def hard_pictures(height, width):
    rows, columns = np.mgrid[:height, :width]
    random, plain = np.random.default_rng(0), texture(height, width)
    yield "black", in_colour(0 * rows)
    yield "white", in_colour(0 * rows + 255)
    yield "grey", in_colour(plain[..., 0])
    yield "one saturated plane", plain | np.uint8([255, 0, 0])
    yield "two colours", np.where(plain[..., :1] > 100, np.uint8([255, 0, 9]), np.uint8([0, 99, 255]))
    yield "ramps", np.stack([rows, columns, rows // 2 + columns // 2], 2).astype(np.uint8)
    yield "stripes", (255 * np.stack([rows % 2, columns % 2, (rows + columns) % 2], 2)).astype(np.uint8)
    yield "one dot", in_colour(255 * ((rows == 20) & (columns == 20)))
    yield "a faint dot in a corner", in_colour(255 - (rows + columns == 0))
    yield "a frame", plain * ((rows < 2) | (columns < 2))[..., None]
    yield "nearly black", (random.random((height, width, 3)) < 1e-3).astype(np.uint8)
    yield "a grating", grating(0.01, 30, side=max(height, width))[:height, :width]


@pytest.mark.parametrize("shape", [(48, 48), (49, 255), (256, 256)])
def test_values_are_finite_and_bounded_on_hard_pictures(shape):
    for case, pixels in hard_pictures(*shape):
        for name, values in describe_many(pixels, NAMES).items():
            assert (values.dtype, values.shape) == (np.float32, (all_descriptors()[name].size,))
            assert np.abs(values).max() < 2**14, (case, name)


# Gains are whole numbers, so that no change is rounded. Grey LBP rounds its luma, so its picture is grey.
CHANGES = {
    "brightness": lambda pixels: pixels * np.uint8(3),
    "light colour": lambda pixels: pixels * np.uint8([3, 1, 2]) + np.uint8([0, 90, 20]),
    "mixing of colours": lambda pixels: pixels + np.roll(pixels, 1, 2),
    "rotation": np.rot90,
}


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("change", CHANGES)
def test_is_invariant_to_what_it_declares_and_nothing_else(name, change):
    pixels = texture() // 3
    if name.startswith("lbp") and name.endswith("grey") and change == "brightness":
        pixels = in_colour(pixels[..., 0])
    unchanged = np.allclose(
        describe(CHANGES[change](pixels), name), describe(pixels, name), rtol=1e-3, atol=5e-4
    )
    assert unchanged == (change in all_descriptors()[name].invariant_to)


def test_sharing_work_and_threads_change_nothing():
    pictures = [texture(64 + seed, 70, seed) for seed in range(4)]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda pixels: describe_many(pixels, NAMES[::-1]), pictures))
    for pixels, vectors in zip(pictures, together, strict=True):
        for name in NAMES:
            assert_array_equal(vectors[name], describe(pixels, name))


def test_views_and_read_only_arrays_are_taken():
    pixels = texture()
    view = np.asfortranarray(pixels[::-1])[::-1]
    view.flags.writeable = False
    assert_array_equal(describe(view, "car2d_kl"), describe(pixels, "car2d_kl"))


def test_a_large_picture_is_described_like_its_smaller_copy():
    large, other = (Image.fromarray(texture(150, 200, seed)).resize((1600, 1200)) for seed in (0, 1))
    first, copy, second = (describe(np.array(each), "gabor_rgb") for each in (large, large.reduce(2), other))
    assert np.abs(first - copy).sum() < np.abs(first - second).sum() / 5


@pytest.mark.parametrize("shape", [(301, 400), (997, 131), (640, 640)])
def test_the_quick_reduction_agrees_with_pillows(shape):
    pixels = np.random.default_rng(0).integers(0, 256, (*shape, 3), dtype=np.uint8)
    assert np.abs(to_working_size(pixels, 3000).astype(int) - reduce_to(pixels, 3000)).max() <= 1


def test_native_size_skips_the_reduction():
    pixels = grating(0.2, 0, side=400)
    assert describe_many(pixels, ["gabor_grey"], area=None)["gabor_grey"][:24].argmax() == 6
    assert describe(pixels, "gabor_grey")[:24].argmax() == 0


@pytest.mark.parametrize("shape", [(47, 200), (1, 4000), (60, 4000), (0, 0)])
def test_small_pictures_and_strips_are_refused(shape):
    with pytest.raises(UnusablePictureError, match="at least 48 px"):
        describe(np.zeros((*shape, 3), np.uint8), "car2d_kl")


@pytest.mark.parametrize(
    "pixels", [np.zeros((64, 64, 3)), np.zeros((64, 64), "u1"), np.zeros((64, 64, 4), "u1")]
)
def test_other_arrays_are_refused(pixels):
    with pytest.raises(InvalidRequestError, match="H×W×3 uint8"):
        describe(pixels, "car2d_kl")


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(InvalidRequestError, match=r"'car2'.*car2d_kl"):
        describe(texture(), "car2")


@pytest.mark.parametrize("name", all_descriptors())
def test_has_a_prior(name):
    mean, deviation = prior(name)
    assert mean.shape == (all_descriptors()[name].size,)
    assert np.isfinite(mean).all()
    assert (deviation > 0).all()
