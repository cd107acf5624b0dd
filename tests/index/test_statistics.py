"""A collection's statistics against NumPy's, and their shrinkage toward the prior."""

import numpy as np
import pytest

from tests.index import plain
from texturefind.features import lookup
from texturefind.features.priors import prior
from texturefind.index.statistics import Moments, statistics

NAME = "gabor_grey"
VECTORS = plain.like(lookup(NAME), 200) * 2 + 1


@pytest.mark.parametrize("count", [30, 200])
def test_from_thirty_pictures_they_are_the_collections_own(count):
    found = statistics(lookup(NAME), Moments.of(VECTORS[:count]))
    np.testing.assert_allclose(found.mean, VECTORS[:count].mean(0, dtype=float), atol=1e-5)
    np.testing.assert_allclose(found.deviation, VECTORS[:count].std(0, dtype=float), rtol=1e-3)


@pytest.mark.parametrize(("count", "share"), [(1, 0), (2, 15 / 29), (10, 27 / 29)])
def test_fewer_are_shrunk_toward_the_prior(count, share):
    mean, deviation = prior(NAME)
    own, found = VECTORS[:count].astype(float), statistics(lookup(NAME), Moments.of(VECTORS[:count]))
    np.testing.assert_allclose(found.mean, share * own.mean(0) + (1 - share) * mean, atol=1e-5)
    np.testing.assert_allclose(found.deviation**2, share * own.var(0) + (1 - share) * deviation**2, rtol=2e-3)


def test_an_empty_collection_has_the_prior():
    found = statistics(lookup(NAME), Moments.of(VECTORS[:0]))
    assert np.array_equal([found.mean, found.deviation], prior(NAME))


def test_a_constant_feature_keeps_a_deviation():
    found = statistics(lookup(NAME), Moments.of(np.repeat(VECTORS[:1], 40, axis=0)))
    np.testing.assert_allclose(found.deviation, prior(NAME)[1] / 100, rtol=1e-5)


def test_neither_order_nor_deletes_leave_a_trace():
    moments = Moments.of(VECTORS[100:] * 1000)
    for row in np.random.default_rng(0).permutation(100):
        moments += Moments.of(VECTORS[row : row + 1])
    moments = Moments.from_bytes(moments.count, moments.to_bytes()) - Moments.of(VECTORS[100:] * 1000)
    assert moments.count == 100
    assert moments.to_bytes() == Moments.of(VECTORS[:100]).to_bytes()
