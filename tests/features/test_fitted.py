"""`robust` and `classic` on generated textures that no fit has seen."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest
from PIL import Image
from skimage.color import rgb2lab

from tests.pictures import texture
from texturefind.features import describe, lookup
from texturefind.features.fitted import colour, local_shape
from texturefind.index.dissimilarity import Measure
from texturefind.index.statistics import statistics
from texturefind.models.published import ModelSettings

MATERIALS = range(8)
both = pytest.mark.parametrize("name", ["robust", "classic"])


@cache
def surface(material, shot):
    return Image.fromarray(texture(material, shot, (200, 200))).resize((400, 400))


def photo(material, shot=0, turn=0, width=200, gains=(1, 1, 1)):
    box = (200 - width / 2,) * 2 + (200 + width / 2,) * 2
    view = surface(material, shot).rotate(turn, Image.Resampling.BICUBIC).resize((200, 200), box=box)
    return (np.asarray(view) * np.array(gains)).clip(0, 255).astype(np.uint8)


def grey(pixels):
    return np.asarray(Image.fromarray(pixels).convert("L").convert("RGB"))


def distances(name, queries, catalogue, weight=None):
    measure = Measure.choose(lookup(name), statistics(lookup(name)), colour=weight)
    return measure.distances(
        *(np.array([describe(each, name) for each in side]) for side in (queries, catalogue))
    )


@both
def test_another_part_is_found_when_turned_further_away_and_in_dim_warm_light(name):
    queries = [photo(material, 1, turn=50, width=250, gains=(0.8, 0.75, 0.68)) for material in MATERIALS]
    assert distances(name, queries, map(photo, MATERIALS)).argmin(1).tolist() == list(MATERIALS)


@both
def test_grey_and_colour_pictures_find_each_other(name):
    distinct = [material for material in MATERIALS if material != 2]  # In grey, 2 and 3 are the same stripes.
    found = distances(name, [grey(photo(material, 1)) for material in distinct], map(photo, distinct))
    assert found.argmin(1).tolist() == found.argmin(0).tolist() == list(range(len(distinct)))


@both
def test_colour_tells_colourways_apart_and_zero_gathers_them(name):
    dyes = [(1.2, 0.5, 0.45), (0.45, 0.6, 1.2), (0.5, 1.1, 0.5)]

    def dyed(material, shot, dye, light=(1, 1, 1)):
        return (grey(photo(material, shot)) * np.multiply(dye, light)).clip(0, 255).astype(np.uint8)

    catalogue = [dyed(material, 0, dye) for material in (0, 2) for dye in dyes]
    queries = [dyed(0, 1, dye, light) for light in ((1.1, 1, 0.9), (0.9, 1, 1.1)) for dye in dyes]
    assert distances(name, queries, catalogue).argmin(1).tolist() == [0, 1, 2] * 2
    assert (distances(name, queries, catalogue, 0).argsort(1)[:, :3] < 3).all()


@both
@pytest.mark.parametrize(
    ("fill", "shape"), [(0, (48, 48)), (255, (48, 1300)), (90, (300, 50)), ((255, 0, 0), (256, 256))]
)
def test_flat_pictures_give_vectors_of_the_usual_length(name, fill, shape):
    vector = describe(np.full((*shape, 3), fill, np.uint8), name)
    assert (vector.dtype, vector.shape) == (np.float32, (lookup(name).size,))
    parts = lookup(name).split(vector)
    assert np.linalg.norm(parts.pattern) == pytest.approx(1, abs=1e-4)
    expected = colour.MONOCHROME_LENGTH if np.isscalar(fill) else 1
    assert np.linalg.norm(parts.colour) == pytest.approx(expected, abs=1e-3)


@both
def test_threads_get_the_same_vectors(name):
    pictures = [photo(material) for material in MATERIALS]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(describe, pictures, [name] * len(pictures)))
    np.testing.assert_array_equal(together, [describe(picture, name) for picture in pictures])


def planes(pixels):
    return np.ascontiguousarray(pixels[:192, :192].transpose(2, 0, 1), np.float32)


@pytest.mark.parametrize("change", [np.rot90, np.fliplr, lambda pixels: np.roll(pixels, 1, axis=2)])
def test_local_shape_ignores_quarter_turns_mirroring_and_swapped_primaries(change):
    pixels = photo(3)[:192, :192]
    np.testing.assert_allclose(
        local_shape.statistics(planes(change(pixels))), local_shape.statistics(planes(pixels)), atol=2e-3
    )


@pytest.mark.parametrize("angle", [0, 0.4, 1.1])
def test_stripes_line_up_in_one_direction_and_their_energy_moves_with_their_scale(angle):
    y, x = np.mgrid[:192, :192]

    def stripes(period):
        wave = 128 + 40 * np.sin((x * np.cos(angle) + y * np.sin(angle)) * 2 * np.pi / period)
        return local_shape.statistics(planes(np.stack([wave] * 3, -1)))

    fine, coarse = stripes(12), stripes(24)
    assert fine[0, 2] > 0.99
    np.testing.assert_allclose(coarse[3:6, 0], fine[1:4, 0], atol=0.1)  # an octave is two levels


@pytest.mark.parametrize("fill", [(0, 0, 0), (255, 255, 255), (0, 0, 255), (180, 140, 90)])
def test_the_shade_is_the_mean_lab_colour(fill):
    pixels = np.full((64, 128, 3), fill, np.uint8)
    pixels[:, :32] = 120
    *shade, monochrome = lookup("robust").split(describe(pixels, "robust")).shade
    np.testing.assert_allclose(128 * np.array(shade), rgb2lab(pixels).mean((0, 1)), atol=0.6)
    assert monochrome == (len(set(fill)) == 1)


def test_the_descriptors_fit_ships_in_under_four_megabytes_and_the_surface_head_in_under_one():
    sizes = {path.stem: path.stat().st_size for path in ModelSettings().fit_dir.iterdir()}
    assert 0 < sizes.pop("surfaces") < 1_000_000
    assert 0 < sum(sizes.values()) < 4_000_000
