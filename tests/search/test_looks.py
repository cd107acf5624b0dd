"""Optional descriptors: turning one on, search by look, and second opinions."""

import numpy as np
import pytest

from tests.pictures import GREEN, RED, dyed, png
from tests.scenes import MATERIALS, jpeg, room, swatch
from tests.serving import eventually, refusal, serving
from texturefind import Client
from texturefind.errors import ModelUnavailableError
from texturefind.models.siglip_tokens import Tokeniser
from texturefind.search import opinion


def turn_on(api, collection):
    stored = api.read(f"/collections/{collection}")["descriptors"]
    api.patch(f"/collections/{collection}", json={"descriptors": [*stored, "siglip"]}).raise_for_status()
    eventually(lambda: not api.read(f"/collections/{collection}")["filling"])


def test_a_download_is_announced_shows_progress_and_can_be_tried_again(toy, stores):
    with serving(**stores) as api, Client(api.url) as client:
        [download] = [row.download for row in client.descriptors() if row.download]
        assert (download.megabytes, download.fetched, download.ready) == (815, 0, False)
        assert "815 MB" in api.send_files("/describe", png(0), descriptor="siglip").json()["detail"]
        assert api.post("/descriptors/siglip/download").json()["fetched"] == 0.5
        toy.faults.append(ModelUnavailableError("No route."))
        toy.arrives.set()
        assert refusal(api.post("/descriptors/siglip/download")) == (503, "model_unavailable")
        client.download("siglip")
        assert api.send_files("/describe", png(0), descriptor="siglip").is_success
        assert refusal(api.post("/descriptors/classic/download")) == (422, "invalid_request")


def test_words_find_by_look_after_names(toy, stores):
    toy.arrives.set()
    with serving(**stores) as api:
        api.create("c", ["classic"])
        for name, colour in (("a", RED), ("b", GREEN), ("Meadow", RED)):
            api.add("c", dyed(1, colour), name, metadata={"code": name})
        assert api.ranked("c", text="meadow") == ["Meadow"]
        turn_on(api, "c")
        assert api.ranked("c", text="meadow") == ["Meadow", "b", "a"]
        assert api.ranked("c", text="meadow", filter={"code": "a"}) == ["a"]
        assert api.ranked("c", dyed(1, GREEN, 1), text="embers", colour=0)[-1] == "b"


def test_a_second_opinion_reorders_but_adds_no_confidence(toy, stores):
    toy.arrives.set()
    with serving(**stores) as api:
        api.create("c", ["robust"])
        images = api.fill("c", 4)
        alone = api.search("c", png(1, 1)).json()["results"]
        turn_on(api, "c")
        api.patch(f"/collections/c/images/{images[3]['id']}", json={"material": "m3 moved"})
        fused, without = (
            api.search("c", png(1, 1), second_opinion=on).json()["results"] for on in (True, False)
        )
        assert [each["distance"] for each in without] == [each["distance"] for each in alone]
        assert fused[0]["material"] == "m1"
        assert fused[-1]["distance"] > alone[-1]["distance"]
        assert fused[0]["confidence"] >= alone[0]["confidence"]
        assert sum(each["confidence"] for each in fused) <= sum(each["confidence"] for each in alone) + 1e-9
        [only] = api.search("c", png(1, 1), k=1).json()["results"]
        assert only == fused[0]


def test_the_opinion_is_a_cosine_after_whitening_by_the_views_covariance():
    rng = np.random.default_rng(0)
    shots, stored = (rng.normal(size=shape).astype(np.float32) / 8 for shape in ((2, 80), (5, 3, 80)))
    residues = (stored - stored.mean(1, keepdims=True)).reshape(-1, 80)
    metric = np.linalg.inv(residues.T @ residues / 5 + 0.01 * np.eye(80))

    def cosine(one, other):
        return one @ metric @ other / np.sqrt(one @ metric @ one * (other @ metric @ other))

    expected = [
        np.mean([1 - max(cosine(shot, view) for view in views) for shot in shots]) for views in stored
    ]
    assert opinion.distances(shots, stored) == pytest.approx(expected, abs=1e-4)


def test_text_is_cut_into_its_likeliest_pieces():
    pieces = [
        ("<pad>", 0),
        ("</s>", 0),
        ("<unk>", 0),
        ("▁", -1),
        ("▁oak", -9),
        ("▁o", -2),
        ("ak", -3),
        ("s", -1),
    ]
    assert Tokeniser(pieces)(" OAKS,  é/ ").tolist() == [5, 6, 7, 3, 3 + 0xC3, 3 + 0xA9, *[1] * 58]
    assert Tokeniser(pieces)("s" * 99).tolist() == [3, *[7] * 62, 1]


@pytest.mark.slow
def test_siglip_itself_finds_materials_by_look_and_by_photo(stores):
    with serving(**stores) as api:
        api.create("c", ["robust", "siglip"])
        for number, material in enumerate(MATERIALS):
            api.add("c", jpeg(swatch(material)), f"m{number}")
        assert [api.ranked("c", text=text)[0] for text in ("wooden boards", "terrazzo", "plaid")] == [
            "m0",
            "m1",
            "m4",
        ]
        assert api.ranked("c", jpeg(room(MATERIALS[0])))[0] == "m0"
