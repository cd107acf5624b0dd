"""Calibration, on clusters whose truth is known."""

import numpy as np
import pytest

from texturefind.features import lookup
from texturefind.features.fitted.batches import unit
from texturefind.index.dissimilarity import Measure
from texturefind.index.statistics import statistics
from texturefind.training import calibration

CLASSIC = lookup("classic")
MEASURE = Measure.choose(CLASSIC, statistics(lookup("classic")))


def clusters(seed, materials=200):
    """Four shots of each material, whose pattern has 24 values that vary and whose colour has 4."""
    random = np.random.default_rng(seed)
    vectors = np.zeros((materials, 4, CLASSIC.size), np.float32)
    for part, spread in ((vectors[..., :24], 0.65), (vectors[..., -4:], 0.3)):
        part[:] = unit(random.normal(size=part[:, :1].shape) + spread * random.normal(size=part.shape))
    return vectors, -1 - np.arange(materials)


def test_chances_come_true_that_often_among_other_materials():
    coefficients = calibration.fit_coefficients(calibration.search(MEASURE, *clusters(0), count=2000))
    searches = calibration.search(MEASURE, *clusters(1), count=2000, seed=1)
    probabilities, right = searches.probabilities(coefficients)[:, 0], searches.right[:, 0]
    for low in (0, 0.25, 0.5, 0.75):
        band = (low <= probabilities) & (probabilities < low + 0.25)
        assert band.sum() > 1000
        assert right[band].mean() == pytest.approx(probabilities[band].mean(), abs=0.05)


def test_a_material_that_recurs_is_never_its_own_stranger():
    points, patterns = clusters(2, 20)
    same = np.repeat(np.tile(points[:, :1], (3, 1, 1)), 2, axis=1)
    searches = calibration.search(MEASURE, same, np.tile(patterns, 3), count=50)
    nearest = np.exp(searches.terms[:, 0, 0]) - 0.03
    assert nearest[searches.present].max() < 1e-5
    assert nearest[~searches.present].min() > 0.05
    assert searches.right[searches.present, 0].all()


def test_in_about_half_of_the_catalogues_every_stranger_has_a_stored_colour():
    points, patterns = clusters(3)
    searches = calibration.search(MEASURE, np.repeat(points[:, :1], 2, axis=1), patterns, count=400)
    shared = (searches.listed & (np.exp(searches.terms[..., 1]) - 0.1 < 1e-6)).any(1)
    assert shared[~searches.present].mean() == pytest.approx(0.5, abs=0.1)


def test_the_line_for_colourways_is_the_log_ratio_of_the_gaps_likelihoods():
    descriptor, random = lookup("classic"), np.random.default_rng(0)
    gaps = random.normal([[0.8], [1.2]], 0.2, (2000, 2, 5)).clip(0, 2)
    gaps[:, 0, 0] = 0
    vectors = np.zeros((*gaps.shape, descriptor.size), np.float32)
    vectors[..., -1], vectors[..., -2] = 1 - gaps, np.sqrt(1 - (1 - gaps) ** 2)
    assert calibration.calibrate_colourways(descriptor, vectors) == pytest.approx([-10, 10], rel=0.05)
