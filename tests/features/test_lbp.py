import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import ndimage

from tests.features.textbook import DEFINITIONS, LUMA
from tests.features.textures import in_colour, texture
from texturefind.features import describe


def bits(plane, points, radius):
    """points×N: whether each neighbour is at least as bright as its centre."""
    centres = np.mgrid[radius : plane.shape[0] - radius, radius : plane.shape[1] - radius].reshape(2, -1)
    turns = 2 * np.pi * np.arange(points) / points
    steps = np.rint(256 * radius * np.array([-np.sin(turns), np.cos(turns)])) / 256
    neighbours = ndimage.map_coordinates(plane, centres[:, None] + steps[..., None], float, order=1)
    return neighbours >= plane[*centres]


def shares(bins, size):
    return np.bincount(bins, minlength=size) / len(bins)


def transitions(pattern):
    return (pattern != np.roll(pattern, 1, 0)).sum(0)


def every_pattern(plane):
    return [shares(2 ** np.arange(8) @ bits(plane, 8, radius), 256) for radius in (1, 3)]


def uniform(plane):
    runs = {
        sum(1 << (first + step) % 16 for step in range(ones)) for first in range(16) for ones in range(17)
    }
    place = {code: index for index, code in enumerate(sorted(runs))}
    return shares([place.get(code, 242) for code in 2 ** np.arange(16) @ bits(plane, 16, 2)], 243)


def rotation_invariant(plane):
    pattern = bits(plane, 16, 2)
    return shares(np.where(transitions(pattern) <= 2, pattern.sum(0), 17), 18)


@pytest.mark.parametrize(
    ("stem", "plain"), [("lbp", every_pattern), ("lbp_u2", uniform), ("lbp_riu2", rotation_invariant)]
)
@pytest.mark.parametrize("levels", [3, 256], ids=["many ties", "few ties"])
@pytest.mark.parametrize("shape", [(48, 51), (71, 64)])
def test_equals_the_patterns_counted_one_by_one(stem, plain, levels, shape):
    pixels = np.random.default_rng(levels).integers(256 - levels, 256, (*shape, 3), dtype=np.uint8)
    in_planes = [plain(pixels[..., plane]) for plane in range(3)]
    assert_allclose(describe(pixels, f"{stem}_rgb"), np.ravel(in_planes), atol=1e-7)
    assert_allclose(describe(pixels, f"{stem}_grey"), np.ravel(plain(np.rint(pixels @ LUMA))), atol=1e-7)


@pytest.mark.parametrize("name", ["lbp_rgb", "lbp_riu2_grey"])
def test_agrees_with_scikit_image_but_for_edges_and_ties(name):
    pixels = texture(256, 256)
    assert np.abs(describe(pixels, name) - DEFINITIONS[name](pixels)).max() < 0.01


def test_a_tie_counts_as_one_at_every_grey_level():
    for level in range(256):
        assert describe(in_colour(np.full((48, 48), level)), "lbp_rgb")[255::256].tolist() == [1] * 6
