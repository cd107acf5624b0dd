"""Several processes on one PostgreSQL database and S3 store."""

import os
import shlex
import subprocess

import pytest

from tests.pictures import png, zipped
from tests.serving import eventually, refusal, serving, spawned
from texturefind.catalogue.checks import check


def test_a_change_on_one_replica_shows_at_once_on_another(shared_stores, tmp_path):
    with (
        serving(**shared_stores) as one,
        serving(**shared_stores | {"data_dir": tmp_path / "other"}) as other,
    ):
        one.create("c")
        for number in range(10):
            writer, reader = (one, other) if number % 2 else (other, one)
            image = writer.add("c", png(number), f"m{number}", metadata={"all": True})
            assert reader.ranked("c", png(number, 1), filter={"all": True})[0] == f"m{number}"
            assert reader.get(f"/collections/c/images/{image['id']}/file").content == png(number)
            if number % 3 == 0:
                writer.delete(f"/collections/c/images/{image['id']}")
                assert f"m{number}" not in reader.ranked("c", png(number))


@pytest.mark.slow
def test_a_killed_workers_share_is_taken_over_and_stored_exactly_once(shared_stores):
    with serving(run_jobs=False, **shared_stores) as api:
        archive = zipped({f"m{number}.png": png(number, size=(64, 64)) for number in range(320)})
        job = api.start_import(api.create("c"), archive).json()
        with spawned("worker", lease_seconds=2, **shared_stores):
            eventually(lambda: api.read(f"/jobs/{job['id']}")["processed"])
        assert api.read(f"/jobs/{job['id']}")["state"] == "running"
        with spawned("worker", **shared_stores), spawned("worker", **shared_stores):
            ended = api.finish(job)
        assert (ended["state"], ended["processed"], ended["added"]) == ("done", 320, 320)
        assert sorted(image["material"] for image in api.items("/collections/c/images")) == sorted(
            f"m{n}" for n in range(320)
        )
        assert check(api.settings) == []


@pytest.mark.slow
def test_requests_get_503_while_the_database_restarts_and_then_recover(shared_stores):
    pg_ctl = shlex.split(os.environ["TEXTUREFIND_TEST_PG_CTL"])
    with serving(**shared_stores) as api:
        api.fill(api.create("c"), 2)
        job = api.start_import(
            "c", zipped({f"i{n}.png": png(n + 10, size=(64, 64)) for n in range(100)})
        ).json()
        subprocess.run([*pg_ctl, "stop", "--mode", "fast"], check=True)
        try:
            replies = [api.search("c", png(1)), api.upload("c", png(2), "m2"), api.get("/healthz")]
        finally:
            subprocess.run([*pg_ctl, "restart"], check=True)  # With the options that it last had.
        assert [(*refusal(reply), reply.headers["retry-after"]) for reply in replies] == [
            (503, "unavailable", "2")
        ] * 3
        assert api.ranked("c", png(1, 1))[0] == "m1"
        assert api.finish(job)["added"] == 100
