"""The page writes only where the user means, whatever the network or other people do meanwhile."""

import pytest
from playwright.sync_api import expect

from tests.pictures import png
from tests.serving import serving
from tests.transfer.shop import catalogue_of
from tests.web.visitor import PHONE, as_file
from texturefind.access import keys


@pytest.fixture
def twins(api, collection):
    """Two collections that both hold Alder 12."""
    for name in (both := collection, api.create(f"{collection}-2")):
        api.add(name, png(1), "Alder 12", metadata={"price": 1})
    return both, f"{both}-2"


def edit(user, material):
    user.click(material)
    user.click("Edit, or add pictures")
    return user.page.locator("#editor")


def test_back_closes_an_editor_and_it_saves_only_to_its_own_collection(visit, api, twins):
    user = visit(api, twins[0], "catalogue")
    user.page.get_by_label("Collection", exact=True).select_option(twins[1])
    editor = edit(user, "Alder 12")
    user.page.go_back()
    expect(user.page.locator("dialog[open]")).to_have_count(0)
    edit(user, "Alder 12").get_by_label("Value of price").fill("1.250,00")
    user.click("Save")
    expect(editor).to_be_hidden()
    assert [catalogue_of(api, name)["Alder 12"]["metadata"]["price"] for name in twins] == [1, 1250]


def test_the_collection_that_is_shown_is_the_one_written_to_after_an_outage(proxy, visit, api, twins):
    proxy.fail("thumbnail", "down", always=True)
    user = visit(proxy, twins[0], "catalogue")
    user.refusals = {0}
    expect(user.page.locator("#materials img.broken")).to_have_count(1)
    proxy.mend()
    user.tab("Catalogue")
    expect(user.page.locator("#materials img")).to_have_js_property("naturalWidth", 128)

    proxy.fail("", "down", always=True)
    user.page.get_by_label("Collection", exact=True).select_option(twins[1])
    expect(user.page.locator("#offline")).to_be_visible()
    proxy.mend()
    user.click("Add a material")
    user.page.locator("#editor").get_by_label("Name").fill("New")
    user.page.get_by_label("Pictures to add").set_input_files(as_file(png(2)))
    user.click("Save")
    expect(user.materials).to_have_text(["Alder 12", "New"])
    assert [len(catalogue_of(api, name)) for name in twins] == [1, 2]


def test_a_stalled_save_that_was_cancelled_takes_nothing_from_the_next(proxy, visit, api, twins):
    user = visit(proxy, twins[0], "catalogue")
    editor = edit(user, "Alder 12")
    editor.get_by_label("Pictures to add").set_input_files(as_file(png(3)))
    proxy.fail("PATCH", "stall")
    user.click("Save")
    assert proxy.stalled.wait(60)
    user.click("Cancel")
    expect(user.page.locator("#toast")).to_contain_text("Stopped. Nothing was saved.")
    user.click("Close")
    user.click("Add a material")
    editor.get_by_label("Name").fill("Sponge")
    editor.get_by_label("Pictures to add").set_input_files(as_file(png(2)))
    proxy.mend()
    user.click("Save")
    expect(user.materials).to_have_text(["Alder 12", "Sponge"])
    assert [len(each["pictures"]) for each in catalogue_of(api, twins[0]).values()] == [1, 1]


def test_a_save_says_what_it_saved_where_a_phone_shows_it_and_a_retry_finishes(proxy, visit, api, collection):
    api.add(collection, png(1), "Alder", metadata={f"field {n}": n for n in range(12)})
    user = visit(proxy, collection, "catalogue", **PHONE)
    user.refusals = {0, 404, 415}
    editor = edit(user, "Alder")
    editor.get_by_label("Name").fill("Birch")
    editor.get_by_label("Pictures to add").set_input_files(
        [as_file(png(2)), as_file(b"?", "bad.jpg"), as_file(png(3))]
    )
    proxy.fail("PATCH", "lose")
    user.click("Save")
    expect(editor.get_by_role("alert")).to_contain_text("did not answer")
    user.click("Save")
    expect(editor.get_by_role("alert")).to_contain_text("Saved 2 pictures. bad.jpg:")
    expect(editor.get_by_role("alert")).to_be_in_viewport()
    editor.get_by_label("Pictures to add").set_input_files(as_file(png(4)))
    user.click("Save")
    expect(user.page.get_by_role("dialog", name="Birch")).to_be_visible()
    assert {name: len(each["pictures"]) for name, each in catalogue_of(api, collection).items()} == {
        "Birch": 4
    }


def test_the_page_follows_what_someone_else_changes(visit, api, twins):
    user = visit(api, twins[1], "catalogue")
    user.refusals = {404}
    expect(user.page.locator("#materials .details")).to_have_text("price 1")
    api.patch(f"/collections/{twins[1]}/materials/Alder 12", json={"metadata": {"price": 2}})
    api.patch(f"/collections/{twins[1]}", json={"name": (renamed := f"{twins[1]}-new")})
    api.create(twins[1])
    user.tab("Catalogue")
    expect(user.page.locator("#toast")).to_contain_text(f"is now called “{renamed}”")
    expect(user.page.locator("#materials .details")).to_have_text("price 2")
    api.delete(f"/collections/{renamed}")
    user.tab("Search")
    expect(user.page.locator("#toast")).to_contain_text("any more")


def test_several_materials_are_merged_and_deleted_and_a_picture_moved(visit, api, collection):
    api.fill(collection, 5)
    user = visit(api, collection, "catalogue", **PHONE)
    for action, names in (("Merge", ["m0", "m1"]), ("Delete", ["m2", "m3"])):
        user.click("Select")
        user.page.get_by_label(f"Select {names[0]}").check()
        user.click(names[1])
        user.click(action)
        user.page.locator("dialog[open]").get_by_role("button", name=action).click()
        expect(user.page.locator("#selection")).to_be_hidden()
    expect(user.materials).to_have_text(["m0", "m4"])
    user.click("m4")
    user.click("Move this picture")
    user.page.get_by_label("To the material").fill("m0")
    user.click("Move")
    expect(user.page.locator("#material-images button")).to_have_count(3)
    assert list(catalogue_of(api, collection)) == ["m0"]


def sign_in(user, key):
    user.page.get_by_label("Key", exact=True).fill(key)
    user.click("Sign in")
    expect(user.page.locator("#sign-in")).to_be_hidden()


def test_typing_outlives_a_revoked_key_and_nothing_opens_after_signing_out(own_server, visit):
    server = own_server()
    [image] = server.fill(server.create("tiles"), 1)
    old, new = (keys.add_key(server.catalogue.database, name=name, can_write=True) for name in ("old", "new"))
    user = visit(server, "tiles", "catalogue")
    user.refusals = {401, 404}
    sign_in(user, old)
    edit(user, "m0").get_by_label("Name").fill("Typed")
    keys.revoke_key(server.catalogue.database, name="old")
    user.page.keyboard.press("Enter")
    expect(user.page.locator("#sign-in")).to_contain_text("has been revoked")
    sign_in(user, new)
    user.click("Save")
    expect(user.page.get_by_role("dialog", name="Typed")).to_be_visible()
    user.click("Close")

    def statuses():
        urls = [f"collections/tiles/images/{image['id']}/{what}" for what in ("file", "thumbnail")]
        return user.page.evaluate(
            "urls => Promise.all(urls.map(async url => (await fetch(url)).status))", urls
        )

    assert statuses() == [200, 200]
    user.click("Sign out")
    expect(user.page.locator("#sign-in")).to_be_visible()
    assert statuses() == [401, 401]


def test_two_services_on_one_host_keep_their_own_sessions(tmp_path):
    with (
        serving(data_dir=tmp_path / "1", api_key="k") as one,
        serving(data_dir=tmp_path / "2", api_key="k") as two,
    ):
        two.cookies = one.cookies.jar
        for api in (one, two):
            api.post("/session", headers={"Authorization": "Bearer k"})
        two.delete("/session")
        assert [api.get("/session").status_code for api in (one, two)] == [200, 401]
