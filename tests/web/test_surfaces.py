"""The outlined surface on the search page, and what is searched of a stored picture."""

import pytest
from playwright.sync_api import expect

from tests.scenes import MATERIALS, jpeg, room, swatch
from tests.web.visitor import as_file

OAK, TERRAZZO, _, _, TARTAN, _ = MATERIALS


@pytest.fixture(scope="module")
def showroom(api):
    api.create("showroom", ["robust"])
    for material in (OAK, TERRAZZO, TARTAN):
        api.add(
            "showroom",
            jpeg(swatch(material)),
            material,
            metadata={"kind": "cloth" if material == TARTAN else "floor"},
        )
    return "showroom"


def test_the_floor_is_outlined_and_a_click_or_a_dot_moves_the_search(visit, api, showroom):
    user, photo = visit(api, showroom), jpeg(room(OAK))
    user.choose("Choose a photo", as_file(photo))
    outline = user.page.locator("#outlines .searched")
    corners = api.search(showroom, photo).json()["surface"]["outline"]
    floor = " ".join(f"{x},{y}" for x, y in corners)
    expect(outline).to_have_attribute("points", floor)
    expect(user.results.first).to_have_text(OAK)

    user.page.mouse.click(**user.on_photo(0.87, 0.12))
    expect(user.results.first).to_have_text(TARTAN)
    expect(outline).not_to_have_attribute("points", floor)
    user.page.get_by_role("button", name="Search this surface instead").first.press("Enter")
    expect(user.results.first).to_have_text(OAK)
    expect(outline).to_have_attribute("points", floor)


def test_the_page_says_when_the_filter_hides_the_answer(visit, api, showroom):
    user = visit(api, showroom)
    user.choose("Choose a photo", as_file(jpeg(swatch(OAK))))
    user.page.get_by_text("Filter", exact=True).click()
    user.page.get_by_label("cloth").check()
    expect(user.verdict).to_have_text("The likeliest answer is hidden by the filter")
    user.page.locator("#verdict").get_by_role("button", name="Clear the filter").click()
    expect(user.verdict).to_have_text(f"Probably {OAK}")


def test_an_owner_sees_what_is_searched_and_corrects_it(visit, api, engine):
    name = api.create(f"corrected-{engine}", ["robust"])
    image = api.add(name, jpeg(room(OAK)), "Curtain")
    path, user = f"/collections/{name}/images/{image['id']}", visit(api, name)
    user.tab("Catalogue")
    user.materials.first.click()
    user.click("What is searched")
    usage = user.page.locator("#indexed-usage")
    whole_floor = f"{round(100 * image['surface']['area'])}% of this picture is searched."
    expect(usage).to_have_text(whole_floor)
    expect(user.page.locator("#indexed-outline .searched")).to_be_visible()

    box = user.page.locator("#indexed-picture").bounding_box()
    user.page.mouse.click(box["x"] + 0.87 * box["width"], box["y"] + 0.3 * box["height"])
    expect(usage).not_to_have_text(whole_floor)
    assert api.read(path)["surface"]["point"][0] > 560
    user.click("Mark a part")
    expect(usage).to_have_text("25% of this picture is searched.")
    user.click("Undo my mark")
    expect(usage).to_have_text(whole_floor)

    user.page.get_by_role("dialog").get_by_role("combobox").select_option("display")
    expect(usage).to_have_text("This picture is only shown.")
    user.page.keyboard.press("Escape")
    expect(user.page.locator("#material-usage")).to_have_text("This picture is only shown.")
