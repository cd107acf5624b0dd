import base64
import re

import numpy as np
import pytest
from PIL import ExifTags, Image
from playwright.sync_api import expect

from tests.pictures import encoded, png, texture
from tests.serving import eventually, serving
from tests.web.visitor import PHONE, as_file

SIDE = (256, 256)
HALVES = np.hstack([texture(1, 1, SIDE), texture(2, 1, SIDE)])
"""m1 on the left, and m2 on the right."""
SQUARES = encoded((np.indices(SIDE) // 16).sum(0).astype(np.uint8) % 2 * 255)
"""Unlike any of the materials."""


@pytest.fixture(scope="module")
def shop(api):
    api.create("shop", api.settings.descriptors)
    for number in range(14):
        metadata = {"kind": "tile" if number % 2 else "wood", "price": 10 * number, "code": f"{number:05}"}
        api.add("shop", png(number, size=SIDE), f"m{number}", metadata=metadata)
    return "shop"


@pytest.fixture
def user(visit, api, shop):
    return visit(api, shop)


def search_for(user, material, button="Choose a photo"):
    user.choose(button, as_file(photo := png(material, 1, SIDE)))
    expect(user.results.first).to_have_text(f"m{material}")
    return photo


def test_a_photo_ranks_as_the_api_does_under_every_option(user, api, shop):
    photo = search_for(user, 3)
    expect(user.results).to_have_text(api.ranked(shop, photo, k=12))
    user.click("Show more")
    expect(user.results).to_have_count(14)
    expect(user.button("Show more")).to_be_hidden()

    by_pattern, by_colour = (api.ranked(shop, photo, k=12, colour=weight) for weight in (0, 1))
    assert by_pattern != by_colour
    for key, ranked in (("Home", by_pattern), ("End", by_colour)):
        user.page.get_by_role("slider").press(key)
        expect(user.results).to_have_text(ranked)

    user.page.get_by_text("Method", exact=True).click()
    user.page.get_by_label("Descriptor").first.select_option("car2d_kl")
    expect(user.page.get_by_role("slider")).to_be_hidden()
    user.page.get_by_label("Metric").select_option("l1")
    expect(user.page.locator("#verdict")).to_contain_text("car2d_kl with l1")
    expect(user.results).to_have_text(api.ranked(shop, photo, k=12, descriptor="car2d_kl", metric="l1"))


def test_the_verdict_says_whether_the_material_is_here(user):
    search_for(user, 3)
    expect(user.verdict).to_have_text("Probably m3")
    expect(user.page.locator("#results .score").first).to_contain_text("%")
    user.choose("New photo", as_file(SQUARES))
    expect(user.verdict).to_have_text("Nothing like this here")


def test_a_marked_part_that_is_not_here_can_be_added(visit, api, collection):
    api.fill(collection, 3)
    user = visit(api, collection)
    user.choose("Choose a photo", as_file(SQUARES))
    user.click("Part")
    user.click("Add it as a material")
    user.page.get_by_role("dialog").get_by_label("Name").fill("Squares")
    user.click("Save")
    expect(user.verdict).to_have_text("Probably Squares")
    [image] = api.items(f"/collections/{collection}/images", material="Squares")
    assert image["region"] == "64,64,128,128"


def test_a_photo_can_be_dropped_or_pasted(user, tmp_path):
    (tmp_path / "photo.png").write_bytes(png(4, 1, SIDE))
    user.drop(tmp_path / "photo.png")
    expect(user.results.first).to_have_text("m4")

    user.page.context.grant_permissions(["clipboard-write", "clipboard-read"])
    user.page.evaluate(
        """text => navigator.clipboard.write([new ClipboardItem({"image/png":
            new Blob([Uint8Array.from(atob(text), one => one.charCodeAt())], {type: "image/png"})})])""",
        base64.b64encode(png(5, 1, SIDE)).decode(),
    )
    user.page.keyboard.press("ControlOrMeta+V")
    expect(user.results.first).to_have_text("m5")


@pytest.mark.parametrize(("kind", "tag"), [("JPEG", "exif"), ("JPEG", "xmp"), ("TIFF", "exif")])
def test_a_region_is_in_pixels_of_the_whole_upright_photo(user, kind, tag):
    """The photo is stored on its side, and is larger than any preview. No browser here shows a TIFF."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    large = Image.fromarray(HALVES).resize((2400, 1200)).transpose(Image.Transpose.ROTATE_90)
    turned = {"exif": exif, "xmp": b'<x:xmpmeta><rdf:Description tiff:Orientation="6"/></x:xmpmeta>'}
    user.choose("Choose a photo", as_file(encoded(large, kind, **{tag: turned[tag]})))
    expect(user.results).to_have_count(12)
    user.drag((0.95, 0.9), (0.55, 0.1))
    expect(user.results.first).to_have_text("m2")
    user.drag((0.75, 0.5), (0.1, 0.5))  # Moved until it meets the left edge.
    expect(user.results.first).to_have_text("m1")


def test_a_region_can_be_marked_by_keyboard(user):
    user.choose("Choose a photo", as_file(encoded(HALVES)))
    user.button("Part").press("Enter")
    for key, times, material in (("ArrowRight", 12, "m2"), ("ArrowLeft", 22, "m1")):
        for _ in range(times):
            user.page.keyboard.press(key)
        expect(user.results.first).to_have_text(material)
    region = user.page.get_by_label("Selected part")
    before = region.bounding_box()
    user.page.keyboard.press("Shift+ArrowLeft")
    assert region.bounding_box()["width"] < before["width"]
    user.page.keyboard.press("Escape")
    expect(region).to_be_hidden()
    expect(user.button("Part")).to_be_focused()


def test_a_phone_takes_a_photo_and_taps_a_surface(visit, api, shop):
    user = visit(api, shop, **PHONE)
    with user.page.expect_file_chooser() as chooser:
        user.click("Take a photo")
    assert chooser.value.element.get_attribute("capture") == "environment"
    chooser.value.set_files(as_file(encoded(HALVES)))
    expect(user.results).to_have_count(12)
    for across, material in ((0.75, "m2"), (0.25, "m1")):
        user.tap(**user.on_photo(across, 0.5))
        expect(user.results.first).to_have_text(material)
    expect(user.verdict).to_be_in_viewport()
    user.click("Refine")
    expect(user.page.get_by_role("slider")).to_be_visible()
    for view in ("Catalogue", "Import", "History", "Manage", "Search"):
        user.tab(view)
        assert user.fits_the_screen()


def test_a_swipe_scrolls_until_a_part_is_being_marked(visit, api, shop):
    user = visit(api, shop, **PHONE)
    user.choose("Choose a photo", as_file(encoded(HALVES)))
    expect(user.results).to_have_count(12)
    user.swipe((0.75, 0.9), (0.75, 0.1))
    user.page.wait_for_function("() => scrollY > 0")
    expect(user.page.get_by_label("Selected part")).to_be_hidden()
    user.page.evaluate("scrollTo(0, 0)")
    user.click("Part")
    for start, end, material in (((0.95, 0.9), (0.55, 0.1), "m2"), ((0.05, 0.1), (0.45, 0.9), "m1")):
        user.swipe(start, end)
        expect(user.results.first).to_have_text(material)


def test_filters_come_from_the_metadata(user, api, shop):
    photo = search_for(user, 3)
    user.page.get_by_text("Filter", exact=True).click()
    user.page.get_by_label("wood").check()
    user.page.get_by_label("price from").fill("35")
    user.page.get_by_label("price to").fill("80")
    wanted = {"kind": "wood", "price": {"gte": 35, "lte": 80}}
    ranked = api.ranked(shop, photo, filter=wanted)
    assert sorted(ranked) == ["m4", "m6", "m8"]
    expect(user.results).to_have_text(ranked)

    code = user.page.get_by_role("combobox", name="code")  # Too many values for chips.
    code.fill("00006")
    code.press("Enter")
    expect(user.results).to_have_text(["m6"])
    user.page.get_by_label("price to").fill("50")
    expect(user.verdict).to_have_text("No material passes the filter")
    user.button("Clear the filter").last.click()
    expect(user.results).to_have_count(12)


def test_boundaries_and_the_regions_of_a_scene_are_drawn(user, api, shop):
    user.choose("Choose a photo", as_file(encoded(HALVES)))
    user.click("Boundaries")
    lines = user.page.get_by_role("img", name="Boundaries in the photo")
    expect(lines).to_be_visible()
    assert lines.bounding_box() == user.page.locator("#photo").bounding_box()
    row = lines.evaluate("map => [...map.getContext('2d').getImageData(0, 200, map.width, 1).data]")[::4]
    assert np.argmax(row) / len(row) == pytest.approx(0.5, abs=0.03)
    user.click("Boundaries")
    expect(lines).to_be_hidden()

    user.click("Scene")
    regions = api.send_files(f"/collections/{shop}/identify", encoded(HALVES)).json()["regions"]
    names = [region["results"][0]["material"] for region in regions]
    expect(user.page.locator(".part .card:first-child b")).to_have_text(names)
    expect(user.page.locator("#outlines polygon")).to_have_count(len(regions))
    pins = user.page.locator("#pins")
    left, right = (pins.get_by_text(str(names.index(name) + 1)).bounding_box() for name in ("m1", "m2"))
    assert left["x"] < user.on_photo(0.5, 0)["x"] < right["x"]


def test_more_like_this_and_back(user, api, shop):
    search_for(user, 3)
    user.page.get_by_role("link", name="More like this: m3", exact=True).click()
    expect(user.verdict).to_have_text("More like m3")
    image_id = api.read(f"/collections/{shop}/materials/m3")["image_id"]
    similar = api.read(f"/collections/{shop}/images/{image_id}/similar", k=12)["results"]
    expect(user.results).to_have_text([result["material"] for result in similar])
    user.page.go_back()
    expect(user.results.first).to_have_text("m3")


def test_a_late_reply_never_replaces_a_newer_one(proxy, visit, shop):
    user = visit(proxy, shop)
    proxy.fail("POST .*/search", "stall")
    user.choose("Choose a photo", as_file(png(1, 1, SIDE)))
    assert proxy.stalled.wait(60)
    search_for(user, 2, "New photo")
    proxy.mend()
    user.click("Show more")
    expect(user.results).to_have_count(14)
    expect(user.results.first).to_have_text("m2")


def test_errors_say_what_to_do(proxy, visit, shop):
    user = visit(proxy, shop)
    user.refusals = {0, 415, 502}
    user.choose("Choose a photo", as_file(b"%PDF-1.7", "brochure.pdf"))
    expect(user.page.locator("#toast")).to_contain_text("brochure.pdf: The file is a PDF. Send a JPEG")
    user.choose("Choose a photo", [as_file(png(1, 1, SIDE)), as_file(b"torn", "second.jpg")])
    expect(user.page.locator("#results")).to_contain_text("Picture 2 (second.jpg)")

    for fault, message in (("502", "replied 502"), ("cut", re.compile("did not answer|cut off"))):
        proxy.fail("POST .*/search", fault)
        user.choose("New photo", as_file(png(1, 1, SIDE)))
        expect(user.page.locator("#results")).to_contain_text(message)
        user.click("Try again")
        expect(user.results.first).to_have_text("m1")


def test_a_search_that_hangs_is_given_up(proxy, visit, shop):
    user = visit(proxy, shop)
    user.page.clock.install()
    proxy.fail("POST .*/search", "stall")
    user.choose("Choose a photo", as_file(png(1, 1, SIDE)))
    assert proxy.stalled.wait(60)
    eventually(lambda: user.page.clock.fast_forward(31_000) or user.button("Try again").is_visible())
    expect(user.page.locator("#results")).to_contain_text("taking too long")


def test_a_reload_and_back_bring_the_whole_search_back(user, api, shop):
    photo = search_for(user, 3)
    user.page.get_by_role("slider").press("End")
    user.page.get_by_text("Filter", exact=True).click()
    user.page.get_by_label("price to").fill("120,5")
    ranked = api.ranked(shop, photo, k=36, colour=1, filter={"price": {"lte": 120.5}})
    expect(user.page.locator("#filters .count")).to_have_text("1")
    expect(user.results).to_have_text(ranked[:12])
    user.click("Show more")
    expect(user.results).to_have_text(ranked)
    user.page.get_by_role("link", name=f"More like this: {ranked[-1]}", exact=True).click()
    user.page.reload()
    expect(user.verdict).to_have_text(f"More like {ranked[-1]}")
    user.page.go_back()
    expect(user.results).to_have_text(ranked)
    expect(user.results.last).to_be_in_viewport()
    expect(user.page.get_by_role("slider")).to_have_value("1")
    expect(user.page.get_by_label("price to")).to_have_value("120.5")


def test_the_slider_applies_only_where_it_can_and_large_distances_are_short(user):
    search_for(user, 3)
    user.page.get_by_role("slider").press("End")
    user.page.get_by_text("Method", exact=True).click()
    user.page.get_by_label("Metric").select_option("l0.2")
    expect(user.page.locator("#verdict")).to_contain_text("classic with l0.2")
    expect(user.page.get_by_role("slider")).to_be_hidden()
    expect(user.page.locator("#results .score").last).to_have_text(re.compile(r"^\d\.\d\de\+\d+$"))


def test_a_typed_word_finds_a_rare_value_in_any_case_and_its_field_is_on_the_card(visit, api, collection):
    common = {"a": 1, "b": 2, "c": 3, "range": [f"Common {number}" for number in range(60)]}
    api.add(collection, png(0), "common", metadata=common)
    api.add(collection, png(1), "rare", metadata=common | {"range": "Zeta Line"})
    user = visit(api, collection)
    user.choose("Choose a photo", as_file(png(0, 1)))
    user.page.get_by_text("Filter", exact=True).click()
    user.page.get_by_role("combobox", name="range").fill("zeta LINE")
    user.page.keyboard.press("Enter")
    expect(user.results).to_have_text(["rare"])
    expect(user.page.locator("#results .details")).to_contain_text("Zeta Line")


def test_the_keys_work_after_a_drag(user):
    user.choose("Choose a photo", as_file(encoded(HALVES)))
    expect(user.results).to_have_count(12)
    user.drag((0.95, 0.9), (0.55, 0.1))
    expect(user.page.get_by_label("Selected part")).to_be_focused()


def test_words_search_alone_and_with_a_photo(user, api, shop):
    words = user.page.get_by_role("searchbox", name="Words")
    words.fill("00013")
    words.press("Enter")
    expect(user.results).to_have_text(["m13"])
    user.page.reload()
    expect(words).to_have_value("00013")
    expect(user.results).to_have_text(["m13"])
    photo = search_for(user, 3, "New photo")
    words.fill("wood")
    words.press("Enter")
    expect(user.results).to_have_text(api.ranked(shop, photo, text="wood"))
    user.page.go_back()
    expect(user.results.first).to_have_text("m3")
    words.fill("<b>velvet")
    words.press("Enter")
    expect(user.verdict).to_have_text("Nothing for <b>velvet")


def test_one_click_turns_siglip_on(toy, visit, tmp_path):
    with serving(data_dir=tmp_path) as api:
        api.fill(api.create("c"), 1)
        user = visit(api, "c")
        user.tab("Manage")
        expect(user.page.locator("#look-note")).to_contain_text("815 MB")
        user.click("Turn it on")
        expect(user.page.get_by_role("progressbar", name="Download")).to_have_js_property("value", 0.5)
        toy.arrives.set()
        expect(user.page.locator("#look-note")).to_contain_text("It is on")
        assert api.read("/collections/c")["descriptors"][-1] == "siglip"
        user.page.goto("about:blank")
