"""Each dissimilarity against its definition."""

import numpy as np
import pytest
from scipy.special import expit

from tests.index import plain
from texturefind.errors import InvalidRequestError
from texturefind.features import all_descriptors, lookup
from texturefind.index.dissimilarity import Measure
from texturefind.index.fast_math import logarithm, logistic
from texturefind.index.metrics import metrics_of
from texturefind.index.packing import pack, packing_of, unpack
from texturefind.index.statistics import statistics

EVERY_PAIR = [
    (name, metric) for name, descriptor in all_descriptors().items() for metric in metrics_of(descriptor)
]


def measure_of(name, metric=None, colour=None):
    return Measure.choose(lookup(name), statistics(lookup(name)), metric, colour)


@pytest.mark.parametrize(("name", "metric"), EVERY_PAIR)
def test_distances_follow_the_definition(name, metric):
    measure, vectors = measure_of(name, metric), plain.like(lookup(name), 300)
    expected = [plain.dissimilarity(measure, query, vectors) for query in vectors[:3]]
    distances = measure.distances(vectors[:3], vectors)
    np.testing.assert_allclose(distances, expected, rtol=2e-5, atol=1e-6)
    if metric != "fc3":
        assert not distances.diagonal().any()


@pytest.mark.parametrize(("name", "metric"), EVERY_PAIR)
def test_a_distance_does_not_depend_on_where_its_vector_lies(name, metric):
    measure, vectors = measure_of(name, metric), plain.like(lookup(name), 300)
    rows = np.random.default_rng(0).permutation(300)[:77]
    everything = measure.distances(vectors[:2], vectors)
    assert np.array_equal(measure.distances(vectors[:2], vectors, rows), everything[:, rows])
    assert np.array_equal(measure.distances(vectors[1:2], vectors[rows]), everything[1:, rows])


@pytest.mark.parametrize("metric", metrics_of(lookup("robust")))
def test_packing_halves_the_memory_and_changes_nothing(metric):
    measure, vectors = measure_of("robust", metric), plain.like(lookup("robust"), 300)
    packed = pack(vectors, packing_of(measure.descriptor))
    assert packed.nbytes == vectors.nbytes / 2
    assert unpack(packed).tobytes() == vectors.tobytes()  # Checksums tell −0 from 0.
    assert np.array_equal(measure.distances(vectors[:2], packed), measure.distances(vectors[:2], vectors))


@pytest.mark.parametrize("colour", [0, 0.3, 1])
def test_colour_takes_its_share_of_cosine(colour):
    measure, vectors = measure_of("classic", colour=colour), plain.like(lookup("classic"), 50)
    expected = plain.dissimilarity(measure, vectors[0], vectors)
    np.testing.assert_allclose(measure.distances(vectors[:1], vectors)[0], expected, atol=1e-6)


def columns(values):
    return np.repeat(np.float32(values)[:, None], lookup("lbp_riu2_grey").size, axis=1)


def test_the_fifth_root_holds_over_thirty_decades():
    vectors = columns(np.r_[0, np.geomspace(1e-20, 1e10, 5000)])
    distances = measure_of("lbp_riu2_grey", "l0.2").distances(vectors[:1], vectors)[0]
    np.testing.assert_allclose(distances, vectors[:, 0].astype(float) * vectors.shape[1] ** 5, rtol=1e-5)


def test_the_logistic_function_holds_far_into_its_tails():
    values = np.float32(np.r_[-1e30, -1e3, np.linspace(-40, 40, 5000), 1e3, 1e30])
    np.testing.assert_allclose([*map(logistic, values)], expit(values.astype(float)), rtol=1e-5, atol=1e-17)


def test_the_logarithm_holds_from_an_empty_bin_to_a_full_one():
    values = np.float32(np.r_[0, np.geomspace(1e-9, 1, 5000)] + 1e-5)
    np.testing.assert_allclose([*map(logarithm, values)], np.log(values.astype(float)), rtol=1e-6, atol=3e-7)


def test_vectors_of_another_size_are_refused():
    vectors = plain.like(lookup("car2d_kl"), 2)
    with pytest.raises(ValueError, match="takes N×260"):
        measure_of("car2d_kl").distances(vectors, vectors[:, :100])


@pytest.mark.parametrize(
    ("choice", "cure"), [({"metric": "kl"}, "fc3, l1"), ({"colour": 1}, "Leave `colour`")]
)
def test_a_choice_that_does_not_fit_names_the_cure(choice, cure):
    with pytest.raises(InvalidRequestError, match=cure):
        measure_of("car2d_kl", **choice)
