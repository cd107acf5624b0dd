"""The local index's files and background work."""

import os
import shutil
import threading
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from texturefind.errors import UnavailableError
from texturefind.index import vectors
from texturefind.index.checksum import MODULUS, checksum
from texturefind.index.interface import Rows
from texturefind.index.local.candidates import Candidates

NAME, COUNT = "gabor_grey", 4000
VECTORS, INDEX = "vectors.f32", "l1_scaled.faiss"


@pytest.fixture
def large(local):
    local.create(NAME, COUNT)
    local.settle()
    return local


@pytest.fixture
def read(monkeypatch):
    """Grows by the number of vectors in each batch that the database gives."""
    counts, batches = [], vectors.batches

    def counting(*arguments):
        for rows in batches(*arguments):
            counts.append(len(rows.images))
            yield rows

    monkeypatch.setattr(vectors, "batches", counting)
    return counts


@pytest.fixture
def held_build(monkeypatch):
    """Builds stop at their start, and set the first event, until the second is set."""
    begun, released, build = threading.Event(), threading.Event(), Candidates.build

    def waiting(table, rows, measure, check):
        begun.set()
        while not released.wait(0.01):
            check()
        return build(table, rows, measure, check)

    monkeypatch.setattr(Candidates, "build", waiting)
    return begun, released


def files(store):
    return {path.name: path for path in (store.folder / "indexes").glob("*/*")}


def assert_indexed(store, compared):
    store.settle()
    compared.clear()
    store.check()
    assert max(compared) < COUNT / 4


def test_only_what_is_searched_is_loaded_and_only_changes_are_read(local, read):
    local.create(NAME, COUNT)
    assert not read
    local.settle("fc3")
    assert files(local).keys() == {VECTORS, "fc3.faiss"}
    local.add(local.fresh(2))
    local.remove([1])
    local.check(metric="fc3")
    assert read == [COUNT, 2]


def test_a_restart_takes_up_the_files_and_catches_up(large, read, compared, held_build):
    large.remove(range(1, 200))
    shot = large.add(large.fresh(5)).vectors[:1]
    before = large.ask(shot)[1]
    large.close()
    (files(large)[INDEX].parent / "killed.part").touch()
    read.clear()
    compared.clear()
    large.open()
    assert large.ask(shot)[1] == before
    assert read == [5]
    assert max(compared) < COUNT / 4
    assert files(large).keys() == {VECTORS, INDEX}


def flipped(at):
    def damage(path):
        data = bytearray(path.read_bytes())
        data[at(len(data))] ^= 1
        path.write_bytes(data)

    return damage


DAMAGE = {
    "deleted": lambda path: path.unlink(),
    "emptied": lambda path: path.write_bytes(b""),
    "cut to three bytes": lambda path: path.write_bytes(b"abc"),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:-24]),
    "zeroed": lambda path: path.write_bytes(bytes(path.stat().st_size)),
    "a bit at the start": flipped(lambda length: 0),
    "a bit in the middle": flipped(lambda length: length // 2),
    "a bit of a key": flipped(lambda length: length - 24),
    "a bit of the count": flipped(lambda length: length - 16),
}


@pytest.mark.parametrize("name", [VECTORS, INDEX])
def test_a_damaged_file_is_made_again(large, compared, name):
    shot, path = large.fresh(1), files(large)[name]
    before, sound = large.ask(shot)[1], path.read_bytes()
    for how, damage in DAMAGE.items():
        large.close()
        damage(path)
        large.open()
        assert large.ask(shot)[1] == before, how
        large.index.settle()
        assert path.read_bytes() == sound, how
    assert_indexed(large, compared)


@pytest.mark.parametrize("history", ["behind", "other vectors", "other materials"])
def test_files_from_after_a_restored_backup_are_not_believed(local, compared, history):
    local.create(NAME, COUNT)
    local.close()
    database = local.folder / "catalogue.sqlite3"
    backup = database.read_bytes()
    local.open()
    lost = local.add(local.fresh(10))
    local.settle()
    local.close()
    database.write_bytes(backup)
    local.open()
    local.next_key = COUNT + 1
    if history != "behind":
        local.add(*((local.fresh(10), 1) if history == "other vectors" else (lost.vectors, 2)))
    local.check(1, shots=lost.vectors[1:2])
    assert_indexed(local, compared)


def test_removals_that_the_database_has_forgotten_still_show(local, monkeypatch):
    monkeypatch.setattr(vectors, "REMEMBERED_CHANGES", 2)
    rows = local.create(NAME, 50)
    local.settle()
    for image in rows.images[:10]:
        local.remove([image])
    local.check(1, shots=rows.vectors[:1])


@pytest.mark.parametrize("failure", ["no room", "room runs out", "no folder"])
def test_search_goes_on_when_files_cannot_be_written(local, compared, monkeypatch, caplog, failure):
    if failure == "no room":
        monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    elif failure == "no folder":
        (local.folder / "indexes").touch()
    elif Path("/dev/full").exists():
        monkeypatch.setattr(os, "fdopen", full_disk)
    else:
        pytest.skip("needs /dev/full")
    local.create(NAME, COUNT)
    assert_indexed(local, compared)
    assert "stay in memory" in caplog.text
    assert not files(local)


def full_disk(number, mode):
    os.close(number)
    return Path("/dev/full").open(mode)


def test_nothing_waits_for_a_build_and_changes_during_it_survive(local, held_build, compared):
    begun, released = held_build
    rows = local.create(NAME, 1000)
    local.settle()
    local.add(local.fresh(COUNT))
    local.check(1)
    assert begun.wait(30)
    late = local.add(local.fresh(3))
    local.remove(rows.images[:1])
    local.check(1, shots=late.vectors[:1])
    released.set()
    assert_indexed(local, compared)
    local.check(1, shots=late.vectors[:1])
    local.check(1, shots=rows.vectors[:1])


def test_closing_stops_a_build(local, held_build, caplog):
    local.create(NAME, COUNT)
    local.check(1)
    assert held_build[0].wait(30)
    local.index.close()
    assert files(local).keys() == {VECTORS}
    assert not caplog.records
    with pytest.raises(UnavailableError):
        local.check(1)


def test_a_failed_build_is_logged_once_and_search_goes_on(local, monkeypatch, caplog):
    monkeypatch.setattr(Candidates, "build", lambda *_: 1 / 0)
    local.create(NAME, COUNT)
    for _ in range(3):
        local.settle()
        local.check(1)
    assert len(caplog.records) == 1


def test_files_go_with_their_space_but_not_before(large):
    gone, (query, _) = large.space(), large.ask(large.fresh(1))
    large.index.keep_only(set())  # As if the caller had looked just before the space was made.
    assert files(large)
    large.create(NAME)
    large.index.keep_only({large.space().id})
    assert large.index.nearest(gone, query) == []
    assert not list((large.folder / "indexes").iterdir())


def test_deleted_vectors_do_not_pile_up(local):
    local.create(NAME, 10)
    for _ in range(20):
        passing = local.add(local.fresh(300))
        local.settle()
        local.remove(passing.images)
    local.check()
    assert len(local.index._copies[local.space().id].view(0).table) < 1500


def test_the_checksum_adds_up_in_any_order_and_sees_any_change():
    random = np.random.default_rng(0)
    rows = Rows(np.arange(50), np.arange(50) // 2, random.normal(size=(50, 7)).astype(np.float32))
    parts = [Rows(*(column[part] for column in rows)) for part in np.split(random.permutation(50), 5)]
    assert sum(map(checksum, parts)) % MODULUS == checksum(rows)
    changed = [
        rows._replace(images=rows.images[::-1]),
        rows._replace(materials=rows.materials[::-1]),
        rows._replace(vectors=rows.vectors[::-1]),
        rows._replace(vectors=rows.vectors[:, ::-1]),
        rows._replace(vectors=-rows.vectors),
        Rows(rows.materials, rows.images, rows.vectors),
    ]
    assert len({checksum(each) for each in [rows, *changed]}) == 7
