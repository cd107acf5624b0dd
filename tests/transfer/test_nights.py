"""A shop changes from night to night, and the catalogue follows."""

import copy
import random
import time

import pytest

from tests.operation.test_kills import forked_server
from tests.pictures import zipped
from tests.transfer.shop import FORMATS, Item, assert_mirrors, catalogue_of, files_of, nights, write
from texturefind.catalogue.checks import check
from texturefind.settings import Settings


@pytest.mark.parametrize("kind", FORMATS)
def test_after_each_night_the_catalogue_equals_one_imported_afresh(api, command, collection, tmp_path, kind):
    history = []
    for night, items in enumerate(nights()):
        folder = write(tmp_path / "shop", files_of(items, kind))
        assert command("import", collection, folder, "--sync", "--yes")[0] == 0
        assert command("import", f"{collection}-{night}", folder)[0] == 0
        history.append(catalogue_of(api, collection))
        assert history[-1] == catalogue_of(api, f"{collection}-{night}")
        assert_mirrors(api, collection, items, kind)

    # A night with no change does not use up the undo.
    assert (
        "0 to add, 0 to rename, 0 to change, 0 to remove"
        in command("import", collection, folder, "--sync", "--yes")[1]
    )
    for expected in (history[1], history[2]):
        assert command("undo", collection, "--yes")[0] == 0
        assert catalogue_of(api, collection) == expected


def edit(items, rng, numbers):
    """Make one random change to a shop. Names come from a small pool, so that they pass from item to item."""
    one, other = rng.sample(list(items.values()), 2)
    number = next(numbers)
    free = sorted({f"Name {n}" for n in range(len(items) + 3)} - {item.name for item in items.values()})
    match rng.randrange(9):
        case 0 | 1:
            items[f"A{number}"] = Item(rng.choice(free), {f"{number}.png": number})
        case 2:
            one.name = rng.choice(free)
        case 3:
            one.name, other.name = other.name, one.name
        case 4:
            one.pictures, other.pictures = other.pictures, one.pictures
        case 5:
            one.pictures[rng.choice([*one.pictures, f"{number}.png"])] = number
        case 6:
            one.price, one.sale = rng.randrange(5, 99), rng.choice([None, 4.5])
        case 7 if len(one.pictures) > 1:
            other.pictures.update([one.pictures.popitem()])
        case 8 if len(items) > 4:
            del items[rng.choice(list(items))]


def random_nights(seed, count):
    rng, numbers = random.Random(seed), iter(range(100, 10_000))
    items = {f"A{n}": Item(f"Name {n}", {f"{n}.png": n}) for n in range(8)}
    for _ in range(count):
        yield copy.deepcopy(items)
        for _ in range(rng.randrange(1, 9)):
            edit(items, rng, numbers)


def start_sync(api, collection, items, kind):
    archive = zipped({f"shop/{name}": content for name, content in files_of(items, kind).items()})
    reply = api.send_files(f"/collections/{collection}/imports", archive, sync=True, allow_removals=99)
    return reply.raise_for_status().json()


@pytest.mark.parametrize(("seed", "kind"), list(enumerate(["csv", "shopify", "folders"])))
def test_random_edits_are_mirrored_and_can_be_undone(api, collection, seed, kind):
    for night, items in enumerate(random_nights(seed, 6)):
        before = catalogue_of(api, collection)
        assert api.finish(start_sync(api, collection, items, kind))["failures"] == []
        assert_mirrors(api, collection, items, kind)
        if night % 2 and (after := catalogue_of(api, collection)) != before:
            for expected in (before, after):
                api.finish(api.post(f"/collections/{collection}/imports", data={"undo": True}).json())
                assert catalogue_of(api, collection) == expected


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "kind"), list(enumerate(FORMATS, 10)))
def test_random_edits_are_mirrored_whenever_the_server_is_killed(tmp_path, seed, kind):
    rng = random.Random(seed)
    for night, items in enumerate(random_nights(seed, 4)):
        items |= {f"B{n}": Item(f"Filler {n}", {f"f{n}.png": 1000 * night + 20_000 + n}) for n in range(40)}
        with forked_server(tmp_path) as (api, _):
            if not night:
                api.create("c")
            job = start_sync(api, "c", items, kind)
            time.sleep(rng.uniform(0, 0.4))
        assert check(Settings(data_dir=tmp_path)) == []
        with forked_server(tmp_path) as (api, _):
            if rng.random() < 0.5:  # Half of the time, the owner gives up and starts again.
                api.post(f"/jobs/{job['id']}/cancel")
                job = start_sync(api, "c", items, kind)
            assert api.finish(job)["failures"] == []
            assert_mirrors(api, "c", items, kind)
            api.finish(start_sync(api, fresh := api.create(f"fresh {night}"), items, kind))
            assert catalogue_of(api, "c") == catalogue_of(api, fresh)
