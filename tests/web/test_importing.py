import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from tests.pictures import png, zipped
from tests.transfer.shop import FORMATS, assert_mirrors, catalogue_of, files_of, nights, write
from tests.web.visitor import PHONE, as_file
from texturefind.cli import cli


def contents(api, collection):
    images = api.items(f"/collections/{collection}/images")
    return sorted((each["material"], each["filename"], each["sha256"], each["metadata"]) for each in images)


def test_a_zip_with_a_manifest_imports_and_names_what_went_wrong(visit, api, collection):
    user = visit(api, collection, "import")
    archive = as_file(zipped({"a.png": png(1), "b.png": png(2), "torn.png": png(3)[:900]}), "spring.zip")
    user.choose("Choose a sheet", as_file(b"File;Name;Price\na.png;Oak;12,5\ntorn.png;Elm;3\n", "prices.csv"))
    expect(user.page.locator("#plan .fault")).to_contain_text("No row of the sheet matches")
    user.choose("Add its ZIP", archive)
    expect(user.page.locator("#plan-changes b")).to_have_text(["Oak", "Elm"])
    user.refusals = {415}  # The torn picture has no thumbnail.
    user.accept_plan()
    job = user.page.locator("#jobs .job").first
    expect(job).to_contain_text("Added 1 picture; 1 failed.")
    user.page.reload()  # The report stays until it is dismissed.
    expect(job).to_contain_text("Added 1 picture; 1 failed.")
    expect(job.locator(".failures dt")).to_have_text(["torn.png"])
    expect(job.locator(".failures dd")).to_contain_text("damaged")
    expect(job.locator(".warnings dt")).to_have_text(["b.png"])
    job.get_by_role("link", name="See the catalogue").click()
    expect(user.materials).to_have_text(["Oak"])
    expect(user.page.locator("#materials .details").last).to_have_text("price 12.5")

    user.refusals |= {422}
    user.tab("Import")
    user.click("Dismiss")
    expect(job).to_be_hidden()
    assert "spring.zip" not in str(user.page.context.storage_state())
    user.choose("Choose a ZIP or pictures", as_file(b"no ZIP", "broken.zip"))
    expect(job).to_contain_text("Nothing was imported. The file is not a ZIP")


@pytest.mark.parametrize(
    ("how", "names", "sheet"),
    [
        (
            "drop",
            ["Café/1.png", "Café/2.png", "tiles/matt/3.png", "loose.png", ".git/4.png", "Thumbs.db"],
            None,
        ),
        ("drop", ["only/deep/1.png", "only/2.png"], None),
        ("choose", ["only/1.png", "only/2.png"], None),
        ("choose", ["1.png", "more/2.png"], b"file,material,code\n1.png,Oak,007\nmore/2.png,Oak,007\n"),
    ],
)
def test_a_folder_imports_as_the_command_does(visit, api, collection, tmp_path, how, names, sheet):
    files = {name: png(number) for number, name in enumerate(names)} | ({"list.csv": sheet} if sheet else {})
    folder = write(tmp_path / "my range", files)
    assert (
        CliRunner().invoke(cli, ["import", f"{collection}-cli", str(folder), "--url", api.url]).exit_code == 0
    )

    user = visit(api, collection, "import")
    if how == "drop":
        user.drop(folder)
    else:
        user.choose_folder(folder)
    user.accept_plan()
    assert len(contents(api, collection)) >= 2
    assert contents(api, collection) == contents(api, f"{collection}-cli")


def test_a_folder_dropped_on_the_empty_page_starts_a_collection(own_server, visit, tmp_path):
    user = visit(server := own_server())
    user.drop(write(tmp_path / "Tiles", {"a.png": png(1)}))
    expect(user.page.get_by_role("dialog").get_by_label("Name")).to_have_value("Tiles")
    user.click("Create")
    user.accept_plan()
    expect(user.page.locator("#jobs .job")).to_contain_text("Added 1 picture.")
    assert server.ranked("Tiles", png(1, 1)) == ["a"]


def test_an_import_is_picked_up_after_a_reload_and_can_be_cancelled(own_server, visit):
    server = own_server(run_jobs=False)
    user = visit(server, server.create("tiles"), "import")
    user.choose("Choose a ZIP or pictures", [as_file(png(number), f"{number}.png") for number in range(3)])
    user.page.locator("#plan-start").click()
    expect(user.page.locator("#jobs .job")).to_contain_text("0 of 3 files")
    user.page.reload()
    expect(user.page.locator("#jobs .job")).to_contain_text("0 of 3 files")
    user.click("Cancel")
    expect(user.page.locator("#jobs .job")).to_contain_text("Cancelled.")
    assert [job["state"] for job in server.items("/collections/tiles/jobs")] == ["cancelled"]


@pytest.mark.parametrize("kind", FORMATS)
def test_three_nights_through_the_page(visit, api, collection, tmp_path, kind):
    user = visit(api, api.create(f"{collection}-page"), "import", **PHONE if kind == "xlsx" else {})
    for night, items in enumerate(nights()):
        user.choose_folder(folder := write(tmp_path / f"night {night}", files_of(items, kind)))
        user.page.get_by_label("Also remove").check()
        expect(user.page.locator("#plan-changes .remove b")).to_have_text(["Slate"] * (night == 2))
        assert user.fits_the_screen()
        user.accept_plan()
        assert_mirrors(api, f"{collection}-page", items, kind)
        CliRunner().invoke(cli, ["import", f"{collection}-{night}", str(folder), "--url", api.url])
        assert catalogue_of(api, f"{collection}-page") == catalogue_of(api, f"{collection}-{night}")
    user.click("Undo the last import")
    user.accept_plan()
    assert catalogue_of(api, f"{collection}-page") == catalogue_of(api, f"{collection}-1")


def test_the_preview_shows_pictures_and_offers_one_material(visit, api, collection, tmp_path):
    user = visit(api, collection, "import")
    user.choose_folder(write(tmp_path / "Oak 12", {f"0{n}.png": png(n) for n in range(3)}))
    expect(user.page.locator("#plan-changes b")).to_have_text(["00", "01", "02"])
    expect(user.page.locator("#plan-changes img").first).to_have_js_property("naturalWidth", 128)
    assert contents(api, collection) == []
    user.page.get_by_label("They all show one material").check()
    expect(user.page.locator("#plan-changes b")).to_have_text(["Oak 12"])
    user.accept_plan()
    assert api.read(f"/collections/{collection}/materials/Oak 12")["images"] == 3


def test_a_sheet_alone_changes_details_by_the_columns_chosen_and_is_then_forgotten(visit, api, collection):
    api.add(collection, png(1), "Oak")
    user = visit(api, collection, "import")
    user.choose("Choose a sheet", as_file(b"Was;Preis\nOak;12,5\n", "neu.csv"))
    expect(user.page.locator("#plan-start")).to_be_disabled()
    user.page.get_by_label("Use of Was").select_option("name")
    expect(user.page.locator("#plan-changes")).to_contain_text("preis: none → 12.5")
    user.accept_plan()
    assert catalogue_of(api, collection)["Oak"]["metadata"] == {"preis": 12.5}
    user.choose("Choose a ZIP or pictures", as_file(zipped({"b.png": png(2)}), "other.zip"))
    expect(user.page.locator("#plan-title")).to_have_text("other.zip")
