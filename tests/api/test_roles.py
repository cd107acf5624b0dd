"""Which of a catalogue's pictures are searched, and what of each."""

import csv
import io
import json
import uuid
import zipfile

import pytest
from typer.testing import CliRunner

from tests.pictures import png, zipped
from tests.scenes import CURTAIN, MATERIALS, ROOM_SIZE, corners, jpeg, overlap, room, swatch
from tests.serving import eventually, refusal
from texturefind.catalogue.checks import check
from texturefind.cli import cli

OAK, TERRAZZO, _, _, TARTAN, _ = MATERIALS


@pytest.fixture
def shop(api):
    return api.create(f"shop-{uuid.uuid4().hex}", ["robust", "classic"])


def update(api, collection, image, **changes):
    return api.patch(f"/collections/{collection}/images/{image['id']}", json=changes)


def roles(api, collection):
    return [image["role"] for image in api.items(f"/collections/{collection}/images")]


def found_images(api, collection, photo, **fields):
    return [result["image_id"] for result in api.search(collection, photo, **fields).json()["results"]]


def test_a_room_is_searched_only_while_its_material_has_nothing_better(api, shop):
    photo = jpeg(room(OAK))
    scene = api.add(shop, photo, OAK)
    assert (scene["role"], scene["role_chosen"], found_images(api, shop, photo)) == (
        "surface",
        False,
        [scene["id"]],
    )

    sample = api.add(shop, jpeg(swatch(OAK)), OAK)
    assert roles(api, shop) == ["display", "surface"]
    for descriptor in ("robust", "classic"):
        assert found_images(api, shop, photo, descriptor=descriptor) == [sample["id"]]
    assert api.add(shop, jpeg(room(OAK, curtain="Denim")), OAK)["role"] == "display"

    api.delete(f"/collections/{shop}/images/{sample['id']}").raise_for_status()
    assert roles(api, shop) == ["surface", "surface"]
    eventually(lambda: found_images(api, shop, photo) == [scene["id"]])


def test_a_chosen_role_holds_until_it_is_given_back(api, shop):
    photo = jpeg(room(OAK))
    api.add(shop, jpeg(swatch(OAK)), OAK)
    scene = api.add(shop, photo, OAK, role="surface")
    assert (scene["role"], found_images(api, shop, photo)) == ("surface", [scene["id"]])
    assert update(api, shop, scene, role="auto").json()["role"] == "display"
    assert scene["id"] not in found_images(api, shop, photo)
    assert update(api, shop, scene, role="surface").json()["role_chosen"]
    assert found_images(api, shop, photo) == [scene["id"]]


def test_a_display_picture_is_never_searched_but_can_be_searched_by(api, collection):
    api.fill(collection, 3)
    shown = api.add(collection, png(1, shot=1), "shown", role="display")
    path = f"/collections/{collection}/images/{shown['id']}"
    assert "shown" not in api.ranked(collection, png(1, shot=1))
    assert api.read(f"{path}/descriptors") == {"descriptors": {}}
    assert api.read(f"{path}/similar")["results"][0]["material"] == "m1"
    assert api.get(f"{path}/thumbnail").status_code == 200

    api.patch(f"/collections/{collection}", json={"descriptors": ["car2d_kl", "gmrf_kl"]}).raise_for_status()
    eventually(lambda: not api.read(f"/collections/{collection}")["filling"])
    assert "shown" not in api.ranked(collection, png(1, shot=1), descriptor="gmrf_kl")
    assert check(api.settings) == []

    again = api.upload(collection, png(1, shot=1), "shown", role="surface")
    assert (again.status_code, again.json()["id"]) == (200, shown["id"])
    assert api.ranked(collection, png(1, shot=1), k=1) == ["shown"]


def test_an_owner_moves_the_surface_of_every_descriptor_and_moves_it_back(api, shop):
    api.add(shop, jpeg(swatch(TERRAZZO)), "other")
    image, cloth = api.add(shop, jpeg(room(OAK)), "mine"), jpeg(swatch(TARTAN))

    def distances():
        replies = (api.search(shop, cloth, descriptor=name).json() for name in ("robust", "classic"))
        return [
            each["distance"] for reply in replies for each in reply["results"] if each["material"] == "mine"
        ]

    before = distances()
    for mark in ("625,150", "565,25,120,260"):
        marked = update(api, shop, image, mark=mark).json()
        assert marked["mark"] == mark
        assert overlap(marked["surface"]["outline"], corners(*CURTAIN), ROOM_SIZE) > 0.5
        assert all(now < old - 0.1 for now, old in zip(distances(), before, strict=True))
    assert api.upload(shop, jpeg(room(OAK)), "mine").json() == marked
    assert update(api, shop, image, mark="").json() == image
    assert distances() == before


@pytest.mark.parametrize(
    "changes", [{"mark": "999,5"}, {"mark": "0,0,999,99"}, {"mark": "here"}, {"role": "main"}], ids=str
)
def test_a_bad_correction_changes_nothing(api, collection, changes):
    [image] = api.fill(collection, 1)
    assert refusal(update(api, collection, image, **changes)) == (422, "invalid_request")
    assert api.items(f"/collections/{collection}/images") == [image]


def test_adding_the_network_finds_the_surfaces_again_for_every_descriptor(api):
    name, photo = api.create(f"grown-{uuid.uuid4().hex}", ["classic"]), jpeg(room(OAK))
    assert api.add(name, photo, OAK)["surface"]["area"] > 0.9
    api.patch(f"/collections/{name}", json={"descriptors": ["classic", "robust"]}).raise_for_status()
    eventually(lambda: not api.read(f"/collections/{name}")["filling"])
    [image] = api.items(f"/collections/{name}/images")
    assert image["surface"]["area"] < 0.7
    assert api.search(name, photo).json()["results"][0]["distance"] == pytest.approx(0, abs=1e-4)


@pytest.mark.parametrize("dropped", ["manifest.json", "manifest.csv"])
def test_roles_and_marks_survive_an_export(api, collection, dropped):
    first, _ = api.fill(collection, 2)
    api.add(collection, png(0, shot=1), "m0", role="display")
    update(api, collection, first, mark="10,10,80,80").raise_for_status()
    with zipfile.ZipFile(io.BytesIO(api.get(f"/collections/{collection}/export").content)) as archive:
        files = {name: archive.read(name) for name in archive.namelist() if name != dropped}
    copy = api.create(f"{collection}-copy")
    assert api.import_all(copy, zipped(files))["added"] == 3

    def uses(name):
        fields = ("sha256", "role", "role_chosen", "mark", "surface")
        return sorted(
            json.dumps([image[field] for field in fields])
            for image in api.items(f"/collections/{name}/images")
        )

    assert uses(copy) == uses(collection)


def test_a_sheet_sets_the_roles_of_new_and_stored_pictures(api, collection, tmp_path):
    api.add(collection, png(0), "a")
    for number, name in enumerate("abc"):
        (tmp_path / f"{name}.png").write_bytes(png(number))
    with (tmp_path / "manifest.csv").open("w") as file:
        rows = [
            ("File", "Material", "Image role"),
            ("a.png", "a", "Display"),
            ("b.png", "b", ""),
            ("c.png", "c", "hero"),
        ]
        csv.writer(file).writerows(rows)
    output = CliRunner().invoke(cli, ["import", collection, str(tmp_path), "--url", api.url]).output
    assert "surface or display, not 'hero'" in " ".join(output.split())
    assert roles(api, collection) == ["display", "surface"]


def test_the_commands_set_a_role_and_a_mark(api, collection, tmp_path):
    (photo := tmp_path / "photo.png").write_bytes(png(0))

    def run(*words):
        return json.loads(CliRunner().invoke(cli, ["images", *words, "--url", api.url]).output)

    image = run("add", collection, "m0", str(photo), "--role", "display")
    changed = run("update", collection, image["id"], "--role", "auto", "--mark", "0,0,64,64")
    assert (image["role"], changed["role"], changed["surface"]["area"]) == ("display", "surface", 0.25)
