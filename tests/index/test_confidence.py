"""`match` and `confidence`, with the shipped calibration."""

import numpy as np
import pytest

from app.features import lookup
from app.index.confidence import RIVALS, judge, same_material
from app.index.dissimilarity import Measure
from app.index.statistics import statistics
from tests.pictures import png
from tests.serving import serving

UNRELATED = np.linspace(0.65, 0.95, 40)


def measure_of(name, **options):
    return Measure.choose(lookup(name), statistics(name), **options)


@pytest.fixture(
    params=[(name, colour) for name in ("robust", "classic") for colour in (0, None, 0.6, 1)], ids=str
)
def measure(request):
    name, colour = request.param
    return measure_of(name, colour=colour)


@pytest.mark.parametrize("materials", [1, 3, 41])
def test_a_near_result_is_a_match_and_a_far_one_is_not(measure, materials):
    near, far = (judge(measure, np.r_[first, UNRELATED][:materials], materials) for first in (0.1, 0.6))
    assert (near.match, far.match) == (True, False)
    assert near.confidences[0] > 0.95
    assert far.confidences[0] < 0.1


def test_confidences_fall_sum_to_at_most_one_and_do_not_depend_on_k(measure):
    distances = np.r_[0.2, 0.22, UNRELATED]
    confidences = judge(measure, distances, 1000).confidences
    assert (np.diff(confidences) < 0).all()
    assert confidences.sum() <= 1
    np.testing.assert_allclose(judge(measure, distances[:RIVALS], 1000).confidences, confidences[:RIVALS])


def test_a_tie_is_no_match(measure):
    verdict = judge(measure, np.r_[0.1, 0.1, UNRELATED], 42)
    assert not verdict.match
    assert verdict.confidences[:2] == pytest.approx([0.5, 0.5], abs=0.02)


def test_look_alikes_raise_the_bar(measure):
    varied, alike = (judge(measure, np.r_[0.25, UNRELATED - nearer], 41) for nearer in (0, 0.3))
    assert (varied.match, alike.match) == (True, False)


def test_each_pair_is_judged_alone(measure):
    chances = same_material(measure, np.array([0.7, 0.05, 0.05]))
    assert chances[0] < 0.05
    assert chances[1] == chances[2] > 0.95
    doubted = same_material(measure, np.array([0.7, 0.05, 0.05]), odds=0.01)
    np.testing.assert_allclose(doubted / (1 - doubted), 0.01 * chances / (1 - chances))


def test_nothing_to_judge(measure):
    verdict = judge(measure, np.empty(0), 0)
    assert (verdict.match, len(verdict.confidences), len(same_material(measure, np.empty(0)))) == (
        False,
        0,
        0,
    )


@pytest.mark.parametrize("name", ["robust", "car2d_kl"])
def test_other_metrics_are_not_calibrated(name):
    assert judge(measure_of(name, metric="l1"), UNRELATED, 40) is None
    assert same_material(measure_of(name, metric="l1"), UNRELATED) is None


def test_the_service_matches_what_it_holds_and_not_a_stranger(tmp_path):
    with serving(data_dir=tmp_path, descriptors=["robust"]) as api:
        api.fill(api.create("held", ["robust"]), 6)
        known, stranger = (api.search("held", png(material, shot=1)).json() for material in (2, 7))
    assert (known["match"], known["results"][0]["material"], stranger["match"]) == (True, "m2", False)
