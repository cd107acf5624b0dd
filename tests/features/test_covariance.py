"""The covariance half of `robust`, and its fit, on random tokens."""

import numpy as np
import pytest
from scipy.linalg import sqrtm

from texturefind.features.fitted import covariance
from texturefind.training import whitening

WIDTH = 64


def taps(seed, patches=200):
    mixing = np.random.default_rng(0).normal(size=(WIDTH, WIDTH))
    tokens = np.random.default_rng([1, seed]).normal(size=(4, 1, 1 + patches, WIDTH)) @ mixing + 3
    return list(tokens.astype(np.float32))


@pytest.fixture(scope="module")
def values():
    return whitening.fit_axes(map(taps, range(30)))


def test_the_axes_whiten_other_tokens(values):
    for tokens, centre, axes in zip(
        covariance.patch_tokens(taps(99, 20_000)), values["centres"], values["axes"], strict=True
    ):
        points = (tokens - centre) @ axes
        np.testing.assert_allclose(points.T @ points / len(points), np.eye(covariance.AXES), atol=0.1)


def test_statistics_are_as_far_apart_as_the_roots_of_the_second_moments(values):
    def roots(picture):
        for tap, centre, axes in zip(picture[1:], values["centres"], values["axes"], strict=True):
            points = (tap[0, 1:] - centre) @ axes
            yield sqrtm(np.mean([np.outer(point, point) / (point @ point) for point in points], 0))

    one, other = taps(100), taps(101)
    apart = covariance.statistics(one, values) - covariance.statistics(other, values)
    expected = np.linalg.norm(np.subtract([*roots(one)], [*roots(other)]))
    assert np.linalg.norm(apart) == pytest.approx(expected, rel=1e-4)


def test_the_head_damps_what_varies_between_shots_and_keeps_what_the_fit_never_saw():
    statistics = np.random.default_rng(0).normal(size=(100, 10, 400)).astype(np.float32)
    statistics[..., 0] *= 30
    statistics[..., 1] = 0
    nuisance, unseen, *usual = np.linalg.norm(whitening.fit_head(statistics, 0)["output"], axis=1)
    assert nuisance < np.mean(usual) / 5
    assert unseen > 0.9 * np.mean(usual)
