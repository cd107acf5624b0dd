import io
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import numpy as np
import pytest
from PIL import ExifTags, Image

from tests.pictures import encoded, png, texture
from tests.serving import QUICK, eventually, refusal
from texturefind.features import describe


def stored_names(api, fragment):
    return [name for name in api.catalogue.files.names() if fragment in name]


def test_an_upload_is_kept_whole(api, collection):
    reply = api.upload(collection, png(1, size=(150, 100)), "Oak 12", metadata={"kind": "wood"})
    image = reply.json()
    assert reply.status_code == 201
    assert (image["material"], image["width"], image["height"]) == ("Oak 12", 150, 100)
    path = f"/collections/{collection}/images/{image['id']}"
    assert api.read(path) == image
    original = api.get(f"{path}/file")
    assert (original.content, original.headers["content-type"]) == (png(1, size=(150, 100)), "image/png")
    assert api.read(f"{path}/descriptors")["descriptors"] == {
        name: describe(texture(1, size=(150, 100)), name).tolist() for name in QUICK
    }


def test_the_same_upload_again_is_the_same_image_with_merged_metadata(api, collection):
    first = api.add(collection, png(1), "oak", metadata={"kind": "wood", "price": 5})
    again = api.upload(collection, png(1), "oak", metadata={"price": 6})
    assert (again.status_code, again.json()["id"]) == (200, first["id"])
    assert again.json()["metadata"] == {"kind": "wood", "price": 6}
    assert api.upload(collection, png(1), "ash").status_code == 201
    assert api.upload(collection, png(1), "oak", region="0,0,64,64").status_code == 201
    assert api.upload(collection, png(1), "oak", region="0, 0, 64.0, 64").status_code == 200


def test_simultaneous_twins_make_one_image(api, collection):
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(lambda _: api.upload(collection, png(2), "oak"), range(6)))
    assert sorted(reply.status_code for reply in replies) == [200] * 5 + [201]
    [image_id] = {reply.json()["id"] for reply in replies}
    eventually(lambda: not api.catalogue.sweep())
    assert api.get(f"/collections/{collection}/images/{image_id}/file").content == png(2)


def test_deleting_removes_an_image_everywhere_but_spares_a_shared_original(api, collection):
    oak, ash = (api.add(collection, png(9001), material) for material in ("oak", "ash"))
    path = f"/collections/{collection}"
    assert api.delete(f"{path}/images/{oak['id']}").status_code == 204
    for ending in ("", "/file", "/thumbnail", "/descriptors", "/similar"):
        assert refusal(api.get(f"{path}/images/{oak['id']}{ending}")) == (404, "not_found")
    assert refusal(api.get(f"{path}/materials/oak")) == (404, "not_found")
    assert api.ranked(collection, png(9001)) == ["ash"]
    eventually(lambda: not stored_names(api, oak["id"]))
    assert api.get(f"{path}/images/{ash['id']}/file").content == png(9001)

    api.delete(path)
    eventually(lambda: not stored_names(api, ash["sha256"]) + stored_names(api, ash["id"]))


def test_an_image_belongs_to_its_own_collection(api, collection):
    [image], other = api.fill(collection, 1), api.create(f"{collection}-2")
    assert refusal(api.delete(f"/collections/{other}/images/{image['id']}")) == (404, "not_found")
    assert api.items(f"/collections/{other}/images", sha256=image["sha256"]) == []


def test_pages_stay_right_while_images_are_deleted(api, collection):
    stored, path = api.fill(collection, 7), f"/collections/{collection}/images"
    first = api.read(path, limit=3)
    api.delete(f"{path}/{stored[2]['id']}")
    assert first["items"] + api.items(path, limit=3, cursor=first["next"]) == stored
    assert api.items(path, material="m4") == [stored[4]]
    assert api.items(path, sha256=[stored[1]["sha256"], stored[5]["sha256"]]) == [stored[1], stored[5]]


def test_a_thumbnail_is_upright_and_has_no_location(api, collection):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitude] = (50.0, 5.0, 0.0)
    image = api.add(collection, encoded(texture(1, size=(800, 400)), "JPEG", exif=exif), "oak")
    content = api.get(f"/collections/{collection}/images/{image['id']}/thumbnail").content
    thumbnail = Image.open(io.BytesIO(content))
    assert (image["width"], image["height"]) == (400, 800)
    assert thumbnail.size == (181, 362)
    assert not thumbnail.getexif()


@pytest.mark.parametrize(
    ("file", "expected", "cause"),
    [
        (b"", (415, "not_a_picture"), "empty"),
        (b"%PDF-1.7 and so on", (415, "not_a_picture"), "PDF"),
        (encoded(texture(1), "JPEG")[:2000], (415, "not_a_picture"), "cut short"),
        (png(1, size=(47, 200)), (422, "unusable_picture"), "47×200"),
        (encoded(np.zeros((1, 4000, 3), np.uint8)), (422, "unusable_picture"), "narrow"),
    ],
    ids=["empty", "pdf", "truncated", "small", "strip"],
)
def test_a_bad_file_is_refused_by_cause_and_nothing_is_stored(api, collection, file, expected, cause):
    reply = api.upload(collection, file, "oak")
    assert refusal(reply) == expected
    assert cause in reply.json()["detail"]
    assert api.items(f"/collections/{collection}/materials") == []


@pytest.mark.parametrize(
    "fields",
    [
        {"material": ""},
        {"material": "a\nb"},
        {"metadata": "[]"},
        {"metadata": '{"a": NaN}'},
        {"metadata": r'{"a": "\ud800"}'},
        {"tag": "x"},
    ],
)
def test_bad_fields_are_refused(api, collection, fields):
    assert refusal(api.upload(collection, png(1), **{"material": "oak"} | fields)) == (422, "invalid_request")


def test_flat_and_grey_pictures_give_finite_distances(api, collection):
    flat, grey = encoded(np.full((64, 64, 3), 200, np.uint8)), encoded(texture(1)[..., 0])
    for name, file in {"flat": flat, "grey": grey, "colour": png(2)}.items():
        api.add(collection, file, name)
    for descriptor in QUICK:
        for name, file in {"flat": flat, "grey": grey}.items():
            results = api.search(collection, file, descriptor=descriptor).json()["results"]
            assert results[0]["material"] == name
            assert np.isfinite([result["distance"] for result in results]).all()


def test_a_files_name_stays_text_in_headers(api, collection):
    name = '../é"; x=<b>.html'
    reply = api.post(
        f"/collections/{collection}/images", files={"file": (name, png(1))}, data={"material": "oak"}
    )
    headers = api.get(f"/collections/{collection}/images/{reply.json()['id']}/file").headers
    assert headers["content-disposition"].endswith(f"UTF-8''{quote(reply.json()['filename'], safe='')}")
    assert (headers["content-type"], headers["x-content-type-options"]) == ("image/png", "nosniff")
