import numpy as np
import pytest
from PIL import Image, ImageDraw

from tests.pictures import encoded, texture
from tests.scenes import MATERIALS, TILE, framed, jpeg, overlap, packshot
from texturefind.imaging.decode import decode
from texturefind.surfaces.margins import trim
from texturefind.surfaces.survey import Survey

SWATCH = Image.fromarray(texture(0))


def trimmed(image, rectangles_only=True):
    rows, columns = trim(decode(jpeg(image)).pixels, rectangles_only=rectangles_only)
    return columns.start, rows.start, columns.stop, rows.stop


@pytest.mark.parametrize("seed", range(12))
def test_a_margin_of_any_colour_goes_from_any_sides(seed):
    rng = np.random.default_rng(seed)
    left, top, _, _ = margins = (
        rng.integers(8, 60, 4) * rng.permutation([1, *rng.integers(2, size=3)])
    ).tolist()
    box = trimmed(framed(SWATCH, str(rng.choice(["white", "black", "lavender", "navy"])), margins))
    inward = (np.array(box) - (left, top, left + 128, top + 128)) * (1, 1, -1, -1)
    assert (inward >= 0).all()
    assert (inward <= 3).all()


def test_a_screenshot_loses_its_bars_and_then_the_page_within_them():
    picture = framed(framed(SWATCH, "white", (30, 30, 30, 30)), "black", (0, 40, 0, 40))
    assert trimmed(picture) == pytest.approx((30, 70, 158, 198), abs=3)


def test_a_plain_material_keeps_all_of_itself_around_a_logo_or_a_speck():
    plain = Image.new("RGB", (200, 200), "ivory")
    for draw in (
        lambda pen: None,
        lambda pen: pen.circle((90, 90), 3, "black"),
        lambda pen: pen.circle((90, 90), 50, outline="black", width=3),
    ):
        draw(ImageDraw.Draw(plain))
        assert trimmed(plain) == trimmed(plain, rectangles_only=False) == (0, 0, 200, 200)


def test_without_a_model_a_slanted_tile_is_cut_from_its_backdrop():
    survey = Survey.of_file(jpeg(packshot(MATERIALS[3])), None, network=False)
    assert overlap(survey.outlined(survey.subject()).outline, TILE, (600, 500)) > 0.9


def test_a_cut_out_is_outlined_in_pixels_of_the_whole_picture():
    picture, cover = Image.fromarray(texture(0, size=(600, 500))), Image.new("L", (600, 500))
    ImageDraw.Draw(cover).polygon(TILE, 255)
    picture.putalpha(cover)
    survey = Survey.of_file(encoded(picture), None, network=False)
    assert overlap(survey.outlined(survey.subject()).outline, TILE, (600, 500)) > 0.95
