"""Kill the server at random moments. TEXTUREFIND_TEST_KILLS sets how many times."""

import itertools
import multiprocessing
import os
import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import httpx
import pytest

from tests.operation import preloaded
from tests.pictures import png, zipped
from tests.serving import Api, await_health, free_port
from texturefind.catalogue.checks import check
from texturefind.settings import Settings

KILLS = int(os.environ.get("TEXTUREFIND_TEST_KILLS", "8"))
KILLS_A_FOLDER = 20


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
        numbers = [next(self.numbers) for _ in range(20)]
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


@contextmanager
def forked_server(folder):
    """A real server in a process of its own.

    It starts quickly, as a copy of one that has loaded everything.
    """
    context, port = multiprocessing.get_context("forkserver"), free_port()
    context.set_forkserver_preload(["tests.operation.preloaded"])
    process = context.Process(target=preloaded.serve, args=(folder, port))
    process.start()
    try:
        with Api(f"http://127.0.0.1:{port}") as api:
            await_health(api, process.is_alive)
            yield api, process
    finally:
        process.kill()
        process.join()


@pytest.mark.parametrize("seed", range(0, KILLS, KILLS_A_FOLDER))
@pytest.mark.slow
def test_nothing_acknowledged_is_lost_and_nothing_deleted_comes_back(tmp_path, seed):
    ledger, rng = Ledger(), random.Random(seed)
    for round_number in range(min(KILLS_A_FOLDER, KILLS - seed)):
        with forked_server(tmp_path) as (api, process), ThreadPoolExecutor(4) as pool:
            if round_number:
                ledger.verify(api)
            else:
                api.create("c")
                for _ in range(14):
                    ledger.delete(api)
            actions = ledger.upload, ledger.upload, ledger.delete, ledger.import_some
            clients = [pool.submit(until_killed, action, api) for action in actions]
            time.sleep(rng.uniform(0.01, 0.3))
            process.kill()
            process.join()
            for client in clients:
                client.result()
        assert check(Settings(data_dir=tmp_path)) == []
    with forked_server(tmp_path) as (api, _):
        ledger.verify(api)
    assert ledger.kept
    assert ledger.deleted
