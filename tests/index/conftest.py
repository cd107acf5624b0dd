"""A real store of bare vectors, on which collections count as large from 2,000 on."""

import itertools
import uuid
from contextlib import ExitStack, closing

import numpy as np
import pytest
from sqlalchemy import delete, insert, select

from tests.index import plain
from texturefind.features import lookup
from texturefind.index import ranking, vectors
from texturefind.index.backends import open_index
from texturefind.index.dissimilarity import Measure
from texturefind.index.interface import Query, Rows
from texturefind.index.statistics import Moments
from texturefind.storage import tables
from texturefind.storage.database import Database, sqlite_url


class Store:
    """One collection of one descriptor. Keys are given by the test, so that a history can be replayed."""

    def __init__(self, url, folder):
        self.url, self.folder, self.replica = url, folder, None
        self.seeds = itertools.count(1)
        self.open()

    def open(self):
        self._stack = ExitStack()
        self.database = self._stack.enter_context(closing(Database(self.url)))
        self.database.migrate()
        self.index = self.another_index()

    def another_index(self):
        return self._stack.enter_context(closing(open_index(self.database, self.replica, self.folder)))

    def close(self):
        self._stack.close()

    def create(self, name, count=0, images_each=1):
        self.descriptor, self.next_key = lookup(name), 1
        counters = {"material_count": 0, "image_count": 0, "metadata_revision": 0, "created": 0}
        row = {"id": uuid.uuid4().hex, "descriptor": name, "version": 1, "position": 0, "ready": True}
        empty = Moments.of(np.empty((0, self.descriptor.stored_size))).to_bytes()
        with self.database.write("test") as connection:
            connection.execute(delete(tables.collections))
            connection.execute(
                insert(tables.collections).values(key=1, name="c", follows_defaults=False, **counters)
            )
            new = insert(tables.spaces).values(
                collection_key=1, sequence=0, vector_count=0, moments=empty, **row
            )
            self.space_key = connection.scalar(new.returning(tables.spaces.c.key))
        return self.add(self.fresh(count), images_each) if count else None

    def fresh(self, count):
        return plain.like(self.descriptor, count, next(self.seeds))

    def add(self, values, images_each=1):
        if values.shape[1] == self.descriptor.size:
            values = plain.as_stored(self.descriptor, values, self.next_key)
        picture = {"region": "", "filename": "", "media_type": "", "width": 1, "height": 1, "created": 0}
        with self.database.write("test") as connection:
            images = self.next_key + np.arange(len(values))
            materials = self.next_key + np.arange(len(values)) // images_each
            self.next_key += len(values)
            connection.execute(
                insert(tables.materials).values(collection_key=1, metadata={}),
                [{"key": key, "name": str(key)} for key in np.unique(materials).tolist()],
            )
            connection.execute(
                insert(tables.images).values(collection_key=1, **picture),
                [
                    {"key": key, "material_key": material, "id": str(key), "sha256": str(key)}
                    for key, material in zip(images.tolist(), materials.tolist(), strict=True)
                ],
            )
            vectors.add(connection, self.space_key, Rows(images, materials, values))
        return Rows(images, materials, values)

    def remove(self, images):
        with self.database.write("test") as connection:
            vectors.remove(connection, self.space_key, list(map(int, images)))

    def space(self):
        with self.database.read() as connection:
            return vectors.read_space(connection, self.space_key)

    def rows(self):
        columns = tables.vectors.c.image_key, tables.vectors.c.material_key, tables.vectors.c.data
        with self.database.read() as connection:
            images, materials, data = zip(*connection.execute(select(*columns)), strict=True)
        return Rows(np.array(images), np.array(materials), vectors.to_matrix(data))

    def ask(self, shots, metric=None, colour=None, k=10, **options):
        """The query, and the index's answer in order."""
        space = self.space()
        query = Query(shots, Measure.choose(space.descriptor, space.statistics, metric, colour), k, **options)
        return query, sorted(self.index.nearest(space, query), key=lambda hit: (hit.distance, hit.material))

    def settle(self, metric=None, colour=None):
        self.ask(self.fresh(1), metric, colour)
        self.index.settle()

    def check(self, queries=3, shots=None, **options):
        """Assert that searches give the exhaustive ranking."""
        rows = self.rows()
        for _ in range(queries):
            query, hits = self.ask(self.fresh(1) if shots is None else shots, **options)
            expected = plain.ranking(query, rows)
            assert [hit[:2] for hit in hits] == [hit[:2] for hit in expected]
            assert [hit[2] for hit in hits] == pytest.approx([hit[2] for hit in expected], rel=2e-5, abs=1e-6)


@pytest.fixture
def open_store(request, tmp_path, monkeypatch):
    monkeypatch.setattr(ranking, "EXACT_ROWS", 2000)
    with ExitStack() as stack:

        def opened(back_end):
            url = sqlite_url(tmp_path) if back_end == "sqlite" else request.getfixturevalue("postgres_url")
            return stack.enter_context(closing(Store(url, tmp_path)))

        yield opened


@pytest.fixture(params=["sqlite", "postgres"])
def store(request, open_store):
    return open_store(request.param)


@pytest.fixture
def local(open_store):
    return open_store("sqlite")


@pytest.fixture
def postgres(open_store):
    return open_store("postgres")


@pytest.fixture
def compared(monkeypatch):
    """Grows by the number of stored vectors in each exact comparison."""
    counts, distances = [], Measure.distances

    def counting(*arguments):
        found = distances(*arguments)
        counts.append(found.shape[1])
        return found

    monkeypatch.setattr(Measure, "distances", counting)
    return counts
