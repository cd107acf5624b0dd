"""Kill the server at random moments. TEXTUREFIND_TEST_KILLS sets how many times."""

import itertools
import os
import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx

from app.catalogue.upkeep.checks import check
from app.settings import Settings
from tests.pictures import png, zipped
from tests.serving import serving_process

KILLS = int(os.environ.get("TEXTUREFIND_TEST_KILLS", "4"))


def picture(number):
    return png(number % 400, size=(64, 64))  # Materials share originals, so deletes must spare some.


class Ledger:
    """What the server has acknowledged. Material `str(number)` is shown by `picture(number)`."""

    def __init__(self):
        self.numbers, self.kept, self.deleted, self.jobs = itertools.count(), set(), set(), []

    def upload(self, api):
        number = next(self.numbers)
        api.add("c", picture(number), str(number), metadata={"number": number})
        self.kept.add(number)

    def delete(self, api):
        if len(self.kept) < 10:
            return self.upload(api)
        number = self.kept.pop()  # Until the reply, it may rightly be there or not.
        assert api.delete(f"/collections/c/materials/{number}").status_code == 204
        return self.deleted.add(number)

    def import_some(self, api):
        numbers = [next(self.numbers) for _ in range(40)]
        archive = zipped({f"{number}.png": picture(number) for number in numbers})
        self.jobs.append((api.start_import("c", archive).raise_for_status().json(), numbers))
        api.finish(self.jobs[-1][0])

    def verify(self, api):
        while self.jobs:
            job, numbers = self.jobs.pop()
            ended = api.finish(job)
            assert (ended["state"], ended["added"], ended["failed"]) == ("done", len(numbers), 0)
            self.kept.update(numbers)
        images = api.items("/collections/c/images", limit=1000)
        stored = {int(image["material"]) for image in images}
        assert len(stored) == len(images)
        assert self.kept <= stored
        assert not self.deleted & stored
        for number in sorted(self.kept)[-3:]:
            found = api.ranked("c", picture(number), k=200, metric="l1")
            assert str(number) in found
            assert not self.deleted & set(map(int, found))


def until_killed(action, api):
    with suppress(httpx.TransportError):
        while True:
            action(api)


def test_nothing_acknowledged_is_lost_and_nothing_deleted_comes_back(tmp_path):
    ledger, chance = Ledger(), random.Random(7)
    for round_number in range(KILLS):
        with serving_process(data_dir=tmp_path) as api, ThreadPoolExecutor(4) as pool:
            ledger.verify(api) if round_number else api.create("c")
            actions = ledger.upload, ledger.upload, ledger.delete, ledger.import_some
            clients = [pool.submit(until_killed, action, api) for action in actions]
            time.sleep(chance.uniform(0.05, 0.9))
            api.process.kill()
            api.process.wait()
            for client in clients:
                client.result()
        assert check(Settings(data_dir=tmp_path)) == []
    with serving_process(data_dir=tmp_path) as api:
        ledger.verify(api)
    assert ledger.kept
    assert ledger.deleted
    print(f"{KILLS} kills: {len(ledger.kept)} kept, {len(ledger.deleted)} deleted")
