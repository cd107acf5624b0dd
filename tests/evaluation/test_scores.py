"""The protocols, on cases small enough to work out by hand."""

import numpy as np
import pytest

from texturefind.evaluation.scores import fixed_training, one_picture, retrieval


def on_a_line(*materials):
    """Distances and labels of pictures that are points on a line."""
    points = np.concatenate(materials, dtype=np.float32)
    return abs(points[:, None] - points), np.repeat(range(len(materials)), [len(each) for each in materials])


def test_one_picture_accuracy_and_its_deviation():
    # Training on (0, 4): 3 is wrong, 10 right. (0, 10): 3 right, 4 wrong. (3, 4): both right.
    # (3, 10): 0 right, 4 wrong. So the four equally likely draws score ½, ½, 1, ½.
    found = one_picture(*on_a_line([0, 3], [4, 10]), draws=20_500, seed=0)
    assert len(found.accuracies) == 20_500
    assert set(found.accuracies) == {0.5, 1}
    assert found.accuracies.mean() == pytest.approx(5 / 8, abs=0.005)
    assert found.accuracies.std() == pytest.approx(np.sqrt(3) / 8, abs=0.005)
    assert found.confusion / 20_500 == pytest.approx(np.array([[3 / 4, 1 / 4], [1 / 2, 1 / 2]]), abs=0.01)


def test_a_material_of_one_picture_only_distracts():
    # 1 is nearer to both 0 and 2 than they are to each other.
    found = one_picture(*on_a_line([0, 2], [1], [50, 51]), draws=10, seed=0)
    assert found.accuracies.tolist() == [0.5] * 10
    assert found.confusion.tolist() == [[0, 10, 0], [0, 0, 0], [0, 0, 10]]


def test_the_seed_fixes_the_draws():
    case = on_a_line([0, 3], [4, 10])
    first, again, other = (one_picture(*case, draws=50, seed=seed).accuracies.tolist() for seed in (1, 1, 2))
    assert first == again != other


def test_fixed_training_breaks_ties_toward_the_first_material():
    right = fixed_training(*on_a_line([0, 5, 6], [10, 5, 9]), training=np.array([0, 3]))
    assert right.tolist() == [False, True, False, False, False, True]


def test_an_asymmetric_measure_is_read_from_the_query():
    distances = np.float32([[0, 1, 5], [9, 0, 5], [1, 2, 0]])
    labels = np.array([0, 0, 1])
    assert fixed_training(distances, labels, np.array([0, 2]))[1]
    assert not fixed_training(distances, labels, np.array([1, 2]))[0]
    distances[2, 0] = 10
    assert retrieval(distances, labels, 1, count_self=False) == (1, 1)


def test_retrieval_without_the_query():
    # Each query's one partner is at rank 1, 2, 3 and 1.
    assert retrieval(*on_a_line([0, 3], [4, 10]), 2, count_self=False) == pytest.approx(
        (3 / 4, (1 + 1 / 2 + 1 / 3 + 1) / 4)
    )


def test_retrieval_with_the_query():
    # Each query is at rank 1, and its partner at rank 2, 3, 4 and 2.
    assert retrieval(*on_a_line([0, 3], [4, 10]), 2, count_self=True) == pytest.approx(
        ((1 + 1 / 2 + 1 / 2 + 1) / 4, (1 + (1 + 2 / 3) / 2 + (1 + 2 / 4) / 2 + 1) / 4)
    )


def test_a_query_with_nothing_to_find_is_left_out():
    assert retrieval(*on_a_line([0, 1], [9]), 1, count_self=False) == (1, 1)
