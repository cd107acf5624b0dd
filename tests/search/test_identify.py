"""POST /collections/{name}/identify, and its command."""

import numpy as np
import pytest
from PIL import Image
from skimage.draw import polygon2mask
from typer.testing import CliRunner

from tests.pictures import encoded, texture
from tests.serving import refusal
from texturefind.cli import cli
from texturefind.training.boundaries.collages import collage, irregular_parts

SIZE = (480, 360)
PARTS = irregular_parts(SIZE[::-1], 3, np.random.default_rng(1))
BOARD = collage(PARTS, [texture(material, 1, SIZE) for material in range(3)])


def checks(size, shift=0):
    """Large squares of two colours, whose edges are as strong as any border."""
    down, across = (np.indices(size[::-1]) + shift) // 45
    return np.where((down + across)[..., None] % 2, (200, 40, 40), (20, 20, 60)).astype(np.uint8) + (
        texture(9, shift, size) // 8
    )


@pytest.fixture(scope="module", params=["car2d_kl", "classic", "robust"])
def shop(api, request):
    """Collections with and without a calibrated descriptor, and with and without the network."""
    name = api.create(f"scenes-{request.param}", [request.param])
    for number in range(6):
        api.add(name, encoded(texture(number)), f"m{number}", metadata={"odd": number % 2 == 1})
    api.add(name, encoded(checks((200, 200))), "checks")
    return name


def identify(api, collection, picture, **fields):
    reply = api.send_files(f"/collections/{collection}/identify", encoded(picture, "BMP"), **fields)
    return reply.raise_for_status().json()["regions"]


def firsts(regions):
    return [region["results"][0]["material"] for region in regions]


def test_each_material_gets_its_own_outline_largest_first(api, shop):
    regions = identify(api, shop, BOARD, k=1)
    order = np.argsort(-np.bincount(PARTS.ravel()))
    assert firsts(regions) == [f"m{part}" for part in order]
    for region, part in zip(regions, order, strict=True):
        drawn = polygon2mask(PARTS.shape, np.array(region["outline"])[:, ::-1] - 0.5)
        assert (drawn != (part == PARTS)).mean() < 0.02
        assert region["area"] == pytest.approx((part == PARTS).mean(), abs=0.01)
        assert len(region["results"]) == 1


def test_a_patterned_material_is_one_region(api, shop):
    picture = np.hstack([checks((330, 360), 17), texture(4, 1, (150, 360))])
    assert firsts(identify(api, shop, picture)) == ["checks", "m4"]


def test_a_filter_narrows_the_results_and_leaves_the_regions(api, shop):
    regions = identify(api, shop, BOARD, filter={"odd": True})
    assert len(regions) == 3
    assert {result["material"] for region in regions for result in region["results"]} == {"m1", "m3", "m5"}


def test_outlines_are_in_pixels_of_the_whole_photo(api, shop):
    [region] = identify(api, shop, Image.new("RGB", (2600, 1700), "tan"))
    assert region["area"] == 1
    assert (*np.min(region["outline"], axis=0), *np.max(region["outline"], axis=0)) == (0, 0, 2600, 1700)


def test_an_empty_collection_gives_regions_without_results(api, collection):
    assert [region["results"] for region in identify(api, collection, BOARD)] == [[], [], []]


def test_small_pictures_work_down_to_the_limit(api, shop):
    assert sum(region["area"] for region in identify(api, shop, BOARD[::7, ::7])) == pytest.approx(1)
    reply = api.send_files(f"/collections/{shop}/identify", encoded(BOARD[:47]))
    assert refusal(reply) == (422, "unusable_picture")


def test_refusals(api, collection):
    assert refusal(api.send_files("/collections/nowhere/identify", encoded(BOARD))) == (404, "not_found")
    assert refusal(api.send_files(f"/collections/{collection}/identify", b"text")) == (415, "not_a_picture")


def test_the_command_prints_a_row_for_each_region(api, shop, tmp_path):
    (tmp_path / "board.bmp").write_bytes(encoded(BOARD, "BMP"))
    result = CliRunner().invoke(cli, ["identify", shop, str(tmp_path / "board.bmp"), "--url", api.url])
    assert sorted(row.split()[2] for row in result.output.splitlines()[1:]) == ["m0", "m1", "m2"]


def test_swatches_stay_apart_from_the_board_between_them(api, shop):
    board = np.full((400, 580, 3), 235, np.uint8)
    for number in range(6):
        top, left = 25 + 185 * (number // 3), 25 + 185 * (number % 3)
        board[top : top + 160, left : left + 160] = texture(number, 1, (160, 160))
    swatches = [region for region in identify(api, shop, board) if abs(region["area"] - 0.11) < 0.01]
    assert sorted(firsts(swatches)) == [f"m{number}" for number in range(6)]
