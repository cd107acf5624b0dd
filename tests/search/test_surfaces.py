"""Search finds the material within a picture."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import ExifTags, Image
from skimage.color import lab2rgb, rgb2lab
from typer.testing import CliRunner

from tests.pictures import encoded, texture
from tests.scenes import (
    CURTAIN,
    MATERIALS,
    ROOM_SIZE,
    SKIRTING,
    TILE,
    corners,
    framed,
    jpeg,
    lettered,
    overlap,
    packshot,
    room,
    swatch,
)
from tests.serving import refusal
from texturefind.cli import cli
from texturefind.models import adapted
from texturefind.surfaces import cells
from texturefind.surfaces.survey import Survey

OAK, TERRAZZO, STAR, BRICK, TARTAN, MARBLE = MATERIALS
FLOOR = corners(0, SKIRTING, *ROOM_SIZE)


def search(api, collection, picture, **fields):
    file = picture if isinstance(picture, bytes) else jpeg(picture)
    return api.search(collection, file, **fields).raise_for_status().json()


def first(reply):
    return reply["results"][0]["material"]


def test_a_picture_of_one_material_is_used_whole_in_one_run_of_the_network(api, swatches, monkeypatch):
    session, runs = adapted._session(), []
    monkeypatch.setattr(session, "run", lambda *inputs, run=session.run: runs.append(1) or run(*inputs))
    reply = search(api, swatches, swatch(BRICK))
    assert (reply["surface"]["area"], reply["other_surfaces"], len(runs)) == (1, [], 1)
    assert reply["surface"]["outline"] == [[0, 0], [448, 0], [448, 448], [0, 448]]
    assert reply["results"][0]["distance"] == pytest.approx(0, abs=1e-5)
    assert (first(reply), reply["verdict"]) == (BRICK, "found")


@pytest.mark.parametrize("descriptor", ["robust", "classic"])
@pytest.mark.parametrize("floor", [OAK, TERRAZZO, STAR])
def test_a_room_is_searched_by_its_floor(api, swatches, floor, descriptor):
    reply = search(api, swatches, room(floor), descriptor=descriptor)
    assert first(reply) == floor
    assert overlap(reply["surface"]["outline"], FLOOR, ROOM_SIZE) > 0.75


def test_a_point_picks_a_surface_and_the_others_are_offered(api, swatches):
    tapped = search(api, swatches, room(OAK), point="625,150")
    assert first(tapped) == TARTAN
    assert overlap(tapped["surface"]["outline"], corners(*CURTAIN), ROOM_SIZE) > 0.5
    floor = tapped["other_surfaces"][0]
    again = search(api, swatches, room(OAK), point="{},{}".format(*floor["point"]))
    assert (first(again), again["surface"]) == (OAK, floor)
    assert floor not in again["other_surfaces"]
    assert search(api, swatches, room(OAK), point="200,330")["surface"] == floor


def test_points_and_outlines_are_in_pixels_of_the_whole_upright_picture(api, swatches):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    large = room(OAK).resize((3600, 2700)).transpose(Image.Transpose.ROTATE_90)
    reply = search(api, swatches, encoded(large, "JPEG", exif=exif), point="3125,750")
    assert first(reply) == TARTAN
    assert overlap(np.array(reply["surface"]["outline"]) / 5, corners(*CURTAIN), ROOM_SIZE) > 0.5


def test_a_region_is_searched_as_it_is(api, swatches):
    reply = search(api, swatches, room(OAK), region="400,100,300,400")
    assert reply["surface"]["outline"] == [[400, 100], [700, 100], [700, 500], [400, 500]]
    assert (reply["surface"]["area"], reply["other_surfaces"]) == (pytest.approx(300 * 400 / 720 / 540), [])


@pytest.mark.parametrize(
    "fields",
    [
        {"point": "721,5"},
        {"point": "5"},
        {"point": "-1,5"},
        {"point": "a,b"},
        {"point": "5,5", "region": "0,0,99,99"},
    ],
    ids=str,
)
def test_a_bad_point_is_refused(api, swatches, fields):
    assert refusal(api.search(swatches, jpeg(room(OAK)), **fields)) == (422, "invalid_request")


@pytest.mark.parametrize("point", ["0,0", "720,540", "100,60"])
def test_any_point_of_the_picture_has_a_surface(api, swatches, point):
    assert search(api, swatches, room(OAK), point=point)["surface"]["area"] > 0


@pytest.mark.parametrize("ground", ["white", "dimgrey", OAK])
def test_a_tile_is_searched_without_what_it_lies_on(api, swatches, ground):
    reply = search(api, swatches, packshot(TERRAZZO, swatch(OAK) if ground == OAK else ground))
    assert first(reply) == TERRAZZO
    assert overlap(reply["surface"]["outline"], TILE, (600, 500)) > 0.8


@pytest.mark.parametrize("picture", [packshot, lettered])
def test_a_catalogue_of_packshots_or_lettered_swatches_finds_plain_photos(api, picture):
    name = api.create(f"dressed-{picture.__name__}", ["robust"])
    for material in MATERIALS[:4]:
        api.add(name, jpeg(picture(material)), material)
    replies = [search(api, name, swatch(material).crop((60, 20, 420, 380))) for material in MATERIALS[:4]]
    assert [(first(reply), reply["match"]) for reply in replies] == [(each, True) for each in MATERIALS[:4]]
    assert not search(api, name, picture(MARBLE))["match"]


@pytest.mark.parametrize("descriptors", [["robust"], ["classic"], ["car2d_kl"]], ids=str)
def test_margins_and_bars_are_trimmed_with_or_without_a_model(api, descriptors):
    name = api.create(f"margins-{descriptors[0]}", descriptors)
    stored = [
        api.add(name, jpeg(framed(swatch(each), "white", (90, 60, 90, 60))), each) for each in MATERIALS[:3]
    ]
    assert overlap(stored[0]["surface"]["outline"], corners(90, 60, 538, 508), (628, 568)) > 0.93
    for material in MATERIALS[:3]:
        reply = search(api, name, framed(swatch(material), "black", (0, 250, 0, 250)))
        assert first(reply) == material
        assert reply["match"] is not False


@pytest.mark.parametrize("descriptor", ["robust", "classic"])
def test_the_ends_of_a_long_plank_count(api, descriptor):
    name, plank = api.create(f"plank-{descriptor}", [descriptor]), texture(1, size=(600, 120))
    other = plank.copy()
    other[:, :150], other[:, -150:] = texture(2, size=(150, 120)), texture(2, 1, size=(150, 120))
    api.add(name, encoded(plank), "plank")
    same, changed = (search(api, name, encoded(each), region="0,0,600,120") for each in (plank, other))
    assert same["results"][0]["distance"] < 1e-4
    assert changed["results"][0]["distance"] > 0.05


def test_near_shades_are_told_apart_as_well_as_by_their_mean_colour(api):
    rng, cloth = np.random.default_rng(0), rgb2lab(swatch("Flax linen"))
    weave = (cloth - cloth.mean((0, 1))) * (1, 0, 0)
    shades = [(lightness, a, b) for lightness in (55, 62) for a in (0, 7) for b in (5, 12, 19)]

    def shot(shade, start, shading):
        colours = lab2rgb(weave[start : start + 220, start : start + 220] + shade)
        return (255 * colours * shading).clip(0, 255).astype(np.uint8)

    name = api.create("shades", ["robust"])
    for number, shade in enumerate(shades):
        api.add(name, encoded(shot(shade, 0, 1)), str(number))
    ours = by_mean = 0
    for number, shade in [*enumerate(shades)] * 2:
        shading = rng.uniform(0.9, 1.05) + np.linspace(-1, 1, 220)[:, None, None] * rng.uniform(-0.15, 0.15)
        photo = shot(shade, rng.integers(100, 220), shading)
        ours += api.ranked(name, encoded(photo), k=1) == [str(number)]
        by_mean += np.linalg.norm(shades - rgb2lab(photo).mean((0, 1)), axis=1).argmin() == number
    assert ours >= by_mean >= 15


@pytest.mark.parametrize("descriptor", ["robust", "classic"])
def test_a_filter_raises_no_confidence_and_says_what_it_hides(api, swatches, descriptor):
    photo = swatch(OAK).crop((50, 50, 400, 400))
    everything = search(api, swatches, photo, descriptor=descriptor)
    assert (everything["verdict"], everything["hidden_by_filter"]) == ("found", False)
    for number, material in enumerate(MATERIALS):
        alone = search(api, swatches, photo, descriptor=descriptor, filter={"number": number})
        assert alone["results"] == [each for each in everything["results"] if each["material"] == material]
        assert (alone["match"], alone["hidden_by_filter"]) == (material == OAK, material != OAK)
    assert search(api, swatches, photo, descriptor=descriptor, filter={"number": 99})["hidden_by_filter"]
    stranger = search(api, swatches, swatch("Tan leather"), descriptor=descriptor, filter={"number": 1})
    assert (stranger["verdict"], stranger["hidden_by_filter"]) == ("absent", False)


def test_twins_are_possibly_the_one_even_if_a_filter_leaves_only_one_of_them(api):
    name = api.create("twins", ["classic"])
    for number in range(2):
        api.add(name, jpeg(swatch(OAK)), f"oak {number}", metadata={"number": number})
    for fields in ({}, {"filter": {"number": 1}}):
        reply = search(api, name, swatch(OAK), **fields)
        assert (reply["verdict"], reply["match"]) == ("possibly", False)


def test_an_uncalibrated_search_has_no_verdict(api, swatches):
    reply = search(api, swatches, swatch(OAK), descriptor="car2d_kl", filter={"number": 1})
    assert (reply["match"], reply["verdict"], reply["hidden_by_filter"]) == (None, None, False)


def test_identify_names_the_surfaces_that_a_search_offers(api, swatches):
    photo = jpeg(room(TERRAZZO))
    reply = search(api, swatches, photo)
    regions = api.send_files(f"/collections/{swatches}/identify", photo).json()["regions"]
    assert [first(region) for region in regions[:2]] == [TERRAZZO, TARTAN]
    offered = (reply["surface"], *reply["other_surfaces"])
    assert sorted(region["outline"] for region in regions) == sorted(each["outline"] for each in offered)


def test_the_command_takes_a_point_and_names_the_others(api, swatches, tmp_path):
    (photo := tmp_path / "room.jpg").write_bytes(jpeg(room(OAK)))
    output = (
        CliRunner()
        .invoke(cli, ["search", swatches, str(photo), "--point", "625,150", "--url", api.url])
        .output
    )
    assert TARTAN in output.splitlines()[1]
    assert "For another, pass --point" in output


def test_two_pictures_are_surveyed_side_by_side(monkeypatch):
    both_in, read = threading.Barrier(2, timeout=60), cells.by_statistics
    monkeypatch.setattr(cells, "by_statistics", lambda picture: (both_in.wait(), read(picture))[1])
    surveys = [Survey.of_file(encoded(texture(number)), None, network=False) for number in range(2)]
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda survey: len(survey.surfaces), surveys)) == [1, 1]
