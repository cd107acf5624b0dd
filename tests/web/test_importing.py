import pytest
from playwright.sync_api import expect

from tests.pictures import png, zipped
from tests.web.visitor import as_file
from texturefind.cli.folder_import import FolderImport
from texturefind.client import Client


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def contents(api, collection):
    images = api.items(f"/collections/{collection}/images")
    return sorted((each["material"], each["filename"], each["sha256"], each["metadata"]) for each in images)


def test_a_zip_with_a_manifest_imports_and_names_what_went_wrong(visit, api, collection):
    user = visit(api, collection, "import")
    archive = as_file(zipped({"a.png": png(1), "b.png": png(2), "torn.png": png(3)[:900]}), "spring.zip")
    user.choose("Choose a CSV", as_file(b"File;Name;Price\na.png;Oak;12,5\ntorn.png;Elm;3\n", "prices.csv"))
    user.choose("Choose a ZIP or pictures", archive)
    job = user.page.locator(".job").first
    expect(job).to_contain_text("Added 2 pictures; 1 failed.")
    user.page.reload()  # The report stays until it is dismissed.
    expect(job).to_contain_text("Added 2 pictures; 1 failed.")
    expect(job.locator(".failures dt")).to_have_text(["torn.png"])
    expect(job.locator(".failures dd")).to_contain_text("damaged")
    expect(job.locator(".warnings dt")).to_have_text(["b.png"])
    job.get_by_role("link", name="See the catalogue").click()
    expect(user.materials).to_have_text(["b", "Oak"])
    expect(user.page.locator("#materials .details").last).to_have_text("price 12.5")

    user.refusals = {422}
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
    with Client(api.url) as client:
        added = FolderImport(client, api.create(f"{collection}-cli"), folder).run(lambda _: None).added
    assert added >= 2

    user = visit(api, collection, "import")
    if how == "drop":
        user.drop(folder)
    else:
        user.choose("Choose a folder", folder)
    expect(user.page.locator(".job")).to_contain_text(f"Added {added} pictures.")
    assert contents(api, collection) == contents(api, f"{collection}-cli")


def test_a_folder_dropped_on_the_empty_page_starts_a_collection(own_server, visit, tmp_path):
    user = visit(server := own_server())
    user.drop(write(tmp_path / "Tiles", {"a.png": png(1)}))
    expect(user.page.get_by_role("dialog").get_by_label("Name")).to_have_value("Tiles")
    user.click("Create")
    expect(user.page.locator(".job")).to_contain_text("Added 1 picture.")
    assert server.ranked("Tiles", png(1, 1)) == ["a"]


def test_an_import_is_picked_up_after_a_reload_and_can_be_cancelled(own_server, visit):
    server = own_server(run_jobs=False)
    user = visit(server, server.create("tiles"), "import")
    user.choose("Choose a ZIP or pictures", [as_file(png(number), f"{number}.png") for number in range(3)])
    expect(user.page.locator(".job")).to_contain_text("0 of 3 files")
    user.page.reload()
    expect(user.page.locator(".job")).to_contain_text("0 of 3 files")
    user.click("Cancel")
    expect(user.page.locator(".job")).to_contain_text("Cancelled.")
    assert [job["state"] for job in server.items("/collections/tiles/jobs")] == ["cancelled"]
