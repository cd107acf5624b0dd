"""Calibration, on clusters whose truth is known."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from app.features import lookup
from app.fitting import calibration


def apart(queries, stored):
    return cdist(queries, stored, "cosine")


def clusters(seed, materials=200):
    random = np.random.default_rng(seed)
    points = random.normal(size=(materials, 1, 24)) + 0.65 * random.normal(size=(materials, 4, 24))
    return (points / np.linalg.norm(points, axis=2, keepdims=True)).astype(np.float32), -1 - np.arange(
        materials
    )


def test_chances_come_true_that_often_among_other_materials():
    coefficients = calibration.fit_coefficients(calibration.search(*clusters(0), apart, count=400))
    searches = calibration.search(*clusters(1), apart, count=400, seed=1)
    chances, right = searches.chances(coefficients)[:, 0], searches.right[:, 0]
    for low in (0, 0.25, 0.5, 0.75):
        band = (low <= chances) & (chances < low + 0.25)
        assert band.sum() > 200
        assert right[band].mean() == pytest.approx(chances[band].mean(), abs=0.07)


def test_a_material_that_recurs_is_never_its_own_stranger():
    points, patterns = clusters(2, 20)
    same = np.repeat(np.tile(points[:, :1], (3, 1, 1)), 2, axis=1)
    searches = calibration.search(same, np.tile(patterns, 3), apart, count=50)
    nearest = searches.terms[:, 0, 1]
    assert nearest[searches.present].max() < 1e-5
    assert nearest[~searches.present].min() > 0.05
    assert searches.right[searches.present, 0].all()


def test_the_line_for_colourways_is_the_log_ratio_of_the_gaps_likelihoods():
    descriptor, random = lookup("classic"), np.random.default_rng(0)
    gaps = random.normal([[0.8], [1.2]], 0.2, (2000, 2, 5)).clip(0, 2)
    gaps[:, 0, 0] = 0
    vectors = np.zeros((*gaps.shape, descriptor.size), np.float32)
    vectors[..., -1], vectors[..., -2] = 1 - gaps, np.sqrt(1 - (1 - gaps) ** 2)
    assert calibration.calibrate_colourways(descriptor, vectors) == pytest.approx([-10, 10], rel=0.05)
