import numpy as np
import pytest
from PIL import Image, ImageOps

from tests.pictures import texture
from texturefind.features import lookup
from texturefind.features.picture import Picture
from texturefind.surfaces import views
from texturefind.surfaces.surface import Surface
from texturefind.training.boundaries.collages import irregular_parts

ROBUST = lookup("robust")


def surface_of(mask, image):
    return Surface((0, 0, *image.size), mask, mask)


@pytest.mark.parametrize("seed", range(6))
def test_views_show_a_region_and_next_to_nothing_else(seed):
    mask = irregular_parts((112, 112), 3, np.random.default_rng(seed)) == 0
    image = Image.fromarray(mask).resize((560, 448)).convert("RGB")
    surface = surface_of(mask, image)
    assert all(each(image, surface).pixels.mean() > 240 for each in (views.rectangle, views.laid))
    for options in ({}, {"zoom": 2}, {"zoom": 1.75, "stretch": 1.5, "nearest": True}):
        view = views.masked(image, surface, **options)
        assert 165 <= view.shown.sum() <= 225
        assert view.pixels[view.shown.repeat(14, 0).repeat(14, 1)].mean() > 235


def test_the_network_sees_only_the_patches_that_are_shown():
    shown, pixels = np.tri(14, dtype=bool), texture(0, size=(196, 196))
    other = np.where(shown.repeat(14, 0).repeat(14, 1)[..., None], pixels, texture(1, size=(196, 196)))
    one, two = (ROBUST.split(ROBUST.describe(Picture(each, shown=shown))).pattern for each in (pixels, other))
    np.testing.assert_array_equal(one, two)


def test_the_central_square_of_a_folded_plank_shows_both_its_ends():
    pixels = np.zeros((100, 400, 3), np.uint8)
    pixels[:, :20, 0] = pixels[:, -20:, 1] = 255
    folded = views.rectangle(Image.fromarray(pixels), Surface.filling((0, 0, 400, 100))).pixels
    assert np.max(ImageOps.fit(Image.fromarray(folded), (64, 64)), axis=(0, 1)).tolist() == [255, 255, 0]


@pytest.mark.parametrize(
    "sliver",
    [np.eye(60, dtype=bool), np.arange(3600).reshape(60, 60) < 60, np.arange(3600).reshape(60, 60) == 70],
)
def test_a_sliver_can_still_be_described(sliver):
    image = Image.fromarray(texture(0, size=(48, 48)))
    surface = surface_of(sliver, image)
    pictures = [views.masked(image, surface, zoom=zoom) for zoom in (1, 4)]
    pictures += [views.turned(pictures[0]), views.laid(image, surface), views.rectangle(image, surface)]
    assert all(np.isfinite(ROBUST.describe(each)).all() for each in pictures)
    assert all(each.shown is None or each.shown.sum() < 400 for each in pictures)
