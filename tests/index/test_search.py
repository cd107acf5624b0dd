"""Both back ends against the exhaustive ranking."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from texturefind.features import lookup
from texturefind.index import ranking, vectors
from texturefind.index.dissimilarity import Measure
from texturefind.index.interface import Query, Rows
from texturefind.index.metrics import metrics_of
from texturefind.index.ranking import Scored


def test_a_small_collection_is_exact_from_its_first_vector(store):
    store.create("car2d_kl")
    assert store.ask(store.fresh(1))[1] == []
    for count in (1, 1, 40):
        rows = store.add(store.fresh(count), images_each=3)
        for metric in metrics_of(store.descriptor):
            store.check(1, metric=metric)
    store.remove(rows.images[::2])
    store.check(k=1000)
    store.check(
        shots=store.fresh(3), materials=np.unique(rows.materials)[2:8], exclude=int(rows.materials[9])
    )
    assert store.ask(store.fresh(1), materials=np.empty(0, np.int64))[1] == []


def test_every_material_that_ties_with_the_last_is_returned(store):
    store.create("car2d_kl", 20)
    twins = store.add(np.repeat(store.fresh(1), 12, axis=0), images_each=2)
    _, hits = store.ask(twins.vectors[:1], "l1", k=2)
    assert [hit.image for hit in hits] == twins.images[::2].tolist()


def test_the_order_of_uploads_leaves_no_trace(local):
    values = local.create("car2d_kl", 300).vectors
    shot = local.fresh(1)
    forward = local.ask(shot)[1]
    local.create("car2d_kl")
    for part in np.array_split(values[::-1], 7):
        local.add(part)
        backward = local.ask(shot)[1]
    assert [(301 - hit.image, hit.distance) for hit in backward] == [
        (hit.image, hit.distance) for hit in forward
    ]


def test_faiss_gives_the_exhaustive_ranking_from_a_few_candidates(local, compared):
    local.create("car2d_kl", 24_000)
    for metric in ("l1", "l0.2", "fc3"):
        local.settle(metric)
        compared.clear()
        local.check(4, metric=metric)
        assert sum(compared) / 4 < 24_000 / 15
    compared.clear()
    local.check(1, exact=True)
    assert sum(compared) == 24_000


@pytest.mark.parametrize("name", ["lbp_riu2_grey", "gabor_grey", "opponent_gabor", "classic", "lbp_u2_rgb"])
def test_candidates_serve_each_descriptors_own_metric(local, compared, name):
    local.create(name, 4000)
    for colour in (0.1, 0.6, 1) if name == "classic" else (None,):
        local.settle(colour=colour)
        compared.clear()
        local.check(colour=colour)
        assert max(compared) <= 500


def test_a_large_collection_follows_filters_shots_uploads_and_deletes(store, compared):
    rows = store.create("gabor_grey", 6000, images_each=2)
    store.settle()
    materials, shot = np.unique(rows.materials), store.fresh(1)
    compared.clear()
    store.check()
    store.check(materials=materials[::2])
    store.check(materials=materials[::100])
    store.check(1, shots=shot + (store.fresh(3) - shot) / 4)
    store.check(1, shots=rows.vectors[:1], exclude=int(rows.materials[0]))
    assert max(compared) < 1000
    store.check(1, k=1000)
    store.check(1, exact=True)

    twin = store.add(shot)
    assert store.ask(shot)[1][0] == (twin.images[0], twin.materials[0], 0)
    store.remove([hit.image for hit in store.ask(shot, k=200)[1]])
    store.check(1, shots=shot)
    for _ in range(3):  # First scanned beside the index, then part of it, then of a new one.
        store.add(store.fresh(1100))
        store.check(1)
        store.index.settle()
        compared.clear()
        store.check(1)
        assert sum(compared) < 1000
    store.remove(rows.images[:-500])
    store.remove(store.rows().images[:2500])
    store.check()


def test_one_material_with_thousands_of_images_leaves_room_for_the_others(store):
    store.create("gabor_grey", 3000)
    shot = store.fresh(1)
    crowd = store.add(shot + (store.fresh(3000) - shot) / 100, images_each=3000)
    store.settle()
    store.check(1, shots=shot)
    store.check(1, shots=shot, exclude=int(crowd.materials[0]))


def test_a_large_collection_of_one_vector_can_be_indexed(local, caplog):
    local.create("gabor_grey")
    shot = local.add(np.repeat(local.fresh(1), 2500, axis=0), images_each=500).vectors[:1]
    local.settle()
    local.check(1, shots=shot, k=5)
    assert not caplog.records


def test_each_thread_sees_its_own_changes_while_indexes_are_built(store, caplog):
    store.create("gabor_grey", 1900)
    start = threading.Barrier(6)

    def churn(batches):
        start.wait()
        for batch in batches:
            rows = store.add(batch)
            assert store.ask(batch[:1])[1][0] == (rows.images[0], rows.materials[0], 0)
            store.remove(rows.images[:20])
            hits = store.ask(batch[:1])[1]
            assert len({hit.material for hit in hits}) == 10
            assert not np.isin([hit.image for hit in hits], rows.images[:20]).any()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(churn, store.fresh(6 * 12 * 60).reshape(6, 12, 60, -1)))
    store.settle()
    store.check()
    assert not caplog.records


@pytest.mark.parametrize("seed", range(20))
def test_best_places_against_a_plain_loop(seed):
    random = np.random.default_rng(seed)
    count, k = random.integers(1, 400), random.integers(1, 12)
    scored = Scored(
        random.permutation(count), random.geometric(0.3, count), random.integers(0, 60, count) / 2
    )
    best = {}
    for image, material, distance in sorted(zip(*scored, strict=True), key=lambda row: (row[2], row[0])):
        best.setdefault(material, (image, material, distance))
    last = list(best.values())[:k][-1][2]
    found = ranking.top_k(map(scored.take, np.array_split(np.arange(count), 3)), k)
    assert ranking.as_hits(found) == [hit for hit in best.values() if hit[2] <= last]


@pytest.mark.parametrize(
    ("metric", "rough", "exact", "depths"),
    [
        ("l1", np.arange(1, 9001), np.arange(9000), [208]),
        (
            "l1",
            np.arange(1, 9001),
            np.r_[np.arange(200), -1, np.arange(201, 1000), -2, np.arange(1001, 9000)],
            None,
        ),
        ("l0.2", 1 + np.arange(9000) // 1500, np.r_[np.arange(1500), -1, np.arange(1501, 9000)], None),
    ],
    ids=["in order", "a leader near the end of the list", "a list full of near copies"],
)
def test_the_depth_grows_while_the_indexs_order_is_in_doubt(metric, rough, exact, depths):
    everything, asked = Scored(np.arange(len(exact)), np.arange(len(exact)), exact), []

    def candidates(depth):
        asked.append(depth)
        return everything.take(np.arange(depth)), rough[:depth]

    query = Query(None, Measure.choose(lookup("car2d_kl"), None, metric), 10)
    found = ranking.rerank(query, candidates, ranking.joined([]), most=9000)
    assert found.distances.tolist() == sorted(exact)[:10]
    assert asked == depths if depths else len(asked) > 1


@pytest.mark.parametrize("count", [300, 2500])
def test_an_image_is_found_by_any_of_its_vectors(store, count):
    rows = store.create("robust", count)
    store.settle()
    for shot in np.split(rows.vectors[[7]], 2, axis=1):
        _, hits = store.ask(shot)
        assert (hits[0].image, hits[0].distance) == (rows.images[7], pytest.approx(0, abs=1e-6))


def test_images_that_are_described_again_are_found_by_their_new_vectors_alone(store):
    rows = store.create("car2d_kl", 4000)
    store.settle()
    changed = rows._replace(
        images=rows.images[:600], materials=rows.materials[:600], vectors=store.fresh(600)
    )
    for batch in np.split(np.arange(600), 6):
        store.remove(changed.images[batch])
        with store.database.write("test") as connection:
            vectors.add(connection, store.space_key, Rows(*(column[batch] for column in changed)))
    for _ in range(2):  # Before the index has caught up, and after.
        for shots in (changed.vectors[[5]], rows.vectors[[5]]):
            store.check(1, shots)
        store.settle()
