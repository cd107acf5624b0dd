"""A first visit: the empty page, keys, and Swagger UI."""

import json

from playwright.sync_api import expect

from tests.pictures import png
from tests.web.visitor import as_file
from texturefind.access import keys


def test_the_empty_page_offers_the_demo(own_server, visit):
    user = visit(own_server(descriptors=["classic"]))
    user.click("Try the demo")
    expect(user.page.locator("#invitation")).to_contain_text("materials are generated")
    user.click("Worktop")
    expect(user.results.first).to_have_text("Confetti terrazzo")


def test_a_key_is_traded_for_a_cookie_and_a_read_only_one_hides_editing(own_server, visit):
    server = own_server()
    server.fill(server.create("tiles"), 2)
    database = server.catalogue.database
    owner, guest = (
        keys.add_key(database, name=name, can_write=name == "owner") for name in ("owner", "guest")
    )
    user = visit(server, "tiles", "catalogue")
    user.refusals = {401}

    def sign_in(key):
        user.page.get_by_label("Key", exact=True).fill(key)
        user.page.keyboard.press("Enter")

    sign_in("wrong ключ")
    expect(user.page.get_by_role("alert")).to_contain_text("wrong or revoked")
    sign_in(f" {owner} ")
    expect(user.button("Add a material")).to_be_visible()
    user.page.reload()
    expect(user.materials).to_have_text(["m0", "m1"])
    assert owner not in str(user.page.context.storage_state())

    user.click("Sign out")
    sign_in(guest)
    expect(user.page.get_by_role("navigation").get_by_role("link")).to_have_text(
        ["Search", "Catalogue", "History", "Manage"]
    )
    user.choose("Choose a photo", as_file(png(1, 1)))
    expect(user.results).to_have_text(["m1", "m0"])
    user.click("m1")
    expect(user.page.get_by_role("dialog").get_by_role("button")).to_have_text(
        ["", "More like this", "What is searched"]
    )

    keys.revoke_key(database, name="guest")
    user.click("More like this")
    expect(user.page.get_by_role("dialog", name="Enter your key")).to_contain_text("has been revoked")


def test_swagger_ui_takes_a_key_uploads_and_searches_offline(own_server, visit):
    server = own_server(api_key="sesame")
    server.headers["Authorization"] = "Bearer sesame"
    server.fill(server.create("tiles"), 2)
    page = visit(server, path="/docs").page
    page.get_by_role("button", name="Authorize", exact=True).click()
    page.locator(".modal-ux input").press_sequentially("sesame")
    page.keyboard.press("Enter")
    page.locator(".modal-ux .btn-done").click()

    def execute(operation):
        operation.get_by_placeholder("name", exact=True).press_sequentially("tiles")
        page.keyboard.press("Enter")  # Otherwise Swagger UI takes the text only after a pause.
        expect(operation.locator("tr[data-property-name]").first).to_contain_text("file")
        operation.get_by_role("button", name="Execute").click()
        expect(operation.locator(".live-responses-table")).to_contain_text('"material"')
        return json.loads(operation.locator(".live-responses-table .highlight-code code").inner_text())

    # The options are left as Swagger UI fills them in.
    upload = page.locator("#operations-images-upload_image")
    upload.locator(".opblock-summary-control").click()
    upload.locator("input[type=file]").set_input_files(as_file(png(7)))
    assert execute(upload)["material"] == "Oak 12"

    search = page.locator("#operations-search-search_by_pictures")
    search.locator(".opblock-summary-control").click()
    for shot in (1, 2):
        search.get_by_role("button", name="Add file item").click()
        search.locator("input[type=file]").nth(shot - 1).set_input_files(as_file(png(7, shot)))
    found = execute(search)["results"]
    assert found == server.search("tiles", png(7, 1), png(7, 2)).json()["results"]
    assert found[0]["material"] == "Oak 12"
