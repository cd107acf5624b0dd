"""What only PostgreSQL has: several servers, read replicas, cache tables and privileges."""

import time
import uuid
from contextlib import closing

import pytest
from sqlalchemy import event, make_url, text

from texturefind.errors import UnavailableError
from texturefind.index.backends import open_index
from texturefind.storage.database import Database

NAME, COUNT = "gabor_grey", 3000


def run(store, statement):
    with store.database.write("test") as connection:
        result = connection.execute(text(statement))
        return result.scalars().all() if result.returns_rows else None


def cache_tables(store):
    return run(store, "SELECT tablename FROM pg_tables WHERE tablename LIKE 'points%'")


def statements_of(database):
    seen = []
    event.listen(database.engine, "before_cursor_execute", lambda *event: seen.append(event[2]))
    return seen


@pytest.fixture
def large(postgres):
    postgres.create(NAME, COUNT)
    postgres.settle()
    return postgres


@pytest.mark.parametrize("count", [50, COUNT])
def test_servers_share_tables_and_see_each_others_changes(postgres, compared, count):
    postgres.create(NAME, count)
    servers = postgres.index, postgres.another_index()
    for postgres.index in servers:
        postgres.settle()
    assert len(cache_tables(postgres)) == (count == COUNT)
    compared.clear()
    twin = postgres.add(postgres.fresh(1))
    for postgres.index in servers:
        assert postgres.ask(twin.vectors)[1][0].image == twin.images[0]
    postgres.remove(twin.images)
    for postgres.index in servers:
        postgres.check(1, shots=twin.vectors)
    assert max(compared) < 1000


def test_a_table_is_kept_up_made_again_when_dropped_and_goes_with_its_space(large):
    [table] = cache_tables(large)
    large.remove(range(1, 201))
    large.add(large.fresh(300))
    large.settle()
    assert run(large, f"SELECT count(*) FROM texturefind_index.{table}") == [COUNT + 100]
    run(large, "DROP SCHEMA texturefind_index CASCADE")
    large.check(1)
    large.settle()
    large.index.keep_only(set())  # As if the caller had looked just before the space was made.
    [table] = cache_tables(large)
    run(large, f"DROP TABLE texturefind_index.{table}")
    large.check(1)
    large.settle()
    assert len(cache_tables(large)) == 1
    large.create(NAME)
    large.index.keep_only(set())
    assert not cache_tables(large)


def test_vectors_past_pgvectors_limit_on_dimensions_are_indexed(postgres, compared):
    postgres.create("steerable_rgb", 2000)
    postgres.settle()
    compared.clear()
    postgres.check(1)
    assert max(compared) < 1000


def test_a_replica_is_used_only_while_it_is_up_and_has_caught_up(large, caplog):
    """The replica is a copy of the database, which stays behind."""
    url = make_url(large.url)
    copy = url.set(database=f"{url.database}_copy")
    large.close()
    with closing(Database(url.set(database="postgres"))) as server, closing(Database(copy)) as large.replica:
        admin = server.engine.execution_options(isolation_level="AUTOCOMMIT")
        with admin.connect() as connection:
            connection.execute(text(f"CREATE DATABASE {copy.database} TEMPLATE {url.database}"))
        try:
            large.open()
            on_primary, on_replica = statements_of(large.database), statements_of(large.replica)
            large.check(1)
            assert [any("<->" in each for each in seen) for seen in (on_primary, on_replica)] == [False, True]
            large.check(1, shots=large.add(large.fresh(1)).vectors)
            assert any("<->" in each for each in on_primary)
        finally:
            with admin.connect() as connection:
                connection.execute(text(f"DROP DATABASE {copy.database} WITH (FORCE)"))
        large.check(2)
        assert caplog.text.count("the read replica failed") == 1


def test_closing_interrupts_a_build(postgres, caplog):
    postgres.create(NAME, COUNT)
    waiting = (
        "SELECT count(*) FROM pg_locks WHERE NOT granted AND relation = 'texturefind_index.caches'::regclass"
    )
    with postgres.database.write("blocker") as blocker:
        blocker.execute(text("LOCK texturefind_index.caches IN SHARE MODE"))
        postgres.check(1)
        deadline = time.monotonic() + 60
        while run(postgres, waiting) == [0]:
            assert time.monotonic() < deadline
            time.sleep(0.05)
        postgres.index.close()
    assert not cache_tables(postgres)
    assert not caplog.records


def test_a_user_without_the_privileges_is_told_the_cure(postgres):
    user = f"user_{uuid.uuid4().hex}"
    run(postgres, f"CREATE ROLE {user} LOGIN PASSWORD 'test'")
    run(postgres, "DROP SCHEMA texturefind_index CASCADE; DROP EXTENSION vector")
    try:
        with closing(Database(make_url(postgres.url).set(username=user, password="test"))) as database:
            for cure in ("CREATE EXTENSION vector", "CREATE SCHEMA texturefind_index AUTHORIZATION"):
                with pytest.raises(UnavailableError, match=cure):
                    open_index(database, None, postgres.folder)
                run(postgres, f"{cure} {user}" if "SCHEMA" in cure else cure)
            open_index(database, None, postgres.folder).close()
    finally:
        run(postgres, f"DROP OWNED BY {user}; DROP ROLE {user}")
