import zipfile

from playwright.sync_api import expect

from tests.pictures import png, zipped
from tests.web.visitor import PHONE, as_file

HOSTILE = '<img src=x onerror="console.error(1)">/../a?b#c&d=%41 ' + "w" * 60


def test_a_material_is_added_edited_and_deleted(visit, api, collection):
    kept = {"code": "007", "size": {"width": 30}, "note": "two\nlines"}
    api.add(collection, png(0), "Ash", metadata=kept | {"price": 10, "old": 1})
    user = visit(api, collection, "catalogue")
    editor = user.page.locator("#editor")

    user.click("Add a material")
    editor.get_by_label("Name").fill("Oak")
    editor.get_by_label("Pictures to add").set_input_files([as_file(png(1)), as_file(png(1, 1))])
    editor.get_by_label("Value of code").fill("123")
    editor.get_by_label("Value of price").fill("24,5")
    user.click("Save")
    expect(user.materials).to_have_text(["Ash", "Oak"])
    oak = api.read(f"/collections/{collection}/materials/Oak")
    assert (oak["images"], oak["metadata"]) == (2, {"code": "123", "price": 24.5})

    user.refusals = {409}
    user.click("Ash")
    user.click("Edit, or add pictures")
    editor.get_by_label("Name").fill("Oak")
    user.click("Remove old")
    editor.get_by_label("Value of price").fill("11")
    user.click("Save")
    expect(editor.get_by_role("alert")).to_contain_text("There is already a material 'Oak'")
    editor.get_by_label("Name").fill("Beech")
    user.click("Save")
    expect(user.page.get_by_role("dialog", name="Beech")).to_be_visible()
    assert api.read(f"/collections/{collection}/materials/Beech")["metadata"] == kept | {"price": 11}
    user.click("Close")
    expect(user.materials).to_have_text(["Beech", "Oak"])
    expect(user.button("Beech")).to_be_focused()

    user.click("Oak")
    user.click("Delete this picture")
    user.confirm("Delete")
    expect(user.page.locator("#counts")).to_have_text("2 materials, 2 pictures")
    user.click("Delete material")
    user.confirm("Cancel")
    assert len(api.items(f"/collections/{collection}/materials")) == 2
    user.click("Delete material")
    user.confirm("Delete")
    expect(user.materials).to_have_text(["Beech"])
    assert api.ranked(collection, png(1)) == ["Beech"]


def test_a_long_catalogue_loads_as_it_is_scrolled(visit, api, collection):
    api.create(long := f"{collection}-long", ["lbp_riu2_grey"])
    picture = png(0, size=(48, 48))
    api.import_all(long, zipped({f"m{number:03}.png": picture for number in range(70)}))
    user = visit(api, long, "catalogue")
    expect(user.materials).to_have_count(60)
    user.materials.last.scroll_into_view_if_needed()
    expect(user.materials).to_have_text([f"m{number:03}" for number in range(70)])
    user.page.reload()
    expect(user.materials.nth(59)).to_be_in_viewport()
    expect(user.materials).to_have_count(70)
    user.page.get_by_label("Find by name").fill("M069")
    user.page.reload()
    expect(user.materials).to_have_text(["m069"])
    user.page.get_by_label("Find by name").fill("oak")
    expect(user.page.locator("#catalogue-note")).to_contain_text("No name has “oak” in it")


def test_hostile_names_stay_text(visit, api, engine):
    user = visit(api, api.create(f"first {engine}"), **PHONE)
    collection = HOSTILE.replace("/", "") + engine
    user.click("New collection")
    user.page.get_by_role("dialog").get_by_label("Name").fill(collection)
    user.click("Create")
    expect(user.page.get_by_role("heading", level=1)).to_have_text(f"Import into {collection}")

    cell = '"' + HOSTILE.replace('"', '""') + '"'
    sheet = f"file,material,{cell},__proto__\na.png,{cell},{cell},x\n"
    archive = zipped({"a.png": png(1), "list.csv": sheet, "<b>torn.png": b"?"})
    user.choose("Choose a ZIP or pictures", as_file(archive, "<i>.zip"))
    user.accept_plan()
    expect(user.page.locator("#jobs .warnings dt")).to_have_text(["<b>torn.png"])
    assert user.fits_the_screen()

    user.tab("Search")
    user.choose("Choose a photo", as_file(png(1, 1)))
    user.click("Refine")
    user.page.get_by_text("Filter", exact=True).click()
    user.page.get_by_role("group", name="__proto__").get_by_label("x").check()
    user.page.get_by_role("checkbox", name=HOSTILE).check()
    expect(user.results).to_have_text([HOSTILE])
    assert user.fits_the_screen()
    user.click(HOSTILE)
    expect(user.page.locator("#material-details > *")).to_have_text([HOSTILE, HOSTILE, "__proto__", "x"])
    user.click("Delete material")
    user.confirm("Delete")
    expect(user.verdict).to_have_text("Nothing to compare with")


def test_a_collection_is_checked_exported_renamed_and_deleted(visit, api, collection):
    api.fill(collection, 3)
    api.add(collection, png(1), "m1 again")
    user = visit(api, collection, "manage")

    user.click("Find duplicates")
    expect(user.page.locator("#duplicates span")).to_have_text(["m1", "m1 again"])
    user.click("Merge m1 and m1 again")
    user.page.get_by_role("dialog").get_by_label("m1 again").check()
    user.page.get_by_role("dialog").get_by_role("button", name="Merge").click()
    expect(user.page.locator("#duplicates-note")).to_have_text("0 pairs left.")
    assert sorted(api.ranked(collection, png(1))) == ["m0", "m1 again", "m2"]

    saved = {}
    for kind in ("ZIP", "CSV", "NPZ"):
        with user.page.expect_download() as download:
            user.page.get_by_role("link", name=kind).click()
        assert download.value.suggested_filename == f"{collection}.{kind.lower()}"
        saved[kind] = download.value.path()
    assert zipfile.Path(saved["ZIP"], "manifest.csv").read_bytes() == saved["CSV"].read_bytes()
    assert zipfile.is_zipfile(saved["NPZ"])

    user.page.get_by_label("Collection name").fill("renamed")
    user.page.get_by_text("Stored descriptors").click()
    user.page.get_by_label("lbp_rgb", exact=True).check()
    user.click("Save settings")
    expect(user.page.get_by_role("heading", level=1)).to_have_text("Manage renamed")
    assert api.read("/collections/renamed")["descriptors"] == [*api.settings.descriptors, "lbp_rgb"]

    user.refusals = {404}  # The page may be following the new descriptor's job.
    user.click("Delete collection")
    user.confirm("Delete")
    expect(user.page.locator("#toast")).to_have_text("Deleted “renamed”.")
    assert api.get("/collections/renamed").status_code == 404
